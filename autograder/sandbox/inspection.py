"""Trying a launcher's confinement on this machine: it must refuse, and allow, what it should."""

import itertools
import os
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from autograder.errors import CourseError, Stopped
from autograder.sandbox import probes
from autograder.sandbox.launcher import Launcher, can_confine
from autograder.sandbox.process import Process
from autograder.sandbox.readable import PACKAGED_SOLUTIONS
from autograder.wording import some

PRIVATE_SAMPLE = 200  # paths of each private folder, from the top down
GRANTED_SAMPLE = 20
KERNEL_FOLDERS = ("/dev/", "/proc/", "/sys/")  # libraries manage without these
FAILED_GRANTS = (
    "Landlock is present, but its grants fail there, as they do on WSL2 under /mnt/c and on some "
    "network or shared folders."
)


def inspect_confinement(launcher: Launcher) -> None:
    """Raise `CourseError` with the cause if student code could do too much, or too little."""
    launcher.stock({})
    with closing(launcher.start(import_from_scratch=False)) as process:
        try:
            _require_refusals(launcher, process)
            _require_privacy(launcher, process)
            _require_grants(launcher, process)
        except Stopped as stop:
            raise CourseError(f"The confinement's self-test {stop}.") from stop


@contextmanager
def canaries(home: Path, read_only: Path, owner: str = "") -> Iterator[tuple[str, str]]:
    """The arguments of `probes.forbidden`."""
    with (
        tempfile.TemporaryDirectory(dir=home) as private,
        tempfile.TemporaryDirectory(dir=read_only) as readable,
    ):
        os.chmod(readable, 0o755)
        for folder in (Path(private), Path(readable)):
            for name in probes.CANARY_FILES:
                (folder / name).write_bytes(b"canary")
                (folder / name).chmod(0o644)
            if owner:
                for path in (*folder.iterdir(), folder):
                    shutil.chown(path, owner)
        yield private, readable


def _ask(process: Process, probe: str, *args: Any) -> Any:
    process.request("run", f"from {probes.__name__} import {probe}", False)
    return process.guarded(process.request("fetch", probe), *args)


def _require_refusals(launcher: Launcher, process: Process) -> None:
    # Where there is Landlock, file permissions must not do its work for it.
    owner = launcher.policy.user if can_confine() else ""
    with canaries(launcher.home, launcher.read_only, owner) as targets:
        allowed = _ask(process, "not_refused", *targets)
    if allowed:
        raise CourseError(
            f"The confinement does not hold on this machine: student code could {some(allowed, 3)}. "
            "Grade on another machine."
        )


def _require_privacy(launcher: Launcher, process: Process) -> None:
    libraries = {Path(sys.prefix).resolve(), *launcher.granted()}
    samples = {
        folder: [folder, *itertools.islice(_top_down(folder, libraries), PRIVATE_SAMPLE)]
        for folder in map(Path, launcher.policy.private)
    }
    # Their names are no secret, and importing lists the folder that they are installed in.
    samples.setdefault(PACKAGED_SOLUTIONS, sorted(PACKAGED_SOLUTIONS.rglob("*.py")))
    for folder, paths in samples.items():
        errors = _ask(process, "read_errors", [str(path) for path in paths])
        if not (exposed := [str(path) for path, error in zip(paths, errors) if not error]):
            continue
        if can_confine():
            cure = f"Move {folder} out of the libraries' folders, and mount it nowhere among them."
        else:
            cure = (
                "There is no Landlock here, so only file permissions hide it from "
                f"{launcher.policy.user}. Make {folder} yours, and run `chmod go-rwx` on it."
            )
        raise CourseError(f"Student code could read {some(exposed, 3)}. {cure}")


def _require_grants(launcher: Launcher, process: Process) -> None:
    user = launcher.policy.user
    granted = [path for path in launcher.granted() if not str(path).startswith(KERNEL_FOLDERS)]
    samples = [(path, sample) for path in granted for sample in _readable_samples(path)]
    errors = _ask(process, "read_errors", [str(sample) for _, sample in samples])
    if failed := {str(path): error for (path, _), error in zip(samples, errors) if error}:
        cure = f"{FAILED_GRANTS} Move them to a Linux file system, such as your home folder."
        if user:
            otherwise = f" If that is so already: {cure}" if can_confine() else ""
            cure = f"Let {user} read them, and enter the folders above them.{otherwise}"
        raise CourseError(
            f"Student code cannot read libraries or data that it may need: {some(list(failed), 3)} "
            f"({next(iter(failed.values()))}). {cure}"
        )
    if error := _ask(process, "scratch_error"):
        cause = f" {FAILED_GRANTS}" if can_confine() and error == "Permission denied" else ""
        raise CourseError(
            f"Student code cannot write its scratch folder in {launcher.home.parent} ({error})."
            f"{cause} Set TMPDIR to another folder, on a Linux file system."
        )


def _readable_samples(granted: Path) -> list[Path]:
    """The path and a file in it, unless the grader itself cannot read them."""
    if not (granted.is_dir() or granted.is_file()) or not os.access(granted, os.R_OK):
        return []
    inside = itertools.islice(_top_down(granted, set()), GRANTED_SAMPLE)
    public = (path for path in inside if path.is_file() and path.stat().st_mode & 0o004)
    with suppress(OSError):
        return [granted, *itertools.islice(public, 1)]
    return [granted]


def _top_down(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    """The files and folders below this one, nearest first, and no links."""
    waiting = deque([folder])
    while waiting:
        with suppress(OSError), os.scandir(waiting.popleft()) as entries:
            for entry in entries:
                if entry.is_symlink() or (path := Path(entry.path)) in skipped:
                    continue
                if entry.is_dir():
                    waiting.append(path)
                if entry.is_dir() or entry.is_file():
                    yield path
