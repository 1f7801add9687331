"""Reading a download, be it a zip or a folder, and writing the zips that are handed out."""

import io
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import IO

from autograder.errors import CourseError
from autograder.files import is_clutter, write_atomically

MAX_GIGABYTES = 4
MAX_FILES = 50_000


@dataclass(frozen=True, eq=False)
class Member:
    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]
    is_link: bool = False

    @property
    def path(self) -> str:
        return "/".join(self.parts)


@contextmanager
def open_download(path: Path) -> Iterator[list[Member]]:
    """The files of a download, which can be read until the block ends."""
    if path.is_dir():
        yield _checked(path, _folder_entries(path))
        return
    try:
        with zipfile.ZipFile(path) as archive:
            yield _checked(path, _zip_entries(path, archive))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise CourseError(
            f"{path} cannot be read as a zip ({error}). Nothing was imported. Download it again, "
            "or unpack it yourself and import the folder."
        ) from error


def _folder_entries(folder: Path) -> Iterator[Member]:
    for path in folder.rglob("*"):
        if path.is_symlink() or path.is_file():
            parts = path.relative_to(folder).parts
            yield Member(parts, path.lstat().st_size, partial(io.FileIO, path), path.is_symlink())


def _zip_entries(path: Path, archive: zipfile.ZipFile) -> Iterator[Member]:
    for info in archive.infolist():
        name = PureWindowsPath(info.filename)  # which takes both kinds of slash, and drives
        if name.anchor or ".." in name.parts:
            raise CourseError(
                f"{path} holds {info.filename!r}, which points outside its folder. Nothing was "
                "imported."
            )
        if info.flag_bits & 1:
            raise CourseError(f"{path} needs a password. Unpack it, and import the folder.")
        if name.parts and not info.filename.endswith(("/", "\\")):
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            # zipfile never reads past the declared size, so the limit can rest on it.
            yield Member(name.parts, info.file_size, partial(archive.open, info), is_link)


def _checked(path: Path, found: Iterator[Member]) -> list[Member]:
    entries = list(islice(found, MAX_FILES + 1))
    if len(entries) > MAX_FILES or sum(entry.size for entry in entries) > MAX_GIGABYTES * 2**30:
        raise CourseError(
            f"{path} holds more than {MAX_FILES:,} files or {MAX_GIGABYTES} GB, which is the "
            "limit. Nothing was imported. Import it in parts."
        )
    wanted = [entry for entry in entries if not any(map(is_clutter, entry.parts))]
    return sorted(wanted, key=lambda entry: entry.parts)


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    """The same files always give the same zip. Scripts are marked executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            info = zipfile.ZipInfo(name)
            info.create_system = 3  # Unix, or the mode is ignored
            mode = 0o755 if content.startswith(b"#!") else 0o644
            info.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    write_atomically(path, buffer.getvalue())
