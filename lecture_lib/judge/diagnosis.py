"""Why an answer failed an aspect: known mistakes first, then general evidence."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lecture_lib.judge.answers import Answers
from lecture_lib.judge.compare import as_numbers, as_parts, same
from lecture_lib.judge.evidence import Comparison, explain, is_decisive
from lecture_lib.judge.records import Case, Description, DrawnAspect, DrawnProbe, Outcome, Suite

NO_PATTERN = "The values are not the expected ones, and they fit no mistake that the check knows."
ERROR_ADVICE = {
    "could not be broadcast": "The shapes in that line do not fit. `*`, `+` and `-` work entry by "
    "entry and line up the last axes; `@` is the matrix product.",
    "matmul|not aligned": "In `A @ B`, the last size of A must equal the first size of B.",
    "truth value of an array": "`if`, `and`, `max` and `min` take single values. On arrays use "
    "`np.where`, `&`, `np.maximum` and `np.minimum`.",
    "converted to Python scalars": "`float`, `int` and the `math` module take single numbers. "
    "NumPy's functions take arrays.",
    "^NameError": "Check the spelling, and use the function's own arguments.",
    "^IndexError.*out of bounds": "Take every size from the arguments, and check which axis is which.",
    "positional argument": "Keep the arguments of each function as its `def` line gives them.",
    "bitwise_xor|for \\^": "A power is written `**` in Python, not `^`.",
}


@dataclass
class Tried:
    """One case and what came of it. `value` is the result in the form in which it is compared."""

    case: Case
    outcome: Outcome
    value: Any = None
    complaint: str = ""
    right: bool = False
    misshapen: bool = False  # right but for axes of length 1
    seen: dict[str, Any] = field(
        default_factory=dict
    )  # what its calls showed, if they are at fault

    @property
    def failure(self) -> str:
        """The text in which a known mistake's sign is looked for."""
        return self.complaint or f"{self.outcome.error} in {self.outcome.line}"


def diagnose(
    suite: Suite,
    aspect: DrawnAspect,
    attempts: list[Tried],
    answers: Answers,
    described: Description,
) -> tuple[str, str]:
    """The message for the learner, and its gist."""
    failed = [attempt for attempt in attempts if not attempt.right]
    crash = next((attempt.outcome for attempt in failed if attempt.outcome.error), None)
    raised = _raised(crash) if crash else ""
    if says := _known_mistake(suite, aspect, attempts):
        return f"Likely cause: {says} {raised}".strip(), says
    if names := _unused_arguments(failed[0].case, described):
        return f"{names} {raised}".strip(), names
    if crash:
        advice = next((a for sign, a in ERROR_ADVICE.items() if re.search(sign, crash.error)), "")
        found, gist = f"{raised} {advice}", f"It raised {crash.error.partition(':')[0]}."
    else:
        found = gist = _from_values(suite, attempts, answers, explained=bool(aspect.advice))
    if described.variables:
        found += (
            f" It reads {_names(described.variables)} from the notebook, not from its arguments."
        )
    return f"{aspect.advice} {found}".strip(), aspect.advice or gist


def _names(names: list[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)


def _raised(outcome: Outcome) -> str:
    where = f" in the line `{outcome.line}`" if outcome.line else ""
    return f"It raised `{outcome.error.strip()}`{where}."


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
    return f"Your function never uses its argument {_names(unused)}.{instead}"


def _from_values(suite: Suite, attempts: list[Tried], answers: Answers, explained: bool) -> str:
    failed = [attempt for attempt in attempts if not attempt.right]
    if silent := next((a.outcome for a in failed if a.outcome.value is None), None):
        if silent.printed:
            return "Your function prints but returns None. Hand the result back with `return`."
        return "Your function returned None. Is a `return` missing?"
    if complaint := next((attempt.complaint for attempt in failed if attempt.complaint), ""):
        return complaint
    comparisons = [Comparison(a.case.args, a.value, a.case.expected) for a in attempts]
    finding = explain(comparisons, "your result", suite.parts)
    # A wrong shape or a plain factor is the whole story. Anything vaguer gains from the probes.
    if suite.parts or not is_decisive(comparisons):
        finding = f"{finding} {_from_probes(suite, attempts, answers)}".strip()
    return finding or ("" if explained else NO_PATTERN)


def _from_probes(suite: Suite, attempts: list[Tried], answers: Answers) -> str:
    """Call the answer again on simpler arguments, to find the term at fault."""
    findings = []
    for index, probe in enumerate(suite.probes):
        variants = [attempt.case.variants[index] for attempt in attempts]
        calls = [a.case.args | variant.changes for a, variant in zip(attempts, variants)]
        outcomes = answers.call(suite.name, [list(args.values()) for args in calls], suite.driver)
        simple = [
            Comparison(args, viewed(suite, outcome.value), variant.expected)
            for args, outcome, variant in zip(calls, outcomes, variants)
        ]
        if probe.term:
            findings.append(_split(suite, probe, attempts, simple))
        elif _right(suite, simple):
            return " ".join([*findings, probe.says]).strip()
    return " ".join(findings).strip()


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
            sentences.append(f"{subject} is right.")
        elif suite.parts:
            sentences.append(
                f"In {name}, {explain(comparisons, name, suite.parts, only_faults=True)}"
            )
        else:
            sentences.append(explain(comparisons, name, []) or f"{subject} is wrong.")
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
