"""Running a rebuilt notebook from top to bottom, and scoring each test as it is reached."""

import re
from contextlib import suppress

from autograder.errors import Stopped
from autograder.fairness import judge_fairly
from autograder.grading.inert import Outputs, errors_in, inert_outputs, note
from autograder.grading.names import definitions, unwrapped
from autograder.grading.plain_tests import run_plain_test
from autograder.grading.rebuild import Rebuilt, Step
from autograder.grading.selection import depends_on
from autograder.grading.session import Session
from autograder.results import ExerciseResult
from lecture_lib.judge.records import Suite, Verdict
from lecture_lib.messages import verdict_bundle

NOTEBOOK_BUDGET = 10  # in multiples of `cell_seconds`; past it, only answers and tests are run
# After these the code may be right, and only the grader's machine or limits in the way.
REFUSAL = re.compile(r"\b(Permission|ModuleNotFound|FileNotFound|Memory|OS|URL|Connection)Error")
INDENTED = re.compile(r"\n*[ \t]+\S")


class Run:
    def __init__(self, book: Rebuilt, session: Session, suites: dict[str, Suite]) -> None:
        self.book, self.session, self.suites = book, session, suites
        self.outputs: dict[Step, Outputs] = {}
        self.results: dict[Step, ExerciseResult] = {}
        self.faults: dict[Step, str] = {}  # cells that did not parse or did not finish

    def through(self) -> None:
        budget = NOTEBOOK_BUDGET * self.session.limits.cell_seconds
        for step in self.book.steps:
            if step.cell.kind != "code" or not step.run:
                continue
            if step.is_test:
                self.results[step], self.outputs[step] = self._test(step)
            elif step.grade_id or self.session.seconds_used < budget:
                self._execute(step)
                self._retry_tests_above(step)
            else:
                self.book.concerns.append("It took so long that its last cells were not all run.")
        if any(result.status != "passed" for result in self.results.values()):
            self._note_doubts()

    def _execute(self, step: Step) -> None:
        limits = self.session.limits
        is_demo = step.given is not None and step.given.is_demo
        seconds = limits.exercise_seconds if self.suites and not is_demo else limits.cell_seconds
        source = unwrapped(step.cell.source) if step.is_own else step.cell.source
        try:
            self.outputs[step] = self.session.run(seconds, "run", source, step.is_own)
        except Stopped as stop:
            self.outputs[step] = [note(f"This cell {stop}. Only its definitions were kept.")]
            self.faults[step] = f"Its cell {stop}."
            first_line = step.cell.text.partition("\n")[0][:60]
            self.book.repairs.append(
                f"The cell that begins `{first_line}` {stop}; only its definitions were kept."
            )
            with suppress(Stopped):
                self.session.run(seconds, "run", "\n".join(definitions(source)), True)
        for error in errors_in(self.outputs[step]):
            if error["ename"] == "SyntaxError":
                self.faults[step] = f"Its cell has a syntax error: {error['evalue'][:300]}."

    def _retry_tests_above(self, step: Step) -> None:
        """An answer counts even if it stands below its test, and so does a helper."""
        for test, result in list(self.results.items()):
            # A plain notebook may reuse a name, such as `answer`, in a later question.
            counts = test.grade_id in self.suites or step.slot < test.slot
            if result.status == "passed" or not counts or not depends_on(self.book, test, step):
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
        answers = [s for s in self.book.steps if s.is_answer and s.slot < step.slot]
        fault = self.faults.get(max(answers, key=lambda s: s.slot), "") if answers else ""
        if step.grade_id in self.suites:
            return self._judge(step.grade_id, step.given.points, fault)
        source = self.book.template.full_source(step.given)
        result, outputs = run_plain_test(self.book, self.session, source, step.given.points)
        if fault and not result.score:
            result.message = fault
        return result, outputs

    def _judge(self, name: str, points: float, fault: str) -> tuple[ExerciseResult, Outputs]:
        earlier = {test.grade_id: result.status for test, result in self.results.items()}
        try:
            verdict = judge_fairly(self.suites[name], self.session, earlier)
        except Stopped as stop:
            verdict = Verdict("failed", message=f"It {stop}.", cause=f"It {stop}.")
        if verdict.status == "unattempted" and fault:
            verdict = Verdict(
                "failed", message=fault, cause=fault.partition(":")[0].rstrip(".") + "."
            )
        if verdict.uses_sklearn:
            self.book.concerns.append(f"{name} hands its job to scikit-learn.")
        verdict.example = ""
        score = verdict.points(points)
        card = {
            "output_type": "display_data",
            "data": verdict_bundle(name, verdict),
            "metadata": {},
        }
        number = inert_outputs(
            [{"output_type": "execute_result", "data": {"text/plain": repr(score)}}]
        )
        return ExerciseResult(verdict.status, score, points, verdict.message, verdict.cause), [
            card,
            *number,
        ]

    def _note_doubts(self) -> None:
        """Points were lost. Tell the instructor of any sign that the answers were not to blame."""
        failures = [result.message for result in self.results.values()]
        for step, outputs in self.outputs.items():
            if not (self.suites and step.is_own):  # a judged answer reports its own errors
                failures += [error["ename"] for error in errors_in(outputs)]
        for refusal in filter(None, map(REFUSAL.search, failures)):
            self.book.concerns.append(
                f"{refusal[0]} was raised, perhaps through the grader's limits."
            )
        code = (
            step.cell.source for step in self.book.steps if step.cell.kind == "code" and step.is_own
        )
        if any(map(INDENTED.match, code)):
            self.book.concerns.append(
                "A cell seems to be a piece of an answer, and could not be joined to it."
            )
