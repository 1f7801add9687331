"""What the tests share."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import nbformat
from click.testing import CliRunner

from autograder.authoring.assignment import Assignment, find_assignments
from autograder.authoring.notebooks import sealed_text, student_notebook
from autograder.cli import main
from autograder.samples import filled_in, solved

ROOT = Path(__file__).parents[1]
ASSIGNMENTS = {a.id: a for a in find_assignments(ROOT / "solutions")}


def reference(assignment_id):
    """The reference functions of an assignment, by name."""
    return ASSIGNMENTS[assignment_id].reference


def run_course(*args, expect=0):
    """Run the `course` command in this process, and return what it printed."""
    result = CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result.output


@cache
def short_source():
    """01_logistic without its problem of one's own, as most tests' courses have it: 15 + 4 points."""
    text = (ROOT / "solutions" / "01_logistic.py").read_text(encoding="utf-8")
    section = (
        r"# %% \[markdown\]\n# ## \d+\. A problem of your own.*?(?=# %% \[markdown\]\n# ## Recap)"
    )
    short, found = re.subn(section, "", text, flags=re.DOTALL)
    assert found == 1
    return short


def init_short_course(root):
    (root / "solutions").mkdir(parents=True)
    (root / "solutions" / "01_logistic.py").write_text(short_source(), encoding="utf-8")
    run_course("init", root, "01_logistic")


@cache
def _short_notebook():
    with tempfile.TemporaryDirectory() as folder:
        solutions = shutil.copytree(ROOT / "solutions", Path(folder, "solutions"))
        (solutions / "01_logistic.py").write_text(short_source(), encoding="utf-8")
        return sealed_text(student_notebook(Assignment(solutions / "01_logistic.py")))


def submission(assignment_id=None, answers=None, written="Because of the slope."):
    """A student's notebook: solved, except for `answers`, where None leaves an exercise blank."""
    assignment = ASSIGNMENTS[assignment_id or "01_logistic"]
    chosen = {k: v for k, v in (solved(assignment) | (answers or {})).items() if v is not None}
    return filled_in(blank(assignment_id), assignment, chosen, written)


def blank(assignment_id=None):
    """A packaged notebook, or by default that of `short_source`."""
    if assignment_id is None:
        return nbformat.reads(_short_notebook(), as_version=4)
    return nbformat.read(ROOT / "notebooks" / f"{assignment_id}.ipynb", as_version=4)


def hand_in(course, student, content, assignment_id="01_logistic", name=None):
    """Put a notebook, or any bytes, in submitted/."""
    path = course.submitted(student, assignment_id) / (name or f"{assignment_id}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def grade(course, *options, assignment_id="01_logistic"):
    """`course grade`, returning the students of its JSON."""
    out = course.root / "out.json"
    run_course("grade", assignment_id, "--course", course.root, "--json", out, *options)
    return json.loads(out.read_text())["students"]


def without_wording(students):
    """How far the search for a line gets depends on the clock, and so may a message."""
    return {
        student: result
        | {
            "exercises": {
                n: e | {"message": "", "line": None} for n, e in result["exercises"].items()
            }
        }
        for student, result in students.items()
    }


def nbgrader(root, *args):
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *args], cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def nbgrader_scores(course, assignment_id):
    """The automatic marks in the gradebook, by student and test."""
    with course.gradebook() as gradebook:
        return {
            s.student_id: {
                g.name: g.auto_score for n in s.notebooks for g in n.grades if g.auto_score
            }
            for s in gradebook.find_assignment(assignment_id).submissions
        }
