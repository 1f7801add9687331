"""A notebook as it was released, and its locked cells as the instructor wrote them."""

from dataclasses import dataclass, field
from functools import cached_property

from autograder.cells import Cell
from autograder.names import names_in


@dataclass
class Template:
    name: str
    cells: list[Cell]
    hidden: dict[str, str] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)
    earlier: list[Cell] = field(default_factory=list)  # handed out before, since changed or dropped

    @cached_property
    def tests(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_test]

    @cached_property
    def answer_names(self) -> set[str]:
        """The functions that the answer cells ask for."""
        stubs = (cell for cell in self.cells if cell.is_answer and cell.kind == "code")
        return {name for stub in stubs for name in names_in(stub.source).functions}

    def full_source(self, cell: Cell) -> str:
        return self.hidden.get(cell.grade_id, cell.source)
