"""What the tests share."""

import json
import subprocess
import sys
from pathlib import Path

import nbformat
from click.testing import CliRunner

from autograder.authoring.assignment import find_assignments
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


def submission(assignment_id="01_logistic", answers=None, written="Because of the slope."):
    """A student's notebook: solved, except for `answers`, where None leaves an exercise blank."""
    assignment = ASSIGNMENTS[assignment_id]
    chosen = {k: v for k, v in (solved(assignment) | (answers or {})).items() if v is not None}
    return filled_in(blank(assignment_id), assignment, chosen, written)


def blank(assignment_id="01_logistic"):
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
