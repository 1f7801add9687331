"""Each cell that waits for answers must run by itself once they pass, in whatever style.

COURSE_TEST_STYLES=0,1,2 tries each of the rubrics' right answers in turn. By default the quicker are mixed.
"""

import os
import random

import matplotlib.pyplot as plt
import pytest
from support import ASSIGNMENTS

import lecture_lib
from autograder.authoring.assignment import answered_name, checked_name, define

STYLES = os.environ.get("COURSE_TEST_STYLES", "mixed").split(",")


def run_without_pictures(assignment, answers):
    """As after Run All on a blank notebook, and then the answers."""
    plt.switch_backend("agg")
    namespace = {"__name__": "__main__", "display": lambda *_: None}
    for cell in assignment.cells:
        if cell.cell_type == "code" and not checked_name(cell):
            name = answered_name(cell)
            source = assignment.answer_cell(name, answers[name]) if name in answers else cell.source
            define([source], namespace)
            namespace["ready"] = lambda *_: False
    return namespace


def quick(bodies):
    """Nested loops make some cells take many seconds."""
    return [body for body in bodies if body.count("for ") < 2] or bodies


def waiting_cells(assignment):
    return [source for source in assignment.code if "if ready(" in source]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("assignment", ASSIGNMENTS.values(), ids=ASSIGNMENTS)
def test_each_waiting_cell_runs_alone_on_right_answers_in_other_styles(assignment, style, capsys):
    rng = random.Random(assignment.id)
    answers = {
        name: rng.choice(quick(e.right)) if style == "mixed" else e.right[int(style) % len(e.right)]
        for name, e in assignment.exercises.items()
        if e.right
    }
    namespace = run_without_pictures(assignment, answers)
    start = namespace | {"ready": lecture_lib.ready}
    for source in waiting_cells(assignment):
        namespace.clear()
        namespace.update(start)
        capsys.readouterr()
        define([source], namespace)
        plt.close("all")
        printed = capsys.readouterr().out
        assert "This cell waits" not in printed and printed.count("\n") < 200, source


@pytest.mark.parametrize("assignment", ASSIGNMENTS.values(), ids=ASSIGNMENTS)
def test_no_picture_is_drawn_from_a_partly_right_answer(assignment):
    for name, exercise in assignment.exercises.items():
        for mistake in (mistake for mistake in exercise.mistakes if mistake.keeps):
            namespace = assignment.namespace_with(name, mistake)
            assert not define([f"is_ready = ready({name})"], namespace)["is_ready"]
