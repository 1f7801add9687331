"""What the rubrics of the linear models, 01 to 04, have in common."""

from collections.abc import Callable

from autograder.rubric import Aspect, Inputs, Rng, Term
from lecture_lib.judge.records import Watch

Draw = Callable[[Rng], Inputs]

PENALTY = Term("the penalty", "the data term", lambda _: {"lam": 0.0})
ROUNDED = 1e-3  # a log loss that is rounded, or has a small constant inside its logarithm
LARGE = "It is right until the scores get large."
NOT_FINITE = f"{LARGE} Then your loss is not finite. Floats round an extreme probability to 0 or 1."
CAPPED = f"{LARGE} Then the cost is capped. The surer a mistake is, the more it should cost."


def edge_cases(share: float, draw: Draw, kinds: str) -> Aspect:
    advice = f"It is right on ordinary data, but fails with at least one of these: {kinds}."
    return Aspect("edge cases", share, draw, advice)


def every_step(draw: Draw, watch: Watch, until: str = "the gradient is tiny") -> Aspect:
    advice = f"It is right until {until}. Every step is due, with no test for stopping early."
    return Aspect("every step", 0.2, draw, advice, watch)
