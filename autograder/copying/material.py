"""What the instructor wrote: the text that everyone has, and the solutions."""

from collections.abc import Iterator
from dataclasses import dataclass

from autograder.authoring.answer_cells import STARTER
from autograder.authoring.assignment import Assignment, answered_name
from autograder.cells import read_cells
from autograder.copying.passages import Passage, read_passages
from autograder.places import PACKAGED
from autograder.records.ledger import Ledger
from autograder.rubric import Key, Mistake


@dataclass(frozen=True)
class Material:
    lines: frozenset[str]  # handed out
    given: frozenset[str]  # the runs of the text, the stubs and the hints
    foreseen: frozenset[str]  # those, and the runs of all answers that the instructor wrote
    solutions: list[Passage]
    key_names: frozenset[str]


def read_material(ledger: Ledger) -> Material:
    handed_out = [
        (cell.source, cell.kind == "code")
        for template in ledger.edition.templates
        for cell in (*template.cells, *template.earlier)
    ]
    solved = [*_source_answers(ledger)]
    hints, usual, key_names = [], [], set()
    for folder in (ledger.course.solutions, PACKAGED / "solutions"):
        authored = Assignment(folder / f"{ledger.assignment}.py")
        if not authored.path.exists():
            continue
        for cell in authored.cells:
            is_answer = answered_name(cell) or "question" in cell.metadata
            (solved if is_answer else handed_out).append((cell.source, cell.cell_type == "code"))
        hints += [(m[0], True) for cell in authored.cells if (m := STARTER.search(cell.source))]
        for name, exercise in authored.exercises.items():
            key_names |= {name} if isinstance(exercise, Key) else set()
            hints += [(hint, is_code) for hint in exercise.hints for is_code in (False, True)]
            answers: list[str | Mistake] = [*exercise.right, *exercise.mistakes]
            usual += [(authored.answer_cell(name, answer), True) for answer in answers]
    lines = frozenset(line.strip() for text, _ in handed_out for line in text.splitlines())
    given = _runs(_passages([*handed_out, *hints], frozenset()))
    solutions = _passages(solved, lines)
    foreseen = given | _runs([*solutions, *_passages(usual, lines)])
    return Material(lines, given, foreseen, solutions, frozenset(key_names))


def _source_answers(ledger: Ledger) -> Iterator[tuple[str, bool]]:
    for template in ledger.edition.templates:
        path = ledger.course.source(ledger.assignment) / f"{template.name}.ipynb"
        try:
            cells = read_cells(path.read_bytes())
        except (OSError, ValueError):  # students can still be compared with each other
            continue
        yield from ((cell.source, cell.kind == "code") for cell in cells if cell.is_answer)


def _passages(cells: list[tuple[str, bool]], given_lines: frozenset[str]) -> list[Passage]:
    return [p for cell in dict.fromkeys(cells) for p in read_passages(*cell, given_lines)]


def _runs(passages: list[Passage]) -> frozenset[str]:
    return frozenset(run for passage in passages for run in passage.runs)
