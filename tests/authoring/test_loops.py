"""Training loops are judged alike on every seed, by the calls that they make."""

import json
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from lecture_lib.lessons.softmax import in_float32
from support import ASSIGNMENTS, grade, hand_in, run_course, submission

from autograder.authoring.suites import draw_suite
from autograder.course import Course
from lecture_lib.checking import visible_suite
from lecture_lib.judge import codec
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.call_log import read_calls
from lecture_lib.judge.records import Portable
from lecture_lib.judge.scoring import judge

LOOPS = tomllib.loads(Path(__file__).with_name("fresh_loops.toml").read_text(encoding="utf-8"))
HOME = {name: assignment for assignment in ASSIGNMENTS.values() for name in assignment.answers}


def body(name, label):
    entry = (LOOPS[name]["wrong"] | LOOPS[name]["right"])[label]
    if isinstance(entry, str):
        return entry
    text = LOOPS[name]["loop"]
    for old, new in zip(entry[::2], entry[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def answers(name, label):
    return LocalAnswers(HOME[name].namespace_with(name, body(name, label)))


@pytest.mark.parametrize("name", LOOPS)
def test_fresh_loops_get_the_same_points_on_every_seed(name):
    hidden = [draw_suite(HOME[name], name, f"loops {seed}", catalogue=False) for seed in range(50)]
    # Probes only word the message, and would take most of the time.
    suites = [replace(suite, probes=[]) for suite in (visible_suite(name), *hidden)]
    misjudged = {}
    for kind in ("wrong", "right"):
        for label in LOOPS[name][kind]:
            loop = answers(name, label)
            shares = {judge(suite, loop, with_example=False).share for suite in suites}
            if len(shares) > 1 or (shares == {1}) != (kind == "right"):
                misjudged[label] = shares
    assert misjudged == {}


@pytest.mark.parametrize(
    ("name", "label", "points", "told"),
    [
        ("minibatch_sgd", "slides by one row", 0, "batches overlap"),
        ("minibatch_sgd", "drops each batch's last row", 0, "fewer than `batch_size` rows"),
        ("minibatch_sgd", "draws from all rows but the last", 0, "in no batch at all"),
        ("minibatch_sgd", "decays the step", 0, "is not reached from"),
        ("minibatch_sgd", "shuffles once", 3.2, "new random order in every epoch"),
        ("minibatch_sgd", "stops at a move of 1e-8", 3.2, "no test for stopping early"),
        ("gradient_descent", "stops at a gradient of 1e-6", 2.4, "no test for stopping early"),
        ("subgradient_descent", "stops at a move of 1e-8", 2.4, "no test for stopping early"),
    ],
)
def test_a_wrong_loop_is_told_what_its_calls_show(name, label, points, told):
    suite = visible_suite(name)
    verdict = judge(suite, answers(name, label))
    assert verdict.points(suite.points) == points and told in verdict.message
    assert re.search(r"(steps due|steps taken|one right answer) =", verdict.example)


def test_every_function_handed_to_an_answer_takes_the_documented_names():
    documented = {
        ("gradient_descent", "gradient"): ["theta"],
        ("subgradient_descent", "gradient"): ["theta"],
        ("minibatch_sgd", "gradient"): ["W", "X_batch", "y_batch"],
        ("cross_validate", "fit"): ["X", "y", "lam"],
        ("cross_validate", "error"): ["theta", "X", "y"],
    }
    found = set()
    for name in HOME:
        for case in (case for group in visible_suite(name).aspects for case in group.cases):
            for args in (case.args, *(variant.changes for variant in case.variants)):
                for argument, function in args.items():
                    if isinstance(function, Portable):
                        names = documented[name, argument]
                        by_keyword = {keyword: keyword for keyword in reversed(names)}
                        assert function.in_order((), by_keyword) == tuple(names)
                        found.add((name, argument))
    assert found == set(documented)
    assert in_float32(lambda W, X, y: W + X * y)(y_batch=3, X_batch=2, W=1) == 7


def test_the_calls_reach_the_confined_grader(tmp_path):
    assignment_id, name = "01_logistic", "gradient_descent"
    run_course("init", tmp_path, assignment_id)
    course = Course.open(tmp_path)
    labels = {"printing": "prints progress", "early": "stops early and prints"}
    for student, label in labels.items():
        notebook = submission(assignment_id, {name: body(name, label)})
        hand_in(course, student, notebook, assignment_id)
    students = grade(course, "--jobs", 1, assignment_id=assignment_id)
    scores = {student: result["exercises"][name]["score"] for student, result in students.items()}
    assert scores == {"printing": 3, "early": 2.4}


@pytest.mark.parametrize(
    "log",
    [None, "text", [1.0], np.ones((2, 2))]
    + [np.array(n, float) for n in ([np.nan], [np.inf], [-1], [1, -1], [1, 9, 0], [9e9], [0, 1])],
)
def test_a_damaged_log_is_no_log(log):
    assert read_calls(log, arguments=1) is None


def test_check_data_of_format_1_still_judges():
    def as_format_1(record):
        return {
            k: v for k, v in record.items() if k not in ("watch", "path", "watched", "documented")
        }

    name = "gradient_descent"
    stored = json.loads(codec.dumps(visible_suite(name)), object_hook=as_format_1)
    suite = codec.loads(json.dumps(stored))
    assert judge(suite, answers(name, "recursion")).status == "passed"
    assert "one step too few" in judge(suite, answers(name, "one step short")).message
