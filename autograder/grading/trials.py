"""Going through a notebook from top to bottom, and scoring each test as it is reached.

The process sees the hidden inputs here, so nothing that it says is fit to show: see `disclosure`.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.errors import Stopped
from autograder.fairness import judge_fairly
from autograder.grading.plain_tests import PlainTests
from autograder.grading.running import Run
from autograder.grading.sanitize import Outputs
from autograder.grading.session import Session
from autograder.grading.skip_cells import Dependencies
from autograder.grading.steps import Step
from autograder.results import ExerciseResult
from lecture_lib.judge.records import Suite, Verdict

MAX_RETRIES = 20  # of one test, before the last at the notebook's end


@dataclass
class Trial:
    """One test, tried at one place in the notebook."""

    result: ExerciseResult
    after: Step
    verdict: Verdict | None = None  # a plain test has none
    statuses: dict[str, str] = field(default_factory=dict)  # of the other tests at the time
    outputs: Outputs = field(default_factory=list)  # of a plain test
    heard_text: bool = False  # from a process that had seen hidden inputs


class Trials:
    def __init__(
        self,
        run: Run,
        needs: Dependencies,
        suites: dict[str, Suite],
        settled: Mapping[Step, Trial],
    ) -> None:
        """The `settled` exercises have passed in an earlier run, and are not judged again."""
        self.run, self.needs, self.suites, self.settled = run, needs, suites, settled
        self.book = needs.book
        self.plain = PlainTests(self.book)
        self.best: dict[Step, Trial] = {}
        self.steps: list[Step] = []  # those that were reached
        self.exposed: set[Step] = set()  # those that ran after a hidden input was sent
        self._sent_hidden = False
        self._retries: Counter[Step] = Counter()
        self._behind: set[Step] = set()  # tests since whose last try a scratch cell has run

    def through(self, steps: list[Step]) -> None:
        for step in steps:
            if not self.run.has_time_for(step):
                self.book.concerns.append("It took so long that its last cells were not all run.")
                continue
            self.steps.append(step)
            if step.is_test:
                self.best[step] = self.settled.get(step) or self._try(step, step)
                continue
            if self._sent_hidden:
                self.exposed.add(step)
            self.run.execute(step)
            self._retry_tests_above(step)
        # A cell further down may serve an answer without binding a name, as by saving a file.
        for test in [test for test in self.best if test in self._behind]:
            if test.grade_id in self.suites and self.best[test].result.status != "timeout":
                self._retry(test, self.steps[-1])

    def _retry_tests_above(self, step: Step) -> None:
        """An answer counts even if it stands below its test, and so does a helper."""
        for test, trial in list(self.best.items()):
            # A plain notebook may reuse a name, such as `answer`, in a later question.
            counts = test.grade_id in self.suites or step.slot < test.slot
            if trial.result.status == "passed" or not counts:
                continue
            binds = self.needs.names(step).binds
            if self._retries[test] < MAX_RETRIES and binds & self.needs.reach(test):
                self._retry(test, step)
            elif step.is_own and not step.is_answer:
                self._behind.add(test)

    def _retry(self, test: Step, after: Step) -> None:
        self._retries[test] += 1
        self._behind.discard(test)
        before, again = self.best[test].result, self._try(test, after)
        if again.result.score > before.score or before.status == "unattempted":
            self.best[test] = again
        if again.result.score > before.score:
            self.book.repairs.append(f"Counted code for {test.title} that stands below its test.")

    def _try(self, test: Step, after: Step) -> Trial:
        assert test.given
        session, points = self.run.session, test.given.points
        if test.grade_id not in self.suites:
            source = self.book.template.full_source(test.given)
            self._sent_hidden |= source.strip() != test.given.source.strip()
            result, outputs = self.plain.score(session, source, points)
            return Trial(result, after, outputs=outputs, heard_text=self._sent_hidden)
        self._sent_hidden, session.heard_text = True, False
        statuses = {other.grade_id: trial.result.status for other, trial in self.best.items()}
        verdict = verdict_on(self.suites[test.grade_id], session, statuses)
        result = ExerciseResult(
            verdict.status, verdict.points(points), points, verdict.message, verdict.cause
        )
        return Trial(result, after, verdict, statuses, heard_text=session.heard_text)


def verdict_on(suite: Suite, session: Session, statuses: dict[str, str]) -> Verdict:
    try:
        return judge_fairly(suite, session, statuses)
    except Stopped as stop:
        return Verdict("failed", message=f"It {stop}.", cause=f"It {stop}.")
