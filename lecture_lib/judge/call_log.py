"""Recording the calls that an answer makes to a function that it is given.

The log is one flat array, which is cheap to send and to bound. It holds, for each call, the
arguments and then the result, each as its number of axes, its shape and its entries.
"""

import math
from typing import Any

import numpy as np

from lecture_lib.judge.compare import as_numbers
from lecture_lib.judge.records import Portable

LOG_LIMIT = 100_000  # numbers
Call = list[np.ndarray]


class Recorder:
    """Stands in for a function. It has to work wherever that does, so it raises nothing itself."""

    def __init__(self, function: Portable) -> None:
        self._function = function
        self._numbers: list[float] = []

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        result = self._function(*args, **kwargs)
        if len(self._numbers) <= LOG_LIMIT:
            for value in (*self._function.in_order(args, kwargs), result):
                array = as_numbers(value)
                array = np.empty(0) if array is None else array
                self._numbers += array.ndim, *array.shape, *array.ravel().tolist()
        return result

    def log(self) -> np.ndarray | None:
        """None if the calls were too many or too large to keep."""
        return np.array(self._numbers, float) if len(self._numbers) <= LOG_LIMIT else None


def read_calls(log: Any, arguments: int) -> list[Call] | None:
    """Each call's arguments and result. None if there is no sound log: it comes from the answer."""
    if not isinstance(log, np.ndarray) or log.ndim != 1 or log.size > LOG_LIMIT:
        return None
    log = log.astype(float)
    numbers, arrays, at = log.tolist(), [], 0
    try:
        while at < len(numbers):
            start = at + 1 + int(numbers[at])
            shape = [int(size) for size in numbers[at + 1 : start][:32]]
            if start <= at or min(shape, default=0) < 0:
                return None
            at = start + math.prod(shape)
            arrays.append(log[start:at].reshape(shape))
    except (ValueError, OverflowError):
        return None
    width = arguments + 1
    if len(arrays) % width:
        return None
    return [arrays[first : first + width] for first in range(0, len(arrays), width)]
