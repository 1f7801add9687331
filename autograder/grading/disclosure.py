"""What may be shown of a run. Text from a process that has seen a hidden input never is.

Where there was such text, the notebook is run once more in a new process that is given only the
visible inputs, and what it says there is shown instead.
"""

import builtins
import re
from dataclasses import dataclass, replace

from autograder.grading.plain_tests import failure_output
from autograder.grading.running import Run
from autograder.grading.sanitize import Outputs, errors_in
from autograder.grading.steps import Step
from autograder.grading.trials import Trial, Trials, verdict_on
from lecture_lib.judge.records import Suite, Verdict

BUILT_IN_ERRORS = {name for name in vars(builtins) if name.endswith("Error")}


@dataclass
class Disclosed:
    trials: dict[Step, Trial]
    outputs: dict[Step, Outputs]


def disclose(trials: Trials, tests: list[Step], fresh: Run, visible: dict[str, Suite]) -> Disclosed:
    """The cells' outputs and these tests' results. `fresh` starts a process only if it is used."""
    shown = Disclosed({test: trials.best[test] for test in tests}, dict(trials.run.outputs))
    doubtful = [test for test in tests if _may_tell(trials.best[test], trials.suites, test)]
    wanted = {trials.best[test].after for test in doubtful}
    wanted |= {step for step in trials.exposed if trials.run.outputs[step]}
    end = max((n + 1 for n, step in enumerate(trials.steps) if step in wanted), default=0)
    for step in trials.steps[:end]:
        outputs: Outputs = []
        if step.is_test and step.grade_id not in trials.suites:
            outputs = trials.plain.visible_outputs(fresh.session, step)
        elif not step.is_test and fresh.has_time_for(step):
            fresh.execute(step)
        for test in (test for test in doubtful if trials.best[test].after is step):
            trial = trials.best[test]
            if trial.verdict:
                suite = trials.suites[test.grade_id]
                again = verdict_on(visible[test.grade_id], fresh.session, trial.statuses)
                shown.trials[test] = _judged(trial, suite, again)
            else:
                if test is not step:
                    outputs = trials.plain.visible_outputs(fresh.session, test)
                shown.trials[test] = _plain(trial, outputs)
    shown.outputs |= {step: fresh.outputs.get(step, []) for step in trials.exposed}
    return shown


def _may_tell(trial: Trial, suites: dict[str, Suite], test: Step) -> bool:
    if not trial.verdict:
        return trial.heard_text and bool(trial.outputs) and trial.result.status != "timeout"
    if trial.result.status in ("passed", "unattempted", "timeout"):
        return False
    suite, message = suites[test.grade_id], trial.result.message
    for sentence in [m.says for m in suite.mistakes] + [aspect.advice for aspect in suite.aspects]:
        message = message.replace(sentence, "")
    # A factor, an offset or a shape is a number of the answer's choosing.
    return trial.heard_text or bool(re.search(r"\d", message))


def _judged(trial: Trial, suite: Suite, visible: Verdict) -> Trial:
    assert trial.verdict
    known = next((m.says for m in suite.mistakes if m.says == trial.verdict.cause), "")
    if visible.status == "passed":
        failed = [g for g in suite.aspects if not trial.verdict.aspects.get(g.name, True)][:1]
        cause = "It is right on the check's own inputs, but not on others of the same kind."
        kinds = [f"They test: {aspect.name}. {aspect.advice}".strip() for aspect in failed]
        raised = _built_in_error(trial.result.message)
        message = " ".join([cause, *kinds, *([f"It raised {raised}."] if raised else [])])
    else:
        message, cause = visible.message, visible.cause
    if known and known not in message:
        message = f"Likely cause: {known} {message}"
    return replace(trial, result=replace(trial.result, message=message, cause=known or cause))


def _plain(trial: Trial, visible: Outputs) -> Trial:
    """The outputs still give the test its score by nbgrader's rule."""
    result = replace(trial.result)
    outputs = [o for o in visible if o["output_type"] in ("stream", "display_data")]
    if not (errors := errors_in(trial.outputs)):
        if result.score != result.max_score:
            number = {"data": {"text/plain": repr(result.score)}, "execution_count": None}
            outputs.append({"output_type": "execute_result", "metadata": {}, **number})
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


def _built_in_error(text: str) -> str:
    return next((word for word in re.findall(r"\w+", text) if word in BUILT_IN_ERRORS), "")
