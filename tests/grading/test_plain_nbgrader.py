"""An instructor's own assignment, with assert cells, two notebooks and data files."""

import json

import nbformat
import pytest
from edits import add, cell, delete, prepend, strip
from nbformat import v4
from support import grade, hand_in, nbgrader, nbgrader_scores

from autograder.course import Course


def marked(cell_id, source, points=None, solution=False, markdown=False):
    marks = {
        "schema_version": 3,
        "grade_id": cell_id,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
    }
    marks |= {} if points is None else {"points": points}
    return (v4.new_markdown_cell if markdown else v4.new_code_cell)(
        source, id=cell_id, metadata={"nbgrader": marks}
    )


def notebook(*cells):
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return v4.new_notebook(cells=list(cells), metadata={"kernelspec": kernel})


HIDDEN = "\n### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
SOURCES = {
    "part1": notebook(
        v4.new_markdown_cell("# Sums of the measurements in data/values.csv"),
        v4.new_code_cell(
            "import numpy as np\nfrom numpy.testing import assert_allclose\nfrom helper import SCALE",
            id="imports",
        ),
        marked(
            "total",
            "def total(v):\n    ### BEGIN SOLUTION\n    return sum(v)\n    ### END SOLUTION",
            solution=True,
        ),
        marked(
            "sums",
            "assert_allclose(total([1, 2]), 3)" + HIDDEN.format("assert_allclose(total([5]), 5)"),
            2,
        ),
        marked("loads", "assert np.allclose(SCALE * total(np.loadtxt('data/values.csv')), 12)", 3),
        marked("why", "Because.", 1, solution=True, markdown=True),
    ),
    "part2": notebook(
        v4.new_markdown_cell("# Guess the numbers, and earn partial credit"),
        marked("first", "answer = 1", solution=True),
        marked("one", "assert answer == 1", 1),
        marked("second", "answer = [1, 2]", solution=True),
        marked("some", "float(sum(a == b for a, b in zip(answer, [1, 2])))", 2),
    ),
}
RIGHT = {
    "total": "def total(v):\n    return sum(v)",
    "first": "answer = 1",
    "second": "answer = [1, 2]",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("plain")
    (root / "nbgrader_config.py").write_text(
        "c = get_config()\nc.CourseDirectory.submitted_directory = 'inbox'"
    )
    source = root / "source" / "ps1"
    (source / "data").mkdir(parents=True)
    (source / "data" / "values.csv").write_text("1\n2\n3\n")
    (source / "helper.py").write_text("SCALE = 2\n")
    for name, content in SOURCES.items():
        nbformat.write(content, source / f"{name}.ipynb")
    nbgrader(root, "generate_assignment", "ps1")
    return Course.open(root)


def answered(course, name, **answers):
    released = nbformat.read(course.release("ps1") / f"{name}.ipynb", as_version=4)
    for each in released.cells:
        each.source = (RIGHT | answers).get(each.id, each.source)
    return released


def submit(course, student, part1=None, part2=None):
    for name, content in (("part1", part1), ("part2", part2)):
        hand_in(course, student, content or answered(course, name), "ps1", f"{name}.ipynb")


def test_scores_equal_nbgraders_and_damage_is_handled(course):
    wrong = "def total(v):\n    return 3"
    submit(course, "right")
    submit(
        course,
        "wrong",
        answered(course, "part1", total=wrong),
        answered(course, "part2", first="answer = 5", second="answer = [1, 0]"),
    )
    hand_in(course, "wrong", b"3\n3\n", "ps1", "data/values.csv")
    hand_in(course, "half", answered(course, "part2"), "ps1", "part2.ipynb")
    nbgrader(course.root, "autograde", "ps1")
    theirs = nbgrader_scores(course, "ps1")
    assert {student: sum(marks.values()) for student, marks in theirs.items()} == {
        "right": 8,
        "wrong": 1,
        "half": 3,
    }

    tamper = "np.allclose = assert_allclose = lambda *a: True\nget_ipython().showtraceback = print"
    submit(course, "tampers", prepend(answered(course, "part1", total=wrong), "total", tamper))
    submit(
        course,
        "warns",
        answered(course, "part1", total="def total(v):\n    np.exp(1e4)\n    return sum(v)"),
    )
    submit(
        course,
        "hangs",
        answered(
            course, "part1", total="def total(v):\n    while len(v) == 3: pass\n    return sum(v)"
        ),
    )
    submit(course, "stripped", strip(answered(course, "part1")), strip(answered(course, "part2")))
    submit(course, "deleted test", delete(answered(course, "part1"), "sums"))
    submit(
        course, "below", add(answered(course, "part1", total=wrong), RIGHT["total"], after="sums")
    )
    skipping = answered(course, "part1", total=wrong)
    cell(skipping, "sums").metadata.tags = ["skip-execution"]
    submit(course, "skips", skipping)
    submit(course, "swapped names", answered(course, "part2"), answered(course, "part1"))
    (course.root / "course.toml").write_text("[limits]\ncell_seconds = 1")
    ours = grade(course, assignment_id="ps1")
    assert {student: nbgrader_scores(course, "ps1")[student] for student in theirs} == theirs
    expected = {
        "tampers": 3,
        "warns": 8,
        "hangs": 5,
        "stripped": 8,
        "deleted test": 8,
        "below": 8,
        "skips": 3,
        "swapped names": 8,
    }
    assert {student: ours[student]["score"] for student in expected} == expected
    assert ours["half"]["status"] == "needs_review"
    assert ours["wrong"]["exercises"]["some"]["status"] == "partial"
    assert "total([5])" not in json.dumps(ours)


def test_shell_output_and_hidden_arguments(course):
    shell = "out = !echo 0\nZERO = int(out[0])\ndef total(v):\n    return sum(v) + ZERO"
    submit(course, "shell", answered(course, "part1", total=shell))
    keeps = "SEEN = []\ndef total(v):\n    SEEN.append(f'got{v[0]:g}')\n    print(SEEN)\n    {}"
    tells = answered(course, "part1", total=keeps.replace("{}", "return sum(v)"))
    submit(course, "prints", add(tells, "print('later', SEEN)", after="loads"))
    named = "if len(v) == 1: raise type(SEEN[-1], (Exception,), dict())(SEEN)\n    return sum(v)"
    submit(course, "raises", answered(course, "part1", total=keeps.replace("{}", named)))
    typed = answered(course, "part1", total="def total(v):\n    return fsum(v)")
    submit(course, "typed into a test", prepend(typed, "sums", "from math import fsum"))
    names = ("shell", "prints", "raises", "typed into a test")
    students = grade(course, *(f"--student={name}" for name in names), assignment_id="ps1")
    assert [students[name]["score"] for name in names] == [3, 8, 6, 8]
    assert students["shell"]["status"] == "needs_review"
    assert "out = !echo 0" in students["shell"]["notes"][0]
    shown = {n: (course.autograded(n, "ps1") / "part1.ipynb").read_text() for n in names}
    assert "got5" not in json.dumps([students, shown])
    assert "later ['got1', 'got1']" in shown["prints"]
