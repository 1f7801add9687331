"""The runs that a notebook is given, and the results and outputs that come of them.

Scores come from the same runs with or without `Job.full`, which only adds one for the pictures.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from autograder.grading.disclosure import disclose
from autograder.grading.examiners import Trial, examiners_for
from autograder.grading.failures import explain_losses
from autograder.grading.job import Job
from autograder.grading.reference import Reference
from autograder.grading.running import Run, Stop
from autograder.grading.sanitize import Outputs
from autograder.grading.session import Session
from autograder.grading.skip_cells import Dependencies
from autograder.grading.steps import Rebuilt, Step
from autograder.grading.trials import Trials
from autograder.results import ExerciseResult


@dataclass
class Examination:
    job: Job
    book: Rebuilt
    reference: Reference
    files: dict[str, bytes]
    results: dict[Step, ExerciseResult] = field(default_factory=dict)
    outputs: dict[Step, Outputs] = field(default_factory=dict)
    stops: dict[Step, Stop] = field(default_factory=dict)

    def carry_out(self) -> None:
        needs = Dependencies(self.book, examiners_for(self.book, self.job), bool(self.job.suites))
        trials = self._score(needs)
        self.results = {test: trial.result for test, trial in trials.items()}
        explain_losses(needs, self.results, self.outputs, self.stops)
        for step, stop in self.stops.items():
            first_line = step.cell.text.partition("\n")[0][:60]
            self.book.repairs.append(
                f"The cell that begins `{first_line}` {stop.reason}; only its definitions were kept."
            )
        if self.job.full:
            self._draw(needs)
        for test, trial in trials.items():
            self.outputs[test] = needs.examiners[test].outputs(trial)
            if trial.verdict.uses_sklearn:
                self.book.concerns.append(f"{test.grade_id} hands its job to scikit-learn.")

    def _score(self, needs: Dependencies) -> dict[Step, Trial]:
        """Each test counts at its best, with the student's other cells skipped or with them run."""
        fewest = needs.steps_to_run(with_scratch=False)
        first = last = self._try(needs, fewest, {})
        passed = {test: t for test, t in first.best.items() if t.result.status == "passed"}
        if len(passed) < len(first.best):
            steps = needs.steps_to_run(with_scratch=True)
            if steps != fewest:
                # One that passed only on a borrowed helper may now pass on the student's own.
                settled = {test: t for test, t in passed.items() if not t.result.message}
                last = self._try(needs, steps, settled)
        better = [t for t in first.best if first.best[t].result.score > last.best[t].result.score]
        shown: dict[Step, Trial] = {}
        if better:
            shown |= self._disclose(first, better)
        return shown | self._disclose(last, [test for test in last.best if test not in better])

    def _try(self, needs: Dependencies, steps: list[Step], settled: dict[Step, Trial]) -> Trials:
        with self._run() as run:
            trials = Trials(run, needs, settled)
            trials.through(steps)
        return trials

    def _disclose(self, trials: Trials, tests: list[Step]) -> dict[Step, Trial]:
        with self._run() as fresh:
            shown = disclose(trials, tests, fresh)
        self.outputs = shown.outputs
        return shown.trials

    def _draw(self, needs: Dependencies) -> None:
        """Run every cell for its outputs. No hidden input is sent, and no score is changed."""
        steps = [step for step in needs.code if step.is_own or not step.former]
        if all(step.is_test or step in self.outputs for step in steps):
            return
        with self._run() as run:
            for step in needs.code:
                if step.is_test:
                    needs.examiners[step].rehearse(run.session)
                elif not run.has_time_for(step):
                    continue
                elif step.is_own or not step.former or step in self.outputs:
                    run.execute(step)
        self.outputs |= run.outputs

    @contextmanager
    def _run(self) -> Iterator[Run]:
        self.reference.make_ready(reads_files=bool(self.job.files))
        with closing(Session(self.reference, self.files)) as session:
            yield Run(session, bool(self.job.suites), self.stops)
