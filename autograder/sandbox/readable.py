"""Which paths confined code may read: the libraries and the data, around the secrets."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import all_suffixes
from pathlib import Path

import autograder
import lecture_lib
from autograder.places import IN_WHEEL, PACKAGED
from lecture_lib import cifar

SYSTEM = (
    "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo "
    "/etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom /proc/cpuinfo /proc/meminfo "
    "/proc/stat /sys/devices/system/cpu /sys/fs/cgroup"
)
OURS = [Path(package.__path__[0]).resolve() for package in (autograder, lecture_lib)]
PACKAGED_SOLUTIONS = PACKAGED.resolve() / "solutions"
LIBRARY_COMPANIONS = (".libs", ".dist-info", ".egg-info")


@dataclass
class Grants:
    readable: list[Path]
    listable: list[Path]  # only the names in these, and below them, may be read
    unlisted: list[Path]  # folders to import from, whose names may not be read


def python_path(private: Sequence[str]) -> str:
    """The grader's PYTHONPATH for a process in another folder, with no way into the secrets."""
    given = os.environ.get("PYTHONPATH", "")
    entries = _resolved(given.split(os.pathsep) if given else [])
    secrets = _resolved([*private, PACKAGED_SOLUTIONS])
    kept = [path for path in entries if path == OURS[0].parent or not _is_secret(path, secrets)]
    return os.pathsep.join(map(str, kept))


def find_grants(private: Sequence[str], personal: Sequence[str]) -> Grants:
    """Landlock can only grant, so a folder that holds a secret is granted entry by entry.

    A venv inside a private folder is still granted. Of a folder on `sys.path` that holds a secret
    or a `personal` folder, such as the home, only the modules and packages are.
    """
    prefixes = [sys.prefix, sys.base_prefix]
    packages = _resolved([*site.getsitepackages(prefixes), site.getusersitepackages()])
    python = _resolved(
        [*(Path(prefix, "lib") for prefix in prefixes), sysconfig.get_path("stdlib"), *packages]
    )
    added = [path for path in _resolved(filter(None, sys.path)) if not _within(path, python)]
    copies = [folder / name for folder in [*packages, *added] for name in ("solutions", IN_WHEEL)]
    secrets = _resolved([*private, PACKAGED_SOLUTIONS, *copies])
    added = [path for path in added if os.access(path, os.R_OK) and not _is_secret(path, secrets)]
    unlisted = [path for path in added if _holds(path, [*secrets, *_resolved(personal)])]
    libraries = _resolved(
        [
            *(part for path in added for part in _library_parts(path, path in unlisted)),
            *_mapped_editable_installs(),
        ]
    )
    roots = [
        *_resolved([*SYSTEM.split(), *python, *OURS, cifar.data_folder() / cifar.FOLDER]),
        *(path for path in libraries if not _is_secret(path, secrets)),
    ]
    readable = {path for root in roots for path in _around(root, secrets)}
    # Importing lists a folder. The right reaches the names below it, so never those of a course.
    unlisted += [path for path in packages if _holds(path, _resolved(private))]
    listable = [path for path in [*packages, *added] if path.is_dir() and path not in unlisted]
    return Grants(sorted(readable), listable, unlisted)


def _library_parts(path: Path, only_code: bool) -> Iterator[Path]:
    if not path.is_dir():
        yield path  # a zip or an egg
        return
    for entry in path.iterdir():
        is_plain = not (only_code or entry.is_symlink())
        if not entry.name.startswith(".") and (is_plain or _is_code(entry)):
            yield entry


def _is_code(path: Path) -> bool:
    is_package = os.path.isfile(path / "__init__.py")
    return is_package or path.name.endswith((*all_suffixes(), *LIBRARY_COMPANIONS))


def _mapped_editable_installs() -> Iterator[str]:
    """Setuptools' .pth file may load a finder, in place of naming a folder."""
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            for path in getattr(module, "MAPPING", {}).values():
                yield from (path, f"{path}.py")


def _is_secret(path: Path, secrets: list[Path]) -> bool:
    venv = Path(sys.prefix).resolve()
    return _within(path, [s for s in secrets if not (s in venv.parents and _within(path, [venv]))])


def _within(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _holds(folder: Path, paths: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for path in paths)


def _resolved(paths: Iterable[str | Path]) -> list[Path]:
    return [Path(path).resolve() for path in paths if os.path.exists(Path(path))]


def _around(path: Path, secrets: list[Path]) -> Iterator[Path]:
    if path in secrets:
        return
    if not _holds(path, secrets):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():  # a rule on a link would grant whatever it points to
            yield from _around(entry, secrets)
