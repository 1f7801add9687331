"""When two results count as the same."""

from typing import Any

import numpy as np

from lecture_lib.judge.codec import NUMERIC_KINDS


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
    ours, theirs = as_numbers(expected), as_numbers(got)
    if ours is None or theirs is None:
        return isinstance(got, str) and isinstance(expected, str) and got == expected
    if squeeze:
        ours, theirs = ours.squeeze(), theirs.squeeze()
    return ours.shape == theirs.shape and bool(agree(theirs, ours, tolerance).all())


def as_parts(value: Any, count: int) -> list[Any] | None:
    """The parts of a result that should be a tuple of `count` values."""
    is_sequence = isinstance(value, tuple | list) or getattr(value, "ndim", 0) > 0
    return list(value) if is_sequence and len(value) == count else None
