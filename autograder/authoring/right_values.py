"""Recording what right answers compute on the way, as data from which no code can be read."""

import ast
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from autograder.authoring.assignment import Assignment
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.records import Case, Suite
from lecture_lib.judge.structures import size_of
from lecture_lib.locate.program import Program
from lecture_lib.locate.right_values import storable
from lecture_lib.locate.statement_edits import changed_in_place
from lecture_lib.locate.tracing import Tracer

TRACED_CASES = 4  # of the first aspect, and half as many of the others
MOST_VALUES = 120
SLOWEST_STYLE = 100  # times the reference's time


def add_right_values(assignment: Assignment, suite: Suite) -> None:
    """Not where the reference is only one key's answer, or one method among many."""
    if not (suite.form or suite.own or suite.by_results):
        with assignment.surroundings.entered():
            _record(assignment, suite)


def _record(assignment: Assignment, suite: Suite) -> None:
    """On the smallest cases of each aspect."""
    bodies = assignment.solution_body(suite.name), *assignment.exercises[suite.name].right
    namespaces = (assignment.namespace_with(suite.name, body) for body in bodies)
    tracers = [Tracer(Program(namespace, suite.name, suite.earlier)) for namespace in namespaces]
    for aspect in suite.aspects:
        sizes = [size_of(list(case.args.values())) for case in aspect.cases]
        count = TRACED_CASES if aspect is suite.aspects[0] else TRACED_CASES // 2
        aspect.traced = sorted(range(len(sizes)), key=sizes.__getitem__)[:count]
        found: dict[str, list[Any]] = {}
        for tracer in tracers:
            for share, *forms in _values(suite, tracer, [aspect.cases[at] for at in aspect.traced]):
                # What is the same on every case is a constant of the solution, and stays secret.
                if len({repr(form) for form in forms if form is not None}) > 1:
                    found.setdefault(repr(forms), [share, *forms])
        aspect.right_values = list(found.values())[:MOST_VALUES]


def _values(suite: Suite, tracer: Tracer, cases: list[Case]) -> Iterator[list[Any]]:
    traces = []
    for case in cases:
        traces.append(tracer.record())
        answers = LocalAnswers(tracer.program.globals)
        answers.call(suite.name, [list(case.args.values())], suite.driver)
    work = _work_behind(tracer)
    for node in tracer.nodes:
        runs = [trace.values.get(node) for trace in traces]
        share = round(len(work[node]) / max(1, *map(len, work.values())), 2)
        yield [share, *(storable(seen) if seen else None for seen in runs)]


def _work_behind(tracer: Tracer) -> dict[ast.AST, set[ast.AST]]:
    """For each expression, the operations that it rests on."""
    work: dict[ast.AST, set[ast.AST]] = {}
    of_variable: dict[str, set[ast.AST]] = defaultdict(set)
    for node in tracer.nodes:
        inside = list(ast.walk(node))
        work[node] = {n for n in inside if isinstance(n, ast.BinOp | ast.Call | ast.Compare)}
        work[node].update(*(of_variable[n.id] for n in inside if isinstance(n, ast.Name)))
        statement = tracer.statement_of(node)
        if tracer.parents[node] is statement:
            target = getattr(statement, "target", None)
            targets = getattr(statement, "targets", [target] if target else [])
            for name in (part for each in targets for part in ast.walk(each)):
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                    of_variable[name.id] |= work[node]
            of_variable[changed_in_place(statement)] |= work[node]
    return work


def patience_for(assignment: Assignment, suite: Suite) -> float:
    """In powers of ten, so that every machine is likely to arrive at the same."""
    answers, slowest = LocalAnswers(assignment.reference), 0.0
    for case in (case for aspect in suite.aspects for case in aspect.cases):
        start = time.thread_time()
        answers.call(suite.name, [list(case.args.values())], suite.driver)
        slowest = max(slowest, time.thread_time() - start)
    return 10.0 ** round(math.log10(max(1, SLOWEST_STYLE * slowest)))
