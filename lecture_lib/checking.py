"""`check`, `hint` and `ready`: the judge as a learner meets it."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from lecture_lib import messages
from lecture_lib.demonstrations import adapt, as_written, awaited
from lecture_lib.gradients import slopes
from lecture_lib.history import failed_definition, why_missing
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.compare import as_numbers, same
from lecture_lib.judge.findings import with_finding
from lecture_lib.judge.own_problems import for_key, parts_for, read_key
from lecture_lib.judge.records import Finding, Suite, Verdict
from lecture_lib.judge.scoring import NUMERIC_TOLERANCE, attempt, judge
from lecture_lib.judge.watchdog import Overdue
from lecture_lib.stored_suites import outlines, read_suite

Function = Callable[..., Any] | str  # a function or a class, or any exercise's name
SEARCH_SECONDS = 1.2
AFTER_A_TIMEOUT = 0.35  # of that time
RUN_IT = "Then run that cell, and this one again."
_hints_shown: Counter[tuple[str, str]] = Counter()
_findings: dict[str, tuple[Any, Finding]] = {}  # by exercise: the answer, and what was found in it


def check(function: Function) -> messages.Points:
    """Try your answer, and say what is wrong if anything is. Name a value or a choice in quotes."""
    suite, answers = _exercise(function)
    broken = _broken_helper(suite, answers)
    if broken:
        why = why_missing(broken.name, answers.namespace)
        first = (
            f"Fix `{broken.name}` first: this answer calls it, and it does not pass its own check."
        )
        verdict = Verdict("failed", message=f"{first} {why}".strip())
    else:
        verdict = examine(suite, answers)
    hinted = broken or suite
    has_hints = bool(hinted.hints or verdict.places)
    messages.show_verdict(suite.name, verdict, _hint_call(hinted) * has_hints)
    if suite.own and suite.form and verdict.share:
        parts = parts_for(suite.own, read_key(suite.own, answers))
        messages.show_markdown(f"**Your loss**\n\n{suite.own.statement(parts)}")
    return messages.Points(
        verdict.points(suite.points), suite.points * (verdict.status != "accepted")
    )


def examine(suite: Suite, answers: LocalAnswers) -> Verdict:
    """The score is settled before any experiment is made."""
    verdict, finding = _judged(suite, answers), Finding()
    unread = failed_definition(suite.name, answers.namespace)
    if verdict.status == "unattempted" and not suite.form:
        said = why_missing(suite.name, answers.namespace)
        return replace(verdict, message=said or f"{verdict.message} {RUN_IT}")
    if suite.own and not suite.form:
        suite = for_key(suite, read_key(suite.own, answers))
    can_be_traced = (verdict.example or not suite.own) and not suite.by_results
    if verdict.status not in ("passed", "accepted") and not suite.form and can_be_traced:
        from lecture_lib.locate.finding import locate

        timed_out = verdict.status == "timeout"
        seconds = SEARCH_SECONDS * (AFTER_A_TIMEOUT if timed_out else 1)
        finding = locate(suite, answers.namespace, seconds, timed_out)
    _findings[suite.name] = answers.namespace.get(suite.name), finding
    verdict = with_finding(verdict, finding)
    notes = [f"{unread} This is about the version before." * bool(unread), verdict.message]
    if verdict.status in ("failed", "partial") and not finding.repair:
        weak = (e.name for e in _helpers(suite, answers) if _judged(e, answers).status != "passed")
        notes += [f"It calls `{name}`, which does not pass in full." for name in weak]
    if suite.gradient_of and (verdict.status == "passed" or "yours" in verdict.example):
        notes.append(_against_own_loss(suite, answers, verdict))
    return replace(verdict, message=" ".join(filter(None, notes)))


def hint(function: Function) -> None:
    """Show a hint. Each call goes one step further, and the last gives the repair or the formula."""
    suite, answers = _exercise(function)
    answer, finding = answers.namespace.get(suite.name), Finding()
    if not suite.form and not _broken_helper(suite, answers):
        if suite.name not in _findings or _findings[suite.name][0] is not answer:
            _findings[suite.name] = answer, finding
            examine(suite, answers)
        finding = _findings[suite.name][1]
    hints = list(suite.hints)
    if finding.repair:
        hints = [*hints[:-1][:1], finding.repair]
    if finding.places:
        lines = " and ".join(dict.fromkeys(f"`{place.line}`" for place in finding.places))
        hints.insert(0, f"Look at {lines}. {finding.nudge}".strip())
    _hints_shown[suite.name, finding.repair] += 1
    messages.show_hints(_hint_call(suite), hints, _hints_shown[suite.name, finding.repair])


def ready(*functions: Function) -> bool:
    """Whether these answers pass in full. If not, say which the cell waits for."""
    waiting: list[str] = []
    exercises = list(map(_exercise, functions))
    for suite, answers in exercises:
        needs_one = set(waiting) & set(answers.describe(suite.name).functions)
        if needs_one or _judged(suite, answers).status not in ("passed", "accepted"):
            waiting.append(suite.name)
    if waiting:
        messages.show_waiting(waiting)
    awaited.clear()
    for suite, answers in exercises if not waiting else ():
        awaited.update([suite.name, *answers.describe(suite.name).functions])
        for each in () if suite.form else (*_helpers(suite, answers), suite):
            as_written(each.name, answers.namespace)
            adapt(each, answers)
    return not waiting


def own_loss(key: str) -> Callable[..., float]:
    """The loss that your key picks. Give the name of the key's variable, in quotes."""
    suite, answers = _exercise(key)
    assert suite.own
    return partial(suite.own.loss, parts_for(suite.own, read_key(suite.own, answers)))


@cache
def visible_suite(name: str) -> Suite:
    return read_suite(name)


def _exercise(function: Function) -> tuple[Suite, LocalAnswers]:
    name, namespace = _named(function, sys._getframe(2).f_globals)
    suite = visible_suite(name)
    as_written(name, namespace)
    return suite, LocalAnswers(namespace, suite.patience)


def _named(function: Function, caller: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A lambda or a wrapped function has no name of its own, so ask the notebook for it."""
    if isinstance(function, str) and function in outlines():
        return function, caller
    name = getattr(function, "__name__", "")
    for namespace in (caller, getattr(function, "__globals__", {})):
        for known in (name, *outlines()):
            if known in outlines() and known in namespace and namespace[known] is function:
                return known, namespace
    if name in outlines():
        return name, {name: function}
    raise ValueError(
        f"{name or function!r} is not an exercise. Pass the function itself, under the name that "
        "the notebook gave it and with no brackets after it, or its name in quotes."
    )


def _hint_call(suite: Suite) -> str:
    return f'hint("{suite.name}")' if suite.form else f"hint({suite.name})"


def _judged(suite: Suite, answers: LocalAnswers) -> Verdict:
    try:
        return judge(suite, answers)
    except Overdue:
        said = f"It was still running after {suite.patience:g} s on one small input, so the check stopped it."
        return Verdict("timeout", message=said)


def _helpers(suite: Suite, answers: LocalAnswers) -> list[Suite]:
    """The earlier answers that this one calls."""
    described = answers.describe(suite.name)
    used = described.functions + described.variables
    return [visible_suite(name) for name in suite.earlier if name in used]


def _broken_helper(suite: Suite, answers: LocalAnswers) -> Suite | None:
    """Asked before the answer is run: a right loop can run for ever on a wrong helper."""
    return next((other for other in _helpers(suite, answers) if not _works(other, answers)), None)


def _works(suite: Suite, answers: LocalAnswers) -> bool:
    if suite.form:
        return bool(judge(suite, answers).share)
    try:
        return all(t.right or t.rough for t in attempt(suite, suite.aspects[0], answers))
    except Overdue:
        return False


def _against_own_loss(suite: Suite, answers: LocalAnswers, verdict: Verdict) -> str:
    """Compare the gradient with central differences of the learner's own loss."""
    loss = suite.gradient_of

    def own_loss(*args: Any) -> float:
        value = as_numbers(answers.call(loss, [list(args)])[0].value)
        if value is None or value.size != 1:
            raise ValueError
        return value.item()

    failed = [aspect for aspect in suite.aspects if not verdict.aspects.get(aspect.name, True)]
    aspect = (failed or suite.aspects)[0]
    tried = min(attempt(suite, aspect, answers), key=lambda tried: tried.right)
    try:
        measured = slopes(own_loss, list(tried.case.args.values()), tried.case.expected)
    except (ValueError, Overdue):
        return ""
    loss_is_right = same(measured, tried.case.numeric, NUMERIC_TOLERANCE)
    if tried.right:
        if loss_is_right:
            return f"It also agrees with finite differences of your `{loss}`."
        return f"It disagrees with finite differences of your `{loss}`: the loss is the one that is off."
    if loss_is_right:
        return ""
    if same(tried.value, measured, NUMERIC_TOLERANCE):
        return (
            f"It does agree with finite differences of your `{loss}`, so the two share the mistake."
        )
    return f"Finite differences of your `{loss}` are not the expected values either: both are off."
