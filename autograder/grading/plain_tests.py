"""An instructor's own nbgrader test cells, which by their nature run beside the student's code."""

import re
from functools import cached_property
from typing import Any

from autograder.errors import Stopped
from autograder.grading.sanitize import Outputs, errors_in
from autograder.grading.session import Session
from autograder.grading.steps import Rebuilt, Step
from autograder.names import definitions, names_in
from autograder.results import ExerciseResult

COMPARING_BUILTINS = {"all", "any", "abs", "isinstance", "len", "round"}
TEST_TOOL = re.compile("_?(check|assert|test)")


class PlainTests:
    def __init__(self, book: Rebuilt) -> None:
        self.book = book

    def score(self, session: Session, source: str, points: float) -> tuple[ExerciseResult, Outputs]:
        try:
            outputs = self._run(session, source)
        except Stopped as stop:
            message = f"The test {stop}."
            status = "timeout" if stop.timed_out else "failed"
            result = ExerciseResult(status, 0.0, points, message, message)
            return result, [failure_output("Stopped", message)]
        if errors := errors_in(outputs):
            name = errors[0]["ename"][:40]  # its text could quote a hidden test
            status = "unattempted" if name == "NotImplementedError" else "failed"
            message = f"The test raised {name}."
            return ExerciseResult(status, 0.0, points, message, message), errors
        score = _partial_credit(self.book, outputs, points)
        status = "passed" if score == points else "partial" if score else "failed"
        return ExerciseResult(status, score, points), outputs

    def visible_outputs(self, session: Session, test: Step) -> Outputs:
        """Of the part of the test that students were given."""
        try:
            return self._run(session, test.cell.source)
        except Stopped:
            return []

    def _run(self, session: Session, source: str) -> Outputs:
        restoring = _restoring(self.book, self._rebound, source)
        outputs = session.run(session.limits.cell_seconds, "run_test", source, restoring)
        # nbgrader would give no points for a warning.
        return [output | {"name": "stdout"} if "name" in output else output for output in outputs]

    @cached_property
    def _rebound(self) -> set[str]:
        own = (step for step in self.book.steps if step.is_own)
        return {name for step in own for name in names_in(step.cell.source).binds}


def failure_output(name: str, message: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": [message]}


def _partial_credit(book: Rebuilt, outputs: Outputs, points: float) -> float:
    """By nbgrader's own rule."""
    from nbgrader.utils import get_partial_grade

    for output in outputs:
        if output["output_type"] == "execute_result" and output["data"].get("text/plain"):
            try:
                return float(get_partial_grade(output, points))
            except ValueError:
                book.concerns.append("A test gave a score above its points, and counts as 0.")
                output["data"] = {"text/plain": "0"}
                return 0.0
    return points


def _restoring(book: Rebuilt, rebound: set[str], test_source: str) -> list[str]:
    """The statements that put back what the test uses and the student's cells have rebound."""
    suspect = (rebound & names_in(test_source).reads) - book.template.answer_names
    edited = {step.slot for step in book.steps if step.given and step.is_own}
    statements = [f"from builtins import {name}" for name in suspect & COMPARING_BUILTINS]
    for slot, cell in enumerate(book.template.cells if suspect else []):
        if cell.kind != "code" or cell.is_answer:
            continue
        for statement in definitions(book.template.full_source(cell)):
            names = names_in(statement)
            # An unlocked function may be there to be edited, unless it is plainly a test's.
            tools = {
                name for name in names.functions if slot not in edited or TEST_TOOL.match(name)
            }
            if (names.imports | tools) & suspect:
                statements.append(statement)
    return statements
