"""An assignment's marked cells, in order, under the names that students know them by."""

from dataclasses import dataclass

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from autograder.classroom.marks import Cell
from autograder.course import Course


@dataclass(frozen=True)
class Task:
    cell: Cell
    title: str
    written: bool

    @property
    def name(self) -> str:
        return self.cell[1]


def released_notebooks(course: Course, assignment: str) -> dict[str, NotebookNode]:
    paths = sorted(course.release(assignment).glob("*.ipynb"))
    return {path.stem: nbformat.read(path, as_version=4) for path in paths}


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def list_tasks(notebooks: dict[str, NotebookNode]) -> list[Task]:
    tasks = []
    for name, notebook in notebooks.items():
        questions = 0
        for cell in filter(lambda cell: is_grade(cell) or is_task(cell), notebook.cells):
            written = is_solution(cell) or is_task(cell)
            questions += written
            # The points table of a generated notebook numbers its questions in the same way.
            numbered = written and "course" in notebook.metadata
            title = f"Question {questions}" if numbered else grade_id(cell)
            prefix = f"{name}: " if len(notebooks) > 1 else ""
            tasks.append(Task((name, grade_id(cell)), prefix + title, written))
    return tasks
