"""What may be shown of a run. Text from a process that has seen a hidden input never is.

Where there was such text, the notebook is run once more in a new process that is given only the
visible inputs, and what it says there is shown instead. That process also looks for the line at
fault, once the score is settled.
"""

from dataclasses import dataclass

from autograder.grading.examiners import Trial
from autograder.grading.running import Run
from autograder.grading.sanitize import Outputs
from autograder.grading.steps import Step
from autograder.grading.trials import Trials


@dataclass
class Disclosed:
    trials: dict[Step, Trial]
    outputs: dict[Step, Outputs]


def disclose(trials: Trials, tests: list[Step], fresh: Run) -> Disclosed:
    """The cells' outputs and these tests' results. `fresh` starts a process only if it is used."""
    examiners = trials.needs.examiners
    shown = Disclosed({test: trials.best[test] for test in tests}, dict(trials.run.outputs))
    doubtful = [
        test for test in tests if trials.best[test].may_tell or trials.best[test].wants_line
    ]
    wanted = {trials.best[test].after for test in doubtful}
    wanted |= {step for step in trials.exposed if trials.run.outputs[step]}
    end = max((n + 1 for n, step in enumerate(trials.steps) if step in wanted), default=0)
    for step in trials.steps[:end]:
        rehearsed = examiners[step].rehearse(fresh.session) if step.is_test else None
        if not step.is_test and fresh.has_time_for(step):
            fresh.execute(step)
        for test in (test for test in doubtful if trials.best[test].after is step):
            own = rehearsed if test is step else None
            shown.trials[test] = examiners[test].retold(trials.best[test], fresh.session, own)
    shown.outputs |= {step: fresh.outputs.get(step, []) for step in trials.exposed}
    return shown
