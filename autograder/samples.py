"""Made-up submissions, for the demo, the tests and the benchmarks."""

import copy
import random
from collections.abc import Mapping

from nbformat import NotebookNode

from autograder.authoring.assignment import Assignment
from autograder.rubric import Mistake

Answer = str | Mistake


def solved(assignment: Assignment) -> dict[str, Answer]:
    return {name: assignment.solution_body(name) for name in assignment.exercises}


def typical_answers(
    assignment: Assignment, rng: random.Random, skill: float = 0.8
) -> dict[str, Answer]:
    """Each answer is right with probability `skill`, else a known mistake or now and then blank."""
    answers: dict[str, Answer] = {}
    for name, exercise in assignment.exercises.items():
        if rng.random() < skill or not exercise.mistakes:
            answers[name] = rng.choice([assignment.solution_body(name), *exercise.right])
        elif rng.random() < 0.85:
            # The mistakes listed first are the commoner ones.
            weights = [1 / rank for rank in range(1, len(exercise.mistakes) + 1)]
            answers[name] = rng.choices(exercise.mistakes, weights)[0]
    return answers


def with_own_keys(
    assignment: Assignment, answers: Mapping[str, Answer], key: str
) -> dict[str, Answer]:
    """The problems that these keys pick are left blank, since no general solution exists."""
    keyed = {name: e.key for name, e in assignment.exercises.items() if getattr(e, "key", "")}  # type: ignore[union-attr]
    kept = {name: answer for name, answer in answers.items() if name not in keyed}
    return kept | {variable: f"{variable} = {key!r}" for variable in keyed.values()}


def filled_in(
    blank: NotebookNode, assignment: Assignment, answers: Mapping[str, Answer], written: str = ""
) -> NotebookNode:
    """A copy of the student's notebook with these answers, and `written` under each question."""
    notebook = copy.deepcopy(blank)
    for cell in notebook.cells:
        kind, _, name = cell.id.partition("-")
        if kind == "answer" and name in answers:
            cell.source = assignment.answer_cell(name, answers[name])
        elif kind == "question" and written:
            cell.source = written
    return notebook
