"""Does a rubric do what its author meant? Right answers must pass and wrong ones be named."""

import itertools
from collections.abc import Iterator
from typing import Any

from autograder.authoring.assignment import Assignment
from autograder.authoring.suites import VISIBLE_SEED, draw_suite
from lecture_lib.judge import codec
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.records import Suite, Verdict
from lecture_lib.judge.scoring import judge


def audit(assignment: Assignment, name: str, seeds: int) -> list[str]:
    """The problems of one exercise, on the visible inputs and on `seeds` hidden ones."""
    visible = codec.loads(codec.dumps(draw_suite(assignment, name, VISIBLE_SEED)))
    problems = dict.fromkeys(suite_problems(assignment, visible), "visible")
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
    for body in ("raise NotImplementedError()", "pass", "return 0", "return True", "return np.nan"):
        if verdict_on(body).share:
            yield f"the answer `{body}` earns points"
    for mistake in exercise.mistakes:
        verdict = verdict_on(mistake)
        if verdict.status == "passed":
            yield f"this mistake passes: {mistake.says}"
        elif verdict.cause != mistake.says:
            yield f"the mistake «{mistake.says}» is told «{verdict.message}»"
        elif abs(verdict.share - mistake.keeps) > 1e-9:
            yield f"this mistake keeps {verdict.share:g}, not {mistake.keeps:g}: {mistake.says}"


def _memorising(visible: Suite, hidden: Suite) -> Iterator[str]:
    """Answers that return the visible results: looked up by input, or replayed in order."""
    cases = [case for aspect in visible.aspects for case in aspect.cases]
    table = {codec.dumps(list(case.args.values())): case.expected for case in cases}
    replay = itertools.cycle(cases)
    for answer in (
        lambda *args: table.get(codec.dumps(list(args))),
        lambda *_: next(replay).expected,
    ):
        if judge(hidden, LocalAnswers({hidden.name: answer}), with_example=False).share:
            yield "hard-coding the visible values earns points"
