"""From a suite and an answer to a verdict."""

from typing import Any

import numpy as np

from lecture_lib.judge.answers import Answers
from lecture_lib.judge.compare import as_numbers, same
from lecture_lib.judge.diagnosis import Tried, diagnose, example_first, viewed
from lecture_lib.judge.examples import example_text, excess_text
from lecture_lib.judge.loops import judge_calls
from lecture_lib.judge.own_problems import MEASURED, for_key, read_key, takes_finite_differences
from lecture_lib.judge.records import Case, Description, DrawnAspect, Outcome, Suite, Verdict, Watch
from lecture_lib.judge.stated import judge_stated
from lecture_lib.judge.structures import kind_of, size_of

BLEMISH_KEEPS = 0.75  # of the points, for right values with one of the faults in `_blemish`
NUMERIC_TOLERANCE = 1e-2  # central differences are far coarser than the reference gradient
SKLEARN_NOTE = "This answer hands the job to scikit-learn. The exercise is to write it yourself."
NOT_WRITTEN = "Not written yet. Replace the line `raise NotImplementedError()` with your code."
STILL_RAISES = (
    "The template's line `raise NotImplementedError()` is still there, and stops your code."
)


def judge(suite: Suite, answers: Answers, with_example: bool = True) -> Verdict:
    if suite.form:
        return judge_stated(suite, answers)
    described = answers.describe(suite.name)
    if not described.defined:
        return Verdict(
            "unattempted",
            message=f"There is no {'class' if suite.driver else 'function'} called `{suite.name}`.",
        )
    if not suite.own:
        return _on_cases(suite, answers, described, with_example)
    key = read_key(suite.own, answers)
    verdict = _on_cases(for_key(suite, key), answers, described, with_example)
    if verdict.status != "unattempted" and not key:
        no_key = f"There is no key in `{suite.own.key}`. Type yours there, and run that cell."
        return Verdict("failed", message=no_key, cause=no_key)
    if verdict.status != "unattempted" and takes_finite_differences(suite, answers):
        return Verdict("failed", message=MEASURED, cause=MEASURED)
    return verdict


def _on_cases(
    suite: Suite, answers: Answers, described: Description, with_example: bool
) -> Verdict:
    with np.errstate(all="ignore"):
        first = attempt(suite, suite.aspects[0], answers)
        if all(_is_stub(suite, a.outcome) for a in first):
            if first[0].outcome.statements > suite.stub_length:
                return Verdict("failed", message=STILL_RAISES, cause=STILL_RAISES)
            return Verdict("unattempted", message=NOT_WRITTEN)
        # The first aspect is the ordinary inputs. Failing those, edge cases are right only by luck.
        tried = [first]
        if suite.by_results or all(a.right or a.rough for a in first):
            tried += [attempt(suite, aspect, answers) for aspect in suite.aspects[1:]]
        is_rough = all(a.right or a.rough for a in first) and any(a.rough for a in first)
        for each in (a for attempts in tried for a in attempts):
            each.rough &= is_rough
            each.right |= each.rough
        verdict = Verdict("passed", uses_sklearn=described.uses_sklearn and not suite.by_results)
        for aspect, attempts in zip(suite.aspects, tried):
            verdict.aspects[aspect.name] = all(a.right for a in attempts)
            measured = [a.excess for a in attempts if a.excess is not None]
            if len(measured) == len(attempts):
                verdict.excess[aspect.name] = max(measured)
            if verdict.aspects[aspect.name]:
                verdict.share += aspect.share
            elif not verdict.message:
                found = diagnose(suite, aspect, attempts, answers, described)
                verdict.message = " ".join([found.facts, *found.guesses])
                verdict.cause, verdict.guesses = found.gist, found.guesses
                if with_example and not suite.by_results:
                    verdict.example = example_text(suite, aspect, example_first(attempts)[0])
    if with_example and verdict.message and verdict.excess:
        verdict.example = excess_text(verdict.excess)
    if verdict.share and (blemish := _blemish(sum(tried, []), suite.is_plain)):
        verdict.share *= BLEMISH_KEEPS
        verdict.message = f"{verdict.message} {blemish}".strip()
        verdict.cause = verdict.cause or blemish
    if verdict.message:
        verdict.status = "partial" if verdict.share else "failed"
    else:
        verdict.share = 1.0
    if verdict.uses_sklearn:
        verdict.message = f"{verdict.message} {SKLEARN_NOTE}".strip()
    return verdict


def attempt(suite: Suite, aspect: DrawnAspect, answers: Answers) -> list[Tried]:
    outcomes = answers.call(
        suite.name, [list(case.args.values()) for case in aspect.cases], suite.driver
    )
    return [
        assess(suite, aspect.watch, case, outcome) for case, outcome in zip(aspect.cases, outcomes)
    ]


def assess(suite: Suite, watch: Watch, case: Case, outcome: Outcome) -> Tried:
    if size_of(outcome.value) > 50 * size_of(case.expected) + 2000:
        # A view or a property may need the square of this much memory.
        return Tried(case, outcome, "<too large>", "Your result is far larger than it should be.")
    result = Tried(case, outcome, viewed(suite, outcome.value))
    if outcome.error or outcome.value is None:
        return result
    if case.accept is not None:
        found = _complaint(case, result.value)
        result.excess, result.complaint = found if isinstance(found, tuple) else (None, found)
        result.right = not result.complaint
    elif "batches" in watch:  # where random batches lead is no evidence
        result.right = True
        result.misshapen = getattr(as_numbers(result.value), "shape", None) != case.expected.shape
    else:
        result.right = same(result.value, case.expected, suite.tolerance, squeeze=True)
        result.misshapen = result.right and not same(result.value, case.expected, suite.tolerance)
        if suite.rough_tolerance and not (result.right or watch):
            result.rough = same(result.value, case.expected, suite.rough_tolerance)
        if case.numeric is not None:
            result.right &= same(result.value, case.numeric, NUMERIC_TOLERANCE, squeeze=True)
    if watch and not result.complaint:
        result.complaint, result.seen = judge_calls(watch, case, outcome)
        result.right &= not result.complaint
        result.misshapen &= result.right
    return result


def _complaint(case: Case, value: Any) -> str | tuple[float, str]:
    assert case.accept is not None
    wrong_kind = "Your result is not of the kind or shape that the docstring describes."
    if not isinstance(case.expected, tuple) and as_numbers(case.expected) is None:
        return case.accept(value) or "" if kind_of(value) == kind_of(case.expected) else wrong_kind
    if isinstance(case.expected, tuple):
        parts = [as_numbers(part) for part in value] if isinstance(value, tuple | list) else [None]
    else:
        parts = [as_numbers(value)]
    numbers = [part for part in parts if part is not None]
    if len(numbers) < len(parts):
        return wrong_kind
    # NaN compares as False, so it would slip through a property written as `if x > limit`.
    if not all(np.isfinite(part).all() for part in numbers):
        return "Your result holds NaN or infinity."
    try:
        return case.accept(tuple(numbers) if isinstance(case.expected, tuple) else numbers[0]) or ""
    except (ValueError, TypeError, IndexError):
        return wrong_kind


def _is_stub(suite: Suite, outcome: Outcome) -> bool:
    is_own = (
        outcome.raised_in not in suite.earlier if suite.driver else outcome.raised_in == suite.name
    )
    return outcome.error == "NotImplementedError" and is_own


def _blemish(attempts: list[Tried], plain: bool) -> str:
    for tried in attempts:
        for position, name in enumerate(tried.case.args):
            if position in tried.outcome.changed:
                return (
                    f"Your function changes its argument `{name}` in place, so the caller's array "
                    "changes too."
                )
    if any(tried.rough for tried in attempts):
        return "On ordinary inputs your result is close, but its later digits are wrong."
    if any(tried.misshapen for tried in attempts):
        if plain:
            return "The values are right, but they are inside one list too many or too few."
        return (
            "The values are right, but the result has an axis of length 1 too many or too few, "
            "which would broadcast wrongly later."
        )
    return ""
