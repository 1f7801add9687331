"""Where a run visibly goes wrong: it crashes, loops for ever, or first makes NaN or infinity."""

import ast
from typing import Any

import numpy as np

from lecture_lib.judge.records import Place
from lecture_lib.judge.structures import parts_of
from lecture_lib.locate.bench import ENDLESS, Bench
from lecture_lib.locate.program import span_of
from lecture_lib.locate.right_values import as_array
from lecture_lib.locate.statement_edits import EARLY_RETURN
from lecture_lib.locate.substitution import Comparison
from lecture_lib.locate.tracing import Trace


def symptom(bench: Bench, comparison: Comparison) -> Place | None:
    """On the example that the check shows."""
    example = bench.example
    if not example.outcome.error and _is_finite(example.value) >= _is_finite(example.case.expected):
        return _early_return(bench)
    trace, tracer = comparison.example_trace, comparison.tracer
    if not example.outcome.error:
        made = (
            n
            for n, seen in trace.values.items()
            if isinstance(n, ast.Call | ast.BinOp)
            and "inf" not in ast.unparse(n)
            and not _is_finite(seen)
        )
        node = next(made, None)
        return node and bench.program.place(span_of(node), "NaN or infinity first appears here.")
    statements = [
        s
        for s in tracer.parents
        if isinstance(s, ast.stmt) and s.lineno <= comparison.last_line <= (s.end_lineno or 0)
    ]
    if example.outcome.error == ENDLESS:
        loops = [s for s in statements if isinstance(s, ast.While)][::-1] or [
            s for s in statements if isinstance(s, ast.For)
        ]
        busiest = max(
            loops, key=lambda loop: trace.entered[getattr(loop, "test", loop)], default=None
        )
        return busiest and bench.program.place(span_of(busiest), "This loop was still going round.")
    if not statements:
        return None
    node = _unfinished(trace, comparison, statements[-1])
    return bench.program.place(
        span_of(node or statements[-1]), f"It stops here. {_operands(node, trace, bench)}".strip()
    )


def _early_return(bench: Bench) -> Place | None:
    for loop in ast.walk(bench.program.tree):
        if isinstance(loop, ast.For) and isinstance(last := loop.body[-1], ast.Return):
            if not any(isinstance(node, ast.Continue) for node in ast.walk(loop)):
                return bench.program.place(span_of(last), EARLY_RETURN)
    return None


def _is_finite(value: Any) -> bool:
    array = as_array(value)
    return (
        all(map(_is_finite, parts_of(value))) if array is None else bool(np.isfinite(array).all())
    )


def _unfinished(trace: Trace, comparison: Comparison, statement: ast.stmt) -> ast.expr | None:
    """The innermost expression that was begun more often than it was finished."""
    tracer = comparison.tracer
    for node in tracer.nodes:
        if tracer.statement_of(node) is statement:
            path: list[ast.AST] = [node]
            while path[-1] is not tracer.roots[node]:
                path.append(tracer.parents[path[-1]])
            is_conditional = any(isinstance(above, ast.BoolOp | ast.IfExp) for above in path[1:])
            if (
                not is_conditional
                and len(trace.values.get(node, [])) < trace.entered[tracer.roots[node]] <= 200
            ):
                return node
    return None


def _operands(node: ast.expr | None, trace: Trace, bench: Bench) -> str:
    match node:
        case ast.BinOp():
            operands = [node.left, node.right]
        case ast.Subscript():
            operands = [node.value, node.slice]
        case ast.Call():
            operands = [
                *node.args[:3],
                *([node.func.value] if isinstance(node.func, ast.Attribute) else []),
            ]
        case _:
            return ""
    facts = []
    for operand in operands:
        text = ast.unparse(operand)
        if (
            (seen := trace.values.get(operand))
            and not isinstance(operand, ast.Constant)
            and len(text) < 50
        ):
            value = seen[-1]
            if isinstance(value, np.ndarray):
                facts.append(f"`{text}` has shape {value.shape}")
            elif words := describe_value(value, bench.suite.is_plain):
                facts.append(f"`{text}` is {words}")
    return f"At that moment {' and '.join(facts)}." if facts else ""


def describe_value(value: Any, plain: bool) -> str:
    if isinstance(value, np.ndarray | np.generic) and (plain or not value.ndim):
        value = value.tolist()
    if isinstance(value, np.ndarray):
        text = " ".join(np.array2string(value, precision=4, threshold=12, separator=", ").split())
        return (
            f"`{text}`, of shape {value.shape}"
            if len(text) < 120
            else f"an array of shape {value.shape}"
        )
    if isinstance(value, float):
        return f"`{value:.6g}`"
    is_data = value is None or isinstance(value, int | str | list | tuple | dict | range)
    return f"`{value!r}`" if is_data and len(repr(value)) < 80 and "`" not in repr(value) else ""
