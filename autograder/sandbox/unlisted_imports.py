"""Importing from a folder that confined code may not list, such as one above the course."""

import os
import sys
from importlib.abc import PathEntryFinder
from importlib.machinery import ModuleSpec, all_suffixes
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType


class FinderByName(PathEntryFinder):
    """Asks for each possible file, where Python's own finder lists the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        stem = self.folder / fullname.rpartition(".")[2]
        for path in (f"{stem}/__init__.py", *(f"{stem}{suffix}" for suffix in all_suffixes())):
            if os.path.isfile(path):
                return spec_from_file_location(fullname, path)
        return None


def import_without_listing(folders: list[Path]) -> None:
    for entry in sys.path:
        if (folder := Path(entry).resolve()) in folders:
            sys.path_importer_cache[entry] = FinderByName(folder)
