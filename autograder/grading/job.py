"""All that grading an assignment needs from the course, as one value that workers can be sent."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.authoring.assignment import Assignment
from autograder.authoring.right_values import add_right_values
from autograder.authoring.suites import VISIBLE_SEED, draw_suites
from autograder.cells import Cell
from autograder.names import imported_modules, names_in
from autograder.sandbox.launcher import Policy
from lecture_lib.judge.records import Suite

# Answers often import these for themselves, which would take longer than all the rest.
ANSWER_MODULES = (
    "scipy.special",
    "scipy.linalg",
    "scipy.optimize",
    "scipy.spatial.distance",
    "scipy.stats",
)
DEMO_MODULES = ("ipywidgets", "PIL.PngImagePlugin", "sklearn.datasets", "sklearn.decomposition")


@dataclass
class Template:
    """A notebook as it was released, and its locked cells as the instructor wrote them."""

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


@dataclass
class Job:
    assignment: str
    templates: list[Template]
    files: dict[str, bytes] = field(default_factory=dict)  # the instructor's data files
    editable: list[str] = field(default_factory=list)  # those for which a student's version wins
    suites: dict[str, Suite] = field(default_factory=dict)
    reference_cells: list[str] = field(default_factory=list)
    policy: Policy = Policy()
    full: bool = False
    visible_suites: dict[str, Suite] = field(default_factory=dict)  # their inputs are no secret
    lessons: dict[str, bytes] = field(default_factory=dict)  # by their names in lessons/

    @property
    def max_score(self) -> float:
        return sum(test.points for template in self.templates for test in template.tests)

    def add_judge(
        self, authored: Assignment, seed: str, catalogue: bool = True, secret: bool = True
    ) -> None:
        self.suites = self.visible_suites = draw_suites(authored, seed, catalogue)
        self.reference_cells = authored.reference_cells
        if secret:
            # Mistakes that are known by a sign hold on any inputs, and cost nothing to draw.
            self.visible_suites = {
                name: replace(
                    suite,
                    tolerance=self.suites[name].tolerance,
                    rough_tolerance=self.suites[name].rough_tolerance,
                    mistakes=[mistake for mistake in self.suites[name].mistakes if mistake.sign],
                )
                for name, suite in draw_suites(authored, VISIBLE_SEED, catalogue=False).items()
            }
        for suite in self.visible_suites.values() if catalogue else ():
            add_right_values(authored, suite)

    def modules(self) -> tuple[str, ...]:
        """What is worth importing once for everyone."""
        code = (cell for t in self.templates for cell in t.cells if cell.kind == "code")
        named = [m for c in code if self.full or not c.is_demo for m in imported_modules(c.source)]
        extra = (*ANSWER_MODULES, *(DEMO_MODULES if self.full else ())) if self.suites else ()
        return tuple(dict.fromkeys([*named, *extra]))
