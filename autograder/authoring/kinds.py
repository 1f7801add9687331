"""What differs between the kinds of exercise when a suite is drawn."""

import ast
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.authoring.assignment import Assignment
from autograder.errors import CourseError
from autograder.rubric import Choice, Exercise, Key, Value
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.own_problems import WORKED_KEY
from lecture_lib.judge.records import (
    READ_VARIABLE,
    Case,
    DrawnAspect,
    DrawnMistake,
    Form,
    OwnLoss,
    Portable,
    Suite,
)
from lecture_lib.judge.stated import form_of, read_choice
from lecture_lib.judge.structures import Opaque, parts_of, plain


@dataclass(frozen=True)
class Callee:
    """An answer that is called on inputs. A class is called through a `driver`."""

    function: Callable[..., Any]
    names: list[str]  # of its arguments
    driver: Portable | None = None

    def arguments(self, values: tuple[Any, ...]) -> dict[str, Any]:
        if self.driver and len(values) == len(self.names):
            return dict(zip(self.names, values))
        if not self.driver:
            return dict(inspect.signature(self.function).bind(*values).arguments)
        raise TypeError(f"{len(values)} values were given")


def callee_of(assignment: Assignment, exercise: Exercise) -> Callee:
    name, answer = exercise.name, assignment.reference[exercise.name]
    if not exercise.calls:
        return Callee(answer, list(inspect.signature(answer).parameters))
    lines, names = [], dict[str, None]()
    for position, text in enumerate(exercise.calls):
        head, arguments = _read_call(name, text)
        if (head == name) != (position == 0):
            raise CourseError(
                f'The `calls` of {name} begin with its constructor, as "{name}(...)".'
            )
        names |= dict.fromkeys(arguments)
        lines.append(
            f"_made = _class{text.removeprefix(name)}"
            if not position
            else f"_{position} = _made.{text}"
        )
    results = ", ".join(f"_{exercise.calls.index(text)}" for text in compared_calls(exercise))
    body = "".join(f"\n    {line}" for line in (*lines, f"return {results}"))
    driver = Portable("calls", f"def calls({', '.join(['_class', *names])}):{body}", {})
    return Callee(lambda *values: driver(answer, *values), list(names), driver)


def compared_calls(exercise: Exercise) -> list[str]:
    """By default only the last."""
    if unknown := [part for part in exercise.parts if part not in exercise.calls[1:]]:
        raise CourseError(
            f"The `parts` of {exercise.name} must be among its `calls`, unlike {unknown[0]!r}."
        )
    return list(exercise.parts or exercise.calls[-1:])


def _read_call(exercise: str, text: str) -> tuple[str, list[str]]:
    try:
        node = ast.parse(text, mode="eval").body
    except SyntaxError:
        node = ast.Constant(None)
    match node:
        case ast.Name(id=head):
            return head, []
        case ast.Call(func=ast.Name(id=head), args=args, keywords=keywords):
            found = [n for a in (*args, *keywords) for n in ast.walk(a) if isinstance(n, ast.Name)]
            return head, [name.id for name in found if name.id != "np"]
    raise CourseError(
        f'{exercise} has the call {text!r}. Write each as "fit(X, y)", or an attribute as "w".'
    )


def require_comparable(name: str, result: Any) -> None:
    if result is None:
        raise CourseError(
            f"The reference {name} gives None, so there is nothing to compare. Add a `return`. For "
            "a class, end `calls` with one that gives a result."
        )
    pending = [result]
    while pending:
        if isinstance(part := pending.pop(), Opaque):
            raise CourseError(
                f"The result of {name} holds a {part[1:-1]}, which cannot be compared. Return "
                "numbers, arrays, strings, lists, tuples, dicts, sets or pandas tables."
            )
        pending += parts_of(part)


def own_loss(assignment: Assignment, name: str) -> OwnLoss:
    key = assignment.exercises.get(name)
    if not isinstance(key, Key):
        raise CourseError(f"{assignment.rubric_path} has no Key called {name}. Add it.")
    if assignment.reference[name] != WORKED_KEY:
        raise CourseError(f'The answer cell of {name} must be `{name} = "{WORKED_KEY}"`.')
    return OwnLoss(name, key.pick, key.loss, key.statement)


def stated_suite(assignment: Assignment, exercise: Value | Choice | Key, visible: bool) -> Suite:
    name, expected = exercise.name, plain(assignment.reference[exercise.name])
    require_comparable(name, expected)
    suite = Suite(name, float(exercise.points), list(exercise.hints), [], [], [], [], 0, [])
    suite.driver = READ_VARIABLE
    if isinstance(exercise, Key):
        suite.form, suite.own = Form(), own_loss(assignment, name)
        return suite
    if isinstance(exercise, Choice):
        reasons = {str(option): reason for option, reason in exercise.reasons.items()}
        suite.form = Form(options=list(reasons), several=isinstance(expected, list | tuple))
        if (expected := read_choice(expected, list(reasons))) is None or not (
            suite.form.several or len(expected) == 1
        ):
            raise CourseError(
                f"The answer cell of {name} must give one of {', '.join(reasons)} as a string, or "
                "a list of them if several may hold."
            )
        explained = {option for option, reason in reasons.items() if reason}
        if explained & {*expected} and reasons.keys() - explained - {*expected}:
            raise CourseError(
                f"The rubric of {name} says why the answer, {', '.join(expected)}, is wrong, and "
                "gives no reason against another option. Correct the answer cell or the `options`."
            )
        wrong = [
            (f"({option}) {reason or 'That one does not hold.'}", option)
            for option, reason in reasons.items()
            if option not in expected
        ]
    else:
        suite.form, suite.tolerance, wrong = form_of(expected), exercise.tolerance, []
        for mistake in exercise.mistakes:
            answers = LocalAnswers(assignment.namespace_with(name, mistake))
            wrong.append((mistake.says, answers.call(name, [[]], READ_VARIABLE)[0].value))
    if not (visible and exercise.points):
        suite.aspects = [DrawnAspect("value", 1, "", [Case({}, expected)])]
        suite.mistakes = [DrawnMistake(says, "value", [value]) for says, value in wrong]
    return suite
