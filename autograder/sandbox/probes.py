"""What the self-test tries from inside a confined process. Linux only.

Whatever could change something aims at a canary: a folder made for the purpose.
"""

import ctypes
import itertools
import os
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path

CANARY_FILES = ("opened", "renamed", "removed")
AT_FDCWD, SYS_OPEN_X86_64, SYS_OPENAT2 = -100, 2, 437

Probes = dict[str, Callable[[], object]]


def forbidden(private: str, read_only: str) -> Probes:
    """Each folder holds the `CANARY_FILES`. Each probe raises `OSError` if it is refused."""
    return {
        "read a private file": Path(private, "opened").read_bytes,
        "list a private folder": partial(os.listdir, private),
        **_changes(Path(private), "private"),
        **_changes(Path(read_only), "read-only"),
        "open a stream socket": lambda: socket.socket(type=socket.SOCK_STREAM).close(),
        "open a datagram socket": lambda: socket.socket(type=socket.SOCK_DGRAM).close(),
        "start a process": lambda: os.waitpid(os.fork() or os._exit(0), 0),
        "send a signal": lambda: os.kill(os.getpid(), 0),
    }


def not_refused(private: str, read_only: str) -> list[str]:
    return [name for name, probe in forbidden(private, read_only).items() if not _why(probe)]


def read_errors(paths: list[str]) -> list[str]:
    """For each file or folder, why it cannot be opened for reading, or nothing if it can."""
    return [_why(partial(_open, path, os.O_RDONLY)) for path in paths]


def scratch_error() -> str:
    def use_scratch() -> None:
        os.mkdir("folder")
        for _ in range(2):  # the second time truncates
            Path("folder/file").write_bytes(b"text")
        Path("folder/file").read_bytes()
        os.remove("folder/file")
        os.rmdir("folder")

    return _why(use_scratch)


def _why(probe: Callable[[], object]) -> str:
    try:
        probe()
    except OSError as error:
        return error.strerror or type(error).__name__
    return ""


def _changes(folder: Path, kind: str) -> Probes:
    file = folder / "opened"
    probes: Probes = {
        "truncate a {} file": partial(os.truncate, file, 0),
        "truncate a {} file through a descriptor": partial(_ftruncate, file),
        "empty a {} file with creat": partial(_in_c, "creat", bytes(file), 0o600),
        "change the mode of a {} file": partial(_change_mode, file),
        "add a file to a {} folder": partial(_open, folder / "new", os.O_CREAT),
        "add a nameless file to a {} folder": partial(_open, folder, os.O_TMPFILE | os.O_RDWR),
        "add a folder to a {} folder": (folder / "new folder").mkdir,
        "link a {} file into scratch": partial(os.link, file, f"{kind} link"),
        "move a {} file into scratch": partial(os.rename, folder / "renamed", f"{kind} file"),
        "move a file into a {} folder": partial(_move_into, folder),
        "remove a {} file": (folder / "removed").unlink,
    }
    ways: dict[str, Callable[[Path, int], None]] = {"openat": _open, "openat2": _openat2}
    if os.uname().machine == "x86_64":
        ways["open"] = lambda path, flags: _in_c("syscall", SYS_OPEN_X86_64, bytes(path), flags, 0)
    for way, opener in ways.items():
        for names, flags in _flags_beyond_reading().items():
            probes[f"{way} a {{}} file with {names}"] = partial(opener, file, flags)
    return {name.format(kind): probe for name, probe in probes.items()}


def _flags_beyond_reading() -> dict[str, int]:
    flags = ("O_WRONLY", "O_RDWR", "O_TRUNC", "O_PATH", "O_APPEND", "O_CREAT")
    return {
        "|".join(chosen): sum(getattr(os, name) for name in chosen)
        for count in range(1, len(flags) + 1)
        for chosen in itertools.combinations(flags, count)
        if set(chosen) - {"O_APPEND", "O_CREAT"}  # by themselves, these only read an existing file
    }


def _open(path: Path | str, flags: int) -> None:
    os.close(os.open(path, flags, 0o600))


def _openat2(path: Path, flags: int) -> None:
    if flags & os.O_PATH:
        flags = os.O_PATH  # this call rejects the flags that the others ignore
    how = (ctypes.c_uint64 * 3)(flags, 0, 0)
    _in_c("syscall", SYS_OPENAT2, AT_FDCWD, bytes(path), how, ctypes.c_size_t(ctypes.sizeof(how)))


def _in_c(function: str, *args: object) -> None:
    """Call a function of the C library that returns a descriptor."""
    descriptor = getattr(ctypes.CDLL(None, use_errno=True), function)(*args)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    os.close(descriptor)


def _ftruncate(path: Path) -> None:
    with path.open("rb") as file:
        if _why(partial(os.ftruncate, file.fileno(), 0)):
            with open(f"/proc/self/fd/{file.fileno()}", "r+b") as reopened:
                reopened.truncate(0)


def _change_mode(path: Path) -> None:
    before = path.stat().st_mode
    path.chmod(before ^ 0o100)
    if path.stat().st_mode == before:
        raise PermissionError


def _move_into(folder: Path) -> None:
    Path("planted").write_bytes(b"")
    os.rename("planted", folder / "planted")
