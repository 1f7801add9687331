"""Putting right values in place of a learner's expressions, and seeing how far theirs were right."""

import ast
import builtins
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from lecture_lib.judge.records import Case
from lecture_lib.locate.bench import AMPLE_LINES, Bench
from lecture_lib.locate.right_values import as_array, is_telling, key_of
from lecture_lib.locate.statement_edits import changed_in_place
from lecture_lib.locate.tracing import KEPT_VALUES, Trace, Tracer

SHOWN_RIGHT = 3
PASSING_ON = ("array", "int", "float", "zeros", "list")


class OwnRun:
    """The learner's own run beside the right values, on each case for which those are stored."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.tracer = bench, Tracer(bench.program)
        stored = [bench.aspect.cases[at] for at in bench.aspect.traced]
        others = [case for case in stored if case is not bench.probe.case]
        self.cases = [bench.probe.case, *(others if len(others) < len(stored) else ())]
        self.traces = [self.traced(case) for case in self.cases]
        self.right = [bench.right_values(case) for case in self.cases]
        self.is_informed = len(self.cases) > 1
        self.trace = self.traces[0]
        self.example_trace = self.traced(bench.example.case)
        self.last_line = bench.last_line

    def traced(self, case: Case) -> Trace:
        trace = self.tracer.record()
        self.bench.run(self.bench.watch, case, AMPLE_LINES // 4, self.bench.patience)
        return trace

    def is_right(self, node: ast.expr) -> bool:
        """Whether a right answer computes this too, on every one of the cases."""
        runs = [(t.values[node], r) for t, r in zip(self.traces, self.right) if node in t.values]
        return len(runs) > 1 and all(right.hold(values[:12]) for values, right in runs)

    def is_telling(self, node: ast.expr) -> bool:
        seen = [value for trace in self.traces for value in trace.values.get(node, [])[:12]]
        if len(seen) > len(self.traces) and any(as_array(value) is None for value in seen):
            return False  # of texts and the like in a loop, only the last is stored
        if any(map(is_telling, seen)):
            return True
        return len({key_of(value) for value in seen}) > 1 and len(seen) > 2 * len(self.traces)

    def computed(self) -> list[ast.expr]:
        """The values that the statements store or return, in the order in which they first ran."""
        kinds = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return)
        found = []
        for node in self.trace.values:
            parent: Any = self.tracer.parents[node]
            is_stored = isinstance(parent, kinds) and parent.value is node
            is_appended = getattr(getattr(parent, "func", None), "attr", "") == "append"
            if (is_stored or is_appended) and not _is_bare(node):
                found.append(node)
        return found

    def first_unknown(self, up_to: ast.expr | None = None) -> ast.AST | None:
        """The first value that no right answer has, unless a right one was made from it."""
        order = list(self.trace.values)
        order = order[: order.index(up_to)] if up_to else order
        computed = set(self.computed())
        unknown: ast.AST | None = None
        cleared = set[str]()
        unfinished = set(map(changed_in_place, self.tracer.parents))  # they are judged when read
        for node in reversed(order):
            if not (_names(node) and self.is_telling(node)) or self._is_running_total(node):
                continue
            statement = self.tracer.statement_of(node)
            if node in computed:
                stored = _names(statement) - _names(node)
                if self.is_right(node) or stored & cleared:
                    cleared |= _names(node)
                elif not (
                    isinstance(statement, ast.Assign)
                    and ast.unparse(statement.targets[0]) in unfinished
                ):
                    unknown = node
            elif isinstance(node, ast.Name) and node.id not in cleared and not self.is_right(node):
                unknown = self._last_change(node) or unknown
        return unknown

    def _last_change(self, name: ast.Name) -> ast.AST | None:
        """What last changed this variable in place, if that is over by now.

        Where it only counts or collects, that is the condition under which it does.
        """
        changes = [
            statement
            for statement in self.tracer.parents
            if isinstance(statement, ast.stmt)
            and name.id in (changed_in_place(statement), _name_updated(statement))
        ]
        if not changes or len(self.trace.values[name]) > 1 or changes[-1].lineno >= name.lineno:
            return None
        above, amount = self.tracer.parents[changes[-1]], changes[-1].value  # type: ignore[attr-defined]
        amounts = amount.args if isinstance(changes[-1], ast.Expr) else [amount]
        return (
            above.test if isinstance(above, ast.If) and all(map(_is_bare, amounts)) else changes[-1]
        )

    def _is_running_total(self, node: ast.expr) -> bool:
        """`total = total + term`, where the term is right."""
        if not isinstance(node, ast.BinOp) or len(self.trace.values[node]) < 2:
            return False
        targets = getattr(self.tracer.parents[node], "targets", [])
        return ast.unparse(node.left) in map(ast.unparse, targets) and self.is_right(node.right)

    def source_of(self, node: ast.expr) -> ast.expr | None:
        """Where the one variable in this expression was set, unless it is known to be right."""
        setters = self.tracer.set_once()
        names = _names(node) - self.bench.program.globals.keys() - vars(builtins).keys()
        source = setters.get(names.pop()) if len(names) == 1 else None
        is_sound = (
            source
            and self.is_right(source)
            and any(map(is_telling, self.trace.values.get(source, [])))
        )
        return source if source and _names(source) and not is_sound else None

    def right_before(self, line: int, apart_from: set[str]) -> list[str]:
        """The last few variables that were right."""
        left_out = apart_from | set(map(changed_in_place, self.tracer.parents))
        names = [
            name
            for name, node in self.tracer.set_once().items()
            if name not in left_out and (node.end_lineno or 0) < line and self.is_right(node)
            if any(map(is_telling, self.trace.values.get(node, [])))
            if not self.tracer.only_reshapes(node, self.trace)
        ]
        return names[-SHOWN_RIGHT:]

    def mended_by_a_value(self) -> tuple[ast.expr, list[Any]] | None:
        """The earliest expression for which some right value makes all these cases right."""
        for node in self.trace.values if self.is_informed else ():
            parent = self.tracer.parents[node]
            if _is_bare(node) or not _names(node) or self._is_result(node):
                continue
            if self.is_right(node) and (self.is_telling(node) or not isinstance(parent, ast.stmt)):
                continue
            for forms in self.bench.aspect.right_values:
                if self._mends(node, forms, any_shape=isinstance(parent, ast.Assign)):
                    return node, forms
        return None

    def _is_result(self, node: ast.expr) -> bool:
        statement = self.tracer.parents[node]
        answer = self.bench.program.tree.body[-1]
        return isinstance(statement, ast.Return) and self.tracer.parents[statement] is answer

    def _mends(self, node: ast.expr, forms: list[Any], any_shape: bool) -> bool:
        proofs = 0
        for case, trace in zip(self.cases, self.traces):
            form, own = forms[self.bench.position(case) or 0], trace.values.get(node, [])
            if form is None and case is not self.cases[0]:
                continue
            if not own or (values := _in_place_of(own, form, any_shape)) is None:
                return False
            self.tracer.substitute(node, values)
            if not self.bench.passes(self.bench.run(self.bench.watch, case, AMPLE_LINES // 10)):
                return False
            proofs += 1
        return proofs > 1


def _name_updated(statement: ast.stmt) -> str:
    return ast.unparse(statement.target) if isinstance(statement, ast.AugAssign) else ""


def _is_bare(node: ast.AST) -> bool:
    """Whether it only passes values on, or sets out empty ones."""
    if isinstance(node, ast.Tuple):
        return all(map(_is_bare, node.elts))
    if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(PASSING_ON):
        return all(map(_is_bare, node.args)) or "zeros" in ast.unparse(node.func)
    return isinstance(node, ast.Name | ast.Constant)


def _names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def _in_place_of(own: list[Any], form: Any, any_shape: bool) -> Iterator[Any] | None:
    """A stored value, cut into one piece for each time that the expression ran."""
    if isinstance(form, str):
        with suppress(ValueError, SyntaxError):
            value = ast.literal_eval(form)
            return iter([value]) if len(own) == 1 and type(value) is type(own[0]) else None
    right, first = as_array(form), as_array(own[0])
    if right is None or first is None or len(own) >= KEPT_VALUES:
        return None
    if right.size == first.size * len(own) and (len(own) > 1 or right.ndim != first.ndim):
        pieces = list(right.reshape(len(own), *first.shape))
        if len(own) == 1 and any_shape:
            pieces = [right]
    elif len(own) == 1 and (any_shape or right.shape == first.shape):
        pieces = [right]
    else:
        return None
    is_python = not isinstance(own[0], np.ndarray | np.generic)
    return iter(
        [piece.tolist() if is_python and piece.ndim <= first.ndim else piece for piece in pieces]
    )
