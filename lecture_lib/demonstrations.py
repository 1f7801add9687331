"""Letting a demonstration call any right answer, whatever form it gives its result in."""

import functools
import io
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from types import FunctionType
from typing import Any

import numpy as np

from lecture_lib.judge.answers import LocalAnswers, global_names
from lecture_lib.judge.records import Suite
from lecture_lib.stored_suites import outlines

CALLS_THAT_PRINT = 5
DEEPEST = 30_000
awaited: set[str] = set()  # the answers on which the latest demonstration rests


def adapt(suite: Suite, answers: LocalAnswers) -> None:
    """Put a wrapper in the answer's place if it prints, or gives a list where an array is due."""
    answer, case = answers.namespace[suite.name], suite.aspects[0].cases[0]
    if suite.driver or suite.is_plain:
        return
    (outcome,) = answers.call(suite.name, [list(case.args.values())])
    like = None if suite.view else case.expected
    if isinstance(answer, FunctionType) and suite.name in global_names(answer.__code__):
        sys.setrecursionlimit(max(sys.getrecursionlimit(), DEEPEST))  # a loop by recursion
    elif outcome.printed or _form(outcome.value) != _form(like):
        answers.namespace[suite.name] = _wrapped(suite.name, answer, like)


def remembered(work: Callable[..., Any]) -> Callable[..., Any]:
    """Slow work that several cells need, such as a training run. It is redone if an answer changes."""
    results: dict[Any, Any] = {}
    rested_on: dict[str, Any] = {}

    @functools.wraps(work)
    def recall(*args: Any) -> Any:
        now = answers_in(work.__globals__)
        if not rested_on.items() <= now.items():
            results.clear()
            rested_on.clear()
        rested_on.update({name: now[name] for name in awaited & now.keys()})
        if args not in results:
            results[args] = work(*args)
        return results[args]

    return recall


def answers_in(namespace: dict[str, Any]) -> dict[str, Any]:
    """In a form that compares equal for as long as none of them is written anew."""
    found = {name: namespace[name] for name in outlines() if name in namespace}
    return {name: getattr(a, "adapts", a) if callable(a) else repr(a) for name, a in found.items()}


def as_written(name: str, namespace: dict[str, Any]) -> None:
    """Take the wrapper off again."""
    if hasattr(namespace.get(name), "adapts"):
        namespace[name] = namespace[name].adapts


def _form(value: Any) -> Any:
    if isinstance(value, tuple):
        return [*map(_form, value)]
    return value.dtype.kind if isinstance(value, np.ndarray) else type(value)


def _shaped(value: Any, like: Any) -> Any:
    if isinstance(like, tuple):
        return tuple(map(_shaped, value, like))
    if like is None:
        return np.asarray(value) if isinstance(value, list) else value
    if not isinstance(like, np.ndarray):
        return value
    array = np.asarray(value)
    return (array if array.dtype.kind == like.dtype.kind else array.astype(like.dtype))[()]


def _wrapped(name: str, answer: Callable[..., Any], like: Any) -> Callable[..., Any]:
    calls = 0

    @functools.wraps(answer)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        nonlocal calls
        with redirect_stdout(io.StringIO()) as printed:
            result = answer(*args, **kwargs)
        calls += bool(printed.getvalue())
        if printed.getvalue() and calls <= CALLS_THAT_PRINT:
            more = f"(No more of what `{name}` prints is shown, until you run its cell again.)\n"
            print(printed.getvalue()[:2000], end=more * (calls == CALLS_THAT_PRINT))
        return _shaped(result, like)

    wrapper.adapts = answer  # type: ignore[attr-defined]
    return wrapper
