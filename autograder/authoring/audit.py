"""Does a rubric do what its author meant? Right answers must pass and wrong ones be named."""

import builtins
import itertools
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from autograder.authoring.answer_cells import SOLUTION
from autograder.authoring.assignment import Assignment
from autograder.authoring.criteria import stated_total
from autograder.authoring.suites import VISIBLE_SEED, draw_suite
from autograder.files import read_text
from autograder.names import names_in
from lecture_lib.gradients import numerical_gradient
from lecture_lib.judge import codec
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.compare import same
from lecture_lib.judge.own_problems import for_key, parts_for
from lecture_lib.judge.records import Suite, Verdict
from lecture_lib.judge.scoring import attempt, judge

LAZY_BODIES = ("raise NotImplementedError()", "pass", "return 0", "return True", "return np.nan")


def notebook_problems(assignment: Assignment) -> Iterator[str]:
    """Slips that break no exercise, but would meet students or markers."""
    lines = read_text(assignment.path).splitlines()
    bound = {*vars(builtins), "display", "get_ipython"}
    if not any(names_in(source).opaque for source in assignment.code):
        handed_out = [names_in(SOLUTION.sub(r"\1pass", source)) for source in assignment.code]
        bound = bound.union(assignment.answers, *(names.binds for names in handed_out))
        for name in sorted({name for names in handed_out for name in names.reads} - bound):
            uses = (n for n, line in enumerate(lines, 1) if re.search(rf"^[^#]*\b{name}\b", line))
            yield (
                f"{assignment.path}, line {next(uses, 1)}: students would get a NameError, as no "
                f"cell of theirs defines `{name}`. Define it, or remove the cells that use it."
            )
    for cell in (cell for cell in assignment.cells if "question" in cell.metadata):
        total, points = stated_total(cell.source), cell.metadata["points"]
        if total is not None and not math.isclose(total, points):
            yield (
                f"{cell.metadata['question']}: its criteria add up to {total:g}, not to its "
                f"{points:g} points. Make them agree; until then they count as shares."
            )


def audit(assignment: Assignment, name: str, seeds: int) -> list[str]:
    """The problems of one exercise, on the visible inputs and on `seeds` hidden ones."""
    visible = codec.loads(codec.dumps(draw_suite(assignment, name, VISIBLE_SEED)))
    if visible.form and visible.own:
        return []
    if visible.form:  # it has no inputs, and students may get only its form
        found = suite_problems(assignment, draw_suite(assignment, name, "audit"))
        return [f"{name}: {problem}" for problem in found]
    problems = dict.fromkeys(suite_problems(assignment, visible), "visible")
    if visible.own:
        problems |= dict.fromkeys(_key_problems(assignment, visible, 10 * seeds), "other keys")
    for seed in range(seeds):
        hidden = draw_suite(assignment, name, f"audit {seed}")
        for problem in (
            *suite_problems(assignment, hidden, shown=False),
            *_memorising(visible, hidden),
        ):
            problems.setdefault(problem, f"seed {seed}")
    return [f"{name} ({where}): {problem}" for problem, where in problems.items()]


def suite_problems(assignment: Assignment, suite: Suite, shown: bool = True) -> Iterator[str]:
    """Only a suite whose inputs are `shown` has its examples written out, which is slow."""
    exercise = assignment.exercises[suite.name]

    def verdict_on(answer: Any) -> Verdict:
        answers = LocalAnswers(assignment.namespace_with(suite.name, answer))
        return judge(suite, answers, with_example=shown)

    for number, body in enumerate([assignment.solution_body(suite.name), *exercise.right]):
        if (verdict := verdict_on(body)).status != "passed":
            which = f"right answer {number}" if number else "the reference"
            yield f"{which} is refused: {verdict.message}"
    for body in LAZY_BODIES if assignment.answers[suite.name].kind == "function" else ():
        if verdict_on(body).share:
            yield f"the answer `{body}` earns points"
    if (starter := assignment.answers[suite.name].starter) and verdict_on(starter).share:
        yield "the starter earns points: it must give a wrong result on the first aspect"
    for mistake in exercise.mistakes:
        verdict = verdict_on(mistake)
        if verdict.status == "passed":
            yield f"this mistake passes: {mistake.says}"
        elif verdict.cause != mistake.says:
            yield f"the mistake «{mistake.says}» is told «{verdict.message}»"
        elif abs(verdict.share - mistake.keeps) > 1e-9:
            yield f"this mistake keeps {verdict.share:g}, not {mistake.keeps:g}: {mistake.says}"


def _key_problems(assignment: Assignment, suite: Suite, count: int) -> Iterator[str]:
    own, worked = suite.own, LocalAnswers(assignment.reference)
    assert own
    keys = {repr(parts_for(own, key)): key for key in map(str, range(count))}.values()
    if len(keys) < min(count / 2, 50):
        yield "too many keys pick the same loss"
    for key in keys:
        keyed, loss = for_key(suite, key), partial(own.loss, parts_for(own, key))
        if all(tried.right for tried in attempt(keyed, keyed.aspects[0], worked)):
            yield "the worked answer earns points"
        for case in keyed.aspects[0].cases:
            point, *rest = case.args.values()
            coarse = numerical_gradient(lambda at, f=loss, rest=rest: f(at, *rest), point, 3e-6)  # type: ignore[misc]
            if not (np.isfinite(coarse).all() and same(coarse, case.expected, suite.tolerance / 4)):
                yield "the measured gradient is unsteady: an input lies on or near a kink"


def _memorising(visible: Suite, hidden: Suite) -> Iterator[str]:
    """Answers that return the visible results: looked up by input, or replayed in order."""
    if visible.driver:
        return
    cases = [case for aspect in visible.aspects for case in aspect.cases]
    table = {codec.dumps(list(case.args.values())): case.expected for case in cases}
    replay = itertools.cycle(cases)
    for answer in (
        lambda *args: table.get(codec.dumps(list(args))),
        lambda *_: next(replay).expected,
    ):
        if judge(hidden, LocalAnswers({hidden.name: answer}), with_example=False).share:
            yield "hard-coding the visible values earns points"
