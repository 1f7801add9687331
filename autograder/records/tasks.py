"""The cells that can get points or a comment, and which part of a notebook each is given for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autograder.cells import Cell, joined, read_cells
from autograder.files import digest_of
from autograder.grading.template import Template
from autograder.names import names_in


@dataclass(frozen=True)
class Task:
    notebook: str
    name: str  # nbgrader's grade_id
    title: str  # as students know it
    points: float | None  # None for the code of an answer, whose test has the points
    written: bool  # a person marks it

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.name}"


def notebook_of(task_key: str) -> str:
    return task_key.partition("/")[0]


def has_points(cell: Cell) -> bool:
    return bool(cell.roles.get("grade") or cell.roles.get("task"))


def list_tasks(templates: list[Template], numbered: bool) -> list[Task]:
    """The points table of a generated notebook has its questions `numbered`."""
    tasks = []
    for template in templates:
        questions = 0
        for cell in filter(_is_task, template.cells):
            written = has_points(cell) and not cell.is_test
            questions += written
            title = f"Question {questions}" if written and numbered else cell.grade_id
            title = f"{template.name}: " * (len(templates) > 1) + title
            points = cell.points if has_points(cell) else None
            tasks.append(Task(template.name, cell.grade_id, title, points, written))
    return tasks


def _is_task(cell: Cell) -> bool:
    return cell.is_answer or has_points(cell)


def answer_cells(templates: list[Template], files: Mapping[str, bytes]) -> dict[str, list[Cell]]:
    """For each task, the student's cells that a marker reads for it in these graded files."""
    found = {}
    for template in templates:
        if not (notebook := files.get(f"{template.name}.ipynb")):
            continue
        cells = read_cells(notebook)
        given = {cell.text for cell in (*template.cells, *template.earlier)}
        own = [c for c in cells if c.text not in given and (c.is_answer or not c.grade_id)]
        for cell in filter(_is_task, cells):
            found[f"{template.name}/{cell.grade_id}"] = _read_for(cell, cells, own, template)
    return found


def answer_digests(templates: list[Template], files: Mapping[str, bytes]) -> dict[str, str]:
    return {
        task: digest_of(sorted(_content(cell, files) for cell in cells))
        for task, cells in answer_cells(templates, files).items()
    }


def _read_for(task: Cell, cells: list[Cell], own: list[Cell], template: Template) -> list[Cell]:
    if task.roles.get("task"):  # its work may be anywhere
        return own
    if task.kind != "code":
        return [task] if task in own or task.attachments else []
    wanted = {task.grade_id} if task.is_answer else answers_tested_by(task, template)
    read = [cell for cell in own if cell.grade_id in wanted]
    if task.is_answer and task.roles.get("grade"):
        read += _added_beside(task, cells, own)
    names = set(names_in(task.source).reads)
    pending = [cell for cell in own if cell.kind == "code" and cell not in read]
    while True:
        names = names.union(*(names_in(cell.source).reads for cell in read))
        if not (used := [cell for cell in pending if names_in(cell.source).binds & names]):
            return read
        read += used
        pending = [cell for cell in pending if not names_in(cell.source).binds & names]


def answers_tested_by(test: Cell, template: Template) -> set[str]:
    """The last run of code answers above it."""
    answers: set[str] = set()
    tested = False
    for cell in template.cells:
        if cell.grade_id == test.grade_id:
            break
        if cell.is_answer and cell.kind == "code":
            answers, tested = {cell.grade_id, *(() if tested else answers)}, False
        tested |= cell.is_test
    return answers


def _added_beside(task: Cell, cells: list[Cell], own: list[Cell]) -> Iterator[Cell]:
    position = cells.index(task)
    for side in (cells[:position][::-1], cells[position + 1 :]):
        for cell in side:
            if cell.grade_id or cell not in own:
                break
            yield cell


def _content(cell: Cell, files: Mapping[str, bytes]) -> str:
    """Prose is the same whatever its spacing. A picture that it shows is part of it."""
    if cell.kind == "code":
        return cell.text
    pasted = [joined(data) for bundle in cell.attachments.values() for data in bundle.values()]
    linked = [files[name] for name in sorted(files) if name in cell.source and "](" in cell.source]
    return digest_of(*(re.sub(r"\s", "", text) for text in (cell.source, *pasted)), *linked)
