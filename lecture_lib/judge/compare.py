"""When two results count as the same."""

from typing import Any

import numpy as np

from lecture_lib.judge.structures import NUMERIC_KINDS, Table, Unordered


def as_numbers(value: Any) -> np.ndarray | None:
    """The value as a float array, or None if it is not a regular block of numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in NUMERIC_KINDS else None


def agree(got: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    """Entry by entry. Rounding in a sum is relative to its largest terms, hence the floor."""
    finite = np.isfinite(expected)
    if finite.all():  # as `isclose` below, and several times quicker
        size = np.abs(expected)
        return np.abs(got - expected) <= tolerance * (size + size.max(initial=0.0) / 100 + 1e-4)
    floor = tolerance * (np.abs(expected[finite]).max(initial=0.0) / 100 + 1e-4)
    return np.isclose(got, expected, rtol=tolerance, atol=floor, equal_nan=True)


def same(got: Any, expected: Any, tolerance: float, *, squeeze: bool = False) -> bool:
    """A tuple is compared part by part. With `squeeze`, axes of length 1 are overlooked."""
    if isinstance(expected, tuple):
        parts = as_parts(got, len(expected))
        return parts is not None and all(
            same(part, wanted, tolerance, squeeze=squeeze) for part, wanted in zip(parts, expected)
        )
    if isinstance(expected, dict):
        return (
            isinstance(got, dict)
            and got.keys() == expected.keys()
            and all(
                same(got[key], part, tolerance, squeeze=squeeze) for key, part in expected.items()
            )
        )
    if isinstance(expected, Table):
        return (
            isinstance(got, Table)
            and got.index == expected.index
            and same(by_column(got), by_column(expected), tolerance)
        )
    if isinstance(expected, Unordered):
        members = as_parts(got, len(expected))
        return members is not None and not missing_from(members, expected, tolerance)
    ours, theirs = as_numbers(expected), as_numbers(got)
    if ours is None and isinstance(expected, list):
        return same(got, tuple(expected), tolerance, squeeze=squeeze)
    if ours is None or theirs is None:
        return isinstance(expected, str | None) and isinstance(got, str | None) and got == expected
    if squeeze:
        ours, theirs = ours.squeeze(), theirs.squeeze()
    return ours.shape == theirs.shape and bool(agree(theirs, ours, tolerance).all())


def by_column(table: Table) -> dict[Any, Any]:
    """The order of the columns does not matter, unlike that of the rows."""
    columns = [()] if table.columns is None else table.columns
    return {
        (name, columns[:n].count(name)): v for n, (name, v) in enumerate(zip(columns, table.values))
    }


def missing_from(members: list[Any], wanted: list[Any], tolerance: float) -> list[Any]:
    exact = {repr(member) for member in members}
    others = (item for item in wanted if repr(item) not in exact)
    return [item for item in others if not any(same(member, item, tolerance) for member in members)]


def as_parts(value: Any, count: int) -> list[Any] | None:
    """The parts of a result that should be a tuple of `count` values."""
    if isinstance(value, Table) and value.columns is None:
        value = value.values[0]
    is_sequence = isinstance(value, tuple | list) or getattr(value, "ndim", 0) > 0
    return list(value) if is_sequence and len(value) == count else None
