"""What wrong values reveal by themselves, with no catalogue of mistakes.

A finding holds on the first comparison, which is the one shown, and most hold on all. None guesses
at a cause.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np

from lecture_lib.judge.compare import agree, as_numbers, as_parts, by_column, missing_from, same
from lecture_lib.judge.structures import Table, Unordered, kind_of

TOLERANCE = 1e-5


@dataclass
class Comparison:
    args: dict[str, Any]
    got: Any
    expected: Any
    plain: bool = False  # whether to speak of lists, and not of shapes


def explain(comparisons: list[Comparison], subject: str, parts: list[str]) -> str:
    """A sentence about `subject` ("your result"), or "" when the values show no pattern."""
    if isinstance(comparisons[0].expected, tuple):
        return _explain_parts(comparisons, parts)
    numbers = _in_numbers(comparisons)
    is_structure = isinstance(comparisons[0].expected, Table | Unordered)
    if is_structure or any(t.expected is None for t in numbers):
        return _explain_structure(comparisons, subject)
    if any(comparison.got is None for comparison in numbers):
        got, expected = kind_of(comparisons[0].got), kind_of(comparisons[0].expected)
        if numbers[0].got is not None:
            return ""
        if got in (expected, "a list"):
            return _sentence(
                subject, f"is {got} that holds something other than numbers, or uneven rows."
            )
        return _sentence(subject, f"is {got}, but should be {expected}.")
    finders = [
        _shape,
        _not_finite,
        _constant,
        _factor,
        _offset,
        _relabelled,
        _place,
        _rows,
        _samples,
    ]
    if comparisons[0].plain:
        finders = [_length, _constant, _factor, _offset, _relabelled]
    with np.errstate(all="ignore"):
        for finder in finders:
            if finding := finder(numbers):
                return _sentence(subject, finding)
    return ""


def _explain_structure(comparisons: list[Comparison], subject: str) -> str:
    """It names no key or label, which could be a hidden input. The example shows them."""
    wrong = next((c for c in comparisons if not same(c.got, c.expected, TOLERANCE)), None)
    if wrong is None:
        return ""
    got, expected = wrong.got, wrong.expected
    if isinstance(expected, Unordered) and isinstance(got, list):
        faults = []
        if missing_from(got, expected, TOLERANCE):
            faults.append("lacks some members")
        if missing_from(expected, got, TOLERANCE):
            faults.append("has members that do not belong")
        return _sentence(subject, f"{' and '.join(faults) or 'has a member twice'}.")
    if kind_of(got) != kind_of(expected):
        return _sentence(subject, f"is {kind_of(got)}, but should be {kind_of(expected)}.")
    what = "keys"
    if isinstance(expected, Table):
        if got.index != expected.index:
            reordered = sorted(map(repr, got.index)) == sorted(map(repr, expected.index))
            fault = "its rows in another order" if reordered else "other row labels than expected"
            return _sentence(subject, f"has {fault}.")
        got, expected, what = by_column(got), by_column(expected), "labels"
    if isinstance(expected, dict) and got.keys() != expected.keys():
        return _sentence(subject, f"has other {what.replace('labels', 'columns')} than expected.")
    if isinstance(expected, dict):
        return _sentence(subject, f"has the right {what}, but not the right values under them.")
    if isinstance(expected, str) and got.casefold().split() == expected.casefold().split():
        return _sentence(subject, "differs only in capitals or spaces.")
    return ""


def is_decisive(comparisons: list[Comparison]) -> bool:
    numbers = _in_numbers(comparisons)
    if any(t.got is None or t.expected is None for t in numbers):
        return True
    return bool(_shape(numbers) or _constant(numbers) or _factor(numbers))


def _in_numbers(comparisons: list[Comparison]) -> list[Comparison]:
    return [Comparison(t.args, as_numbers(t.got), as_numbers(t.expected)) for t in comparisons]


def _sentence(subject: str, finding: str) -> str:
    return f"{subject[0].upper()}{subject[1:]} {finding}"


def _explain_parts(comparisons: list[Comparison], names: list[str]) -> str:
    count = len(comparisons[0].expected)
    names = names or [f"value {number + 1}" for number in range(count)]
    results = [parts for t in comparisons if (parts := as_parts(t.got, count)) is not None]
    if len(results) < len(comparisons):
        return f"The function should return {count} values: {', '.join(names)}."
    for order in list(permutations(range(count)))[1:]:
        reordered = ([parts[i] for i in order] for parts in results)
        if all(same(got, t.expected, TOLERANCE) for got, t in zip(reordered, comparisons)):
            return "The values are right, but in another order."
    findings, right, wrong = [], [], []
    for index, name in enumerate(names):
        part = [
            Comparison(t.args, got[index], t.expected[index], t.plain)
            for got, t in zip(results, comparisons)
        ]
        if all(same(t.got, t.expected, TOLERANCE) for t in part):
            right.append(f"`{name}`")
        elif not same(part[0].got, part[0].expected, TOLERANCE):
            findings.append(explain(part, f"`{name}`", []))
            wrong += [f"`{name}`"] * (not findings[-1])
    for listed, word in ((wrong, "wrong"), (right, "right")):
        if listed:
            findings.append(f"{' and '.join(listed)} {'are' if len(listed) > 1 else 'is'} {word}.")
    return " ".join(filter(None, findings))


def _all(comparisons: list[Comparison], transform: Callable[[np.ndarray], Any]) -> bool:
    """Whether every result is the expected one, transformed."""
    return all(same(t.got, transform(t.expected), TOLERANCE) for t in comparisons)


def _length(comparisons: list[Comparison]) -> str:
    if all(t.got.shape == t.expected.shape for t in comparisons):
        return ""
    got, expected = comparisons[0].got.shape, comparisons[0].expected.shape
    if not got or not expected:
        return (
            "is a list, but should be one value." if got else "is one value, but should be a list."
        )
    if got[0] != expected[0]:
        return f"has length {got[0]} where {expected[0]} is expected."
    return "has inner lists that are not as expected." if got != expected else "is wrong."


def _shape(comparisons: list[Comparison]) -> str:
    comparison = comparisons[0]
    if comparison.got.shape == comparison.expected.shape:
        return "is wrong." * any(t.got.shape != t.expected.shape for t in comparisons)
    got, expected = comparison.got.shape, comparison.expected.shape
    seen = f"has shape {got} where {expected} is expected."
    if _all(comparisons, np.transpose):
        return f"is transposed: it {seen}"
    if expected == ():
        for name, reduce in (("mean", np.mean), ("sum", np.sum), ("largest entry", np.max)):
            if all(t.got.size and same(reduce(t.got), t.expected, TOLERANCE) for t in comparisons):
                return f"is an array, but should be one number: the {name} of that array."
        return f"has shape {got}, but should be one number."
    if got == ():
        return f"is one number, but should have shape {expected}."
    if all(same(t.got.ravel(), t.expected.ravel(), TOLERANCE) for t in comparisons):
        return f"holds the right numbers, but {seen}"
    if all(t.got.ndim == t.expected.ndim for t in comparisons):
        for name, cut in (("first", np.s_[..., 1:]), ("last", np.s_[..., :-1])):
            if all(t.got.ndim and same(t.got, t.expected[cut], TOLERANCE) for t in comparisons):
                return f"lacks its {name} {'column' if len(got) > 1 else 'entry'}: it {seen}"
    return seen


def _not_finite(comparisons: list[Comparison]) -> str:
    shown = comparisons[0]
    return (
        ""
        if np.isfinite(shown.got[np.isfinite(shown.expected)]).all()
        else "holds NaN or infinity."
    )


def _constant(comparisons: list[Comparison]) -> str:
    if all(not t.got.any() for t in comparisons):
        return "is zero (or False) on every input of this kind."
    if len(comparisons) > 2 and all(
        same(t.got, comparisons[0].got, TOLERANCE) for t in comparisons
    ):
        varies = not all(same(t.expected, comparisons[0].expected, TOLERANCE) for t in comparisons)
        return "is the same on every input of this kind." if varies else ""
    return ""


def _quantities(comparisons: list[Comparison]) -> Iterator[tuple[str, np.ndarray]]:
    """The sizes and scalar arguments that vary enough over the comparisons to be recognised."""
    found: dict[str, list[float]] = {}
    for comparison in comparisons:
        for name, value in comparison.args.items():
            if isinstance(value, int | float):
                found.setdefault(f"`{name}`", []).append(value)
            elif isinstance(value, list):
                found.setdefault(f"the length of `{name}`", []).append(len(value))
            elif isinstance(value, np.ndarray) and value.ndim:
                rows = "rows" if value.ndim > 1 else "entries"
                found.setdefault(f"the number of {rows} of `{name}`", []).append(len(value))
                if value.ndim == 2:
                    found.setdefault(f"the number of columns of `{name}`", []).append(len(value.T))
                elif value.ndim == 1:
                    found.setdefault(f"the number of distinct values in `{name}`", []).append(
                        len(set(value))
                    )
                    found.setdefault(f"the norm of `{name}`", []).append(np.hypot.reduce(value))
    for name, values in found.items():
        if len(values) == len(comparisons) > 2 and len(set(values)) > 1:
            yield name, np.array(values, dtype=float)


def _steady(values: np.ndarray) -> bool:
    return bool(
        np.isfinite(values).all() and abs(values - values[0]).max() <= 1e-4 * abs(values[0])
    )


def _number(value: float) -> str:
    fraction = Fraction(value).limit_denominator(12)
    return str(fraction) if np.isclose(float(fraction), value, rtol=1e-4) else f"{value:.4g}"


def _factor(comparisons: list[Comparison]) -> str:
    """A factor between result and expectation that is constant, or follows a size or argument."""
    if any(t.got.shape != t.expected.shape or t.got.any() != t.expected.any() for t in comparisons):
        return ""
    comparisons = [t for t in comparisons if t.expected.any()]
    ratios = np.array([np.vdot(t.got, t.expected) / np.sum(t.expected**2) for t in comparisons])
    scaled = all(same(t.got, r * t.expected, TOLERANCE) for t, r in zip(comparisons, ratios))
    if len(comparisons) < 2 or not scaled or np.allclose(ratios, 1, atol=0.01):
        return ""
    if _steady(ratios):
        if np.isclose(ratios[0], -1):
            return "has the right size but the wrong sign."
        return f"is {_number(ratios[0])} times the right value."
    quantities = list(_quantities(comparisons))
    forms = [(f"times {name}", q) for name, q in quantities]
    forms += [(f"divided by {name}", 1 / q) for name, q in quantities]
    forms += [(f"times the square of {name}", q**2) for name, q in quantities]
    forms += [(f"divided by the square of {name}", q**-2) for name, q in quantities]
    forms += [(f"times k/(k - 1), where k is {name}", q / (q - 1)) for name, q in quantities]
    forms += [(f"times (k - 1)/k, where k is {name}", (q - 1) / q) for name, q in quantities]
    forms += [
        (f"times {a} and divided by {b}", p / q) for (a, p), (b, q) in permutations(quantities, 2)
    ]
    for words, form in forms:
        if _steady(rest := ratios / form):
            more = "" if np.isclose(rest[0], 1) else f", and times {_number(rest[0])}"
            return f"is the right value {words}{more}."
    if all(t.expected.size > 2 and np.ptp(t.expected) for t in comparisons):
        return "has the right proportions, but all of it is scaled by a wrong factor."
    return ""


def _offset(comparisons: list[Comparison]) -> str:
    offsets = np.array([np.mean(t.got - t.expected) for t in comparisons])
    shifted = all(same(t.got, t.expected + o, TOLERANCE) for t, o in zip(comparisons, offsets))
    if not shifted or abs(offsets[0]) < 1e-3 * np.abs(comparisons[0].expected).max(initial=0):
        return ""
    if len(comparisons) > 1 and _steady(offsets):
        return f"is too {'large' if offsets[0] > 0 else 'small'} by {_number(abs(offsets[0]))}."
    for name, quantity in _quantities(comparisons):
        if _steady(rest := offsets / quantity):
            times = "" if np.isclose(abs(rest[0]), 1) else f"{_number(abs(rest[0]))} times "
            return f"is too {'large' if rest[0] > 0 else 'small'} by {times}{name}."
    if all(t.expected.size > 2 for t in comparisons):
        return "is off by the same amount in every entry."
    return ""


TRANSFORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "is the opposite of the right value: 1 minus it.": lambda e: 1 - e,
    "is coded as -1/+1 where 0/1 is expected.": lambda e: np.where(
        np.isin(e, (0, 1)), 2 * e - 1, np.nan
    ),
    "is coded as 0/1 where -1/+1 is expected.": lambda e: np.where(
        abs(e) == 1, (e + 1) / 2, np.nan
    ),
    "is the square of the right value.": np.square,
    "is the square root of the right value.": np.sqrt,
    "is the reciprocal of the right value.": np.reciprocal,
    "is the exponential of the right value.": np.exp,
    "is the log of the right value.": np.log,
    "has lost its signs: it is the absolute value of the right one.": np.abs,
    "is right except that negative values became 0.": lambda e: np.maximum(e, 0),
    "is the right value cut to whole numbers.": np.trunc,
    "is the right value rounded to whole numbers.": np.round,
    "is transposed.": np.transpose,
}


def _relabelled(comparisons: list[Comparison]) -> str:
    for finding, transform in TRANSFORMS.items():
        if _all(comparisons, transform):
            return finding
    if all(same(np.maximum(t.got, 0), t.expected, TOLERANCE) for t in comparisons):
        return "is right except that it goes below 0 where it should stop at 0."
    if all(np.allclose(t.got, t.expected, rtol=0.01, atol=1e-4) for t in comparisons):
        return "is within 1% but not exact."
    if all(same(np.sort(t.got, None), np.sort(t.expected, None), TOLERANCE) for t in comparisons):
        return "holds the right numbers in another order."
    return ""


PLACES: dict[int, dict[str, Any]] = {
    1: {"entry 0": 0, "entry 1": np.s_[1:2], "the last entry": -1},
    2: {"column 0": np.s_[:, 0], "row 0": 0, "the last column": np.s_[:, -1], "the last row": -1},
}


def _place(comparisons: list[Comparison]) -> str:
    """Errors confined to one place, such as the bias, or sparing only that place."""
    if len({t.expected.ndim for t in comparisons}) > 1 or not all(
        t.expected.size for t in comparisons
    ):
        return ""
    wrong = [~agree(t.got, t.expected, TOLERANCE) for t in comparisons]
    # Labels and counts agree in a given place by chance too often to tell anything.
    if all((t.expected == np.round(t.expected)).all() for t in comparisons):
        return ""
    for name, index in PLACES.get(wrong[0].ndim, {}).items():
        if all(w.sum() == w[index].sum() for w in wrong):
            return f"is right except in {name}."
        if all(not w[index].any() and w.sum() == w.size - w[index].size for w in wrong):
            return f"is right in {name} and wrong everywhere else."
    if all(w.ndim == 2 and w.sum() == w.trace() for w in wrong):
        return "is right except on the diagonal."
    return ""


def _rows(comparisons: list[Comparison]) -> str:
    """Each row or column off by a number of its own."""
    if not all(t.expected.ndim == 2 for t in comparisons):
        return ""
    for axis, line in ((1, "row"), (0, "column")):
        if max(t.expected.shape[axis] for t in comparisons) < 3:
            continue
        for words, gap in (("factor", np.divide), ("added amount", np.subtract)):
            gaps = [gap(t.got, t.expected) for t in comparisons]
            if all(np.allclose(g, g.take([0], axis), rtol=1e-4) for g in gaps):
                return f"is off by one {words} in each {line}."
    return ""


def _samples(comparisons: list[Comparison]) -> str:
    """With one result for each sample: errors that keep to one end, one label or one sign."""
    if not all(t.expected.ndim and len(t.expected) > 1 for t in comparisons):
        return ""
    wrong = [
        ~agree(t.got, t.expected, TOLERANCE).reshape(len(t.got), -1).all(axis=1)
        for t in comparisons
    ]
    every = np.concatenate(wrong)
    if len(every) < 20:  # too few to rule out chance
        return ""
    if all(np.shape(t.args.get("y", 0)) == w.shape for t, w in zip(comparisons, wrong)):
        labels = np.concatenate([t.args["y"] for t in comparisons])
        if len(at_fault := set(labels[every])) == 1 and every.sum() > 5 and len(set(labels)) > 1:
            return f"is wrong only for samples whose label is {at_fault.pop():g}."
    if all(t.expected.ndim == 1 for t in comparisons):
        negative = np.concatenate([t.expected for t in comparisons]) < 0
        for words, where in (("negative", negative), ("positive or zero", ~negative)):
            if 5 < where.sum() < len(where) - 5 and (every == where).all():
                return f"is wrong exactly where the right value is {words}."
    return ""
