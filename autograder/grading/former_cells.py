"""Recognising the cells of an edition that was handed out before the assignment was changed."""

from autograder.cells import Cell
from autograder.grading.template import Template


def former_cells(submitted: list[Cell], template: Template) -> dict[int, Cell]:
    """By position, the cells that are known only to an earlier edition, and what each was there."""
    if not template.earlier:
        return {}
    current = {key for cell in template.cells for key in _keys(cell)}
    known = {key: cell for cell in template.earlier for key in _keys(cell) if key not in current}
    answer_under = _dropped_answers(template)
    former: dict[int, Cell] = {}
    for position, cell in enumerate(submitted):
        keys = _keys(cell)
        if ("grade id", cell.grade_id) in current:
            continue
        if found := next((known[key] for key in keys if key in known), None):
            former[position] = found
        elif position - 1 in former and ("id", cell.id) not in current:
            # With no metadata, a dropped answer is known only by the text above it.
            answer = answer_under.get(former[position - 1].text)
            is_answer = answer and (("text", cell.text) not in current or cell.text == answer.text)
            if answer and is_answer and answer.kind == cell.kind:
                former[position] = answer
    return former


def is_dropped(former: Cell, template: Template) -> bool:
    """Whether it belonged to a question or an exercise that the assignment no longer has."""
    if not former.grade_id:
        return former.text in _dropped_answers(template)
    return all(cell.grade_id != former.grade_id for cell in template.cells)


def versions(given: Cell, template: Template) -> list[Cell]:
    """A cell with a grade id, as it stood in each edition."""
    return [given, *(cell for cell in template.earlier if cell.grade_id == given.grade_id)]


def _dropped_answers(template: Template) -> dict[str, Cell]:
    """By the text that stood above each."""
    current = {cell.grade_id for cell in template.cells}
    return {
        text.text: answer
        for text, answer in zip(template.earlier, template.earlier[1:])
        if text.kind != "code"
        and not text.grade_id
        and answer.is_answer
        and answer.grade_id not in current
    }


def _keys(cell: Cell) -> list[tuple[str, str]]:
    keys = [("text", cell.text), ("grade id", cell.grade_id), ("id", cell.id)]
    # Blank answers all read the same, so an answer's id says more than its text.
    return [key for key in (keys[1:] + keys[:1] if cell.is_answer else keys) if key[1]]
