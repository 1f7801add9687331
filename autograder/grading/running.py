"""Running a rebuilt notebook from top to bottom, and scoring each test as it is reached."""

import re
from contextlib import suppress
from typing import Any

from autograder.errors import Stopped
from autograder.fairness import judge_fairly
from autograder.grading.inert import note
from autograder.grading.names import definitions, names_in, unwrapped
from autograder.grading.rebuild import Rebuilt, Step
from autograder.grading.selection import depends_on
from autograder.grading.session import Session
from autograder.results import ExerciseResult
from lecture_lib.judge.records import Suite, Verdict
from lecture_lib.messages import verdict_bundle

Outputs = list[dict[str, Any]]
NOTEBOOK_BUDGET = 10  # in multiples of `cell_seconds`; past it, only answers and tests are run
COMPARING_BUILTINS = {"all", "any", "abs", "isinstance", "len", "round"}
REFUSALS = ("PermissionError", "ModuleNotFoundError", "MemoryError")


class Run:
    def __init__(self, book: Rebuilt, session: Session, suites: dict[str, Suite]) -> None:
        self.book, self.session, self.suites = book, session, suites
        self.outputs: dict[Step, Outputs] = {}
        self.results: dict[Step, ExerciseResult] = {}
        self.faults: dict[Step, str] = {}  # cells that did not parse or did not finish

    def through(self) -> None:
        limits = self.session.limits
        for step in self.book.steps:
            if step.cell.kind != "code" or not step.run:
                continue
            if step.is_test:
                self.results[step], self.outputs[step] = self._test(step)
            elif step.grade_id or self.session.seconds_used < NOTEBOOK_BUDGET * limits.cell_seconds:
                self._execute(step)
                self._retry_tests_above(step)
            else:
                self._concern(
                    "The notebook took so long that its last ungraded cells were not run."
                )
        self._note_stray_pieces()

    def _note_stray_pieces(self) -> None:
        """Lost points beside an indented cell that cannot stand alone may be a split gone wrong."""
        if all(result.status == "passed" for result in self.results.values()):
            return
        for step in self.book.steps:
            if (
                step.cell.kind == "code"
                and step.is_own
                and re.match(r"\n*[ \t]+\S", step.cell.source)
            ):
                self._concern(
                    "A cell seems to be a piece of an answer, and could not be joined to it."
                )

    def _execute(self, step: Step) -> None:
        limits = self.session.limits
        is_demo = step.given is not None and step.given.is_demo
        seconds = limits.exercise_seconds if self.suites and not is_demo else limits.cell_seconds
        source = unwrapped(step.cell.source) if step.is_own else step.cell.source
        try:
            self.outputs[step] = self.session.run(seconds, "run", source, step.is_own)
        except Stopped as stop:
            self.outputs[step] = [
                note(f"This cell {stop}. Grading went on with its definitions only.")
            ]
            self.faults[step] = f"Its cell {stop}."
            first_line = step.cell.text.partition("\n")[0][:60]
            self.book.repairs.append(
                f"The cell that begins `{first_line}` {stop}; grading went on without it."
            )
            with suppress(Stopped):
                self.session.run(seconds, "run", "\n".join(definitions(source)), True)
        for error in _errors(self.outputs[step]):
            if error["ename"] in ("SyntaxError", "IndentationError", "TabError"):
                self.faults[step] = f"Its cell has a {error['ename']}: {error['evalue'][:300]}."

    def _retry_tests_above(self, step: Step) -> None:
        """An answer counts even if it stands below its test, in a new cell or a moved one."""
        for test, result in list(self.results.items()):
            misplaced = step.given is None or step.slot < test.slot
            if result.status == "passed" or not misplaced or not depends_on(self.book, test, step):
                continue
            again, outputs = self._test(test)
            if again.score > result.score or result.status == "unattempted":
                self.results[test], self.outputs[test] = again, outputs
            if again.score > result.score:
                self.book.repairs.append(
                    f"Counted code for {test.title} that stands below its test."
                )

    def _test(self, step: Step) -> tuple[ExerciseResult, Outputs]:
        assert step.given
        test = self._judged_test if step.grade_id in self.suites else self._plain_test
        return test(step, step.given.points)

    def _fault_in_answer_to(self, test: Step) -> str:
        answers = [step for step in self.book.steps if step.is_answer and step.slot < test.slot]
        return self.faults.get(max(answers, key=lambda step: step.slot), "") if answers else ""

    def _judged_test(self, step: Step, points: float) -> tuple[ExerciseResult, Outputs]:
        hung = [
            test.grade_id for test, result in self.results.items() if result.status == "timeout"
        ]
        try:
            verdict = judge_fairly(self.suites[step.grade_id], self.session, hung)
        except Stopped as stop:
            verdict = Verdict("failed", message=f"It {stop}.", cause=f"It {stop}.")
        if verdict.status == "unattempted" and (fault := self._fault_in_answer_to(step)):
            verdict = Verdict(
                "failed", message=fault, cause=fault.partition(":")[0].rstrip(".") + "."
            )
        if verdict.uses_sklearn:
            self._concern(f"{step.title} hands its job to scikit-learn.")
        self._flag_refusal(step, verdict.message)
        verdict.example = ""
        score = verdict.points(points)
        outputs: Outputs = [
            {
                "output_type": "display_data",
                "data": verdict_bundle(step.grade_id, verdict),
                "metadata": {},
            },
            {
                "output_type": "execute_result",
                "data": {"text/plain": repr(score)},
                "metadata": {},
                "execution_count": None,
            },
        ]
        return ExerciseResult(
            verdict.status, score, points, verdict.message, verdict.cause
        ), outputs

    def _plain_test(self, step: Step, points: float) -> tuple[ExerciseResult, Outputs]:
        assert step.given
        source = self.book.template.full_source(step.given)
        try:
            outputs = self.session.run(
                self.session.limits.cell_seconds, "run_test", source, self._tools(source)
            )
        except Stopped as stop:
            message = f"The test {stop}."
            error = {
                "output_type": "error",
                "ename": "Stopped",
                "evalue": message,
                "traceback": [message],
            }
            return ExerciseResult(
                "timeout" if stop.timed_out else "failed", 0.0, points, message, message
            ), [error]
        # nbgrader would give no points for a warning.
        outputs = [
            output | {"name": "stdout"} if "name" in output else output for output in outputs
        ]
        if errors := _errors(outputs):
            name = errors[0]["ename"][:40]  # its text could quote a hidden test
            self._flag_refusal(step, name)
            message = self._fault_in_answer_to(step) or f"The test raised {name}."
            status = "unattempted" if name == "NotImplementedError" else "failed"
            return ExerciseResult(status, 0.0, points, message, message), errors
        score = self._partial_credit(step, outputs, points)
        return ExerciseResult(
            "passed" if score == points else "partial" if score else "failed", score, points
        ), outputs

    def _partial_credit(self, step: Step, outputs: Outputs, points: float) -> float:
        """By nbgrader's own rule."""
        from nbgrader.utils import get_partial_grade

        for output in outputs:
            if output["output_type"] == "execute_result" and output["data"].get("text/plain"):
                try:
                    return float(get_partial_grade(output, points))
                except ValueError:
                    self._concern(f"The test {step.title} gave a score above its points.")
                    output["data"] = {"text/plain": "0"}
                    return 0.0
        return points

    def _tools(self, test_source: str) -> list[str]:
        """The statements that restore what a plain test uses and the student's cells have rebound."""
        rebound = {n for s in self.book.steps if s.is_own for n in names_in(s.cell.source).binds}
        suspect = (rebound & names_in(test_source).reads) - self.book.template.answer_names
        if not suspect:
            return []
        edited = {step.slot for step in self.book.steps if step.is_own}
        statements = [f"from builtins import {name}" for name in suspect & COMPARING_BUILTINS]
        for slot, cell in enumerate(self.book.template.cells):
            if cell.kind != "code" or cell.is_answer:
                continue
            for statement in definitions(self.book.template.full_source(cell)):
                names = names_in(statement)
                # An unlocked function may be there to be edited, unless it is plainly a test's.
                tools = {
                    n
                    for n in names.functions
                    if slot not in edited or re.match("_?(check|assert|test)", n)
                }
                if (names.imports | tools) & suspect:
                    statements.append(statement)
        return statements

    def _flag_refusal(self, step: Step, message: str) -> None:
        """The code may be right, and only the grader's machine or limits in the way."""
        for name in (name for name in REFUSALS if name in message):
            self._concern(
                f"{step.title} failed with {name}, which may be due to the grader's limits."
            )

    def _concern(self, text: str) -> None:
        if text not in self.book.concerns:
            self.book.concerns.append(text)


def _errors(outputs: Outputs) -> Outputs:
    return [output for output in outputs if output["output_type"] == "error"]
