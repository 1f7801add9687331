"""Going through a notebook from top to bottom, and scoring each test as it is reached.

The process sees the hidden inputs here, so nothing that it says is fit to show: see `disclosure`.
"""

from collections import Counter
from collections.abc import Mapping

from autograder.grading.examiners import Trial
from autograder.grading.running import Run
from autograder.grading.skip_cells import Dependencies
from autograder.grading.steps import Step

MAX_RETRIES = 20  # of one test, before the last at the notebook's end


class Trials:
    def __init__(self, run: Run, needs: Dependencies, settled: Mapping[Step, Trial]) -> None:
        """The `settled` exercises have passed in an earlier run, and are not judged again."""
        self.run, self.needs, self.settled = run, needs, settled
        self.book = needs.book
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
            if self.needs.examiners[test].tries_again(self.best[test], None):
                self._retry(test, self.steps[-1])

    def _retry_tests_above(self, step: Step) -> None:
        """An answer counts even if it stands below its test, and so does a helper."""
        for test, trial in list(self.best.items()):
            counts = self.needs.examiners[test].tries_again(trial, step)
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
        examiner = self.needs.examiners[test]
        self._sent_hidden |= examiner.sends_hidden
        statuses = {other.grade_id: trial.result.status for other, trial in self.best.items()}
        return examiner.attempt(self.run.session, after, statuses, self._sent_hidden)
