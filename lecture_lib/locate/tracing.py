"""A copy of a program in which every expression reports its value, or takes a given one."""

import ast
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lecture_lib.locate.program import Program
from lecture_lib.locate.right_values import key_of

KEPT_VALUES = 200  # of one expression in one run
SAMPLED = (0, 1, 3)  # the evaluations at which the variables are noted
NEW_SCOPE = (ast.stmt, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
NOT_VALUES = (ast.Slice, ast.Starred, ast.Lambda, ast.GeneratorExp)
LEFT_ALONE = (ast.JoinedStr, ast.arguments, ast.pattern, ast.Raise, ast.expr_context)
Scope = dict[str, Any]


@dataclass
class Trace:
    """One run. `values` is in the order in which the expressions were first finished."""

    values: dict[ast.expr, list[Any]] = field(default_factory=lambda: defaultdict(list))
    scopes: dict[ast.expr, list[Scope]] = field(default_factory=lambda: defaultdict(list))
    entered: Counter[ast.expr] = field(default_factory=Counter)
    latest: Scope = field(default_factory=dict)


class Tracer:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.nodes: list[ast.expr] = []
        self.roots: dict[ast.expr, ast.expr] = {}  # the whole expression that each is part of
        self.parents: dict[ast.AST, ast.AST] = {}
        self._code = program.compiled(self._copy(program.tree, None))

    def record(self) -> Trace:
        """Load the program so that its next run fills the trace."""
        trace, nodes = Trace(), self.nodes

        def enter(index: int) -> None:
            node = nodes[index]
            if trace.entered[node] in SAMPLED:
                # A comprehension's frame holds only the variables that it names.
                frame = sys._getframe(1)
                outer = trace.latest if frame.f_code.co_name.startswith("<") else {}
                trace.latest = outer | {k: frozen(v) for k, v in frame.f_locals.items()}
                trace.scopes[node].append(trace.latest)
            trace.entered[node] += 1

        def report(index: int, value: Any) -> Any:
            if len(seen := trace.values[nodes[index]]) < KEPT_VALUES:
                seen.append(frozen(value))
            return value

        self._load(enter, report)
        return trace

    def substitute(self, node: ast.expr, values: Iterator[Any]) -> None:
        """Load the program so that `node` takes these values in turn."""
        nodes = self.nodes
        self._load(lambda _: None, lambda index, own: next(values) if nodes[index] is node else own)

    def statement_of(self, node: ast.AST) -> Any:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def set_once(self) -> dict[str, ast.expr]:
        """The variables that one plain assignment sets, with their expressions."""
        stored = [
            n for n in self.parents if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        ]
        counts = Counter(name.id for name in stored)
        setters = ((name.id, self.parents[name]) for name in stored if counts[name.id] == 1)
        return {name: setter.value for name, setter in setters if isinstance(setter, ast.Assign)}

    def only_reshapes(self, node: ast.expr, trace: Trace) -> bool:
        """Whether it has the very numbers of something inside it."""
        key = key_of(trace.values.get(node, [None])[0])
        inner = (trace.values.get(part) for part in ast.walk(node) if part is not node)  # type: ignore[call-overload]
        return any(key_of(seen[0]) == key for seen in inner if seen)

    def _load(self, enter: Any, report: Any) -> None:
        self.program.globals.update(_enter_=enter, _report_=report)
        self.program.load(self._code)

    def _copy(self, node: Any, root: ast.expr | None) -> Any:
        if not isinstance(node, ast.AST) or isinstance(node, LEFT_ALONE) or not node._fields:
            return node
        is_value = _is_value(node) and getattr(self.parents.get(node), "func", None) is not node
        if is_value:
            assert isinstance(node, ast.expr)
            root = self.roots[node] = root or node
        fields = {}
        for name, child in ast.iter_fields(node):
            for part in child if isinstance(child, list) else [child]:
                if isinstance(part, ast.AST):
                    self.parents[part] = node
            inner = None if isinstance(node, NEW_SCOPE) else root
            fields[name] = (
                [self._copy(part, inner) for part in child]
                if isinstance(child, list)
                else self._copy(child, inner)
            )
        twin = type(node)(**fields, **{key: getattr(node, key) for key in node._attributes})
        return self._hooked(node, twin, root is node) if is_value else twin

    def _hooked(self, node: Any, twin: Any, is_root: bool) -> ast.expr:
        at = {key: getattr(node, key) for key in node._attributes}
        index = ast.Constant(len(self.nodes), **at)
        self.nodes.append(node)
        hooked = ast.Call(ast.Name("_report_", ast.Load(), **at), [index, twin], [], **at)
        if not is_root:
            return hooked
        entering = ast.Call(ast.Name("_enter_", ast.Load(), **at), [index], [], **at)
        return ast.BoolOp(ast.Or(), [entering, hooked], **at)


def _is_value(node: ast.AST) -> bool:
    if not isinstance(node, ast.expr) or isinstance(node, NOT_VALUES):
        return False
    if isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts):
        return False
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def frozen(value: Any) -> Any:
    """As it is now, whatever is done to it later."""
    if isinstance(value, np.ndarray):
        return value.copy() if value.size < 5000 else value
    if type(value) is list and len(value) < 500:
        return [part.copy() if type(part) in (list, np.ndarray) else part for part in value]
    return value.copy() if isinstance(value, dict | set) and len(value) < 500 else value
