"""The experiments that find a learner's faulty line, and what they must leave alone."""

import json
import random
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from answer_sets import examined, is_on_a_faulty_line, read_answers
from support import ASSIGNMENTS

from autograder.authoring.assignment import define
from lecture_lib import checking
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.scoring import judge
from lecture_lib.judge.watchdog import Overdue, time_limit
from lecture_lib.messages import verdict_bundle

LOGISTIC = ASSIGNMENTS["01_logistic"]
SUMMED = "z = X @ theta\np = sigmoid(z)\nreturn X.T @ (p + y) / len(y)"


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(checking, "SEARCH_SECONDS", 6)
    checking._hints_shown.clear()


def notebook(*cells, **answers):
    written = [LOGISTIC.answer_cell(name, body) for name, body in answers.items()]
    return define([*LOGISTIC.reference_cells, *written, *cells])


def said(namespace, code, capsys):
    define([code], namespace)
    return capsys.readouterr().out


def test_each_kind_of_messy_answer_is_told_its_line_and_its_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "SEARCH_SECONDS", 30)  # so that a busy machine finds the same
    for answer in read_answers(Path(__file__).with_name("messy_answers.toml"), tmp_path):
        verdict = examined(answer)
        text = verdict_bundle(answer["exercise"], verdict)["text/plain"]
        if answer["is_right"]:
            assert verdict.status == "passed" and "scikit" not in text, text
            continue
        assert is_on_a_faulty_line(answer, verdict) and answer["told"] in text, text
        assert not any(inner in text for inner in ("Portable", "Recorder", "bowl(", "pull("))
        if answer["suite"].is_plain:
            assert not any(word in text for word in ("axis", "shape", "np.", "array(")), text


def test_the_check_marks_the_part_and_only_the_last_hint_repairs_it(capsys):
    namespace = notebook(logistic_gradient=SUMMED)
    checked = said(namespace, "check(logistic_gradient)", capsys)
    assert "    return X.T @ (p + y) / len(y)\n                    ^\n" in checked
    assert "`z` has a value that a right answer also computes" in checked
    hints = [said(namespace, 'hint("logistic_gradient")', capsys) for _ in range(3)]
    assert "`p + y` is `[" in hints[0]
    assert ["(p - y)" in text for text in (checked, *hints)] == [False, False, False, True]


def test_a_right_value_shows_where_no_small_edit_can(capsys):
    body = "p = np.cos(3 * X[:, 1] * theta[0])\nerrors = p - y\nreturn X.T @ errors / len(y)"
    checked = said(notebook(logistic_gradient=body), "check(logistic_gradient)", capsys)
    assert "    p = np.cos(" in checked and "With a right value in its place" in checked


def test_experiments_change_nothing_of_the_learners(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    body = f"""
import matplotlib.pyplot as plt
calls.append(rng.random() + np.random.rand() + random.random())
table[0] += 1
print("called")
plt.figure()
try:
    open(f"{{len(calls)}}.txt", "w").close()
except OSError:
    pass
{SUMMED}"""
    setup = "import random\ncalls, table, rng = [], np.zeros(2), np.random.default_rng(0)"

    def after(run):
        np.random.seed(0), random.seed(0), plt.close("all")
        for path in tmp_path.iterdir():
            path.unlink()
        namespace = notebook(setup, logistic_gradient=body)
        suite = checking.visible_suite("logistic_gradient")
        verdict = run(suite, LocalAnswers(namespace))
        state = [len(namespace["calls"]), namespace["table"][0], namespace["rng"].random()]
        state += [np.random.rand(), random.random(), len(plt.get_fignums()), sorted(namespace)]
        return verdict, [*state, sorted(tmp_path.iterdir()), capsys.readouterr(), verdict.share]

    monkeypatch.setattr(checking, "_against_own_loss", lambda *_: "")
    (plain, before), (located, now) = after(judge), after(checking.examine)
    plt.close("all")
    assert located.places and not plain.places and now == before


@pytest.mark.parametrize(
    "loop",
    [
        "while done < iterations:\n    theta = theta - step * gradient(theta)",
        "while done < iterations:\n    try:\n        theta = theta - step * gradient(theta)\n    except Exception:\n        pass",
    ],
)
def test_an_endless_loop_is_ended_and_pointed_at(loop, capsys):
    namespace = notebook(gradient_descent=f"theta, done = theta0, 0\n{loop}\nreturn theta")
    checked = said(namespace, "points = check(gradient_descent)", capsys)
    assert "did not finish" in checked and "    while done < iterations:\n" in checked
    assert namespace["points"] == 0
    assert "waits for" in said(namespace, "ready(gradient_descent)", capsys)


def test_no_experiment_is_run_on_a_list_that_holds_itself(monkeypatch):
    depths = []

    def stacked(rows):
        depths.append(any(row is rows or any(part is rows for part in row) for row in rows))
        return [0] * len(rows)

    body = "rows = []\nfor x in X:\n    rows.append([v for v in x])\nreturn stacked(rows)"
    namespace = notebook(predict=body) | {"stacked": stacked}
    monkeypatch.setattr(checking, "SEARCH_SECONDS", 1)
    define([LOGISTIC.answer_cell("predict", body), "check(predict)"], namespace)
    assert len(depths) > 30 and not any(depths)


def test_the_time_limit_outlasts_a_bare_except_and_then_keeps_quiet():
    caught = 0
    with pytest.raises(Overdue), time_limit(0.05):
        while caught < 2:
            try:
                while True:
                    pass
            except Overdue:
                caught += 1
        while True:
            pass
    time.sleep(0.15)


@pytest.mark.parametrize(
    ("cell", "told"),
    [
        ("def sigmiod(z):\n    return z", "You have a function called `sigmiod`"),
        (
            "_ih = ['def sigmoid(z):\\n    return 1 / (1 + z']",
            "could not read the line `return 1 /",
        ),
        ("", "Then run that cell"),
    ],
)
def test_an_answer_that_seems_unwritten_is_told_why(cell, told, capsys):
    namespace = notebook(cell, sigmoid="raise NotImplementedError()")
    assert told in said(namespace, "check(sigmoid)", capsys)


def test_a_broken_helper_gets_the_blame_and_the_hint(capsys):
    checked = said(notebook("sigmoid = sigmoid(0)"), "check(logistic_gradient)", capsys)
    assert "`sigmoid` is no longer a function" in checked and "hint(sigmoid)" in checked


def test_a_nearly_exact_result_keeps_most_of_its_points():
    rounded = "return round(float(np.mean(np.logaddexp(0, (1 - 2 * y) * (X @ theta)))), {})"
    for digits, points in ((9, 4), (4, 3), (1, 0)):
        namespace = notebook("points = check(logistic_loss)", logistic_loss=rounded.format(digits))
        assert namespace["points"] == points


def test_the_right_values_hold_no_code():
    def leaves(value):
        return [leaf for part in value for leaf in leaves(part)] if type(value) is list else [value]

    for name in (name for assignment in ASSIGNMENTS.values() for name in assignment.exercises):
        for aspect in checking.visible_suite(name).aspects:
            texts = [leaf for leaf in leaves(aspect.right_values) if isinstance(leaf, str)]
            assert not [text for text in texts if "np." in text or "lambda" in text]
            assert all(len({json.dumps(f) for f in forms[1:]}) > 1 for forms in aspect.right_values)
