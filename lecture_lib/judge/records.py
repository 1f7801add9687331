"""The plain records that the judge reads and writes."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import numpy as np

Status = Literal["passed", "partial", "failed", "unattempted", "timeout"]


@dataclass(frozen=True)
class Portable:
    """A small function kept as source, so that it can be stored in a suite."""

    name: str
    source: str
    bound: dict[str, Any]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _define(self.source)[self.name](*args, **kwargs, **self.bound)

    def __repr__(self) -> str:
        return f"<function: {_define(self.source)[self.name].__doc__ or self.name}>"


@cache
def _define(source: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {"np": np}
    exec("from __future__ import annotations\n" + source, namespace)
    return namespace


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


@dataclass
class Group:
    """The cases of one aspect. They earn its share of the points together or not at all."""

    name: str
    share: float
    advice: str
    cases: list[Case]


@dataclass
class KnownMistake:
    """Recognised by its values on the first group that it fails, or by a sign in the failure."""

    says: str
    group: str
    values: list[Any]
    sign: str = ""


@dataclass
class Probe:
    """What it means when an answer is right on a variant: a sentence, or a term switched off."""

    says: str = ""
    term: str = ""
    rest: str = ""


@dataclass
class Suite:
    name: str
    points: float
    hints: list[str]
    groups: list[Group]
    mistakes: list[KnownMistake]
    probes: list[Probe]
    earlier: list[str]
    tolerance: float
    parts: list[str]
    view: Portable | None = None
    gradient_of: str = ""


@dataclass
class Outcome:
    """What one call of an answer did."""

    value: Any = None
    error: str = ""
    line: str = ""
    raised_in: str = ""
    printed: str = ""
    changed: list[int] = field(default_factory=list)  # positions of arguments changed in place
    calls: Any = None  # the log of its calls to a watched argument


@dataclass
class Facts:
    """What an answer's code refers to, its helpers included."""

    defined: bool = False
    functions: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)  # notebook globals that hold data
    unused: list[int] = field(default_factory=list)  # positions of arguments never read
    uses_sklearn: bool = False


@dataclass
class Verdict:
    status: Status
    share: float = 0.0
    message: str = ""  # holds no inputs, so it is safe to show after a hidden test
    cause: str = ""  # the message's gist, the same for everyone who made this mistake
    example: str = ""
    aspects: dict[str, bool] = field(default_factory=dict)
    uses_sklearn: bool = False

    def points(self, out_of: float) -> float:
        """A built-in float within range: nbgrader gives anything else full marks."""
        return float(min(max(round(self.share * out_of, 2), 0.0), out_of))
