"""The plain records that the judge reads and writes."""

import inspect
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import numpy as np

ExerciseStatus = Literal["passed", "partial", "failed", "unattempted", "timeout", "accepted"]
# What is asked of a loop's calls to its gradient. `autograder.rubric.Aspect` explains each.
Watch = Literal["", "path", "batches", "new batches"]


@dataclass(frozen=True)
class Portable:
    """A small function kept as source, so that it can be stored in a suite."""

    name: str
    source: str
    bound: dict[str, Any]
    # The names that the exercise's docstring gives to the arguments. They work as keywords too.
    documented: tuple[str, ...] = ()
    watched: bool = False  # whether an answer's calls to it are recorded

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _define(self.source)[self.name](*args, **self._own(kwargs), **self.bound)

    def in_order(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """The arguments of a call, as if all had been passed by position."""
        if not kwargs:
            return args
        named = self._own(kwargs)
        return (*args, *(named[name] for name in self._parameters() if name in named))

    def _own(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        if not kwargs:
            return kwargs
        own = dict(zip(self.documented, self._parameters()))
        return {own.get(name, name): value for name, value in kwargs.items()}

    def _parameters(self) -> list[str]:
        return [name for name in _parameters(self.source, self.name) if name not in self.bound]

    def __repr__(self) -> str:
        return f"<function: {_define(self.source)[self.name].__doc__ or self.name}>"


@cache
def _define(source: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {"np": np}
    exec("from __future__ import annotations\n" + source, namespace)
    return namespace


@cache
def _parameters(source: str, name: str) -> list[str]:
    return list(inspect.signature(_define(source)[name]).parameters)


READ_VARIABLE = Portable("read", "def read(answer):\n    return answer", {})


@dataclass
class OwnLoss:
    """A family of losses, and the variable that holds the key by which one is picked."""

    key: str
    pick: Portable
    loss: Portable
    statement: Portable


@dataclass
class Variant:
    """A case with some arguments replaced by simpler ones."""

    changes: dict[str, Any]
    expected: Any


@dataclass
class Case:
    args: dict[str, Any]
    expected: Any
    numeric: Any = None  # for a gradient: central differences of the reference loss
    accept: Portable | None = None  # for an answer that is not unique: returns a complaint or None
    variants: list[Variant] = field(default_factory=list)  # one for each of the suite's probes
    path: Any = None  # for a watched loop: the points at which the reference takes the gradient


@dataclass
class DrawnAspect:
    """The cases of one aspect. They earn its share of the points together or not at all."""

    name: str
    share: float
    advice: str
    cases: list[Case]
    watch: Watch = ""
    traced: list[int] = field(default_factory=list)  # the cases for which there are right values
    # What right answers compute on the way. Each entry is the share of an answer's work that has
    # gone into it, and then its value on each traced case, or None.
    right_values: list[list[Any]] = field(default_factory=list)


@dataclass
class DrawnMistake:
    """Recognised by its values on the first aspect that it fails, or by a sign in the failure."""

    says: str
    aspect: str
    values: list[Any]
    sign: str = ""


@dataclass
class DrawnProbe:
    """What it means when an answer is right on a variant: a sentence, or a term switched off."""

    says: str = ""
    term: str = ""
    rest: str = ""


@dataclass
class Form:
    """What a value or a choice must look like. It says nothing of which one is right."""

    kind: str = ""
    shape: list[int] | None = None  # of numbers
    options: list[str] = field(default_factory=list)
    several: bool = False


@dataclass
class Suite:
    """An exercise's cases, as drawn from one seed."""

    name: str
    points: float
    hints: list[str]
    aspects: list[DrawnAspect]
    mistakes: list[DrawnMistake]
    probes: list[DrawnProbe]
    earlier: list[str]
    tolerance: float
    parts: list[str]
    view: Portable | None = None
    gradient_of: str = ""
    driver: Portable | None = None  # gets the answer and the arguments, in place of a plain call
    form: Form | None = None  # of a value or a choice
    own: OwnLoss | None = None  # of a key, and of the gradient that goes with it
    rough_tolerance: float = 0.0
    patience: float = 1.0  # seconds, after which the check takes a call to be endless
    stub_length: int = 1  # the statements that the handed-out function has
    by_results: bool = False  # any method will do, and `accept` measures how good its result is

    @property
    def is_plain(self) -> bool:
        """Whether it is an exercise in Python alone, whose learner may know nothing of arrays."""
        case = self.aspects[0].cases[0]
        return not any(getattr(v, "ndim", 0) for v in (*case.args.values(), case.expected))


@dataclass
class Outcome:
    """What one call of an answer did."""

    value: Any = None
    error: str = ""
    line: str = ""
    raised_in: str = ""
    calling_line: str = ""  # the answer's own line, if a function that it called has raised
    statements: int = 0  # of a function that raised NotImplementedError
    printed: str = ""
    changed: list[int] = field(default_factory=list)  # positions of arguments changed in place
    calls: Any = None  # the log of its calls to a watched argument


@dataclass
class Description:
    """What an answer's code refers to, its helpers included."""

    defined: bool = False
    functions: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)  # notebook globals that hold data
    unused: list[int] = field(default_factory=list)  # positions of arguments never read
    uses_sklearn: bool = False


@dataclass
class Place:
    """A line of the learner's, in which the part from `start` to `end` is marked."""

    line: str
    start: int
    end: int
    fault: str = ""
    helper: str = ""  # the function that it is in, unless that is the answer


@dataclass
class Finding:
    """What experiments on a wrong answer have shown."""

    places: list[Place] = field(default_factory=list)
    proof: str = ""
    progress: str = ""  # how far the work was right
    nudge: str = ""  # for the first hint
    repair: str = ""  # for the last
    is_trap: bool = False


@dataclass
class Verdict:
    status: ExerciseStatus
    share: float = 0.0
    message: str = ""  # holds no inputs, so it is safe to show after a hidden test
    cause: str = ""  # the message's gist, the same for everyone who made this mistake
    example: str = ""
    aspects: dict[str, bool] = field(default_factory=dict)
    # If it is judged by results: each aspect's worst error, above the least possible.
    excess: dict[str, float] = field(default_factory=dict)
    uses_sklearn: bool = False
    guesses: list[str] = field(default_factory=list)  # sentences that a proved repair makes idle
    places: list[Place] = field(default_factory=list)
    conclusion: str = ""  # of the experiments that found the places

    def points(self, out_of: float) -> float:
        """A built-in float within range: nbgrader gives anything else full marks."""
        return float(min(max(round(self.share * out_of, 2), 0.0), out_of))
