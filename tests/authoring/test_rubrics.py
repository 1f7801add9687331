"""Every rubric, held against its own right and wrong answers."""

import pytest
from support import ASSIGNMENTS, ROOT, run_course

from autograder.authoring.audit import audit, suite_problems
from autograder.authoring.criteria import read_model_answer, stated_total
from lecture_lib.checking import visible_suite

EXERCISES = [(a.id, name) for a in ASSIGNMENTS.values() for name in a.exercises]
QUESTIONS = [c for a in ASSIGNMENTS.values() for c in a.cells if "question" in c.metadata]


@pytest.mark.parametrize(("assignment_id", "name"), EXERCISES)
def test_right_answers_pass_and_mistakes_are_named(assignment_id, name):
    assignment = ASSIGNMENTS[assignment_id]
    exercise = assignment.exercises[name]
    if not visible_suite(name).own:
        assert len(exercise.right) >= 3 and len(exercise.mistakes) >= 2 and len(exercise.hints) >= 3
        assert list(suite_problems(assignment, visible_suite(name))) == []
    assert audit(assignment, name, seeds=20) == []


def test_the_course_is_complete():
    mistakes = {
        m.says for a in ASSIGNMENTS.values() for e in a.exercises.values() for m in e.mistakes
    }
    assert len(ASSIGNMENTS) == 11
    assert len(EXERCISES) >= 50 and len(QUESTIONS) >= 16 and len(mistakes) >= 140


@pytest.mark.parametrize("cell", QUESTIONS, ids=lambda cell: cell.metadata.question)
def test_a_question_has_short_criteria_that_add_up_to_its_points(cell):
    assert stated_total(cell.source) == cell.metadata.points
    criteria = read_model_answer(cell.source, cell.metadata.points).criteria
    assert 2 <= len(criteria) == cell.source.partition("\nMarking:")[2].count("\n- ") <= 9
    assert all(len(criterion.text) <= 90 for criterion in criteria)


def test_the_committed_notebooks_are_current():
    run_course("build", "--check", "--course", ROOT)
