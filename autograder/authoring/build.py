"""The builder: from an assignment in `solutions/` to its notebook, checks and data files."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from autograder.authoring.assignment import Assignment, find_assignments
from autograder.authoring.check_files import check_files
from autograder.authoring.handout import handed_data
from autograder.authoring.library import lessons_used
from autograder.authoring.notebooks import sealed_text, student_notebook, was_edited
from autograder.cells import Cell, code_in, read_cells
from autograder.errors import CourseError
from autograder.files import write_atomically


@dataclass
class Build:
    """The files as they should be. Nothing is changed until `write`."""

    notebook: Path
    files: dict[Path, bytes]

    @property
    def keeps_edits(self) -> bool:
        """Whether the notebook is left alone, because someone has edited it."""
        return self._differs(self.notebook) and was_edited(self.notebook)

    def stale(self) -> list[Path]:
        kept = self.notebook if self.keeps_edits else None
        return [path for path in self.files if path != kept and self._differs(path)]

    def write(self) -> None:
        for path in self.stale():
            write_atomically(path, self.files[path])

    def _differs(self, path: Path) -> bool:
        wanted = self.files[path]
        forms = wanted, wanted.replace(b"\n", b"\r\n")  # Git may have changed the line ends
        return not path.exists() or path.read_bytes() not in forms


def plan_build(
    assignment: Assignment,
    notebook: NotebookNode,
    folder: Path,
    library: Path,
    given: Collection[str] = (),
) -> Build:
    """The notebook and its data go in `folder`, which holds `given`, and the checks in `library`."""
    cells = student_cells(assignment)
    _require_lessons_in_sight(assignment, cells)
    data = handed_data(assignment.id, cells, assignment.path.parent, given)
    path = folder / f"{assignment.id}.ipynb"
    files = {folder / name: content for name, content in data.items()}
    files |= check_files(assignment, library / "checks")
    return Build(path, files | {path: sealed_text(notebook).encode()})


def require_distinct_names(assignments: list[Assignment]) -> None:
    names = Counter(name for assignment in assignments for name in assignment.answers)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise CourseError(
            f"Two assignments have an exercise called {repeated[0]}. `check` finds an exercise by "
            "its name, so rename one of them."
        )


def build_checkout(root: Path, only: tuple[str, ...] = (), write: bool = True) -> list[Path]:
    """Bring `notebooks/` and `lecture_lib/checks/` up to date. Returns the files that were not."""
    assignments = find_assignments(root / "solutions", only)
    require_distinct_names(assignments)
    places = root / "notebooks", root / "lecture_lib"
    builds = [plan_build(each, student_notebook(each), *places) for each in assignments]
    edited = [build.notebook for build in builds if build.keeps_edits]
    if write and edited:
        raise CourseError(
            f"{edited[0]} has been edited and may hold someone's answers. Nothing was built. "
            "Move it elsewhere, then build again."
        )
    stale = [path for build in builds for path in build.stale()]
    for build in builds if write else ():
        build.write()
    return stale + edited


@contextmanager
def naming_missing_files(assignment: Assignment) -> Iterator[None]:
    """For running an assignment's code without a build, which would have named the cell."""
    try:
        yield
    except FileNotFoundError:
        handed_data(assignment.id, student_cells(assignment), assignment.path.parent)
        raise


def student_cells(assignment: Assignment) -> list[Cell]:
    return read_cells(sealed_text(student_notebook(assignment)).encode())


def _require_lessons_in_sight(assignment: Assignment, cells: list[Cell]) -> None:
    """A lesson that only an answer imports may be meant as a secret, and no lesson is one."""
    solutions = assignment.path.parent
    shown = lessons_used(code_in(cells), solutions)
    for name, answer in assignment.answers.items():
        for lesson in lessons_used([answer.source], solutions).keys() - shown.keys():
            raise CourseError(
                f"In {assignment.id}, only the answer to {name} imports lessons/{lesson}. Students "
                "get every lesson that is used, so import it in a set-up cell, or move its code "
                "into the answer."
            )
