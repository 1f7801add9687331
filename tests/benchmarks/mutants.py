"""Mutate the reference answers mechanically, and list the mutants that keep full marks.

    python tests/benchmarks/mutants.py [ASSIGNMENT...]

A survivor is judged again on 30 more seeds. If it fails one, the inputs expose it only by luck
(ESCAPED). Otherwise it is printed as `same`, for a reader to confirm that it changes no result.
"""

import ast
import copy
import resource
import signal
import sys
from collections import Counter
from pathlib import Path

from autograder.authoring.assignment import find_assignments
from autograder.authoring.suites import VISIBLE_SEED, draw_suite
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.scoring import judge

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Gt: [ast.Lt],
    ast.GtE: [ast.LtE],
    ast.Lt: [ast.Gt],
    ast.LtE: [ast.GtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
PAIRS = "mean:sum max:min maximum:minimum argmax:argmin exp:log any:all zeros:ones sqrt:abs"
NAMES = {a: b for pair in PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}


def replacements(node):
    def changed(**fields):
        return type(node)(**{**dict(ast.iter_fields(node)), **fields})

    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (changed(op=op()) for op in OPERATORS.get(type(node.op), []))
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    if isinstance(node, ast.Compare):
        for op in OPERATORS.get(type(node.ops[0]), []):
            yield changed(ops=[op(), *node.ops[1:]])
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield from (ast.Constant(node.value + 1), ast.Constant(node.value - 1))
    if isinstance(node, ast.Attribute) and node.attr == "T":
        yield node.value
    if isinstance(node, ast.Attribute) and node.attr in NAMES:
        yield changed(attr=NAMES[node.attr])
    if isinstance(node, ast.Name) and node.id in ("min", "max", "any", "all"):
        yield changed(id=NAMES[node.id])
    if isinstance(node, ast.Call):
        for keyword in node.keywords:
            if keyword.arg in ("axis", "keepdims"):
                yield changed(keywords=[k for k in node.keywords if k is not keyword])
    if isinstance(node, ast.Slice):
        yield ast.Slice() if node.lower or node.upper else ast.Slice(lower=ast.Constant(1))
        if node.lower or node.upper:
            yield ast.Slice(lower=node.upper, upper=node.lower)


def mutants(body):
    tree = ast.parse(body)
    seen = {ast.unparse(tree)}
    for node in ast.walk(tree):
        for replacement in replacements(node):
            # deepcopy's memo puts the replacement where the node was.
            text = ast.unparse(copy.deepcopy(tree, {id(node): replacement}))
            if text not in seen:
                seen.add(text)
                yield text


class Endless(BaseException):
    pass


def on_alarm(*_):
    raise Endless


def passes(assignment, suite, body):
    signal.setitimer(signal.ITIMER_VIRTUAL, 3)
    try:
        answers = LocalAnswers(assignment.namespace_with(suite.name, body))
        return judge(suite, answers).status == "passed"
    except Endless:
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def survey(assignment, name):
    original = assignment.solution_body(name)
    lines = set(ast.unparse(ast.parse(original)).splitlines())
    suites = [draw_suite(assignment, name, seed) for seed in (VISIBLE_SEED, "a", "b", "c")]
    more = []
    for body in mutants(original):
        results = [passes(assignment, suite, body) for suite in suites[:2]]
        if any(results):
            more = more or suites[2:] + [draw_suite(assignment, name, str(s)) for s in range(28)]
            same = all(results) and all(passes(assignment, suite, body) for suite in more)
            kind = "same" if same else "ESCAPED"
            edit = "; ".join(line.strip() for line in body.splitlines() if line not in lines)
            print(f"{kind:8}{name}: {edit}")
            yield kind
        else:
            yield "caught"


if __name__ == "__main__":
    signal.signal(signal.SIGVTALRM, on_alarm)
    resource.setrlimit(resource.RLIMIT_AS, (6 * 2**30, 6 * 2**30))
    for assignment in find_assignments(
        Path(__file__).parents[2] / "solutions", tuple(sys.argv[1:])
    ):
        tally = Counter(kind for name in assignment.exercises for kind in survey(assignment, name))
        print(assignment.id, dict(tally))
