"""`check`, `hint` and `ready`: the judge as a learner meets it."""

import sys
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

from lecture_lib import messages
from lecture_lib.gradients import slopes
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.compare import as_numbers, same
from lecture_lib.judge.records import Suite, Verdict
from lecture_lib.judge.scoring import NUMERIC_TOLERANCE, attempt, judge
from lecture_lib.stored_suites import outlines, read_suite

Function = Callable[..., Any] | str  # a function or a class, or any exercise's name
_hints_shown: Counter[str] = Counter()


def check(function: Function) -> messages.Points:
    """Try your answer, and say what is wrong if anything is. Name a value or a choice in quotes."""
    suite, answers = _exercise(function)
    used = answers.describe(suite.name).functions
    earlier = [visible_suite(name) for name in suite.earlier if name in used]
    # Before running this answer: a right loop can run for ever on a wrong helper.
    if broken := next((other.name for other in earlier if not _works(other, answers)), None):
        first = f"Fix `{broken}` first: this answer calls it, and it does not pass its own check."
        verdict = Verdict("failed", message=first)
    else:
        verdict = judge(suite, answers)
        notes = [verdict.message]
        if verdict.status != "passed":
            weak = (other.name for other in earlier if judge(other, answers).status != "passed")
            notes += [
                f"It calls `{name}`, which does not pass in full: fix that first." for name in weak
            ]
        if suite.gradient_of and verdict.status != "unattempted":
            notes.append(_against_own_loss(suite, answers, verdict))
        verdict.message = " ".join(filter(None, notes))
    messages.show_verdict(suite.name, verdict, _hint_call(suite) * bool(suite.hints))
    return messages.Points(
        verdict.points(suite.points), suite.points * (verdict.status != "accepted")
    )


def hint(function: Function) -> None:
    """Show a hint. Each call goes one step further, from a nudge to the formula."""
    suite, _ = _exercise(function)
    _hints_shown[suite.name] += 1
    messages.show_hints(_hint_call(suite), suite.hints, _hints_shown[suite.name])


def ready(*functions: Function) -> bool:
    """Whether these answers work on ordinary inputs. If not, say which the cell waits for."""
    waiting: list[str] = []
    for function in functions:
        suite, answers = _exercise(function)
        if set(waiting) & set(answers.describe(suite.name).functions) or not _works(suite, answers):
            waiting.append(suite.name)
    if waiting:
        messages.show_waiting(waiting)
    return not waiting


@cache
def visible_suite(name: str) -> Suite:
    return read_suite(name)


def _exercise(function: Function) -> tuple[Suite, LocalAnswers]:
    """A lambda or a wrapped function has no name of its own, so ask the notebook for it."""
    if isinstance(function, str) and function in outlines():
        return visible_suite(function), LocalAnswers(sys._getframe(2).f_globals)
    name = getattr(function, "__name__", "")
    for namespace in (sys._getframe(2).f_globals, getattr(function, "__globals__", {})):
        for known in (name, *outlines()):
            if known in outlines() and known in namespace and namespace[known] is function:
                return visible_suite(known), LocalAnswers(namespace)
    if name in outlines():
        return visible_suite(name), LocalAnswers({name: function})
    raise ValueError(
        f"{name or function!r} is not an exercise. Pass the function itself, under the name that "
        "the notebook gave it and with no brackets after it, or its name in quotes."
    )


def _hint_call(suite: Suite) -> str:
    return f'hint("{suite.name}")' if suite.form else f"hint({suite.name})"


def _works(suite: Suite, answers: LocalAnswers) -> bool:
    if suite.form:
        return bool(judge(suite, answers).share)
    return all(tried.right for tried in attempt(suite, suite.aspects[0], answers))


def _against_own_loss(suite: Suite, answers: LocalAnswers, verdict: Verdict) -> str:
    """Compare the gradient with central differences of the learner's own loss."""
    loss = suite.gradient_of
    if not verdict.example and verdict.status != "passed":
        return ""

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
    except ValueError:
        return ""
    loss_is_right = same(measured, tried.case.numeric, NUMERIC_TOLERANCE)
    if tried.right:
        if loss_is_right:
            return f"It also agrees with finite differences of your `{loss}`."
        return f"It disagrees with finite differences of your `{loss}`: the loss is the one that is off."
    if loss_is_right:
        return f"Finite differences of your `{loss}` give the expected values, so the gradient is the one that is off."
    if same(tried.value, measured, NUMERIC_TOLERANCE):
        return (
            f"It does agree with finite differences of your `{loss}`, so the two share the mistake."
        )
    return f"Finite differences of your `{loss}` are not the expected values either: both are off."
