"""What must be installed, derived from imports and from this package's own metadata."""

import sys
from collections.abc import Iterator
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.authoring.library import LESSONS_FOLDER
from autograder.cells import code_in, read_cells
from autograder.names import imported_modules

DISTRIBUTION = "classifier-course"


def declared(extras: bool = False) -> dict[str, Requirement]:
    listed = map(Requirement, metadata.requires(DISTRIBUTION) or [])
    return {canonicalize_name(r.name): r for r in listed if extras or "extra" not in str(r.marker)}


def bundle_requirements(files: dict[str, bytes]) -> list[str]:
    own = {part.removesuffix(".py") for name in files for part in name.split("/")[:1]}
    not_needed = {*own, *sys.stdlib_module_names, "", "autograder", "lecture_lib"}
    providers, always, bounds = metadata.packages_distributions(), declared(), declared(extras=True)
    names = {"jupyterlab"}
    for file, content in files.items():
        # The shared library imports an optional package only for a notebook that has done so.
        is_shared = file.startswith("lecture_lib/") and not file.startswith(LESSONS_FOLDER)
        for module in set(_imported(file, content)) - not_needed:
            # Several distributions can share one module, as arro3's do. Ours is the one to ask for.
            sharing = sorted(map(canonicalize_name, providers.get(module, [module])))
            name = next((name for name in sharing if name in bounds), sharing[0])
            if name in always or not is_shared:
                names.add(name)
    return [f"{n}{bounds[n].specifier}" if n in bounds else n for n in sorted(names)]


def _imported(file: str, content: bytes) -> Iterator[str]:
    code = [content.decode(errors="replace")] if file.endswith(".py") else []
    for source in code_in(read_cells(content)) if file.endswith(".ipynb") else code:
        yield from (module.partition(".")[0] for module in imported_modules(source))
