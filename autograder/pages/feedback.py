"""A self-contained page for each student, where `nbgrader release_feedback` looks for it."""

import json
from dataclasses import dataclass

from markupsafe import Markup
from nbformat import NotebookNode
from nbformat.v4 import to_notebook_json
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


def write_feedback(ledger: Ledger, overview: Overview) -> int:
    """How many students got a page. Work that waits for grading loses its outdated page."""
    course, templates = ledger.course, ledger.edition.templates
    authored = {cell.source for t in templates for cell in (*t.cells, *t.earlier)}
    hide, styles = HideTests(config=course.config), rendering.code_styles()
    judged = {
        t.name: {c.grade_id for c in t.tests if ledger.edition.is_judged(t.name, c)}
        for t in templates
    }
    count = 0
    for standing in overview.standings:
        folder = course.feedback(standing.student, ledger.assignment)
        for template in templates:
            (folder / f"{template.name}.html").unlink(missing_ok=True)
        if standing.status in ("waiting", "missing") or standing.unsure:
            continue
        lines = standing.scored.lines if standing.scored else {}
        for name in judged:
            cells = hide.preprocess(_graded(ledger, standing, name), {"judged": judged[name]})[
                0
            ].cells
            page = render(
                "feedback.html",
                overview=overview,
                standing=standing,
                notebook=name,
                rows=_rows(lines),
                blocks=[_block(name, cell, lines, authored, judged[name]) for cell in cells],
                code_styles=styles,
            )
            write_atomically(folder / f"{name}.html", page)
        for receipt in RECEIPTS:
            if (path := course.submitted(standing.work, ledger.assignment) / receipt).is_file():
                write_atomically(folder / receipt, path.read_bytes())
        count += 1
    return count


def _graded(ledger: Ledger, standing: Standing, name: str) -> NotebookNode:
    folder = standing.scored and ledger.gradings(standing.scored.work).folder(
        standing.scored.grading
    )
    if not folder or not (path := folder / f"{name}.ipynb").exists():
        return NotebookNode(cells=[])
    try:  # grading wrote this file, and validating it would take longer than the page does
        return to_notebook_json(json.loads(path.read_bytes()))
    except ValueError as error:
        raise CourseError(f"{path} is damaged. Run `course grade --force`.") from error


def _rows(lines: dict[str, Line]) -> list[tuple[Line, list[Markup]]]:
    """A comment on a code answer is listed with the test that follows it."""
    rows, comments = [], []
    for line in lines.values():
        comments += [rendering.markdown(line.comment)] if line.comment else []
        if line.task.points is not None:
            rows.append((line, comments))
            comments = []
    return rows


def _block(
    notebook: str, cell: NotebookNode, lines: dict[str, Line], authored: set[str], judged: set[str]
) -> Block:
    line = lines.get(f"{notebook}/{cell.metadata.get('nbgrader', {}).get('grade_id')}")
    comment = rendering.markdown(line.comment) if line and line.comment else None
    line = line if line and line.task.points is not None else None
    if cell.cell_type == "code":
        source = rendering.code(cell.source)
    else:
        source = rendering.markdown_cell(cell, authored=cell.source in authored)
    outputs = []
    for output in cell.get("outputs", []):
        if not (line and line.task.name in judged and "data" in output):
            outputs.append(rendering.output(output))
        elif output.output_type == "display_data":  # the result is its points, stated above it
            outputs.append(rendering.verdict(output))
    return Block(source, outputs, is_solution(cell), line, comment)
