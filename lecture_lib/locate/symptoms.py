"""Where a run visibly goes wrong: it crashes, loops for ever, or first makes NaN or infinity."""

import ast
import re
from typing import Any

import numpy as np

from lecture_lib.judge.records import Place
from lecture_lib.judge.structures import parts_of
from lecture_lib.locate.bench import ENDLESS, Bench
from lecture_lib.locate.program import span_of
from lecture_lib.locate.right_values import as_array
from lecture_lib.locate.statement_edits import EARLY_RETURN
from lecture_lib.locate.substitution import OwnRun
from lecture_lib.locate.tracing import Trace


def symptom(bench: Bench, own_run: OwnRun) -> Place | None:
    """On the example that the check shows."""
    example, trace = bench.example, own_run.example_trace
    around = [  # the statements in which the run ended, the outermost first
        statement
        for statement in own_run.tracer.parents
        if isinstance(statement, ast.stmt)
        and statement.lineno <= own_run.last_line <= (statement.end_lineno or 0)
    ]
    node: ast.AST | None
    if example.outcome.error == ENDLESS:
        node, fault = _busiest_loop(around, trace), "This loop was still going round."
    elif example.outcome.error and around:
        failing = _unfinished(trace, own_run, around[-1])
        node, fault = failing or around[-1], f"It stops here. {_operands(failing, trace, bench)}"
    elif not isinstance(example.value, dict) and _is_finite(example.value) < _is_finite(
        example.case.expected
    ):
        node, fault = _first_not_finite(trace), "NaN or infinity first appears here."
    else:
        node, fault = _early_return(bench.program.tree), EARLY_RETURN
    return bench.program.place(span_of(node), fault.strip()) if node else None


def _busiest_loop(statements: list[ast.stmt], trace: Trace) -> ast.stmt | None:
    whiles = [statement for statement in statements if isinstance(statement, ast.While)]
    if whiles:
        return max(whiles, key=lambda loop: trace.entered[loop.test])
    return next((statement for statement in statements if isinstance(statement, ast.For)), None)


def _first_not_finite(trace: Trace) -> ast.expr | None:
    for node, seen in trace.values.items():
        is_made = isinstance(node, ast.Call | ast.BinOp) and not re.search(
            "inf|empty|nan", ast.unparse(node)
        )
        if is_made and not _is_finite(seen):
            return node
    return None


def _early_return(tree: ast.Module) -> ast.stmt | None:
    for loop in (node for node in ast.walk(tree) if isinstance(node, ast.For)):
        may_skip = any(isinstance(node, ast.Continue) for node in ast.walk(loop))
        if isinstance(loop.body[-1], ast.Return) and not may_skip:
            return loop.body[-1]
    return None


def _is_finite(value: Any) -> bool:
    array = as_array(value)
    return (
        all(map(_is_finite, parts_of(value))) if array is None else bool(np.isfinite(array).all())
    )


def _unfinished(trace: Trace, own_run: OwnRun, statement: ast.stmt) -> ast.expr | None:
    """The innermost expression that was begun more often than it was finished."""
    tracer = own_run.tracer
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
        return f"`{float(f'{value:.6g}')}`"
    is_data = value is None or isinstance(value, int | str | list | tuple | dict | range)
    return f"`{value!r}`" if is_data and len(repr(value)) < 80 and "`" not in repr(value) else ""
