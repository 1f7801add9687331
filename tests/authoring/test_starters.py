"""An answer cell that is handed out with broken code in it."""

import re

import nbformat
import pytest
from nbgrader.utils import compute_checksum
from support import ROOT, blank, run_course, submission
from traitlets.config import Config

from autograder.authoring.assignment import Assignment
from autograder.authoring.audit import audit
from autograder.authoring.notebooks import instructor_notebook, worked_notebook
from autograder.authoring.releasing import release
from autograder.errors import CourseError
from autograder.study.own_work import grade_own

STARTER = "    ### BEGIN STARTER\n    # if x:\n    #     x += 1\n    #\n    # return x\n    ### END STARTER\n"
SOLUTION = "    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION\n"
RUBRIC = """from autograder.rubric import *
inputs = lambda rng: [(float(x),) for x in rng.uniform(2, 9, 3)]
EXERCISES = [Exercise("double", 1, [Aspect("values", 1, inputs)])]
"""


def written(folder, body=STARTER + SOLUTION, head="def double(x):\n"):
    (folder / "rubrics").mkdir()
    (folder / "rubrics" / "a.py").write_text(RUBRIC)
    (folder / "a.py").write_text(f"# %%\n{head}{body}\n# %%\ncheck(double)\n")
    return Assignment(folder / "a.py")


@pytest.mark.parametrize("settings", [{}, {"code_stub": {"python": "# Here\n\npass"}}])
def test_students_get_the_starter_with_a_true_checksum(tmp_path, settings):
    config = Config({"ClearSolutions": settings})
    text, whole = release(instructor_notebook(written(tmp_path)), config)
    cell = nbformat.reads(text, as_version=4).cells[0]
    assert cell.source == "def double(x):\n    if x:\n        x += 1\n\n    return x"
    assert cell.metadata.nbgrader.checksum == compute_checksum(cell)
    assert whole["double_answer"] == (cell.source, compute_checksum(cell))


def test_solved_cells_leave_it_out(tmp_path):
    assignment = written(tmp_path)
    assert worked_notebook(assignment).cells[0].source == f"def double(x):\n{SOLUTION}".strip()
    assert assignment.answer_cell("double", "return x + x") == "def double(x):\n    return x + x"
    assert audit(assignment, "double", seeds=1) == []


def test_the_audit_refuses_a_starter_that_earns_points(tmp_path):
    assignment = written(tmp_path, STARTER.replace("x += 1", "x += x") + SOLUTION)
    (problem,) = audit(assignment, "double", seeds=1)
    assert "the starter earns points" in problem


@pytest.mark.parametrize(
    ("body", "cure"),
    [
        (SOLUTION + STARTER, "directly above"),
        (STARTER + STARTER + SOLUTION, "one starter"),
        (STARTER.replace("    ### END STARTER\n", "") + SOLUTION, "END STARTER"),
        (STARTER.replace("BEGIN STARTER", "begin starter") + SOLUTION, "BEGIN STARTER"),
        (STARTER.replace("# return", "return") + SOLUTION, "begin with `# `"),
        (STARTER.replace("if x:", "if x") + SOLUTION, "syntax"),
        (STARTER + "    return x\n", "answer cell of a function"),
    ],
)
def test_a_malformed_starter_is_refused(tmp_path, body, cure):
    with pytest.raises(CourseError, match=rf"a\.py, line \d+: .*{cure}"):
        list(written(tmp_path, body).cells)


def test_a_class_has_no_starter(tmp_path):
    with pytest.raises(CourseError, match="answer cell of a function"):
        list(written(tmp_path, STARTER + SOLUTION.replace("return", "x ="), "class A:\n").cells)


def test_an_untouched_notebook_is_not_started():
    (cell,) = (cell for cell in blank("00_numpy").cells if cell.id == "answer-unit_rows")
    assert cell.source.endswith("return X / lengths")
    assert not grade_own(ROOT / "notebooks" / "00_numpy.ipynb", score_only=True).started


def test_an_untouched_starter_is_no_mistake_of_the_learners(tmp_path):
    nbformat.write(submission("00_numpy", {"unit_rows": None}), tmp_path / "a.ipynb")
    said = run_course("check", tmp_path / "a.ipynb", expect=1)
    assert re.search(r"to do +0/1 +unit_rows\n", said) and "7 of 8" in said
