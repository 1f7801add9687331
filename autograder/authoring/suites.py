"""Drawing a suite: inputs from a seed, and what the reference and each mistake make of them."""

import copy
import hashlib
import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.authoring.assignment import Assignment
from autograder.authoring.blame import blaming
from autograder.authoring.kinds import Callee, callee_of, own_loss, require_comparable, stated_suite
from autograder.authoring.right_values import add_right_values, patience_for
from autograder.errors import CourseError
from autograder.rubric import Aspect, Clue, Exercise, Mistake
from lecture_lib.gradients import slopes
from lecture_lib.judge import codec
from lecture_lib.judge.answers import LocalAnswers, count_statements
from lecture_lib.judge.call_log import Recorder, read_calls
from lecture_lib.judge.compare import same
from lecture_lib.judge.records import (
    Case,
    DrawnAspect,
    DrawnMistake,
    DrawnProbe,
    Portable,
    Suite,
    Variant,
)
from lecture_lib.judge.scoring import NUMERIC_TOLERANCE, attempt
from lecture_lib.judge.structures import plain

VISIBLE_SEED = "visible"
# An answer on the edge of the visible tolerance must not fall over it on other inputs.
HIDDEN_LENIENCY = 4
PATIENCE_WITH_MODELS = 10.0  # seconds; the reference says nothing of what another method needs


def draw_suite(assignment: Assignment, name: str, seed: str, catalogue: bool = True) -> Suite:
    """Without the `catalogue` of known mistakes it scores the same, and is far quicker to draw."""
    exercise = assignment.exercises[name]
    if not isinstance(exercise, Exercise):
        return stated_suite(assignment, exercise, visible=seed == VISIBLE_SEED)
    if not math.isclose(sum(aspect.share for aspect in exercise.aspects), 1):
        raise CourseError(f"The shares of the aspects of {name} do not add up to 1.")
    if exercise.by_results and not exercise.accept:
        raise CourseError(f"{name} is judged by results, so it needs an `accept`. Add one.")
    with assignment.surroundings.entered(), np.errstate(all="ignore"):
        suite = _suite(assignment, exercise, seed)
        if seed == VISIBLE_SEED:
            cure = (
                "Pass arrays, numbers, strings, containers, pandas tables or `portable` functions."
            )
            with blaming(assignment.path, f"The inputs of {name} cannot be handed out", cure):
                codec.dumps(suite)
        for mistake in exercise.mistakes if catalogue else ():
            if known := _observe(assignment, suite, mistake):
                suite.mistakes.append(known)
        if exercise.by_results:
            suite.patience = PATIENCE_WITH_MODELS
        elif seed == VISIBLE_SEED and catalogue:
            add_right_values(assignment, suite)
            suite.patience = patience_for(assignment, suite)
    return suite


def draw_suites(assignment: Assignment, seed: str, catalogue: bool = True) -> dict[str, Suite]:
    return {name: draw_suite(assignment, name, seed, catalogue) for name in assignment.exercises}


def _suite(assignment: Assignment, exercise: Exercise, seed: str) -> Suite:
    # Only a function can be lent across the grader's pipe.
    order = [
        n
        for n in assignment.exercises
        if n == exercise.name or assignment.answers[n].kind == "function"
    ]
    callee = callee_of(assignment, exercise)
    stub = assignment.answer_cell(exercise.name, "raise")
    leniency = 1 if seed == VISIBLE_SEED else HIDDEN_LENIENCY
    return Suite(
        name=exercise.name,
        points=float(exercise.points),
        hints=list(exercise.hints),
        aspects=[_drawn(assignment, exercise, callee, aspect, seed) for aspect in exercise.aspects],
        mistakes=[],
        probes=[
            DrawnProbe(says=p.says) if isinstance(p, Clue) else DrawnProbe(term=p.name, rest=p.rest)
            for p in exercise.probes
        ],
        earlier=order[: order.index(exercise.name)],
        tolerance=exercise.tolerance * leniency,
        rough_tolerance=exercise.rough_tolerance * leniency,
        parts=list(exercise.parts) if len(exercise.parts) > 1 else [],
        view=exercise.view,
        gradient_of=exercise.gradient_of,
        driver=callee.driver,
        by_results=exercise.by_results,
        own=own_loss(assignment, exercise.key) if exercise.key else None,
        stub_length=count_statements(stub, exercise.name) or 1,
    )


def _drawn(
    assignment: Assignment, exercise: Exercise, callee: Callee, aspect: Aspect, seed: str
) -> DrawnAspect:
    # Hashed, so that inputs seen by a student's code say nothing of the seed or of other inputs.
    digest = hashlib.sha256(f"{seed}/{exercise.name}/{aspect.name}".encode()).digest()
    rng = np.random.default_rng(list(digest))
    names = callee.names + ["truth"] * exercise.by_results
    wanted = f"({', '.join(names)}{',' * (len(names) == 1)})"
    cure = f"Each aspect of {exercise.name} takes a random generator, and yields tuples {wanted}."
    doing = f"The aspect {aspect.name!r} of {exercise.name} fails"
    with blaming(assignment.path, doing, "Mend that line."):
        drawn = list(aspect.draw(rng) or ())
    with blaming(assignment.path, doing, cure):
        if not drawn or not all(isinstance(values, tuple | list) for values in drawn):
            raise TypeError(
                "it yields no tuple" if not drawn else "it yields something that is no tuple"
            )
        for values in drawn:
            callee.arguments(values[:-1] if exercise.by_results else values)
    suspects = "its `calls` in the rubric, " if exercise.calls else ""
    with blaming(assignment.path, doing, f"Mend {suspects}the answer, or the aspect's inputs."):
        cases = [_case(assignment, exercise, callee, aspect, values) for values in drawn]
    shuffled = [cases[index] for index in rng.permutation(len(cases))]
    return DrawnAspect(aspect.name, aspect.share, aspect.advice, shuffled, aspect.watch)


def _case(
    assignment: Assignment,
    exercise: Exercise,
    callee: Callee,
    aspect: Aspect,
    values: tuple[Any, ...],
) -> Case:
    function = callee.function
    # As stored suites have them, so that an answer sees the same types from every caller.
    values = tuple(v.item() if isinstance(v, np.generic) else v for v in values)
    if exercise.by_results and exercise.accept:
        args, truth = callee.arguments(values[:-1]), values[-1]
        return Case(args, truth, accept=exercise.accept(args, truth))
    args = _documented(function, callee.arguments(values))

    def result(arguments: dict[str, Any]) -> Any:
        with np.errstate(all="ignore"):
            value = plain(function(*copy.deepcopy(list(arguments.values()))))
        return exercise.view(value) if exercise.view else value

    case = Case(args, result(args))
    require_comparable(exercise.name, case.expected)
    if aspect.watch:
        _watch(case, function, aspect)
    if exercise.accept:
        case.accept = exercise.accept(args, case.expected)
    if exercise.gradient_of:
        case.numeric = slopes(
            assignment.reference[exercise.gradient_of], list(values), case.expected
        )
        if not same(case.expected, case.numeric, NUMERIC_TOLERANCE / 2):
            raise CourseError(
                f"The reference {exercise.name} disagrees with central differences of "
                f"{exercise.gradient_of}. One of them is wrong, or an input lies on a kink."
            )
    for probe in exercise.probes:
        simplify = probe.simplify if isinstance(probe, Clue) else probe.switch_off
        changes = _documented(function, simplify(copy.deepcopy(args)))
        case.variants.append(Variant(changes, result(args | changes)))
    return case


def _documented(function: Callable[..., Any], args: dict[str, Any]) -> dict[str, Any]:
    """Where the docstring shows a call such as `fit(X, y)`, those names work as keywords."""

    def named(name: str, value: Any) -> Any:
        pattern = rf"\b{name}\((\w+(?:, *\w+)*)\)"
        if isinstance(value, Portable) and (call := re.search(pattern, function.__doc__ or "")):
            return replace(value, documented=tuple(re.findall(r"\w+", call[1])))
        return value

    return {name: named(name, value) for name, value in args.items()}


def _watch(case: Case, function: Callable[..., Any], aspect: Aspect) -> None:
    (name, gradient), *rest = case.args.items()
    if not isinstance(gradient, Portable):
        raise CourseError(f"The aspect {aspect.name!r} watches `{name}`, which is not portable.")
    case.args[name] = replace(gradient, watched=True)
    if aspect.watch == "path":
        recorder = Recorder(gradient)
        function(recorder, *copy.deepcopy([value for _, value in rest]))
        calls = read_calls(recorder.log(), arguments=1)
        if calls is None:
            raise CourseError(
                f"The aspect {aspect.name!r} needs shorter runs, and a `{name}` of one argument."
            )
        case.path = np.array([point for point, _ in calls])


def _observe(assignment: Assignment, suite: Suite, mistake: Mistake) -> DrawnMistake | None:
    """None if these inputs do not expose the mistake, which `course audit` reports."""
    answers = LocalAnswers(assignment.namespace_with(suite.name, mistake))
    for drawn in suite.aspects:
        attempts = attempt(suite, drawn, answers)
        failed = [tried for tried in attempts if not tried.right]
        if not failed:
            continue
        if mistake.sign:
            re.compile(mistake.sign)
            return DrawnMistake(mistake.says, drawn.name, [], mistake.sign)
        if all(tried.outcome.error for tried in failed):
            raise CourseError(
                f"This mistake of {suite.name} only raises, as many others would, so it needs a "
                f"`sign`: {mistake.says}\n  It fails with: {failed[0].failure}"
            )
        return DrawnMistake(mistake.says, drawn.name, [tried.value for tried in attempts])
    return None
