"""A problem of one's own: each key has its own answer, and only a derived one counts."""

import json

import pytest
from support import ASSIGNMENTS, grade, hand_in, run_course, submission

from autograder.authoring.assignment import define
from autograder.course import Course
from autograder.rubric import Key
from lecture_lib.checking import visible_suite
from lecture_lib.judge.own_problems import parts_for

A, NAME = "01_logistic", "my_logistic_gradient"
LOGISTIC = ASSIGNMENTS[A]
BY_HAND = """
def loss(t):
    u = (2 * y - 1) * (X @ t) - 0.25
    return np.mean(np.where(y == 1, 4, 1) * np.log1p(0.7 * np.logaddexp(0, -u)) / 0.7)
"""
MEASURING = [
    "from lecture_lib import numerical_gradient\n"
    "return numerical_gradient(lambda t: own_loss('key_1')(t, X, y), theta)",
    BY_HAND
    + "return [(loss(theta + h) - loss(theta - h)) / 2e-5 for h in 1e-5 * np.eye(len(theta))]",
    BY_HAND + "from scipy.optimize import approx_fprime\nreturn approx_fprime(theta, loss)",
]


def derived_for(key):
    """The worked answer with this key's numbers, which will do if its cost has the same form."""
    parts = parts_for(visible_suite(NAME).own, key)
    assert parts["cost"] == "softened"
    body = (
        LOGISTIC.solution_body(NAME).replace("0.25", "MARGIN").replace("0.7", str(parts["power"]))
    )
    return body.replace("MARGIN", str(parts["margin"])).replace(
        "1, 4, 1", f"1, {parts['weight']}, 1"
    )


OWN = visible_suite(NAME).own
KEY = next(k for k in map(str, range(100, 200)) if parts_for(OWN, k)["cost"] == "softened")


def checked(key, body, capsys):
    cells = [f"key_1 = {key!r}", LOGISTIC.answer_cell(NAME, body), f"points = check({NAME})"]
    return define([*LOGISTIC.reference_cells, *cells])["points"], capsys.readouterr().out


@pytest.mark.parametrize("name", sorted(ASSIGNMENTS.keys() - {"00_numpy", "10_project"}))
def test_it_carries_a_fifth_of_the_automatic_points(name):
    exercises = ASSIGNMENTS[name].exercises.values()
    assert sum(isinstance(exercise, Key) for exercise in exercises) == 1
    own = sum(exercise.points for exercise in exercises if getattr(exercise, "key", ""))
    assert 5 * own >= sum(exercise.points for exercise in exercises)


def test_a_key_is_the_same_however_it_is_typed(capsys):
    for key in (KEY, int(KEY), f" {KEY} "):
        assert checked(key, derived_for(KEY), capsys)[0] == 4
    points, said = checked(None, derived_for(KEY), capsys)
    assert points == 0 and "There is no key in `key_1`" in said


def test_a_slip_in_the_derivation_gets_its_line(capsys):
    points, said = checked(KEY, derived_for(KEY).replace(" * s)", ")"), capsys)
    assert points == 0 and "One small change" in said


@pytest.mark.parametrize("body", MEASURING)
def test_finite_differences_earn_nothing(body, capsys):
    points, said = checked("worked example", body, capsys)
    assert points == 0 and "The points are for deriving it" in said


def test_a_copy_is_wrong_or_carries_a_key_that_is_reported(tmp_path):
    run_course("init", tmp_path, A)
    course, own = Course.open(tmp_path), {NAME: derived_for(KEY)}
    for student, answers in {
        "author": own | {"key_1": f"key_1 = {KEY}"},
        "took_both": own | {"key_1": f"key_1 = ' {KEY}'"},
        "took_the_code": own | {"key_1": "key_1 = 'mine'"},
        "published": {},
        "published_code": {"key_1": "key_1 = 'another'"},
        "measured": {NAME: MEASURING[1]},
    }.items():
        hand_in(course, student, submission(A, answers, written=student))
    scores = {s: result["exercises"][NAME]["score"] for s, result in grade(course).items()}
    assert [s for s in sorted(scores) if scores[s]] == ["author", "published", "took_both"]
    run_course("similar", A, "--course", tmp_path, "--json", tmp_path / "similar.json")
    found = json.loads((tmp_path / "similar.json").read_text())
    (group,) = (group for group in found["groups"] if "key" in group["evidence"])
    assert {"author", "took_both"} <= set(group["students"]) and "published" in found["published"]
