"""What a rubric is written with. A rubric module sets `EXERCISES` to a list of exercises."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from lecture_lib.judge.records import Portable, Watch

Rng = np.random.Generator
Inputs = Iterable[tuple[Any, ...]]
Changes = Callable[[dict[str, Any]], dict[str, Any]]


@dataclass(frozen=True)
class Aspect:
    """A kind of input. `draw` yields tuples of arguments; all must be right to earn `share`.

    With `watch`, a loop is judged by its calls to its first argument, a portable gradient:

    - "path": it must be called wherever the reference calls it, and the results must agree too.
    - "batches": the calls must be sound mini-batch steps that lead to the result. The arguments
      begin `gradient, start, X, y, step, batch_size, epochs`, and the rows of X all differ.
    - "new batches": the same, and no epoch may use an earlier one's batches.
    """

    name: str
    share: float
    draw: Callable[[Rng], Inputs]
    advice: str = ""  # true of any answer for which this is the first aspect to fail
    watch: Watch = ""


@dataclass(frozen=True)
class Mistake:
    """A wrong answer: a whole function `body`, or the reference with some text swapped."""

    says: str
    body: str = ""
    swap: Mapping[str, str] = field(default_factory=dict)
    keeps: float = 0.0  # the share of the points that it should earn
    sign: str = ""  # a pattern in "<error> in <line>" or a complaint, where values cannot tell


@dataclass(frozen=True)
class Clue:
    """Said when a wrong answer becomes right once `simplify` has replaced some arguments."""

    says: str
    simplify: Changes


@dataclass(frozen=True)
class Term:
    """An added term that `switch_off` removes, so that it and the rest are diagnosed apart."""

    name: str
    rest: str
    switch_off: Changes


@dataclass(frozen=True)
class Exercise:
    """A function, or with `calls` a class.

    One that is judged `by_results` may be solved by any method, scikit-learn's too, and each of
    its aspects counts by itself. After the arguments, an aspect yields the truth: an array, or a
    tuple if the result is one. `accept` gets that in place of the reference's result, and its test
    returns a pair: how far the error is above the least possible, and the complaint.
    """

    name: str
    points: float
    aspects: Sequence[Aspect]  # the first must pass before the others count
    hints: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    right: Sequence[str] = ()  # bodies of right answers in other styles
    probes: Sequence[Clue | Term] = ()
    gradient_of: str = ""  # the exercise whose gradient this is; both take the same arguments
    parts: Sequence[str] = ()  # the names of the values, if a tuple is returned
    tolerance: float = 1e-5
    view: Portable | None = None  # maps every right answer to one form, such as sorted
    # From a case's arguments and reference result to a test of properties, or None to compare.
    accept: Callable[[dict[str, Any], Any], Portable | None] | None = None
    calls: Sequence[str] = ()  # for a class, such as "Model(step)", "fit(X, y)", "predict(X_new)"
    rough_tolerance: float = 0.0  # a result that is only this close keeps most of its points
    key: str = ""  # the `Key` that picks the loss whose gradient this is
    by_results: bool = False


@dataclass(frozen=True)
class Value:
    """A number, an array or another result in a variable. With no points it is for practice."""

    name: str
    points: float
    hints: Sequence[str] = ()
    wrong: Mapping[Any, str] = field(default_factory=dict)  # what to say to each wrong value
    tolerance: float = 1e-3

    @property
    def mistakes(self) -> list[Mistake]:
        return [Mistake(says, f"{self.name} = {value!r}") for value, says in self.wrong.items()]

    @property
    def right(self) -> list[str]:
        return []


@dataclass(frozen=True)
class Choice:
    """One option, or several if the answer is a list. With no points it is for practice."""

    name: str
    points: float
    options: Mapping[str, str] | Sequence[str]  # each with why it is wrong, if it is
    hints: Sequence[str] = ()

    @property
    def reasons(self) -> dict[str, str]:
        given = self.options
        return dict(given) if isinstance(given, Mapping) else dict.fromkeys(given, "")

    @property
    def mistakes(self) -> list[Mistake]:
        return []

    @property
    def right(self) -> list[str]:
        return []


@dataclass(frozen=True)
class Key:
    """A variable in which each learner types a key of their own, which picks a loss for them.

    `pick(rng)` gives the loss's parts as a dict of plain values. `loss(parts, point, ...)` must have
    a continuous gradient in `point`. `statement(parts)` gives it as Markdown.
    """

    name: str
    pick: Portable
    loss: Portable
    statement: Portable
    points = 0
    hints = ()
    mistakes = ()
    right = ()


AnyExercise = Exercise | Value | Choice | Key


def portable(function: Callable[..., Any], **bound: Any) -> Portable:
    """A function that travels to students as source, with `bound` as its keyword arguments.

    It may use `np` and nothing else from its module, and must not answer an exercise.
    """
    return Portable(function.__name__, _source(function), bound)


@cache
def _source(function: Callable[..., Any]) -> str:
    return textwrap.dedent(inspect.getsource(function))


def _scaled(theta: np.ndarray, *, gradient: Portable, factor: float) -> np.ndarray:
    """a gradient that is tiny everywhere"""
    return factor * gradient(theta)


def tiny_gradients(gradient: Portable, start: np.ndarray, *rest: Any) -> Inputs:
    """A descent's arguments, remade so that a test for convergence stops it at once.

    The moves are tiny, first in themselves and then beside theta. Judge them with `watch="path"`.
    """
    yield portable(_scaled, gradient=gradient, factor=1e-20), np.zeros_like(start), *rest
    yield portable(_scaled, gradient=gradient, factor=1e-12), start, *rest


def sizes(rng: Rng, count: int = 6) -> Iterable[tuple[int, int]]:
    """Pairs (m, n) that are small and never equal. The first is small enough to work by hand."""
    yield 3, 2
    for index in range(1, count):
        yield 6 + 2 * index + int(rng.integers(2)), 3 + index % 4


def numbers(rng: Rng, *shape: int, scale: float = 1.0) -> np.ndarray:
    """Numbers of either sign and of size 0.2 to 1.5 times `scale`, short enough to read."""
    return np.round(rng.uniform(0.2, 1.5, shape) * rng.choice([-1, 1], shape), 2) * scale


def design(rng: Rng, m: int, n: int, scale: float = 1.0) -> np.ndarray:
    """An (m, n) matrix whose first column is ones."""
    return np.column_stack([np.ones(m), numbers(rng, m, n - 1, scale=scale)])


def labels(rng: Rng, m: int, classes: Sequence[int] = (0, 1)) -> np.ndarray:
    """`m` shuffled labels. Every class is present if `m` allows, and the first is the commonest."""
    pattern = [*classes, classes[0]]
    return rng.permutation(np.resize(pattern, m))
