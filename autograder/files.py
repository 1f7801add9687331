"""Listing folders, and changing files so that a crash or a full disk leaves the old ones whole."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from autograder.errors import CourseError

CLUTTER = ("__MACOSX", ".DS_Store", "._*", "Thumbs.db", "desktop.ini")
CACHES = ("__pycache__", "*.pyc", ".ipynb_checkpoints", ".git", ".venv", ".*.partial")
# On Windows these are devices, in every folder and with any suffix.
DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?", re.IGNORECASE)


def read_text(path: Path) -> str:
    """Of a file that a person edits. Editors on Windows may put a byte order mark first."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CourseError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from error


def write_atomically(path: Path, content: str | bytes, durable: bool = False) -> None:
    """A `durable` file is on the disk before anybody can see it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial(path)
    try:
        with partial.open("wb") as file:
            file.write(_encoded(content))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_folder(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Afterwards the folder holds just these files. It is never there with only some of them."""
    partial = _partial(folder)
    remove_folder(partial)
    for name, content in files.items():
        (partial / name).parent.mkdir(parents=True, exist_ok=True)
        (partial / name).write_bytes(_encoded(content))
    move_folder(partial, folder)


def copy_folder(source: Path, target: Path) -> None:
    """Links are copied as links. Times are not kept: nothing reads them, and Wine fails on them."""
    partial = _partial(target)
    remove_folder(partial)
    caches = shutil.ignore_patterns(*CACHES)
    shutil.copytree(source, partial, symlinks=True, ignore=caches, copy_function=shutil.copy)
    move_folder(partial, target)


def move_folder(source: Path, target: Path) -> None:
    remove_folder(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def remove_folder(folder: Path) -> None:
    """It loses its name first, so that a half-deleted folder is never taken for a whole one."""
    if folder.exists():
        rubbish = folder.with_name(f".{folder.name}.removed")
        shutil.rmtree(rubbish, ignore_errors=True)
        shutil.rmtree(folder.rename(rubbish))


def is_within(path: Path, place: Path) -> bool:
    """Also under another spelling: on macOS `Records` is `records`, though the paths differ."""
    path = path.resolve()
    existing = (above for above in (path, *path.parents) if above.exists())
    return path.is_relative_to(place.resolve()) or (
        place.exists() and any(map(place.samefile, existing))
    )


def safe_name(name: str) -> str:
    """A name that every file system takes. A long one keeps its end, and so its suffix."""
    name = re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", name).rstrip(". ") or "_"
    if os.name == "nt" and DEVICE_NAME.fullmatch(name):  # elsewhere `import aux` must keep working
        name = f"_{name}"
    return name.encode(errors="replace")[-200:].decode(errors="ignore")


def is_clutter(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in CLUTTER)


def paths_under(folder: Path, ignored: Sequence[str] = ()) -> Iterator[tuple[str, Path]]:
    """Files and links by relative name, without clutter and caches. No link is entered."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if is_clutter(entry.name) or any(fnmatch(entry.name, p) for p in (*CACHES, *ignored)):
            continue
        if entry.is_dir(follow_symlinks=False):
            inside = paths_under(Path(entry), ignored)
            yield from ((f"{entry.name}/{name}", path) for name, path in inside)
        elif entry.is_symlink() or entry.is_file():
            yield entry.name, Path(entry)


def files_under(folder: Path, ignored: Sequence[str] = ()) -> dict[str, bytes]:
    """For the instructor's own folders, where a link to a file stands for that file."""
    found = paths_under(folder, ignored) if folder.is_dir() else ()
    return {name: path.read_bytes() for name, path in found if path.is_file()}


def digest_of(*values: Any) -> str:
    """Of bytes, and of values whose `repr` says all about them."""
    digest = hashlib.sha256()
    for value in values:
        content = value if isinstance(value, bytes) else ascii(value).encode()
        digest.update(len(content).to_bytes(8) + content)
    return digest.hexdigest()[:24]


def _replace(partial: Path, path: Path) -> None:
    try:
        os.replace(partial, path)
    except PermissionError as error:  # as Windows answers while Excel shows the file
        cure = "If another program has it open, close it there and try again."
        raise PermissionError(error.errno, f"{path} cannot be replaced. {cure}") from error


def _partial(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
