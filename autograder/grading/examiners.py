"""The kinds of test behind one interface: judged on inputs, a stated answer, or a plain cell."""

import builtins
import re
from dataclasses import dataclass, field, replace
from typing import Protocol

from autograder.errors import Stopped
from autograder.fairness import judge_fairly
from autograder.grading.job import Job
from autograder.grading.plain_tests import PlainTests, failure_output
from autograder.grading.sanitize import Outputs, errors_in, safe_outputs
from autograder.grading.session import Session
from autograder.grading.steps import Rebuilt, Step
from autograder.results import ExerciseResult, Measure
from lecture_lib.judge import codec
from lecture_lib.judge.diagnosis import KNOWN
from lecture_lib.judge.findings import with_finding
from lecture_lib.judge.records import Suite, Verdict
from lecture_lib.messages import verdict_bundle

FAILURES = ("failed", "partial", "timeout")
BUILT_IN_ERRORS = {name for name in vars(builtins) if name.endswith("Error")}


@dataclass
class Trial:
    """One test, tried at one place in the notebook."""

    result: ExerciseResult
    after: Step
    statuses: dict[str, str]  # of the other tests at the time
    verdict: Verdict = field(default_factory=lambda: Verdict("failed"))
    outputs: Outputs = field(default_factory=list)
    may_tell: bool = False  # its text could give a hidden input away
    wants_line: bool = False  # it failed, and no cause is known


class Examiner(Protocol):
    sends_hidden: bool  # whether the student's process sees a secret
    needs_every_cell: bool  # whether a cell that binds none of its names can change its score
    reports_own_errors: bool

    def attempt(
        self, session: Session, after: Step, statuses: dict[str, str], exposed: bool
    ) -> Trial:
        """`exposed` says that the process has seen a secret, this test's included."""

    def tries_again(self, trial: Trial, below: Step | None) -> bool:
        """Whether code in that cell further down, or anywhere by the end, may still count."""

    def rehearse(self, session: Session) -> Outputs:
        """Do what a later cell may rely on, with no secret."""

    def retold(self, trial: Trial, session: Session, rehearsed: Outputs | None) -> Trial:
        """The trial in the words of a process that has seen no secret."""

    def outputs(self, trial: Trial) -> Outputs:
        """They give the test its score by nbgrader's rule."""


def examiners_for(book: Rebuilt, job: Job) -> dict[Step, Examiner]:
    plain = PlainTests(book)

    def examiner(test: Step) -> Examiner:
        if not (suite := job.suites.get(test.grade_id)):
            return PlainExaminer(test, plain)
        kind = (KeyExaminer if suite.own else StatedExaminer) if suite.form else JudgingExaminer
        return kind(test, suite, job.visible_suites[suite.name], job.packed_suites)

    return {step: examiner(step) for step in book.steps if step.is_test}


@dataclass
class JudgingExaminer:
    test: Step
    suite: Suite
    visible: Suite
    packed: dict[str, str]  # the job's, so that a visible suite is encoded once for a class
    sends_hidden = True
    needs_every_cell = False
    reports_own_errors = True

    def attempt(
        self, session: Session, after: Step, statuses: dict[str, str], exposed: bool
    ) -> Trial:
        session.heard_text, points = False, self.test.points
        verdict = _verdict_on(self.suite, session, statuses)
        result = ExerciseResult(
            verdict.status, verdict.points(points), points, verdict.message, verdict.cause
        )
        result.measures = {
            name: Measure(round(excess, 4), verdict.aspects[name])
            for name, excess in verdict.excess.items()
        }
        may_tell = self.sends_hidden and self._may_tell(verdict, session.heard_text)
        is_unexplained = verdict.status in FAILURES and not self._known(verdict)
        wants_line = is_unexplained and any(a.traced for a in self.visible.aspects)
        return Trial(result, after, statuses, verdict, may_tell=may_tell, wants_line=wants_line)

    def _known(self, verdict: Verdict) -> str:
        return next((m.says for m in self.suite.mistakes if m.says == verdict.cause), "")

    def _may_tell(self, verdict: Verdict, heard_text: bool) -> bool:
        if verdict.status in ("passed", "unattempted", "timeout"):
            return False
        message = verdict.message
        ours = [m.says for m in self.suite.mistakes] + [a.advice for a in self.suite.aspects]
        for sentence in ours:
            message = message.replace(sentence, "")
        # A factor, an offset or a shape is a number of the answer's choosing.
        return heard_text or bool(re.search(r"\d", message))

    def tries_again(self, trial: Trial, below: Step | None) -> bool:
        return bool(below) or trial.result.status != "timeout"

    def rehearse(self, session: Session) -> Outputs:
        return []

    def retold(self, trial: Trial, session: Session, rehearsed: Outputs | None) -> Trial:
        verdict = trial.verdict  # a timeout's words are our own, and it would only come again
        if verdict.status != "timeout":
            verdict = _verdict_on(self.visible, session, trial.statuses)
        if verdict.status == "passed":
            verdict = self._only_on_hidden_inputs(trial)
        elif trial.wants_line and self._stands_alone(trial, session):
            finding = session.locate(self._packed(), timed_out=verdict.status == "timeout")
            verdict = with_finding(verdict, finding)
        message, known = verdict.message, self._known(trial.verdict)
        if known and known not in message:
            message = f"{KNOWN}{known} {message}"
        told = replace(
            trial.result,
            message=message,
            cause=known or verdict.cause,
            places=verdict.places,
            conclusion=verdict.conclusion,
        )
        return replace(trial, result=told)

    def _packed(self) -> str:
        if self.suite.name not in self.packed:
            self.packed[self.suite.name] = codec.dumps(replace(self.visible, mistakes=[], hints=[]))
        return self.packed[self.suite.name]

    def _only_on_hidden_inputs(self, trial: Trial) -> Verdict:
        failed = [a for a in self.suite.aspects if not trial.verdict.aspects.get(a.name, True)][:1]
        cause = "It is right on the check's own inputs, but not on others of the same kind."
        kinds = [f"They test: {aspect.name}. {aspect.advice}".strip() for aspect in failed]
        raised = _built_in_error(trial.result.message)
        message = " ".join([cause, *kinds, *([f"It raised {raised}."] if raised else [])])
        return Verdict("failed", message=message, cause=cause)

    def _stands_alone(self, trial: Trial, session: Session) -> bool:
        """On a wrong helper, an experiment would blame this answer for the helper's fault."""
        try:
            described = session.describe(self.suite.name)
        except Stopped:
            return False
        used = {*described.functions, *described.variables} & {*self.suite.earlier}
        return all(trial.statuses.get(name, "passed") in ("passed", "partial") for name in used)

    def outputs(self, trial: Trial) -> Outputs:
        result = trial.result
        status = "failed" if result.status == "failed" else trial.verdict.status
        verdict = Verdict(status, message=result.message, aspects=trial.verdict.aspects)
        verdict.places, verdict.conclusion = result.places, result.conclusion
        card = {"data": verdict_bundle(self.suite.name, verdict), "metadata": {}}
        return [{"output_type": "display_data", **card}, *_score_output(result.score)]


class StatedExaminer(JudgingExaminer):
    """It is read once, or a student could offer each option in turn."""

    sends_hidden = False
    needs_every_cell = True

    def tries_again(self, trial: Trial, below: Step | None) -> bool:
        return trial.result.status == "unattempted"


class KeyExaminer(StatedExaminer):
    """It carries no points, so it is no reason to run a cell."""

    needs_every_cell = False


class PlainExaminer:
    needs_every_cell = True  # it may look at anything, such as a file or a figure
    reports_own_errors = False

    def __init__(self, test: Step, plain: PlainTests) -> None:
        assert test.given
        self.test, self.plain = test, plain
        self.source = plain.book.template.full_source(test.given)
        self.sends_hidden = self.source.strip() != test.given.source.strip()

    def attempt(
        self, session: Session, after: Step, statuses: dict[str, str], exposed: bool
    ) -> Trial:
        result, outputs = self.plain.score(session, self.source, self.test.points)
        may_tell = exposed and bool(outputs) and result.status != "timeout"
        return Trial(result, after, statuses, outputs=outputs, may_tell=may_tell)

    def tries_again(self, trial: Trial, below: Step | None) -> bool:
        """A plain notebook may reuse a name, such as `answer`, in a later question."""
        return below is not None and below.slot < self.test.slot

    def rehearse(self, session: Session) -> Outputs:
        return self.plain.visible_outputs(session, self.test)

    def retold(self, trial: Trial, session: Session, rehearsed: Outputs | None) -> Trial:
        visible = self.rehearse(session) if rehearsed is None else rehearsed
        result = replace(trial.result)
        outputs = [o for o in visible if o["output_type"] in ("stream", "display_data")]
        if not (errors := errors_in(trial.outputs)):
            outputs += _score_output(result.score) * (result.score != result.max_score)
            return replace(trial, result=result, outputs=outputs)
        name = errors[0]["ename"]
        shown = [error for error in errors_in(visible) if error["ename"] == name]
        if result.message.startswith("The test raised") and not shown:
            name = _built_in_error(name) or "an error"
            result.message = result.cause = f"The test raised {name}."
        elif not shown:
            name = "Stopped"
        outputs += shown or [failure_output(name, result.message)]
        return replace(trial, result=result, outputs=outputs)

    def outputs(self, trial: Trial) -> Outputs:
        return trial.outputs


def _verdict_on(suite: Suite, session: Session, statuses: dict[str, str]) -> Verdict:
    try:
        return judge_fairly(suite, session, statuses)
    except Stopped as stop:
        return Verdict("failed", message=f"It {stop}.", cause=f"It {stop}.")


def _score_output(score: float) -> Outputs:
    return safe_outputs([{"output_type": "execute_result", "data": {"text/plain": repr(score)}}])


def _built_in_error(text: str) -> str:
    return next((word for word in re.findall(r"\w+", text) if word in BUILT_IN_ERRORS), "")
