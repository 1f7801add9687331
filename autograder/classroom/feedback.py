"""A self-contained page for each student, where `nbgrader release_feedback` looks for it."""

import json
import shutil
from dataclasses import dataclass

from markupsafe import Markup
from nbformat import NotebookNode
from nbformat.v4 import to_notebook_json
from nbgrader.utils import is_solution

from autograder.authoring.assignment import checked_name
from autograder.classroom import rendering
from autograder.classroom.hiding import HideTests
from autograder.classroom.marks import ClassMarks, Mark, Standing
from autograder.classroom.tasks import Task, grade_id, list_tasks, released_notebooks
from autograder.classroom.templating import render
from autograder.course import RECEIPTS, Course
from autograder.errors import CourseError
from autograder.files import write_atomically


@dataclass
class Line:
    """How one task went."""

    task: Task
    mark: Mark
    message: str
    comments: list[Markup]


@dataclass
class Block:
    """One cell of the notebook."""

    source: Markup
    outputs: list[Markup]
    is_answer: bool
    line: Line | None
    comment: Markup | None


def write_feedback(course: Course, marks: ClassMarks) -> int:
    """How many students got a page. Work that waits for grading loses its outdated page."""
    released = released_notebooks(course, marks.assignment)
    tasks, styles = list_tasks(released), rendering.code_styles()
    authored = {cell.source for notebook in released.values() for cell in notebook.cells}
    hide = HideTests(config=course.config)
    count = 0
    for standing in marks.handed_in:
        folder = course.feedback(standing.student, marks.assignment)
        if standing.status == "waiting":
            for name in released:
                (folder / f"{name}.html").unlink(missing_ok=True)
            continue
        lines = _lines(standing, tasks, released)
        for name in released:
            cells = hide.preprocess(_graded(course, marks, standing, name), {})[0].cells
            blocks = [_block(name, cell, standing, lines, authored) for cell in cells]
            page = render(
                "feedback.html",
                marks=marks,
                standing=standing,
                notebook=name,
                lines=lines,
                blocks=blocks,
                code_styles=styles,
            )
            write_atomically(folder / f"{name}.html", page)
        for receipt in RECEIPTS:
            if (path := course.submitted(standing.student, marks.assignment) / receipt).is_file():
                (folder / receipt).unlink(missing_ok=True)  # nbgrader leaves them read-only
                shutil.copyfile(path, folder / receipt)
        count += 1
    return count


def _graded(course: Course, marks: ClassMarks, standing: Standing, name: str) -> NotebookNode:
    path = course.autograded(standing.student, marks.assignment) / f"{name}.ipynb"
    if standing.score is None or not path.exists():
        return NotebookNode(cells=[])
    try:  # grading wrote this file, and validating it would take longer than the page does
        return to_notebook_json(json.loads(path.read_bytes()))
    except ValueError as error:
        raise CourseError(f"{path} is damaged. Run `course grade --force`.") from error


def _lines(standing: Standing, tasks: list[Task], released: dict[str, NotebookNode]) -> list[Line]:
    """A comment on a code answer is listed with the test that follows it."""
    comments: dict[tuple[str, str], list[Markup]] = {task.cell: [] for task in tasks}
    for name, notebook in released.items():
        pending = []
        for cell in notebook.cells:
            key = name, grade_id(cell)
            if key in standing.comments:
                pending.append(rendering.markdown(standing.comments[key]))
            if key in comments:
                comments[key], pending = pending, []
    exercises = standing.result.exercises if standing.result else {}
    return [
        Line(
            task,
            standing.marks[task.cell],
            exercises[task.name].message if task.name in exercises else "",
            comments[task.cell],
        )
        for task in tasks
        if task.cell in standing.marks
    ]


def _block(
    notebook: str, cell: NotebookNode, standing: Standing, lines: list[Line], authored: set[str]
) -> Block:
    key = notebook, grade_id(cell)
    if cell.cell_type == "code":
        source = rendering.code(cell.source)
    else:
        source = rendering.markdown_cell(cell, authored=cell.source in authored)
    line = next((line for line in lines if line.task.cell == key), None)
    outputs = []
    for output in cell.get("outputs", []):
        if not (line and checked_name(cell) and "data" in output):
            outputs.append(rendering.output(output))
        elif output.output_type == "display_data":  # the result is its points, stated above it
            outputs.append(rendering.verdict(output))
    return Block(
        source,
        outputs,
        is_solution(cell),
        line,
        rendering.markdown(standing.comments[key]) if key in standing.comments else None,
    )
