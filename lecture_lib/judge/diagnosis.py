"""Why an answer failed an aspect: known mistakes first, then general evidence."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lecture_lib.judge.answers import Answers
from lecture_lib.judge.compare import as_numbers, as_parts, same
from lecture_lib.judge.crashes import advice_on, raised
from lecture_lib.judge.evidence import Comparison, explain, is_decisive
from lecture_lib.judge.records import Case, Description, DrawnAspect, DrawnProbe, Outcome, Suite
from lecture_lib.judge.structures import size_of

NO_PATTERN = "Your result is not the expected one."
KNOWN = "Likely cause: "


@dataclass
class Tried:
    """One case and what came of it. `value` is the result in the form in which it is compared."""

    case: Case
    outcome: Outcome
    value: Any = None
    complaint: str = ""
    right: bool = False
    misshapen: bool = False  # right but for axes of length 1
    rough: bool = False  # right but for its last digits
    seen: dict[str, Any] = field(default_factory=dict)  # what its calls showed, if at fault
    excess: float | None = None  # if it is judged by results: its error above the least possible

    @property
    def failure(self) -> str:
        """The text in which a known mistake's sign is looked for."""
        return self.complaint or f"{self.outcome.error} in {self.outcome.line}"


@dataclass
class Diagnosis:
    facts: str
    gist: str
    guesses: list[str] = field(default_factory=list)  # where to look, for want of a proof


def example_first(attempts: list[Tried]) -> list[Tried]:
    """The case to show and to speak of: the smallest of those that fail most plainly."""

    def rank(tried: Tried) -> tuple[bool | int, ...]:
        got, expected = as_numbers(tried.value), as_numbers(tried.case.expected)
        both = got is not None and expected is not None
        return (
            tried.right,
            not tried.outcome.error,
            tried.outcome.value is not None,
            both and np.shape(got) == np.shape(expected),  # type: ignore[arg-type]
            got is None or bool(np.isfinite(got).all()),
            size_of(list(tried.case.args.values())),
        )

    return sorted(attempts, key=rank)


def diagnose(
    suite: Suite,
    aspect: DrawnAspect,
    attempts: list[Tried],
    answers: Answers,
    described: Description,
) -> Diagnosis:
    says = _known_mistake(suite, aspect, attempts)
    attempts = example_first(attempts)
    example = attempts[0]
    crash = raised(suite, example.case, example.outcome) if example.outcome.error else ""
    if says:
        return Diagnosis(f"{KNOWN}{says} {crash}".strip(), says)
    if names := _unused_arguments(example.case, described):
        return Diagnosis(f"{names} {crash}".strip(), names)
    if crash:
        gist = f"It raised {example.outcome.error.partition(':')[0]}."
        found = Diagnosis(crash, gist, [advice_on(example.outcome.error, suite.is_plain)])
    else:
        found = _from_values(suite, attempts, answers, explained=bool(aspect.advice))
    if described.variables:
        reads = f"It reads {_names(described.variables)} from the notebook, not from its arguments."
        found.guesses.append(reads)
    facts = f"{aspect.advice} {found.facts}".strip()
    return Diagnosis(facts, aspect.advice or found.gist, [*filter(None, found.guesses)])


def _names(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def _known_mistake(suite: Suite, aspect: DrawnAspect, attempts: list[Tried]) -> str:
    failures = [a.failure for a in attempts if a.complaint or a.outcome.error]
    for mistake in sorted(suite.mistakes, key=lambda mistake: bool(mistake.sign)):
        if mistake.aspect != aspect.name:
            continue
        if mistake.sign:
            if any(re.search(mistake.sign, failure, re.DOTALL) for failure in failures):
                return mistake.says
        elif all(
            bool(attempt.outcome.error)
            if value is None
            else same(attempt.value, value, suite.tolerance, squeeze=True)
            for attempt, value in zip(attempts, mistake.values)
        ):
            return mistake.says
    return ""


def _unused_arguments(case: Case, described: Description) -> str:
    unused = [name for position, name in enumerate(case.args) if position in described.unused]
    if not unused:
        return ""
    instead = (
        f" It reads {_names(described.variables)} from the notebook." if described.variables else ""
    )
    return (
        f"Your function never uses its argument{'s' * (len(unused) > 1)} {_names(unused)}.{instead}"
    )


def _from_values(
    suite: Suite, attempts: list[Tried], answers: Answers, explained: bool
) -> Diagnosis:
    example = attempts[0]
    if example.outcome.value is None:
        facts = (
            f"Your function {'prints but returns' if example.outcome.printed else 'returned'} None."
        )
        return Diagnosis(facts, facts, ["A result is handed back with `return`."])
    if example.complaint:
        return Diagnosis(example.complaint, example.complaint)
    comparisons = [
        Comparison(a.case.args, a.value, a.case.expected, suite.is_plain) for a in attempts
    ]
    facts, clue = explain(comparisons, "your result", suite.parts), ""
    # A wrong shape or a plain factor is the whole story. Anything vaguer gains from the probes.
    if suite.parts or not is_decisive(comparisons):
        terms, clue = _from_probes(suite, attempts, answers)
        facts = f"{facts} {terms}".strip()
    facts = facts or ("" if explained else NO_PATTERN)
    return Diagnosis(facts, f"{facts} {clue}".strip(), [clue])


def _from_probes(suite: Suite, attempts: list[Tried], answers: Answers) -> tuple[str, str]:
    """Call the answer again on simpler arguments. Gives the term at fault, and a clue."""
    terms = []
    for index, probe in enumerate(suite.probes):
        variants = [attempt.case.variants[index] for attempt in attempts]
        calls = [a.case.args | variant.changes for a, variant in zip(attempts, variants)]
        outcomes = answers.call(suite.name, [list(args.values()) for args in calls], suite.driver)
        simple = [
            Comparison(args, viewed(suite, outcome.value), variant.expected)
            for args, outcome, variant in zip(calls, outcomes, variants)
        ]
        if probe.term:
            terms.append(_split(suite, probe, attempts, simple))
        elif _right(suite, simple):
            return " ".join(terms).strip(), probe.says
    return " ".join(terms).strip(), ""


def _right(suite: Suite, comparisons: list[Comparison]) -> bool:
    return all(same(t.got, t.expected, suite.tolerance, squeeze=True) for t in comparisons)


def _split(suite: Suite, probe: DrawnProbe, attempts: list[Tried], rest: list[Comparison]) -> str:
    """Judge a term (the result less the result without it) and the rest, each by itself."""
    term = [
        Comparison(
            a.case.args,
            _minus(a.value, r.got, r.expected),
            _minus(a.case.expected, r.expected, r.expected),
        )
        for a, r in zip(attempts, rest)
    ]
    if any(comparison.got is None for comparison in term):
        return ""
    # With both wrong, the answer may not be a sum at all, and the split would blame the innocent.
    if not (_right(suite, rest) or _right(suite, term)):
        return ""
    sentences = []
    for name, comparisons in ((probe.rest, rest), (probe.term, term)):
        subject = f"{name[0].upper()}{name[1:]}"
        if _right(suite, comparisons):
            sentences.append(f"{subject} is right on these inputs.")
        else:
            found = "" if suite.parts else explain(comparisons, name, [])
            sentences.append(found or f"{subject} is wrong.")
    return " ".join(sentences)


def _minus(first: Any, second: Any, like: Any) -> Any:
    """`first - second`, or None unless both are shaped as `like` is."""
    if isinstance(like, tuple):
        firsts, seconds = as_parts(first, len(like)), as_parts(second, len(like))
        parts = [_minus(*trio) for trio in zip(firsts or [], seconds or [], like)]
        return tuple(parts) if parts and all(part is not None for part in parts) else None
    a, b = as_numbers(first), as_numbers(second)
    if a is None or b is None or not a.shape == b.shape == np.shape(like):
        return None
    return a - b


def viewed(suite: Suite, value: Any) -> Any:
    """The result in the form in which it is compared. One that the view cannot take stays as is."""
    if suite.view is None or value is None:
        return value
    try:
        return suite.view(value)
    except Exception:
        return value
