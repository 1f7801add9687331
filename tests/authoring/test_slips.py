"""Wrong answers that no rubric lists: each loses its points, and the check finds its line."""

import pytest
from answer_sets import slips_of
from support import ASSIGNMENTS

from autograder.authoring.suites import draw_suite
from lecture_lib import checking
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.scoring import judge

EXERCISES = [(a.id, name) for a in ASSIGNMENTS.values() for name in a.exercises if slips_of(name)]


@pytest.mark.parametrize(("assignment_id", "name"), EXERCISES)
def test_a_slip_costs_the_same_on_every_seed_and_is_found(assignment_id, name, monkeypatch):
    assignment, visible = ASSIGNMENTS[assignment_id], checking.visible_suite(name)
    hidden = [draw_suite(assignment, name, f"slip {seed}", catalogue=False) for seed in range(3)]
    for slip, found in slips_of(name):
        answers = LocalAnswers(assignment.namespace_with(name, slip))
        shares = [judge(suite, answers, with_example=False).share for suite in (visible, *hidden)]
        assert shares == pytest.approx([slip.keeps] * 4), slip
        if found == "repair":  # the others would use up all the time that they are given
            monkeypatch.setattr(checking, "SEARCH_SECONDS", 8)
            assert "makes your answer right" in checking.examine(visible, answers).conclusion, slip
