"""The hidden test as unmodified nbgrader runs it, inside the student's own kernel."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from functools import cache
from pathlib import Path
from typing import Any

from IPython import get_ipython

import lecture_lib
from autograder.authoring.assignment import Assignment
from autograder.authoring.suites import draw_suite
from autograder.cells import read_cells
from autograder.course import SEED_FILE, Course
from autograder.errors import CourseError
from autograder.fairness import judge_fairly
from lecture_lib import messages
from lecture_lib.judge.answers import LocalAnswers

_statuses: dict[str, str] = {}


class KernelAnswers(LocalAnswers):
    def __init__(self, namespace: dict[str, Any], assignment: Assignment) -> None:
        super().__init__(namespace)
        self.assignment = assignment

    @contextmanager
    def borrowing(self, names: list[str]) -> Iterator[None]:
        own = self.swap({name: self.assignment.reference[name] for name in names})
        try:
            yield
        finally:
            self.swap(own)


def hidden_check(assignment_id: str, name: str) -> Callable[[Any], float]:
    """A stand-in for `check` that serves once, and judges on inputs from the course's seed."""
    namespace = sys._getframe(1).f_globals

    def check(_: Any) -> float:
        namespace["check"] = lecture_lib.check
        # nbgrader gives a cell no points if anything reaches stderr.
        with warnings.catch_warnings(), redirect_stderr(io.StringIO()):
            warnings.simplefilter("ignore")
            course, assignment = _find(assignment_id)
            suite = draw_suite(assignment, name, course.seed)
            verdict = judge_fairly(suite, KernelAnswers(namespace, assignment), _statuses)
        _statuses[name] = verdict.status
        verdict.example = ""
        messages.show_verdict(name, verdict)
        return verdict.points(_cell_points(course, assignment_id).get(name, suite.points))

    return check


@cache
def _find(assignment_id: str) -> tuple[Course, Assignment]:
    """nbgrader starts the kernel in a folder below the course's."""
    start = Path(getattr(get_ipython(), "starting_dir", ".")).resolve()
    for folder in (start, *start.parents):
        if (folder / SEED_FILE).exists():
            return Course(folder), Assignment(folder / "solutions" / f"{assignment_id}.py")
    raise CourseError(
        f"Hidden tests run only inside a course, and {start} has no {SEED_FILE} above it."
    )


@cache
def _cell_points(course: Course, assignment_id: str) -> dict[str, float]:
    """The points as nbgrader has them: an instructor may have changed them in `source/`."""
    source = course.root / "source" / assignment_id / f"{assignment_id}.ipynb"
    cells = read_cells(source.read_bytes()) if source.exists() else []
    return {cell.grade_id: cell.points for cell in cells if "points" in cell.roles}
