"""A learner's answer and its helpers as one syntax tree, with a namespace of its own."""

import ast
import builtins
import copy
import inspect
import linecache
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lecture_lib.judge.answers import global_names, own_functions
from lecture_lib.judge.records import Place
from lecture_lib.locate.isolation import INERT, is_outward, quiet_builtins, thrifty_numpy

FILENAME = "<your answer>"
CELL_LINES = 10_000  # each function's lines are numbered from a multiple of this
LARGE = 100_000  # bytes
Span = tuple[int, int, int | None]  # a line, and the columns in it; None for its end


class Program:
    def __init__(self, namespace: dict[str, Any], name: str, trusted: list[str]) -> None:
        """The `trusted` functions are called as they are. The tree holds the others."""
        self.name, self.tree = name, ast.Module([], [])
        self.lines: dict[int, str] = {}
        self.data: dict[str, Any] = {}
        self.globals: dict[str, Any] = {"__name__": "__main__", "np": thrifty_numpy()}
        for key, value in list(namespace.items()):
            if isinstance(value, ModuleType) and not key.startswith("_"):
                self.globals[key] = (
                    INERT if is_outward(value) else thrifty_numpy() if value is np else value
                )
        self.globals["__builtins__"] = quiet_builtins(vars(builtins))
        self._owners: list[str] = []
        self._take(namespace, [name], editable=True, trusted=trusted)
        self.helpers = [
            key for key, v in namespace.items() if key in trusted or isinstance(v, np.ufunc)
        ]
        self._take(namespace, self.helpers, editable=False, trusted=trusted)
        self.tree.body.reverse()  # a wrapped helper is defined before its wrapper

    def _take(
        self, namespace: dict[str, Any], names: list[str], editable: bool, trusted: list[str]
    ) -> None:
        pending = list(names)
        while pending:
            key = pending.pop(0)
            if key not in namespace or key in self.globals or (editable and key in trusted):
                continue
            value = self.globals[key] = namespace[key]
            own = own_functions(value, namespace)
            pending += [name for function in own for name in global_names(function.__code__)]
            if own and editable and self._parse(key, own[0].__code__):
                continue
            if own == [value]:
                self.globals[key] = _rebound(value, self.globals)
            elif is_outward(value):
                self.globals[key] = INERT
            elif not (inspect.isroutine(value) or isinstance(value, type | np.ufunc)):
                self.data[key] = value

    def _parse(self, key: str, code: CodeType) -> bool:
        lines = linecache.getlines(code.co_filename)
        with suppress(SyntaxError):
            for statement in ast.parse("".join(lines)).body:
                if (statement.end_lineno or 0) >= code.co_firstlineno:
                    if key not in _bound_by(statement):
                        return False
                    offset = CELL_LINES * len(self._owners)
                    self._owners.append(key)
                    self.lines |= dict(enumerate(lines, offset + 1))
                    self.tree.body.append(ast.increment_lineno(_bare(statement), offset))
                    return True
        return False

    @property
    def is_readable(self) -> bool:
        return self.name in self._owners

    def compiled(self, tree: ast.Module | None = None) -> CodeType:
        return compile(tree or self.tree, FILENAME, "exec")

    def load(self, code: CodeType) -> None:
        """Define the functions, over fresh copies of the notebook's variables that they read."""
        self.globals.update({key: _private(value) for key, value in self.data.items()})
        exec(code, self.globals)

    def place(self, span: Span, fault: str = "") -> Place:
        number, start, end = span
        raw = self.lines[number].rstrip().encode()  # columns count bytes
        before, marked = (part.decode(errors="ignore") for part in (raw[:start], raw[start:end]))
        line, owner = raw.decode(), self._owners[number // CELL_LINES]
        indent = len(line) - len(line.lstrip())
        first = max(len(before) + len(marked) - len(marked.lstrip()) - indent, 0)
        helper = "" if owner == self.name else owner
        return Place(line.strip(), first, first + len(marked.strip()), fault, helper)


def span_of(node: Any) -> Span:
    """Of its first line."""
    return (
        node.lineno,
        node.col_offset,
        node.end_col_offset if node.end_lineno == node.lineno else None,
    )


def blocks_of(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for field in ("body", "orelse", "finalbody"):
        if isinstance(block := getattr(node, field, None), list) and block:
            yield block


def _bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    return [t.id for t in getattr(statement, "targets", []) if isinstance(t, ast.Name)]


def _bare(statement: ast.stmt) -> ast.stmt:
    """Without what only slows each experiment down."""
    for node in ast.walk(statement):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
            node.decorator_list = [d for d in node.decorator_list if "jit" not in ast.unparse(d)]
            if ast.get_docstring(node) is not None and len(node.body) > 1:
                del node.body[0]
    return statement


def _rebound(function: FunctionType, namespace: dict[str, Any]) -> FunctionType:
    defaults = copy.deepcopy(function.__defaults__)
    twin = FunctionType(function.__code__, namespace, None, defaults, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def _private(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.nbytes > LARGE:
        return np.broadcast_to(value, value.shape)  # a view that cannot be written to
    return copy.deepcopy(value)
