"""Choosing the edits worth a run, by working each one out on the values that the code had."""

import ast
import math
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from types import ModuleType
from typing import Any, NamedTuple

from lecture_lib.locate.bench import Bench
from lecture_lib.locate.call_rewrites import bracket_rewrites, call_rewrites, index_rewrites
from lecture_lib.locate.edits import Change, Edit
from lecture_lib.locate.patterns import filled
from lecture_lib.locate.program import CELL_LINES, span_of
from lecture_lib.locate.replay import Replay
from lecture_lib.locate.rewrites import (
    TRAPS,
    VARIABLE,
    WIDE,
    Alternatives,
    Rewrite,
    additions,
    rewrites,
)
from lecture_lib.locate.right_values import RightValues, is_telling, key_of
from lecture_lib.locate.statement_edits import is_print, statement_edits
from lecture_lib.locate.tracing import Tracer

RIGHT_ALREADY = 1.5  # added to the cost of changing a value that a right answer has too
MAY_MATTER_LATER = 1.0  # and of a change that made no difference in the sampled rounds
IN_A_HELPER = 0.7
GROWING = ("comb", "perm", "factorial", "pow", "product", "combinations", "permutations")
SMALL_STEP = re.compile(r"[-\d.]+|-?_a( [-+] (1|_b))?|_b - _a")
PROMISE = 0.3  # times the cost, for a change that gives a right value
BATCHES = (0.29, 0.36, 0.5, 0.8, math.inf)  # the costs at which they end
ADDING_BATCHES = (0.7, 1.0, 1.25, math.inf)


class _Waiting(NamedTuple):
    """An expression's rewrites that are yet to be worked out, and what the others gave."""

    rewrites: deque[Rewrite]
    outcomes: set[tuple[Any, ...]]


class Screening:
    """Of the program as it stands now, on the probe."""

    def __init__(self, bench: Bench, right: RightValues) -> None:
        self.bench, self.right = bench, right
        self.tracer = Tracer(bench.program)
        self.trace = self.tracer.record()
        self.tried = bench.run_probe()
        self.replay = Replay(bench, self.tracer, self.trace)
        self.known = bench.program.globals["__builtins__"] | bench.program.globals
        self._shares = {
            node: right.share([key_of(value) for value in values[:4]])
            for node, values in self.trace.values.items()
            if any(map(is_telling, values[:4]))
        }
        self._right = {
            node
            for node, share in self._shares.items()
            if share and not self.tracer.only_reshapes(node, self.trace)
        }
        self._reached: dict[ast.AST, float] = defaultdict(float)  # by anything inside each
        for node in self.tracer.nodes:
            above: ast.AST = node
            while isinstance(above, ast.expr | ast.keyword):
                self._reached[above] = max(self._reached[above], self._shares.get(node) or 0)
                above = self.tracer.parents[above]
        self._steady = {*bench.probe.case.args}
        self._unread = self._steady - {getattr(node, "id", "") for node in self.tracer.parents}
        self._set_once = self.tracer.set_once()
        self._alternatives: dict[ast.expr, Alternatives] = {}

    def edits(self, adding: bool) -> Iterator[tuple[list[Edit], float]]:
        """Either those that add to an expression, or all the others.

        They come in batches, each with the least that any later edit can cost, so that most
        are never worked out if a cheap one mends the answer.
        """
        found = [] if adding else list(statement_edits(self.bench.program.tree))
        for part in () if adding else self.tracer.parents:
            if isinstance(part, ast.Subscript) and isinstance(part.ctx, ast.Store):
                found += [self._edit([part], r, r.cost) for r in index_rewrites(part)]
        waiting: dict[ast.expr, _Waiting] = {}
        for limit in ADDING_BATCHES if adding else BATCHES:
            for twins in self._alike:
                for node in (node for node in twins if self._extra(node) / 3 < limit):
                    self.bench.mind_the_time()
                    if node not in waiting:
                        waiting[node] = self._waiting(node, adding)
                    dearest = (limit - self._extra(node) / 3) / PROMISE
                    found += self._edits_of(node, twins, waiting[node], dearest)
            yield sorted(found, key=lambda edit: edit.cost + edit.delay), limit
            found = []

    @cached_property
    def _alike(self) -> list[list[ast.expr]]:
        alike = defaultdict(list)
        for node in self.tracer.nodes:
            if self.trace.scopes.get(self.tracer.roots[node]) and not self._is_inert(node):
                alike[ast.dump(node)].append(node)
        return list(alike.values())

    def _extra(self, node: ast.expr) -> float:
        return RIGHT_ALREADY * (node in self._right) + IN_A_HELPER * (node.lineno > CELL_LINES)

    def _is_inert(self, node: ast.expr) -> bool:
        is_module = isinstance(self.trace.values.get(node, [0])[0], ModuleType)
        return is_module or is_print(self.tracer.statement_of(node))

    def _rewrites(self, node: ast.expr, value: Any, adding: bool) -> Iterator[Rewrite]:
        root = self.tracer.roots[node]
        if root not in self._alternatives:
            scope, helpers = self.trace.scopes[root][0], self.bench.program.helpers
            self._alternatives[root] = Alternatives(
                scope, self.known, helpers, self.bench.suite.is_plain
            )
        around = self._alternatives[root]
        if adding:
            yield from additions(node, value, around)
            return
        yield from rewrites(node, value, around)
        if isinstance(node, ast.Call):
            yield from call_rewrites(node, around)
        elif isinstance(node, ast.Subscript):
            yield from index_rewrites(node)
        elif isinstance(node, ast.BinOp):
            yield from bracket_rewrites(node)

    def _waiting(self, node: ast.expr, adding: bool) -> _Waiting:
        own = self.trace.values.get(node, [None])[0]
        unchanged = self.replay.rewritten(node, Rewrite("_a", {"_a": node}, "", 0), own)
        found = sorted(map(self._favoured, self._rewrites(node, own, adding)), key=lambda r: r.cost)
        if self._could_explode(node):
            found = [
                r for r in found if SMALL_STEP.fullmatch(r.template) or r.template in self._steady
            ]
        return _Waiting(deque(found), {_identity(unchanged)} if unchanged else set())

    def _edits_of(
        self, node: ast.expr, twins: list[ast.expr], waiting: _Waiting, dearest: float
    ) -> Iterator[Edit]:
        own = self.trace.values.get(node, [None])[0]
        runs_once = self.trace.entered[self.tracer.roots[node]] == 1
        extra, outcomes = self._extra(node), waiting.outcomes
        while waiting.rewrites and waiting.rewrites[0].cost < dearest:
            rewrite = waiting.rewrites.popleft()
            values = self.replay.rewritten(node, rewrite, own)
            if not values or self._could_hold_itself(node, rewrite):
                continue
            outcome, cost = _identity(values), rewrite.cost + extra
            if None not in outcome and outcome in outcomes and rewrite.fault not in TRAPS:
                # On other inputs, or in later rounds, a near thing may differ after all.
                if rewrite.cost > 1.5 or (runs_once and is_telling(values[0])):
                    continue
                cost += MAY_MATTER_LATER
            outcomes.add(outcome)
            share = self._promise(node, rewrite, values, outcome)
            if share:
                cost = PROMISE * rewrite.cost + (1 - share) / 2 + extra / 3
            elif share is None or rewrite.cost >= WIDE:
                continue
            yield self._edit([node], rewrite, cost, bool(share))
            if len(twins) > 1 and node is twins[0] and (share or rewrite.cost < 2):
                yield self._edit(twins, rewrite, cost + 0.2, bool(share))

    def _favoured(self, rewrite: Rewrite) -> Rewrite:
        """An argument that the code never reads is likely to be what it lacks."""
        if self._unread and self._unread.intersection(re.findall(r"\w+", rewrite.template)):
            return rewrite._replace(cost=min(rewrite.cost, 1 + rewrite.cost / 8))
        return rewrite

    def _promise(
        self, node: ast.expr, rewrite: Rewrite, values: list[Any], outcome: tuple[Any, ...]
    ) -> float | None:
        """How far a right answer's work the change reaches, if further than before.

        None if it makes the expression around it fail.
        """
        best, simplifies = 0.0, rewrite.template in rewrite.parts
        steps = self.replay.outwards(node, values) if rewrite.cost < WIDE else [(node, values)]
        for above, results in steps:
            if not results:
                return None
            keys = (
                [each and each[0] for each in outcome] if above is node else [*map(key_of, results)]
            )
            share = self.right.share(keys)
            if share and share > best and any(map(is_telling, results)):
                before = self._reached[above]
                is_mended = simplifies and above is node and self._shares.get(node) is None
                if share > before or (is_mended and share == before):
                    best = share
        return best

    def _could_explode(self, node: ast.AST) -> bool:
        """Python cannot be interrupted while it works out a huge power or factorial."""
        while isinstance(parent := self.tracer.parents[node], ast.expr):
            if (
                isinstance(parent, ast.BinOp)
                and isinstance(parent.op, ast.Pow)
                and node is parent.right
            ):
                return True
            if isinstance(parent, ast.Call) and ast.unparse(parent.func).endswith(GROWING):
                return True
            node = parent
        return False

    def _could_hold_itself(self, node: ast.expr, rewrite: Rewrite) -> bool:
        """NumPy never comes back from a list that is its own item."""
        parent = self.tracer.parents[node]
        method = getattr(getattr(parent, "func", None), "attr", "")
        if not (
            isinstance(parent, ast.Assign | ast.List | ast.Tuple) or method in ("append", "insert")
        ):
            return False
        name = getattr(rewrite.parts.get(rewrite.template), "id", rewrite.template)
        return isinstance(self.trace.scopes[self.tracer.roots[node]][0].get(name), list)

    def _edit(
        self, nodes: list[Any], rewrite: Rewrite, cost: float, promising: bool = False
    ) -> Edit:
        make = partial(_changes, [(self.tracer.parents[node], node) for node in nodes], rewrite)
        span = rewrite.span or span_of(nodes[0])
        fault = rewrite.fault + " The same goes for where it comes again." * (len(nodes) > 1)
        # A variable only carries a fault from the line that set it.
        is_carried = getattr(nodes[0], "id", None) in self._set_once and rewrite.fault != VARIABLE
        rarity = (
            rewrite.cost
            + IN_A_HELPER * (nodes[0].lineno > CELL_LINES)
            + (is_carried + (len(nodes) > 1)) / 2
        )
        rarity += (nodes[0] in self._right) * RIGHT_ALREADY / 2
        return Edit(fault, rarity, span, make, rewrite.fault in TRAPS, "", promising, cost - rarity)


def _changes(places: list[tuple[ast.AST, Any]], rewrite: Rewrite) -> list[Change]:
    changes: list[Change] = []
    for parent, node in places:
        with suppress(SyntaxError):
            new: Any = filled(rewrite.template, rewrite.parts, node)
            if isinstance(getattr(node, "ctx", None), ast.Store):
                new.ctx = ast.Store()
            changes.append((parent, node, [new]))
    return changes


def _identity(values: list[Any]) -> tuple[Any, ...]:
    """With the type and shape, which `key_of` overlooks."""
    return tuple(
        (key := key_of(v)) and (key, type(v), getattr(v, "shape", None), getattr(v, "dtype", None))
        for v in values
    )
