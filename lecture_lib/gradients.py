"""Gradient checking: the slope of a function, measured without any calculus."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def numerical_gradient(
    f: Callable[[np.ndarray], Any], at: ArrayLike, h: float = 1e-6
) -> np.ndarray:
    """Central differences: (f(x + h) - f(x - h)) / 2h along each entry of `at` in turn."""
    point = np.array(at, dtype=float)
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        nudge = np.zeros_like(point)
        nudge[index] = h
        gradient[index] = (f(point + nudge) - f(point - nudge)) / (2 * h)
    return gradient


def gradient_check(
    loss: Callable[[np.ndarray], Any], gradient: Callable[[np.ndarray], Any], at: ArrayLike
) -> float:
    """The relative distance between `gradient` and the measured slope of `loss`.

    Below 1e-6 they agree. Above 1e-3 one of the two is wrong, or `at` lies on a kink.
    """
    measured = numerical_gradient(loss, at)
    claimed = np.asarray(gradient(np.array(at, dtype=float)), dtype=float)
    if claimed.shape != measured.shape:
        raise ValueError(f"The gradient has shape {claimed.shape}, not {measured.shape}.")
    size = np.linalg.norm(claimed) + np.linalg.norm(measured)
    return float(np.linalg.norm(claimed - measured) / size) if size else 0.0


def slopes(loss: Callable[..., Any], args: list[Any], like: Any) -> Any:
    """Central differences in the first argument, or the first few if `like` is a tuple."""

    def along(position: int) -> np.ndarray:
        before, after = args[:position], args[position + 1 :]
        return numerical_gradient(lambda x: loss(*before, x, *after), args[position])

    return tuple(map(along, range(len(like)))) if isinstance(like, tuple) else along(0)
