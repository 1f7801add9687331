"""A self-contained page for each student, where `nbgrader release_feedback` looks for it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode
from nbformat.v4.rwbase import rejoin_lines
from nbgrader.utils import is_solution

from autograder.course import RECEIPTS
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.pages import rendering
from autograder.pages.hiding import HideTests
from autograder.pages.templating import render
from autograder.records.ledger import Ledger
from autograder.records.overview import Overview
from autograder.records.reckoning import Line
from autograder.records.standing import Standing


@dataclass
class Block:
    """One cell of the notebook."""

    source: Markup
    outputs: list[Markup]
    is_answer: bool
    line: Line | None  # if it has points
    comment: Markup | None
    anchor: str = ""  # the task whose work starts here


@dataclass
class TaskRow:
    """One task in the table of points."""

    line: Line
    message: str
    criteria: list[tuple[Markup, float, bool]]  # text, points, and whether it is met
    comments: list[Markup]


class StudentPages:
    """A student's pages, one for each notebook."""

    def __init__(self, ledger: Ledger, overview: Overview, for_instructor: bool = False) -> None:
        self._ledger, self._overview, self._for_instructor = ledger, overview, for_instructor
        templates = ledger.edition.templates
        self._authored = {cell.source for t in templates for cell in (*t.cells, *t.earlier)}
        self._hide, self._styles = HideTests(config=ledger.course.config), rendering.code_styles()
        self._judged = {
            t.name: {c.grade_id for c in t.tests if ledger.edition.is_judged(t.name, c)}
            for t in templates
        }

    def of(self, standing: Standing) -> Iterator[tuple[str, str]]:
        """File names and their content."""
        scored, lines = standing.scored, standing.lines
        folder = self._ledger.gradings(scored.work).folder(scored.grading) if scored else None
        for name, judged in self._judged.items():
            cells = self._hide.preprocess(_graded(folder, name), {"judged": judged})[0].cells
            blocks = [self._block(name, cell, lines, folder) for cell in cells]
            _place_anchors(blocks)
            page = render(
                "feedback.html",
                overview=self._overview,
                standing=standing,
                for_instructor=self._for_instructor,
                notebook=name,
                rows=_rows(lines),
                blocks=blocks,
                code_styles=self._styles,
            )
            yield f"{name}.html", page

    def _block(
        self, notebook: str, cell: NotebookNode, lines: dict[str, Line], folder: Path | None
    ) -> Block:
        line = lines.get(f"{notebook}/{rendering.grade_id(cell)}")
        comment = rendering.markdown(line.comment) if line and line.comment else None
        line = line if line and line.task.points is not None else None
        if cell.cell_type == "code":
            source = rendering.code(cell.source)
        else:
            source = rendering.markdown_cell(cell, cell.source in self._authored, folder)
        outputs = []
        for output in cell.get("outputs", []):
            if not (line and line.task.name in self._judged[notebook] and "data" in output):
                outputs.append(rendering.output(output))
            # The other output is its points, which are stated above it.
            elif output.output_type == "display_data" and not _is_overruled(line):
                outputs.append(rendering.verdict(output.data.get("text/plain", "")))
        return Block(source, outputs, is_solution(cell), line, comment)


def write_feedback(ledger: Ledger, overview: Overview) -> int:
    """How many students got a page. Work that waits for grading loses its outdated page."""
    course, pages = ledger.course, StudentPages(ledger, overview)
    count = 0
    for standing in overview.standings:
        folder = course.feedback(standing.student, ledger.assignment)
        for template in ledger.edition.templates:
            (folder / f"{template.name}.html").unlink(missing_ok=True)
        if standing.status in ("waiting", "missing") or standing.unsure:
            continue
        for name, page in pages.of(standing):
            write_atomically(folder / name, page)
        for receipt in RECEIPTS:
            if (path := course.submitted(standing.work, ledger.assignment) / receipt).is_file():
                write_atomically(folder / receipt, path.read_bytes())
        count += 1
    return count


def _graded(folder: Path | None, name: str) -> NotebookNode:
    if not folder or not (path := folder / f"{name}.ipynb").exists():
        return NotebookNode(cells=[])
    try:  # grading wrote this file, and validating it would take longer than the page does
        return rejoin_lines(json.loads(path.read_bytes(), object_hook=NotebookNode))
    except ValueError as error:
        raise CourseError(f"{path} is damaged. Run `course grade --force`.") from error


def _rows(lines: dict[str, Line]) -> list[TaskRow]:
    """A comment on a code answer is listed with the test that follows it."""
    rows, comments = [], []
    for line in lines.values():
        comments += [rendering.markdown(line.comment)] if line.comment else []
        if line.task.points is None:
            continue
        if line.max_score or line.score or comments:  # practice has a row only if a marker spoke
            criteria = [
                (rendering.markdown(criterion.text), criterion.share * line.max_score, met)
                for criterion, met in line.criteria
            ]
            rows.append(TaskRow(line, _message(line), criteria, comments))
        comments = []
    return rows


def _is_overruled(line: Line) -> bool:
    return line.manual is not None and line.manual != line.automatic


def _message(line: Line) -> str:
    """The check's diagnosis, unless a marker's points contradict it."""
    if not line.exercise:
        return ""
    contradicted = line.manual == line.max_score or line.exercise.status == "unattempted"
    return "" if _is_overruled(line) and contradicted else line.exercise.message


def _place_anchors(blocks: list[Block]) -> None:
    """A link to an exercise leads to the answer, which stands above the test that has the points."""
    answer = None
    for block in blocks:
        if block.line:
            start = block if block.line.task.written else answer or block
            start.anchor, answer = block.line.task.name, None
        elif block.is_answer:
            answer = answer or block
