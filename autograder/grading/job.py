"""All that grading an assignment needs from the course, as one value that workers can be sent."""

from dataclasses import dataclass, field, replace

from autograder.authoring.assignment import Assignment
from autograder.authoring.right_values import add_right_values
from autograder.authoring.suites import VISIBLE_SEED, draw_suites
from autograder.grading.template import Template
from autograder.names import imported_modules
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
    packed_suites: dict[str, str] = field(default_factory=dict)  # those, once they have been sent
    answer_modules: list[str] = field(default_factory=list)  # which the rubric's answers import
    lessons: dict[str, bytes] = field(default_factory=dict)  # by their names in lessons/

    @property
    def max_score(self) -> float:
        return sum(test.points for template in self.templates for test in template.tests)

    def given_code(self) -> list[str]:
        """The instructor's code cells, with their hidden tests."""
        return [t.full_source(c) for t in self.templates for c in t.cells if c.kind == "code"]

    def add_judge(
        self, authored: Assignment, seed: str, catalogue: bool = True, secret: bool = True
    ) -> None:
        self.suites = self.visible_suites = draw_suites(authored, seed, catalogue)
        self.reference_cells = authored.reference_cells
        self.answer_modules = [
            module
            for name, exercise in authored.exercises.items()
            for body in exercise.right
            for module in imported_modules(authored.answer_cell(name, body))
        ]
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
        return tuple(dict.fromkeys([*named, *self.answer_modules, *extra]))
