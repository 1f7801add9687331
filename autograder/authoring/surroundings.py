"""What an assignment's own code finds around it: its folder, lessons and rubric helpers."""

import importlib
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

import lecture_lib
from autograder.authoring.library import LESSONS, find_module
from autograder.places import LIBRARY

_lock = threading.RLock()  # the working folder and the modules belong to the whole process


class _FromSource(SourceFileLoader):
    """Cached bytecode misses an edit that keeps the file's size and its second."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class Surroundings:
    """The modules loaded inside are kept for the next visit, and are invisible from outside."""

    def __init__(self, solutions: Path) -> None:
        self.solutions = solutions.absolute()
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def entered(self) -> Iterator[None]:
        with _lock:
            if sys.meta_path[0] is self:
                yield
                return
            # Under plain nbgrader `lecture_lib` is the bundle's, which may lack what a rubric uses.
            if str(LIBRARY) not in lecture_lib.__path__:
                lecture_lib.__path__.append(str(LIBRARY))
            outer = self._swap(self._modules)
            sys.meta_path.insert(0, self)
            try:
                with chdir(self.solutions):
                    yield
            finally:
                sys.meta_path.remove(self)
                self._modules = self._swap(outer)

    def helpers(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self.solutions.glob("rubrics/_[!_]*.py"))}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.startswith(LESSONS):
            file = found[1] if (found := find_module(name, self.solutions)) else None
        else:
            file = self.helpers().get(name) if name.startswith("_") else None
        if file is None:
            return None
        return spec_from_file_location(name, file, loader=_FromSource(name, str(file)))

    def _swap(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        """Put these in place of the lessons and helpers that are loaded, and return those."""
        package = vars(importlib.import_module(LESSONS.rstrip(".")))
        helpers = self.helpers()
        names = [name for name in list(sys.modules) if name.startswith(LESSONS) or name in helpers]
        removed = {name: sys.modules.pop(name) for name in names}
        for name in removed:
            package.pop(name.removeprefix(LESSONS), None)
        sys.modules.update(modules)
        package |= {n.removeprefix(LESSONS): m for n, m in modules.items() if n.startswith(LESSONS)}
        return removed
