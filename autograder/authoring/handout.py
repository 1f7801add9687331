"""The data files that go with a notebook, judged only by what students can read."""

from collections.abc import Collection
from pathlib import Path

from autograder.authoring.data_files import Passage, data_files, require_present
from autograder.authoring.library import lessons_used
from autograder.cells import Cell, code_in


def handed_data(
    name: str, student_cells: list[Cell], solutions: Path, given: Collection[str] = ()
) -> dict[str, bytes]:
    """`given` names the files that students get in another way."""
    passages = [
        Passage(_where(name, number, cell), cell.source, cell.kind == "code")
        for number, cell in enumerate(student_cells, 1)
    ]
    for lesson, content in lessons_used(code_in(student_cells), solutions).items():
        passages.append(Passage(f"solutions/lessons/{lesson}", content.decode()))
    files = data_files(passages, solutions)
    require_present(passages, {*files, *given})
    return files


def _where(name: str, number: int, cell: Cell) -> str:
    opening = cell.source.strip().partition("\n")[0][:60]
    return f"Cell {number} of solutions/{name}.py (`{opening}`)"
