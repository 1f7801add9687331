"""Which paths confined code may read: the libraries and the data, around the secrets."""

import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import autograder
import lecture_lib
from lecture_lib import cifar

SYSTEM = (
    "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo "
    "/etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom /proc/cpuinfo /proc/meminfo "
    "/proc/stat /sys/devices/system/cpu /sys/fs/cgroup"
)


def readable_paths(private: list[Path]) -> tuple[list[Path], list[Path]]:
    """The paths to read in full, and the folders that may only be listed.

    Landlock can only grant, so a folder that holds a secret is granted entry by entry. A library
    inside a private folder, such as a venv inside the course, is still granted.
    """
    prefixes = [sys.prefix, sys.base_prefix]
    packages = _resolved([*site.getsitepackages(prefixes), site.getusersitepackages()])
    ours = [Path(package.__path__[0]).resolve() for package in (autograder, lecture_lib)]
    secrets = _resolved(
        [*private, *(folder / "solutions" for folder in [*packages, ours[0].parent])]
    )
    roots = _resolved(
        [
            *SYSTEM.split(),
            *(Path(prefix, "lib") for prefix in prefixes),
            sysconfig.get_path("stdlib"),
            *packages,
            *ours,
            cifar.data_folder() / cifar.FOLDER,
        ]
    )
    readable = {path for root in roots for path in _around(root, secrets)}
    # Importing lists a folder. The right reaches the names below it, so never those of a course.
    listable = [p for p in packages if not any(secret.is_relative_to(p) for secret in private)]
    return sorted(readable), listable


def _resolved(paths: list) -> list[Path]:
    return [Path(path).resolve() for path in paths if Path(path).exists()]


def _around(path: Path, secrets: list[Path]) -> Iterator[Path]:
    if path in secrets:
        return
    if not any(secret.is_relative_to(path) for secret in secrets):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():  # a rule on a link would grant whatever it points to
            yield from _around(entry, secrets)
