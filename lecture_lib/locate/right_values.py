"""The values that right answers compute on the way, and recognising them in a learner's run."""

import math
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np

from lecture_lib.judge.structures import NUMERIC_KINDS

LARGEST = 150  # numbers in a value, or characters in its text
_WEIGHTS = np.sqrt(np.arange(2, 2 + 4 * LARGEST))  # so that the order of the entries matters
CONTAINERS = (str, list, tuple, dict, set)


def as_array(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value) if _holds_numbers(value) else None
    except (ValueError, RecursionError):
        return None
    return array if array is not None and array.dtype.kind in NUMERIC_KINDS else None


def _holds_numbers(value: Any) -> bool:
    """NumPy would read for ever from an object, such as `np.c_`, that takes any index."""
    if isinstance(value, list | tuple):
        return all(map(_holds_numbers, value))
    return isinstance(value, np.ndarray | int | float | np.generic)


def key_of(value: Any) -> Hashable:
    """Equal for values that hold the same numbers in the same order. None if it has no key."""
    if isinstance(value, float):
        return _number_key(value)
    is_numeric = type(value) is np.ndarray and value.dtype.kind in NUMERIC_KINDS
    array = value if is_numeric else as_array(value)
    if array is None:
        has_arrays = isinstance(value, list | tuple) and np.ndarray in map(type, value)
        if has_arrays:  # whose text is slow to make
            return tuple(map(key_of, value))
        return repr(value)[: 4 * LARGEST] if isinstance(value, CONTAINERS) else None
    if array.size == 1:
        return _number_key(float(array.item()))
    if array.size > _WEIGHTS.size:
        return None
    total = float(_WEIGHTS[: array.size].dot(array.ravel()))
    if not math.isfinite(total):
        total = float(
            np.nan_to_num(array.ravel(), nan=3, posinf=7, neginf=-7) @ _WEIGHTS[: array.size]
        )
    return array.size, _number_key(total)


def _number_key(number: float) -> str:
    return f"{number + 0.0:.4e}"


def is_telling(value: Any) -> bool:
    """Whether it is unlikely to equal a right value by chance, as a size or a flag may."""
    array = as_array(value)
    if array is None:
        return isinstance(value, CONTAINERS) and len(value) > 1
    if array.size <= 1:
        return array.size == 1 and array.dtype.kind == "f" and bool(array.item() * 2 % 1)
    return bool((array != array.flat[0]).any())


class RightValues:
    """Those of one case, each with the share of a right answer's work that has gone into it."""

    def __init__(self, shares: list[tuple[float, Any]]) -> None:
        self._shares = sorted(shares, key=lambda pair: -pair[0])
        self._wholes: dict[Hashable, float] = {}
        for share, value in self._shares:
            self._wholes[value if isinstance(value, str) else key_of(value)] = share
            if isinstance(value, np.ndarray) and value.ndim > 1:
                self._wholes[key_of(value.T)] = share

    @cached_property
    def _pieces(self) -> dict[Hashable, float]:
        """With the rows and entries of each, which are what a loop works on."""
        pieces: dict[Hashable, float] = {}
        for share, value in self._shares:
            if (array := as_array(value)) is not None and array.size <= LARGEST:
                keys: list[Hashable] = [*map(_number_key, set(array.ravel().tolist()))]
                keys += map(key_of, (*array, *array.T)) if array.ndim > 1 else ()
                pieces |= dict.fromkeys(keys, share)
        return pieces | self._wholes

    def share(self, keys: list[Hashable]) -> float | None:
        """Of an expression that had values with these keys. None unless all are right ones."""
        known = self._pieces if len(keys) > 1 else self._wholes
        if not keys or not all(key is not None and key in known for key in keys):
            return None
        return max(known[key] for key in keys)

    def hold(self, values: list[Any]) -> bool:
        return self.share([key_of(value) for value in values]) is not None


def storable(seen: list[Any]) -> Any:
    """What one expression gave in one run, stacked if it ran several times. None if unfit."""
    array = as_array(seen[0] if len(seen) == 1 else seen)
    if array is None:
        text = repr(seen[-1]) if isinstance(seen[-1], CONTAINERS) else ""
        is_plain = text and not any(sign in text for sign in ("array(", "np.", " at 0x", "<"))
        return text if is_plain and len(text) <= LARGEST else None
    if not 0 < array.size <= LARGEST:
        return None
    if array.dtype.kind == "f":
        array = np.reshape([float(f"{number:.9g}") for number in array.flat], array.shape)
    return array.tolist()
