"""Working out a changed expression on the variables of a traced run, without running it again."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from lecture_lib.locate.bench import Bench, Exhausted
from lecture_lib.locate.edits import Change, Edit, applied
from lecture_lib.locate.patterns import evaluable
from lecture_lib.locate.program import FILENAME
from lecture_lib.locate.rewrites import Rewrite
from lecture_lib.locate.tracing import Scope, Trace, Tracer, frozen

FAILED = object()
ENDLESS_INDEXERS = (type(np.c_), type(np.r_))  # NumPy would read from these for ever


class Replay:
    """Each result is a list with one value for each sampled round. It is empty on failure."""

    def __init__(self, bench: Bench, tracer: Tracer, trace: Trace) -> None:
        self.bench, self.tracer, self.trace = bench, tracer, trace
        self.names = bench.program.globals
        self._own_functions = {k for k, v in self.names.items() if isinstance(v, FunctionType)}
        self._values: dict[tuple[ast.expr, int], Any] = {}
        self._shells: dict[ast.expr, CodeType] = {}
        self._wholes: dict[ast.expr, CodeType] = {}
        self._namespaces: dict[int, Scope] = {}
        self._above: dict[ast.expr, ast.expr] = {}
        self._operands: dict[ast.expr, list[ast.expr]] = defaultdict(list)
        for node in tracer.nodes:
            above: Any = tracer.parents[node]
            while node is not tracer.roots[node] and above not in tracer.roots:
                above = tracer.parents[above]
            if node is not tracer.roots[node]:
                self._above[node] = above
                self._operands[above].append(node)

    def rewritten(self, node: ast.expr, rewrite: Rewrite, old: Any) -> list[Any]:
        """A value far larger than the `old` one counts as a failure: it could swamp the machine."""
        values = []
        try:
            code = evaluable(rewrite.template)
        except SyntaxError:
            return []
        parts = [(hole, part) for hole, part in rewrite.parts.items() if hole in rewrite.template]
        for scope in self._scopes(node):
            value = self._evaluate(
                code, scope, {hole: self._value(part, scope) for hole, part in parts}
            )
            if value is FAILED:
                break
            if type(value) is int and abs(value) > 1000 + 10 * abs(old if type(old) is int else 0):
                return []
            if _entries(value) > 1000 + 2 * _entries(old):
                return []
            if type(value) in ENDLESS_INDEXERS:
                return []
            values.append(value)
        return values

    def outwards(self, node: ast.expr, values: list[Any]) -> Iterator[tuple[ast.expr, list[Any]]]:
        """What comes of each expression around this one, if it has these values."""
        yield node, values
        while (above := self._above.get(node)) and not isinstance(above, ast.BoolOp | ast.IfExp):
            results = []
            for scope, value in zip(self._scopes(node), values):
                operands = (
                    value if n is node else self._value(n, scope) for n in self._operands[above]
                )
                result = self._evaluate(
                    self._shell(above), scope, {f"_{n}": v for n, v in enumerate(operands)}
                )
                if result is FAILED or _entries(result) > self.bench.largest:
                    break
                results.append(result)
            if not results and above not in self.trace.values:
                return  # it failed before, too
            node, values = above, results
            yield node, values

    def _scopes(self, node: ast.expr) -> list[Scope]:
        return self.trace.scopes[self.tracer.roots[node]]

    def _shell(self, node: ast.expr) -> CodeType:
        """The operation alone, on operands called `_0`, `_1` and so on."""
        if node not in self._shells:
            holes: list[Change] = [
                (
                    self.tracer.parents[part],
                    part,
                    [ast.copy_location(ast.Name(f"_{n}", ast.Load()), part)],
                )
                for n, part in enumerate(self._operands[node])
            ]
            with applied([Edit("", 0, (0, 0, 0), lambda: holes)]):
                self._shells[node] = compile(ast.Expression(node), FILENAME, "eval")
        return self._shells[node]

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        key = node, id(scope)
        if key not in self._values:
            if node not in self._wholes:
                self._wholes[node] = compile(ast.Expression(node), FILENAME, "eval")
            self._values[key] = self._evaluate(self._wholes[node], scope, {})
        value = self._values[key]
        return frozen(value) if isinstance(value, list | dict | set) else value

    def _evaluate(self, code: CodeType, scope: Scope, holes: Scope) -> Any:
        for value in holes.values():
            if value is FAILED:
                return FAILED
        if (names := self._namespaces.get(id(scope))) is None:
            names = self._namespaces[id(scope)] = self.names | scope
        names |= holes
        try:
            # Only the notebook's own functions can loop, and counting their lines is slow.
            if self._own_functions.isdisjoint(code.co_names):
                return eval(code, names)
            with self.bench.counting(self.bench.lines_allowed):
                return eval(code, names)
        except (Exception, Exhausted):
            return FAILED


def _entries(value: Any) -> int:
    return value.size if isinstance(value, np.ndarray) else 1
