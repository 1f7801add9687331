"""Calling a learner's functions, and reading what their code refers to."""

import ast
import copy
import dis
import inspect
import io
import linecache
import numbers
import traceback
import warnings
from contextlib import nullcontext, redirect_stderr, redirect_stdout, suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, Protocol

import numpy as np

from lecture_lib.judge.call_log import Recorder
from lecture_lib.judge.records import Description, Outcome, Portable
from lecture_lib.judge.structures import is_pandas, plain
from lecture_lib.judge.watchdog import time_limit

PRINT_LIMIT = 600
ERROR_LIMIT = 200


class Answers(Protocol):
    """A notebook's functions, in this process or behind a pipe."""

    def call(
        self, name: str, calls: list[list[Any]], driver: Portable | None = None
    ) -> list[Outcome]: ...

    def describe(self, name: str) -> Description: ...


class LocalAnswers:
    def __init__(self, namespace: dict[str, Any], patience: float | None = None) -> None:
        """A call that takes longer than `patience` seconds raises `Overdue`."""
        self.namespace, self.patience = namespace, patience

    def call(
        self, name: str, calls: list[list[Any]], driver: Portable | None = None
    ) -> list[Outcome]:
        limit = time_limit(self.patience) if self.patience else nullcontext(lambda: None)
        outcomes = []
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), limit as renew:
            for args in calls:
                renew()
                outcomes.append(self.call_once(name, args, driver))
        return outcomes

    def swap(self, values: dict[str, Any]) -> dict[str, Any]:
        """Bind these names, or unbind those given as None. Returns what undoes it."""
        before = {name: self.namespace.pop(name, None) for name in values}
        self.namespace.update({name: v for name, v in values.items() if v is not None})
        return before

    def call_once(self, name: str, args: list[Any], driver: Portable | None) -> Outcome:
        copies, printed = [*map(_copy_of, args)], _Printed()
        recorder = None
        if copies and isinstance(copies[0], Portable) and copies[0].watched:
            recorder = copies[0] = Recorder(copies[0])
        try:
            with redirect_stdout(printed), redirect_stderr(printed):
                answer = self.namespace[name]
                outcome = Outcome(plain(driver(answer, *copies) if driver else answer(*copies)))
        except (Exception, SystemExit) as error:
            outcome = self._failure(name, error)
        outcome.printed = printed.getvalue()
        outcome.calls = recorder.log() if recorder else None
        outcome.changed = [
            position
            for position, (before, after) in enumerate(zip(args, copies))
            if _is_changed(before, after)
        ]
        return outcome

    def _failure(self, name: str, error: BaseException) -> Outcome:
        outcome = Outcome(error=f"{type(error).__name__}: {error}".strip(": ")[:ERROR_LIMIT])
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_globals is self.namespace:
                code = frame.f_code
                outcome.raised_in = code.co_name
                outcome.line = linecache.getline(code.co_filename, number).strip()[:ERROR_LIMIT]
                if code.co_name == name:
                    outcome.calling_line = outcome.line
                    if isinstance(error, NotImplementedError):
                        outcome.statements = _statements_of(code)
        return outcome

    def describe(self, name: str) -> Description:
        if not callable(self.namespace.get(name)):
            return Description()
        described = Description(defined=True, unused=_unused_arguments(self.namespace[name]))
        pending, seen = [name], {name}
        while pending:
            current = pending.pop()
            if current not in self.namespace:  # perhaps an answer whose cell has failed
                described.functions.append(current)
                continue
            value = self.namespace[current]
            home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "")
            described.uses_sklearn |= _does_the_job(str(home))
            if isinstance(value, np.ndarray | numbers.Number):
                described.variables.append(current)
            elif callable(value) and current != name:
                described.functions.append(current)
            for function in own_functions(value, self.namespace):
                for operation, target in _instructions(function.__code__):
                    described.uses_sklearn |= operation == "IMPORT_NAME" and _does_the_job(target)
                pending += [found for found in global_names(function.__code__) if found not in seen]
                seen.update(pending)
        return described


def _does_the_job(module: str) -> bool:
    """`sklearn.utils` only shuffles, and the like."""
    return module.startswith("sklearn") and not module.startswith("sklearn.utils")


def own_functions(value: Any, namespace: dict[str, Any]) -> list[FunctionType]:
    """The code of a function or class that was written in the notebook."""
    wrapped = getattr(value, "pyfunc", None) or getattr(value, "__wrapped__", None)
    members = vars(value).values() if isinstance(value, type) else (value, wrapped)
    return [m for m in members if isinstance(m, FunctionType) and m.__globals__ is namespace]


def global_names(code: CodeType) -> list[str]:
    return list({name: 0 for operation, name in _instructions(code) if operation == "LOAD_GLOBAL"})


def count_statements(source: str, name: str) -> int:
    """Of the function of this name, apart from its docstring and `pass`."""
    functions = (f for f in ast.walk(ast.parse(source)) if isinstance(f, ast.FunctionDef))
    body = next((function.body for function in functions if function.name == name), [])
    idle = (
        s
        for s in body
        if isinstance(s, ast.Pass) or isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant)
    )
    return len(body) - sum(1 for _ in idle)


def _statements_of(code: CodeType) -> int:
    with suppress(SyntaxError):
        return count_statements("".join(linecache.getlines(code.co_filename)), code.co_name)
    return 0


@lru_cache(maxsize=512)
def _instructions(code: CodeType) -> tuple[tuple[str, Any], ...]:
    found = [(instruction.opname, instruction.argval) for instruction in dis.get_instructions(code)]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found += _instructions(constant)
    return tuple(found)


def _unused_arguments(function: Any) -> list[int]:
    if not isinstance(function, FunctionType):
        return []
    code, read = function.__code__, set[Any]()
    for operation, target in _instructions(code):
        if "LOAD_FAST" in operation or "LOAD_DEREF" in operation:
            read.update(target if isinstance(target, tuple) else [target])
    return [i for i, name in enumerate(code.co_varnames[: code.co_argcount]) if name not in read]


def _copy_of(value: Any) -> Any:
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return value.copy("K")
    return value if type(value) in (int, float, str) else copy.deepcopy(value)


def _is_changed(before: Any, after: Any) -> bool:
    if not isinstance(before, np.ndarray):
        return is_pandas(before) and not before.equals(after)
    if before.shape == after.shape and before.tobytes() == after.tobytes():
        return False
    return not np.array_equal(before, after, equal_nan=before.dtype.kind == "f")


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, PRINT_LIMIT - self.tell())])
        return len(text)
