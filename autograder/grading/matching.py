"""Which of the instructor's cells each submitted cell stands for. Metadata is only a hint."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from autograder.cells import Cell
from autograder.grading.differences import added_lines
from autograder.grading.former_cells import is_dropped
from autograder.grading.template import Template
from autograder.names import names_in

Matches = dict[int, int]  # from a submitted cell's position to the instructor's


def match_cells(submitted: list[Cell], template: Template, former: dict[int, Cell]) -> Matches:
    """`former` holds the cells of an earlier edition, which stand only for their later selves."""
    given = template.cells
    dropped = {position for position, cell in former.items() if is_dropped(cell, template)}
    free = [Cell("dropped", "") if p in dropped else cell for p, cell in enumerate(submitted)]
    for position in former.keys() - dropped:
        if former[position].grade_id:
            free[position] = replace(free[position], metadata=former[position].metadata)
    matches: Matches = {}
    _by_key(free, given, matches, lambda cell: cell.grade_id)
    _by_key(free, given, matches, lambda cell: cell.id)
    # Blank answers all read the same, so they are placed by position.
    copies = Counter(cell.text for cell in given)
    _by_key(free, given, matches, lambda cell: "" if copies[cell.text] > 1 else cell.text)
    for kind in ("code", "markdown", "raw"):
        _by_function(free, given, matches, kind)
    _by_position(free, given, matches, former)
    return matches


def _by_key(
    submitted: list[Cell], given: list[Cell], matches: Matches, key: Callable[[Cell], str]
) -> None:
    if len(matches) == len(given):
        return
    taken = set(matches.values())
    free = {key(cell): slot for slot, cell in enumerate(given) if slot not in taken}
    claims: dict[int, list[int]] = {}
    for position, cell in enumerate(submitted):
        if position not in matches and (value := key(cell)) and value in free:
            claims.setdefault(free[value], []).append(position)
    for slot, positions in claims.items():
        # Of several copies, an answer is the first that was changed, and any other cell an intact one.
        wanted = [
            p for p in positions if (submitted[p].text != given[slot].text) == given[slot].is_answer
        ]
        matches[(wanted or positions)[0]] = slot


def defines(cell: Cell, names: set[str]) -> bool:
    """By its text, so that it also holds for markdown and for code with a syntax error."""
    return bool(
        names & set(re.findall(r"^[ \t]*(?:def|class) (\w+)[(:]", cell.source, re.MULTILINE))
    )


def _by_function(submitted: list[Cell], given: list[Cell], matches: Matches, kind: str) -> None:
    for slot, stub in enumerate(given):
        if stub.is_answer and stub.kind == "code" and slot not in matches.values():
            wanted = names_in(stub.source).functions
            for position, cell in enumerate(submitted):
                if position not in matches and cell.kind == kind and defines(cell, wanted):
                    matches[position] = slot
                    break


def _by_position(
    submitted: list[Cell], given: list[Cell], matches: Matches, former: dict[int, Cell]
) -> None:
    """A slot takes the next free cell of its kind after the cell that precedes it."""
    for slot, stub in enumerate(given):
        if slot in matches.values() or (stub.is_answer and names_in(stub.source).functions):
            continue
        if stub.is_answer and slot > 0 and slot - 1 not in matches.values():
            continue  # without its question, nothing says that a cell is this answer
        before = max(((s, p) for p, s in matches.items() if s < slot), default=(-1, -1))[1]
        for position in range(before + 1, len(submitted)):
            cell = submitted[position]
            if position in matches or (stub.is_answer and position in former):
                break
            is_rewritten = position in former and cell.kind == "markdown"
            if cell.kind == stub.kind and (
                stub.is_answer or is_rewritten or _resembles(cell, stub)
            ):
                matches[position] = slot
                break


def _resembles(cell: Cell, original: Cell) -> bool:
    lines = set(original.text.splitlines()) - {""}
    missing = lines - set(cell.text.splitlines())
    is_comparable = cell.kind == "markdown" and len(cell.text) < 2 * len(original.text) + 1000
    if is_comparable and 2 * len(missing) > len(lines):
        missing = set(added_lines(original.text, [cell.text]))
    return 2 * len(missing) <= len(lines) > 0
