"""A rebuilt notebook: each cell, and the instructor's cell that it stands for."""

from dataclasses import dataclass, field

from autograder.cells import Cell
from autograder.grading.template import Template


@dataclass(eq=False)
class Step:
    cell: Cell  # its metadata is never used
    given: Cell | None = None  # the instructor's cell that it stands for
    slot: int = -1  # the position of that cell; -1 for one that the student added
    run: bool = True
    former: Cell | None = None  # what it was in an earlier edition, if it stands for nothing now

    @property
    def is_own(self) -> bool:
        """Whether the student wrote or changed it."""
        original = self.given or self.former
        return original is None or self.cell.text != original.text

    @property
    def is_added(self) -> bool:
        return self.given is None and self.former is None

    @property
    def is_answer(self) -> bool:
        return self.given is not None and self.given.is_answer

    @property
    def is_test(self) -> bool:
        return self.given is not None and self.given.is_test

    @property
    def grade_id(self) -> str:
        return self.given.grade_id if self.given else ""

    @property
    def points(self) -> float:
        return self.given.points if self.given else 0

    @property
    def title(self) -> str:
        return self.grade_id.removesuffix("_answer")


@dataclass
class Rebuilt:
    template: Template
    steps: list[Step] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
