"""The part of `lecture_lib` and of the lessons that some code uses, found from its imports."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from autograder.files import read_text
from autograder.names import imported_modules
from autograder.places import LIBRARY, PACKAGED

LESSONS = "lecture_lib.lessons."
LESSONS_FOLDER = "lecture_lib/lessons/"
_imports = cache(imported_modules)  # every assignment asks about the same library files


def find_module(module: str, solutions: Path) -> tuple[str, Path] | None:
    """Its file's name in a bundle, and its file here. A course's lesson wins over a packaged one."""
    if module.startswith(LESSONS):
        prefix, roots = LESSONS_FOLDER, [solutions / "lessons", PACKAGED / "solutions" / "lessons"]
    else:
        prefix, roots = "", [LIBRARY.parent] if module.split(".")[0] == LIBRARY.name else []
    stem = module.removeprefix(LESSONS).replace(".", "/")
    for root in roots:
        for name in (f"{stem}/__init__.py", f"{stem}.py"):
            if (path := root / name).is_file():
                return prefix + name, path
    return None


def library_files(code: Iterable[str], solutions: Path, within: str = "") -> dict[str, bytes]:
    """By their names in a bundle. Only modules whose names begin with `within` are followed."""
    waiting = [
        f"{LIBRARY.name}.lab",
        *(module for source in code for module in imported_modules(source)),
    ]
    seen, files = {""}, {}
    while waiting:
        if (module := waiting.pop()) in seen or not module.startswith(within):
            continue
        seen.add(module)
        waiting.append(module.rpartition(".")[0])
        if found := find_module(module, solutions):
            name, path = found
            text = read_text(path)
            files[name] = text.encode()
            waiting += _imports(text, name.rpartition("/")[0].replace("/", "."))
    return dict(sorted(files.items()))


def lessons_used(code: Iterable[str], solutions: Path) -> dict[str, bytes]:
    """By their names in `lessons/`."""
    return {
        name.removeprefix(LESSONS_FOLDER): content
        for name, content in library_files(code, solutions, within=LESSONS).items()
    }
