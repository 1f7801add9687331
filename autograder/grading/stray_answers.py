"""Finding an answer that stands outside its cell."""

import re

from autograder.cells import Cell
from autograder.grading.differences import added_lines
from autograder.grading.former_cells import versions
from autograder.grading.matching import defines
from autograder.grading.steps import Rebuilt, Step
from autograder.names import names_in, parse

FENCE = re.compile(r"^\s*```\w*\s*$\n?", re.MULTILINE)


def find_code_answer(book: Rebuilt, step: Step, look_around: bool) -> None:
    """A blank stub must not overwrite an answer that stands in another cell."""
    assert step.given
    wanted = names_in(step.given.source).functions | {step.given.variable} - {""}
    others = [other for other in book.steps if other is not step and other.is_own]
    stubs = {cell.text for cell in versions(step.given, book.template)}
    blanks = {other for other in others if not other.given and other.cell.text in stubs}
    for blank in blanks:
        blank.run = False
    if step.is_own:
        return
    for other in (other for other in others if other not in blanks):
        if other.cell.kind != "code" and defines(other.cell, wanted):
            if not parse(code := FENCE.sub("", other.cell.source)):
                book.concerns.append(
                    f"A text cell seems to hold an answer to {step.title}, but cannot be run."
                )
                continue
            step.cell.source = code
        elif other.cell.kind == "code" and names_in(other.cell.source).binds & wanted:
            step.run = False
        else:
            continue
        book.repairs.append(f"The answer to {step.title} was found in another cell.")
        return
    # One that is marked by hand must not be recorded as blank.
    if look_around and step.given.roles.get("grade"):
        _point_marker_to(book, step, _additions_around(book, step))


def find_written_answer(book: Rebuilt, step: Step) -> None:
    if step.is_own and step.cell.text:
        return
    found = _additions_around(book, step)
    for question in (s for s in book.steps if s.given and s.slot == step.slot - 1 and s.is_own):
        if question.is_answer:  # two questions in a row
            continue
        lines = added_lines(question.cell.text, _texts_around(book, step))
        found += [Cell("markdown", "\n".join(lines))] if lines else []
    _point_marker_to(book, step, found)


def _additions_around(book: Rebuilt, step: Step) -> list[Cell]:
    assert step.given
    start = end = book.steps.index(step)
    while start > 0 and book.steps[start - 1].is_added:
        start -= 1
    while end + 1 < len(book.steps) and book.steps[end + 1].is_added:
        end += 1
    stubs = {cell.text for cell in versions(step.given, book.template)}
    known = _texts_around(book, step)
    return [
        cell
        for cell in (s.cell for s in book.steps[start : end + 1] if s is not step)
        if cell.text and cell.text not in stubs and not _is_given_text(cell, known)
    ]


def _texts_around(book: Rebuilt, step: Step) -> list[str]:
    """The instructor's words next to an answer cell, and all that earlier editions had."""
    cells = book.template.cells
    near = [*cells[max(step.slot - 1, 0) : step.slot], *cells[step.slot + 1 : step.slot + 2]]
    return [c.text for c in (*near, *book.template.earlier) if c.kind != "code" and not c.is_answer]


def _is_given_text(cell: Cell, known: list[str]) -> bool:
    """A short answer may well occur in its question, so it must be about as long as the whole."""
    whole = [text for text in known if 0.8 * len(text) < len(cell.text) < 1.25 * len(text)]
    return bool(whole) and not added_lines(cell.text, whole)


def _point_marker_to(book: Rebuilt, step: Step, cells: list[Cell]) -> None:
    if not cells:
        return
    if step.cell.kind == "code":
        step.cell.source = "# The answer is in a cell next to this one."
    else:
        step.cell.source = "\n\n".join(cell.source for cell in cells)
        step.cell.attachments = {k: v for cell in cells for k, v in cell.attachments.items()}
        moved = {id(cell) for cell in cells if cell.kind != "code"}
        book.steps = [other for other in book.steps if id(other.cell) not in moved]
    book.repairs.append(
        f"The answer to {step.title} was outside its cell; it is shown to the marker."
    )
