"""An instructor's own nbgrader test cells, which by their nature run beside the student's code."""

import re

from autograder.errors import Stopped
from autograder.grading.inert import Outputs, errors_in
from autograder.grading.names import definitions, names_in
from autograder.grading.rebuild import Rebuilt
from autograder.grading.session import Session
from autograder.results import ExerciseResult

COMPARING_BUILTINS = {"all", "any", "abs", "isinstance", "len", "round"}
TEST_TOOL = re.compile("_?(check|assert|test)")


def run_plain_test(
    book: Rebuilt, session: Session, source: str, points: float
) -> tuple[ExerciseResult, Outputs]:
    try:
        outputs = session.run(
            session.limits.cell_seconds, "run_test", source, _restoring(book, source)
        )
    except Stopped as stop:
        message = f"The test {stop}."
        error = {
            "output_type": "error",
            "ename": "Stopped",
            "evalue": message,
            "traceback": [message],
        }
        status = "timeout" if stop.timed_out else "failed"
        return ExerciseResult(status, 0.0, points, message, message), [error]
    if errors := errors_in(outputs):
        name = errors[0]["ename"][:40]  # its text could quote a hidden test
        status = "unattempted" if name == "NotImplementedError" else "failed"
        message = f"The test raised {name}."
        return ExerciseResult(status, 0.0, points, message, message), errors
    # nbgrader would give no points for a warning.
    outputs = [output | {"name": "stdout"} if "name" in output else output for output in outputs]
    score = _partial_credit(book, outputs, points)
    status = "passed" if score == points else "partial" if score else "failed"
    return ExerciseResult(status, score, points), outputs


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


def _restoring(book: Rebuilt, test_source: str) -> list[str]:
    """The statements that put back what the test uses and the student's cells have rebound."""
    own = [step for step in book.steps if step.is_own]
    rebound = {name for step in own for name in names_in(step.cell.source).binds}
    suspect = (rebound & names_in(test_source).reads) - book.template.answer_names
    edited = {step.slot for step in own}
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
