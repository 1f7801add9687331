"""A problem of the learner's own: a loss that their key picks, whose gradient they must derive.

The judge has only the loss. It measures the gradient, so there is no general solution to leak.
"""

import hashlib
import inspect
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from lecture_lib.gradients import numerical_gradient
from lecture_lib.judge.answers import Answers
from lecture_lib.judge.records import READ_VARIABLE, Case, OwnLoss, Portable, Suite

WORKED_KEY = "worked example"
LONGEST_KEY = 80
MEASURED = (
    "Your function measures the slope by nudging its first argument, as finite differences do. "
    "That is how to test a gradient. The points are for deriving it."
)


def as_key(value: Any) -> str:
    """The same however it is typed: 1234, "1234" or " 1234 ". Empty if it is no key."""
    is_number = isinstance(value, int | np.ndarray) and np.ndim(value) == 0
    text = str(value) if is_number or isinstance(value, str) else ""
    return " ".join(text.casefold().split()) if len(text) <= LONGEST_KEY else ""


def read_key(own: OwnLoss, answers: Answers) -> str:
    return as_key(answers.call(own.key, [[]], READ_VARIABLE)[0].value)


def parts_for(own: OwnLoss, key: str) -> dict[str, Any]:
    """No other key gets the problem that the worked notebook solves."""

    def generator(text: str) -> np.random.Generator:
        return np.random.default_rng(
            list(hashlib.sha256(f"{own.key}/{text}".encode(errors="replace")).digest())
        )

    worked, rng = own.pick(generator(WORKED_KEY)), generator(key)
    drawn = (own.pick(rng) for _ in range(100))
    return worked if key == WORKED_KEY else next(parts for parts in drawn if parts != worked)


def for_key(suite: Suite, key: str) -> Suite:
    assert suite.own
    loss, parts = suite.own.loss, parts_for(suite.own, key)

    def measured(case: Case) -> Case:
        point, *rest = case.args.values()
        return Case(case.args, numerical_gradient(lambda at: loss(parts, at, *rest), point))

    aspects = [replace(aspect, cases=[*map(measured, aspect.cases)]) for aspect in suite.aspects]
    return replace(suite, aspects=aspects, mistakes=[], probes=[])


def takes_finite_differences(suite: Suite, answers: Answers) -> bool:
    args = list(suite.aspects[0].cases[0].args.values())
    seen = answers.call(suite.name, [args], _watcher())[0].value
    return isinstance(seen, np.ndarray) and bool(seen.any())


@cache
def _watcher() -> Portable:
    return Portable(_sees_a_nudge.__name__, inspect.getsource(_sees_a_nudge), {})


def _sees_a_nudge(answer: Any, point: np.ndarray, *rest: Any) -> bool:
    """Whether any variable is `point` with one entry moved a little. It runs beside the answer."""
    import sys

    start, seen = point.ravel().copy(), []

    def look(frame: Any, *_: Any) -> None:
        for value in list(frame.f_locals.values()):
            is_numbers = isinstance(value, list) and all(isinstance(v, float) for v in value)
            if is_numbers or isinstance(value, np.ndarray) and value.dtype.kind in "fc":
                moves = np.abs(np.ravel(value) - start) if np.size(value) == start.size else [0]
                seen.append(np.count_nonzero(moves) == 1 and np.max(moves) < 0.011)

    before = sys.getprofile()
    sys.setprofile(look)
    try:
        answer(point, *rest)
    finally:
        sys.setprofile(before)
    return any(seen)
