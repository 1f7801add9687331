"""The files that a notebook's code may open, under the names by which it knows them."""

import os
import re
from pathlib import PurePosixPath, PureWindowsPath

from autograder.course import RECEIPTS
from autograder.files import safe_name

# Canvas and browsers number a file that they have seen before.
COPY_NUMBER = re.compile(r"(?:-\d+| ?\(\d+\))$")


def earlier_names(name: str) -> list[str]:
    """What `helpers-1 (2).py` may have been called: `helpers-1.py`, or `helpers.py`."""
    folder, slash, file = name.rpartition("/")
    stem, dot, suffix = file.partition(".")
    names = []
    while (shorter := COPY_NUMBER.sub("", stem)) not in (stem, ""):
        stem = shorter
        names.append(folder + slash + stem + dot + suffix)
    return names


def is_named_in(code: str, name: str) -> bool:
    """Whether the code could mean this file or folder, in a path or as a module."""
    word = name.rpartition("/")[2].removesuffix(".py")
    return word in code and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", code))


def under_original_names(files: dict[str, bytes], code: str) -> dict[str, str]:
    """Each missing file that the code names, and its copy with the highest number."""
    numbered = sorted(files, key=lambda name: [int(n) for n in re.findall(r"\d{1,9}", name)])
    return {
        original: name
        for name in numbered
        for original in earlier_names(name)
        if original not in files and is_named_in(code, original)
    }


def beside(notebook: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """A notebook in a subfolder expects its files next to it."""
    prefix = notebook[: notebook.rfind("/") + 1]
    near = {n.removeprefix(prefix): data for n, data in files.items() if n.startswith(prefix)}
    return {name: data for name, data in files.items() if not name.startswith(prefix)} | near


def writable(files: dict[str, bytes]) -> dict[str, bytes]:
    """A file never displaces a folder or a receipt, in any spelling, and has a name that is allowed."""
    folders = {str(parent).lower() for name in files for parent in PurePosixPath(name).parents}
    return {
        name: data
        for name, data in files.items()
        if name.lower() not in folders
        and name.lower() not in RECEIPTS
        and len(name.encode(errors="replace")) < 200
        and not PureWindowsPath(name).drive
        and (os.name != "nt" or all(part == safe_name(part) for part in name.split("/")))
    }
