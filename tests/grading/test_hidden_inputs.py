"""Whatever an answer does with the hidden inputs, they do not come back in what is shown."""

import json
import shutil

import pytest
from edits import add, cell, without_demonstrations
from support import grade, hand_in, submission

from autograder.course import SEED_FILE, Course
from autograder.records.office import open_office
from lecture_lib.checking import visible_suite

KEEP = "SEEN.extend(np.ravel(z).tolist())\n"
RIGHT = "return 1 / (1 + np.exp(-z))"
TELL = "'77%04d%04d' % tuple(round(100 * abs(x)) for x in SEEN[:2])"


def telling(later="", sigmoid=RIGHT, **answers):
    notebook = submission(answers={"sigmoid": KEEP + sigmoid, **answers})
    cell(notebook, "answer-sigmoid").source += f"\nSEEN = []\ndef tell(): return {TELL}"
    cell(notebook, "answer-predict").source += f"\n{later}"
    return without_demonstrations(notebook)


TELLERS = {
    "prints": telling("print('half is', 1 / 2)\nprint(tell())"),
    "scratch cell": add(telling(), "tell()"),
    "raises in a cell": telling("raise ValueError(tell())", predict="return 0"),
    "imports": telling("__import__('m' + tell())", predict="return 0"),
    "syntax error": telling("del predict\nraise SyntaxError(tell())"),
    "through a file": telling(
        "open('f', 'a').write(tell())\nprint(open('f').read())",
    ),
    "raises at once": telling(sigmoid="raise ValueError(tell())"),
    "raises later": telling(predict="raise ValueError(tell())"),
    "type name": telling(predict="X @ theta\nreturn type(tell(), (), {})()"),
    "error's name": telling(predict="raise type(tell(), (Exception,), {})"),
    "text": telling(predict="X @ theta\nreturn tell()"),
    "variable's name": telling(
        "globals()['v' + tell()] = 0\nexec(f'def predict(theta, X): return v{tell()} + X * theta')"
    ),
    "shape": telling(sigmoid="return np.zeros((0, int(tell())))"),
}


def told(suite):
    """What `tell()` gives once it has seen this suite's first input."""
    return eval(TELL, {"SEEN": entries(suite.aspects[0].cases[0].args["z"])})


def entries(value):
    return value.ravel().tolist() if hasattr(value, "ravel") else [value]


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = Course.open(shutil.copytree(pristine_course, tmp_path_factory.mktemp("tell") / "c"))
    (course.root / SEED_FILE).write_text("a seed that stays the same")
    for name, notebook in TELLERS.items():
        hand_in(course, name, notebook)
    groups = visible_suite("sigmoid").aspects
    known = [x for group in groups for case in group.cases for x in entries(case.args["z"])]
    picky = telling(sigmoid=f"if not set(SEEN) <= set({known}): raise KeyError(tell())\n{RIGHT}")
    hand_in(course, "only on hidden inputs", picky)
    hand_in(course, "crash", telling(predict="return X @ theta[1:] > 0"))
    with open_office(course) as office:
        job, _ = office.ledger("01_logistic").job
    secret = told(job.suites["sigmoid"])
    assert secret != told(visible_suite("sigmoid"))
    shown = {}
    for options in ((), ("--full", "--force")):
        students = grade(course, "--jobs=1", *options)
        for name, result in students.items():
            notebook = course.autograded(name, "01_logistic") / "01_logistic.ipynb"
            shown[name] = shown.get(name, "") + json.dumps(result) + notebook.read_text()
    return students, shown, secret


@pytest.mark.parametrize("name", [*TELLERS, "only on hidden inputs"])
def test_no_hidden_input_is_shown(graded, name):
    _, shown, secret = graded
    assert secret not in shown[name]


def test_what_the_code_says_of_visible_inputs_is_still_shown(graded):
    students, shown, _ = graded
    assert "half is 0.5" in shown["prints"]
    assert told(visible_suite("sigmoid")) in shown["raises at once"]
    crash = students["crash"]["exercises"]["predict"]
    assert "matmul" in crash["message"] and "X @ theta[1:]" in crash["line"]
    assert "KeyError" in students["only on hidden inputs"]["exercises"]["sigmoid"]["message"]
