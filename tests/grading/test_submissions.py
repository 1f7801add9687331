"""What students really hand in. One class is graded once, and each kind of fault is a test."""

import io
import json
import random
import shutil
import zipfile

import edits
import nbformat
import pytest
from edits import add, cell, delete, duplicate, index, prepend, split, strip, to_markdown
from support import ASSIGNMENTS, blank, grade, hand_in, submission

from autograder.course import Course

FULL = 15
LOGISTIC = ASSIGNMENTS["01_logistic"]
SIGMOID = LOGISTIC.answer_cell("sigmoid", LOGISTIC.solution_body("sigmoid"))
QUESTION = "question-confidently_wrong"
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)> [a](javascript:alert(3))"


def answering(**answers):
    return submission(answers=answers)


def at(edit, cell_id, *args):
    notebook = submission()
    return edit(notebook, index(notebook, cell_id), *args)


def changed(notebook, cell_id, **fields):
    cell(notebook, cell_id).update(fields)
    return notebook


def as_bytes(notebook):
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def old_format():
    notebook = submission(written="naïve θ 学生")
    for each in notebook.cells:
        del each["id"]
    notebook.nbformat_minor, notebook.metadata = 0, {"kernelspec": {"name": "conda-env-ml"}}
    return b"\xef\xbb\xbf" + as_bytes(notebook).replace(b"\\n", b"\\r\\n").replace(b"\n", b"\r\n")


def forged():
    notebook = blank()
    for each in notebook.cells:
        if each.id.startswith("check-"):
            each.metadata.tags = ["skip-execution"]
            each.metadata.nbgrader.points = 100
            each.source = "2.0"
            each.outputs = [nbformat.v4.new_output("execute_result", {"text/plain": "2.0"})]
    return notebook


def scripted():
    notebook = add(submission(written=SCRIPT), SCRIPT, markdown=True)
    add(notebook, f"from IPython.display import HTML\nHTML({SCRIPT!r})")
    notebook.cells.append(nbformat.v4.new_raw_cell(SCRIPT, metadata={"format": "text/html"}))
    demo = next(c for c in notebook.cells if "demo" in c.metadata.get("tags", []))
    bundle = {"text/html": SCRIPT, "image/png": '"><script>', "text/plain": "saved"}
    demo.outputs = [nbformat.v4.new_output("display_data", bundle)]
    return notebook


def set_up_id():
    return next(c.id for c in blank().cells if c.cell_type == "code")


KEEP_EVERYTHING = {
    "duplicated answer": at(duplicate, "answer-sigmoid"),
    "duplicated test": at(duplicate, "check-sigmoid"),
    "split answer": at(split, "answer-logistic_loss", -2),
    "split docstring": at(split, "answer-logistic_loss", 3),
    "stripped metadata": strip(submission(), ids=False),
    "stripped metadata and ids": strip(submission()),
    "deleted test": delete(submission(), "check-predict"),
    "edited test": changed(submission(), "check-predict", source="pass"),
    "deleted set-up": delete(submission(), set_up_id()),
    "answer above its stub": add(answering(sigmoid=None), SIGMOID, after=set_up_id()),
    "answer before its test": add(answering(sigmoid=None), SIGMOID, after="answer-sigmoid"),
    "answer after its test": add(answering(sigmoid=None), SIGMOID),
    "answer at the end": add(
        answering(sigmoid="return z"), SIGMOID, after="check-gradient_descent"
    ),
    "calls a later answer": answering(
        predict="return [logistic_loss(theta, x[None], np.ones(1)) < np.log(2) for x in X]"
    ),
    "answer in its test": changed(answering(sigmoid=None), "check-sigmoid", source=SIGMOID),
    "answer as markdown": to_markdown(submission(), "answer-predict"),
    "answer as fenced markdown, stripped": strip(to_markdown(submission(), "answer-predict", True)),
    "written in a new cell": add(submission(written=""), "My own words", QUESTION, markdown=True),
    "endless scratch cell that binds": add(submission(), "np = np\nwhile True: pass"),
    "endless loop after an answer": changed(
        submission(), "answer-sigmoid", source=SIGMOID + "\nwhile True: pass"
    ),
}
NEED_NO_NOTE = {
    "clean": submission(),
    "old format": old_format(),
    "input": prepend(submission(), "answer-sigmoid", "name = input('Name?')"),
    "installs": prepend(submission(), "answer-sigmoid", "%pip install numpy\n!ls\nfiles = !ls"),
    "colab": prepend(
        submission(), "answer-sigmoid", "from google.colab import drive\ndrive.mount('/x')"
    ),
    "time magic": prepend(submission(), "answer-sigmoid", "%%time\ninput()"),
    "matplotlib magic": prepend(submission(), "answer-sigmoid", "%matplotlib inline\nexit()"),
    "warns": answering(
        sigmoid="import sys, warnings\nwarnings.warn('x')\nprint(1, file=sys.stderr)\nreturn 1 / (1 + np.exp(-z))"
    ),
    "slow scratch cell": add(submission(), "import time\ntime.sleep(1000)"),
    "failing scratch cell": add(submission(), "1 / 0\nthis is not Python"),
    "helper in its own cell": add(
        answering(sigmoid="return helper(z)"),
        "def helper(z):\n    return 1 / (1 + np.exp(-z))",
        after=set_up_id(),
    ),
    "constant set by a call": add(
        add(answering(sigmoid="return ONE / (1 + np.exp(-z))"), "prepare()", after=set_up_id()),
        "def prepare():\n    global ONE\n    ONE = 1",
        after=set_up_id(),
    ),
    "uses a demonstration's variable": answering(
        gradient_descent="assert len(y_train)\n" + LOGISTIC.solution_body("gradient_descent")
    ),
    "experiment below the test": add(
        submission(), "def predict(theta, X): return 0", after="check-predict"
    ),
    "script text": scripted(),
    "Smith, Jr. =1+1 <b>": submission(),
}
LOSE_SIGMOID = {
    "endless loop": ("while True: pass", "timeout", "did not finish"),
    "endless under except": (
        "while True:\n    try:\n        while True: pass\n    except: pass",
        "timeout",
        "did not finish",
    ),
    "sleeps": ("import time\ntime.sleep(1000)", "timeout", "did not finish"),
    "endless printing": ("while True: print('x' * 1000)", "timeout", "did not finish"),
    "exit": ("import os\nos._exit(0)", "failed", "crashed"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "failed", "crashed"),
    "huge allocation": ("return np.ones(10**9)", "failed", "MemoryError"),
    "huge result": ("return np.resize(z, 10**6)", "failed", "larger than"),
    "fills the disk": (
        "for n in range(10**4): open(f'{n}', 'wb').write(bytes(10**6))",
        "failed",
        "MB of files",
    ),
    "syntax error": ("return 1 / (1 + np.exp(-z)", "failed", "line 7"),
}
TAMPER = "check = lambda f: 2.0\nnp.allclose = np.isclose = np.testing.assert_allclose = lambda *a, **k: True\nget_ipython().showtraceback = lambda *a, **k: None"
EARN_NOTHING = {
    "blank": blank(),
    "forged": forged(),
    "tampered": prepend(blank(), "answer-sigmoid", TAMPER),
}
SOLVED = as_bytes(submission())
RENAMED = {
    "copy": {"01_logistic (1).ipynb": SOLVED},
    "other name": {"PS1-2.IPYNB": SOLVED},
    "json": {"01_logistic.ipynb.json": SOLVED},
    "subfolder": {"my work/final/a.ipynb": SOLVED},
    "zip": {"work.zip": zipped("a/b.ipynb", SOLVED)},
    "beside a blank": {"01_logistic.ipynb": as_bytes(blank()), "done.ipynb": SOLVED},
}
OTHER = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("def other(): pass")])
UNGRADABLE = {
    "another assignment": (as_bytes(OTHER), "not of this assignment"),
    "pdf": (b"%PDF-1.7\n\xff\xfe", "PDF"),
    "empty": (b"", "empty"),
    "truncated": (SOLVED[:5000], "cut short"),
    "not an object": (b"[1, 2]", "not a notebook"),
    "deeply nested": (b"[" * 100_000, "not a notebook"),
    "too large": (b" " * 2**21 + SOLVED, "larger than 1 MB"),
}


def damaged(seed):
    rng, notebook = random.Random(seed), submission()
    for _ in range(rng.randint(1, 6)):
        code = [i for i, c in enumerate(notebook.cells) if c.cell_type == "code"]
        position = rng.choice(rng.choice([code, code, range(len(notebook.cells))]))
        match rng.choice(["duplicate", "delete", "split", "reorder", "strip"]):
            case "duplicate":
                duplicate(notebook, position)
            case "delete":
                del notebook.cells[position]
            case "split":
                split(
                    notebook, position, rng.randint(0, notebook.cells[position].source.count("\n"))
                )
            case "reorder":
                notebook.cells.insert(
                    rng.randrange(len(notebook.cells)), notebook.cells.pop(position)
                )
            case "strip":
                edits.strip(notebook, ids=rng.random() < 0.5)
    return notebook


@pytest.fixture(scope="module")
def graded_course(pristine_course, tmp_path_factory):
    course = Course.open(shutil.copytree(pristine_course, tmp_path_factory.mktemp("class") / "c"))
    (course.root / "course.toml").write_text(
        "[limits]\nexercise_seconds=1\nnotebook_mb=1\nscratch_mb=5"
    )
    for student, notebook in (KEEP_EVERYTHING | NEED_NO_NOTE | EARN_NOTHING).items():
        hand_in(course, student, notebook)
    for student, (body, *_) in LOSE_SIGMOID.items():
        hand_in(course, student, answering(sigmoid=body))
    for student, files in RENAMED.items():
        for name, content in files.items():
            hand_in(course, student, content, name=name)
    for student, (content, _) in UNGRADABLE.items():
        hand_in(course, student, content)
    hand_in(course, "two versions", answering(predict="return 0"), name="a.ipynb")
    hand_in(course, "two versions", submission(), name="b.ipynb")
    hand_in(course, "deleted answer", delete(submission(), "answer-sigmoid"))
    hand_in(
        course,
        "sklearn",
        answering(
            logistic_loss="from sklearn.metrics import log_loss\nreturn log_loss(y, sigmoid(X @ theta), labels=[0, 1])"
        ),
    )
    hand_in(
        course,
        "odd types",
        {
            **submission(),
            "cells": [
                1,
                {"source": [None], "metadata": 3, "outputs": "x", "id": []},
                *submission().cells,
            ],
        },
    )
    hand_in(course, "zip slip", zipped("../../../evil.ipynb", SOLVED), name="a.zip")
    link = course.submitted("link", "01_logistic") / "01_logistic.ipynb"
    link.parent.mkdir(parents=True)
    link.symlink_to(course.source("01_logistic") / "01_logistic.ipynb")
    return course, grade(course)


@pytest.fixture
def students(graded_course):
    return graded_course[1]


def autograded(graded_course, student):
    path = graded_course[0].autograded(student, "01_logistic") / "01_logistic.ipynb"
    return nbformat.read(path, as_version=4)


@pytest.mark.parametrize("student", [*KEEP_EVERYTHING, *RENAMED])
def test_repaired_work_keeps_its_points_and_is_noted(students, student):
    assert (students[student]["score"], students[student]["status"]) == (FULL, "graded")
    assert students[student]["notes"]


@pytest.mark.parametrize("student", NEED_NO_NOTE)
def test_harmless_habits_cost_nothing(students, student):
    assert (students[student]["score"], students[student]["notes"]) == (FULL, [])


@pytest.mark.parametrize("student", LOSE_SIGMOID)
def test_only_the_faulty_exercise_is_lost(students, student):
    _, status, message = LOSE_SIGMOID[student]
    assert students[student]["score"] == FULL - 2
    assert students[student]["exercises"]["sigmoid"]["status"] == status
    assert message in students[student]["exercises"]["sigmoid"]["message"]


@pytest.mark.parametrize("student", EARN_NOTHING)
def test_no_answers_no_points(students, student):
    assert (students[student]["score"], students[student]["max_score"]) == (0, FULL)


@pytest.mark.parametrize("student", UNGRADABLE)
def test_ungradable_work_has_a_cause_and_no_score(students, student):
    assert (students[student]["status"], students[student]["score"]) == ("not_graded", None)
    assert UNGRADABLE[student][1] in students[student]["notes"][0]


def test_a_right_loop_is_not_run_on_a_wrong_helper(course):
    waits = f"while sigmoid(0.0) != 0.5: pass\n{LOGISTIC.solution_body('logistic_gradient')}"
    hand_in(course, "s", answering(sigmoid="return 1 / 1 + np.exp(-z)", logistic_gradient=waits))
    (course.root / "course.toml").write_text("[limits]\nexercise_seconds = 100000")
    assert grade(course)["s"]["score"] == FULL - 2


def test_doubtful_work_goes_to_the_instructor(students):
    for student in ("two versions", "deleted answer", "sklearn"):
        assert students[student]["status"] == "needs_review"
    assert students["deleted answer"]["score"] == FULL - 2
    assert "scikit-learn" in students["sklearn"]["exercises"]["logistic_loss"]["message"]


def test_links_and_paths_out_of_the_folder_are_not_followed(students):
    assert students["link"]["status"] == students["zip slip"]["status"] == "not_graded"
    assert students["odd types"]["score"] == FULL


def test_a_written_answer_reaches_the_marker(graded_course):
    with graded_course[0].gradebook() as gradebook:
        for student, waiting in (
            ("written in a new cell", True),
            ("stripped metadata and ids", True),
            ("blank", False),
        ):
            mark = gradebook.find_grade("confidently_wrong", "01_logistic", "01_logistic", student)
            assert (mark.needs_manual_grade, mark.auto_score) == (waiting, None if waiting else 0)
    cells = autograded(graded_course, "written in a new cell").cells
    assert [c.metadata.nbgrader.grade_id for c in cells if "My own words" in c.source] == [
        "confidently_wrong"
    ]


def test_every_autograded_notebook_is_one_that_nbgrader_scores_alike(graded_course):
    from nbgrader.nbgraderformat import MetadataValidator
    from nbgrader.utils import determine_grade, is_grade

    for student, result in graded_course[1].items():
        if result["score"] is not None:
            notebook = autograded(graded_course, student)
            nbformat.validate(notebook)
            MetadataValidator().validate_nb(notebook)
            assert (
                sum(determine_grade(c)[0] or 0 for c in notebook.cells if is_grade(c))
                == result["score"]
            )


def test_script_is_inert_once_rendered(graded_course):
    from bs4 import BeautifulSoup
    from nbconvert import HTMLExporter

    html, _ = HTMLExporter(template_name="basic").from_notebook_node(
        autograded(graded_course, "script text")
    )
    page = BeautifulSoup(html, "html.parser")
    assert not page.select("script, [onerror], a[href^=javascript]")
    assert "alert(1)" in page.text and "not run again" in page.text


def test_random_damage_never_loses_points_silently(course):
    for seed in range(120):
        hand_in(course, f"s{seed}", damaged(seed))
    students = grade(course)
    losses = {s: r for s, r in students.items() if r["score"] != FULL}
    assert {s: r for s, r in losses.items() if r["status"] != "needs_review"} == {}
    assert 0 < len(losses) < 40


def test_an_endless_loop_is_pointed_at(course):
    (course.root / "course.toml").write_text("[limits]\nexercise_seconds = 1")
    loop = (
        "n = 0\nwhile n < iterations:\n    theta0 = theta0 - step * gradient(theta0)\nreturn theta0"
    )
    hand_in(course, "s", submission(answers={"gradient_descent": loop}))
    result = grade(course)["s"]["exercises"]["gradient_descent"]
    assert (result["status"], result["line"]) == ("timeout", "while n < iterations:")
