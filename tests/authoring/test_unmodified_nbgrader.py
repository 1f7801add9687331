"""Each assignment through nbgrader as it comes, with the course's configuration removed.

Set COURSE_TEST_EVERY_MISTAKE=1 to send every mistake of every assignment through it.
"""

import csv
import os

import nbformat
import pytest
from support import (
    ASSIGNMENTS,
    blank,
    grade,
    hand_in,
    nbgrader,
    nbgrader_scores,
    run_course,
    submission,
)

from autograder.course import Course
from autograder.samples import filled_in

IN_FULL = (
    list(ASSIGNMENTS)
    if os.environ.get("COURSE_TEST_EVERY_MISTAKE")
    else ["01_logistic", "03_softmax_cifar"]
)


def mistaken(assignment, turn):
    """Mistake number `turn` in each exercise that has one, and the points that each should earn."""
    answers, points = {}, {}
    for name, exercise in assignment.exercises.items():
        mistake = exercise.mistakes[turn] if turn < len(exercise.mistakes) else None
        right = exercise.right or [assignment.solution_body(name)]
        answers[name] = mistake or right[turn % len(right)]
        points[name] = round(exercise.points * (mistake.keeps if mistake else 1), 2)
    notebook = filled_in(blank(assignment.id), assignment, answers)
    notebook.cells = [
        cell for cell in notebook.cells if "demo" not in cell.metadata.get("tags", [])
    ]
    return notebook, {name: earned for name, earned in points.items() if earned}


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_nbgrader_and_course_grade_give_the_intended_points(name, tmp_path):
    assignment = ASSIGNMENTS[name]
    run_course("init", tmp_path, name)
    (tmp_path / "nbgrader_config.py").unlink()
    course = Course.open(tmp_path)
    intended = {
        "solved": {n: e.points for n, e in assignment.exercises.items() if e.points},
        "blank": {},
    }
    hand_in(course, "solved", submission(name), name)
    hand_in(course, "blank", blank(name), name)

    def hand_in_mistakes(turns):
        for turn in turns:
            notebook, intended[f"wrong{turn}"] = mistaken(assignment, turn)
            hand_in(course, f"wrong{turn}", notebook, name)

    turns = range(max(len(exercise.mistakes) for exercise in assignment.exercises.values()))
    hand_in_mistakes(turns if name in IN_FULL else turns[:1])
    nbgrader(tmp_path, "autograde", name)
    assert nbgrader_scores(course, name) == intended

    for student in ("solved", "blank"):
        ran = nbformat.read(course.autograded(student, name) / f"{name}.ipynb", as_version=4)
        outputs = [output for cell in ran.cells for output in cell.get("outputs", [])]
        assert [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"] == []
        assert ("This cell waits" in str(outputs)) == (student == "blank")

    if name in IN_FULL:
        nbgrader(tmp_path, "generate_feedback", name, "--student=wrong0")
        nbgrader(tmp_path, "export")
        assert "is not right yet" in (course.feedback("wrong0", name) / f"{name}.html").read_text()
        with open(tmp_path / "grades.csv") as file:
            exported = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
        assert exported == pytest.approx(
            {s: sum(points.values()) for s, points in intended.items()}
        )

    hand_in_mistakes(turns)
    (tmp_path / "course.toml").write_text("[limits]\nexercise_seconds = 3")
    grade(course, assignment_id=name)
    assert nbgrader_scores(course, name) == intended


def test_validate_agrees_with_the_check(tmp_path):
    nearly = submission(answers={"sigmoid": "return np.exp(z) / (1 + np.exp(z))"})
    for name, notebook, verdict in (
        ("a", submission(), "Success"),
        ("b", blank(), "FAILED ON 7"),
        ("c", nearly, "FAILED ON"),
    ):
        notebook.cells = [
            cell for cell in notebook.cells if "demo" not in cell.metadata.get("tags", [])
        ]
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
        assert verdict in nbgrader(tmp_path, "validate", f"{name}.ipynb")
