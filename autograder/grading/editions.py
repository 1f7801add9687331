"""Recognising the cells of an edition that was handed out before the assignment was changed."""

from autograder.grading.cells import Cell
from autograder.grading.job import Template


def former_cells(submitted: list[Cell], template: Template) -> dict[int, Cell]:
    """By position, the cells that are known only to an earlier edition, and what each was there."""
    if not template.earlier:
        return {}
    current = {key for cell in template.cells for key in _keys(cell)}
    known = {key: cell for cell in template.earlier for key in _keys(cell) if key not in current}
    following = {id(cell): after for cell, after in zip(template.earlier, template.earlier[1:])}
    former: dict[int, Cell] = {}
    for position, cell in enumerate(submitted):
        keys = _keys(cell)
        if ("grade id", cell.grade_id) in current:
            continue
        if found := next((known[key] for key in keys if key in known), None):
            former[position] = found
        elif position - 1 in former and ("id", cell.id) not in current:
            # With no metadata, a dropped answer is known only by the text above it.
            answer = following.get(id(former[position - 1]))
            if answer and answer.is_answer and answer.kind == cell.kind:
                is_given = ("text", cell.text) in current and cell.text != answer.text
                if (
                    is_dropped(answer, template)
                    and not is_given
                    and not former[position - 1].grade_id
                ):
                    former[position] = answer
    return former


def is_dropped(former: Cell, template: Template) -> bool:
    return bool(former.grade_id) and all(c.grade_id != former.grade_id for c in template.cells)


def versions(given: Cell, template: Template) -> list[Cell]:
    """A cell with a grade id, as it stood in each edition."""
    return [given, *(cell for cell in template.earlier if cell.grade_id == given.grade_id)]


def _keys(cell: Cell) -> list[tuple[str, str]]:
    keys = [("text", cell.text), ("grade id", cell.grade_id), ("id", cell.id)]
    # Blank answers all read the same, so an answer's id says more than its text.
    return [key for key in (keys[1:] + keys[:1] if cell.is_answer else keys) if key[1]]
