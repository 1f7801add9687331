"""The files around a learner's notebook that its code may use.

The notebook may lie in a home directory, so only folders that the code names are entered.
"""

import os
from contextlib import suppress
from pathlib import Path

from autograder.grading.companions import earlier_names, is_named_in
from autograder.grading.intake import Upload, code_of, is_passed_over
from autograder.settings import MEGABYTE, Limits

MAX_FOLDERS = 100
MAX_ENTRIES = 50_000  # in one folder
UNNAMED_FILES, UNNAMED_BYTES = 200, 10 * MEGABYTE  # such as a pattern or a built name could match


def files_near(notebook: Path, code: str, limits: Limits) -> dict[str, bytes]:
    upload, root = Upload(), notebook.parent
    unseen = [name for name in _listing(root, "") if name != notebook.name]
    folders = 0
    while named := {name for name in unseen if _is_meant(name, code)}:
        unseen = [name for name in unseen if name not in named]
        for name in sorted(named):
            if name.endswith("/"):
                folders += 1
                unseen += _listing(root, name) if folders <= MAX_FOLDERS else []
            elif _take(upload, root, name, limits):
                code += "\n" + code_of(name, upload.files[name])
    room = UNNAMED_BYTES
    possible = (name for name in unseen if not name.endswith(("/", ".ipynb")))
    for name in [n for n in possible if "/" in n or _suffix_is_in(code, n)][:UNNAMED_FILES]:
        with suppress(OSError):
            if (root / name).stat().st_size <= room and _take(upload, root, name, limits):
                room -= len(upload.files[name])
    return upload.files


def _is_meant(name: str, code: str) -> bool:
    name = name.removesuffix("/")
    known_as = (name, *earlier_names(name))
    return name.endswith("/__init__.py") or any(is_named_in(code, each) for each in known_as)


def _suffix_is_in(code: str, name: str) -> bool:
    return "." in name and name[name.rindex(".") :] in code


def _listing(root: Path, folder: str) -> list[str]:
    """Names from the root, with a slash after those of folders."""
    names: list[str] = []
    with suppress(OSError), os.scandir(root / folder) as entries:
        for _, entry in zip(range(MAX_ENTRIES), entries):
            if not is_passed_over(entry.name):
                names.append(folder + entry.name + "/" * entry.is_dir())
    return sorted(names)


def _take(upload: Upload, root: Path, name: str, limits: Limits) -> bool:
    path = root / name
    with suppress(OSError):
        if path.is_file() and upload.admits(name, path.stat().st_size, limits):
            upload.files[name] = path.read_bytes()
    return name in upload.files
