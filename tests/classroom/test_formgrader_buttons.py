"""The calls behind formgrader's buttons, and nbgrader's own commands, agree with `course`."""

import csv
import json

import nbformat
import pytest
from classroom_support import (
    NOTEBOOK,
    A,
    build,
    do,
    edit,
    exported,
    import_zip,
    mark,
    page_of,
    penalise,
    snapshot,
    standing,
)
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from support import grade, hand_in, nbgrader, submission
from traitlets.config import Config


@pytest.fixture
def buttons(graded, tmp_path):
    (tmp_path / "exchange").mkdir()
    config = Config(graded.config)
    config.Exchange.update(root=str(tmp_path / "exchange"), cache=str(tmp_path / "cache"))
    return NbGraderAPI(CourseDirectory(config=config, root=str(graded.root)), config=config)


def test_autograde_on_renamed_damaged_and_pdf_work_gives_what_course_grade_gives(graded, buttons):
    hand_in(graded, "cut", json.dumps(submission()).encode()[:4000])
    grade(graded)
    before = exported(graded)[0]
    for student, told in (("cy_3", "Mean 13.0"), ("di_4", "is a PDF"), ("cut", "cut short")):
        done = buttons.autograde(A, student)
        assert done["success"] and told in done["log"] and "graded 1" in done["log"]
    assert exported(graded)[0] == before
    assert (graded.autograded("cy_3", A) / NOTEBOOK).exists()
    assert buttons.get_autograded_students(A) == {"ada_1", "bo_2", "cy_3", "eve_5"}


def test_autograde_on_resubmitted_work_flags_the_old_mark(graded, buttons):
    mark(graded, "ada_1", "separable_data", manual_score=2)
    import_zip(graded, {"ada_1_601_second.ipynb": submission(written="Other words.")})
    assert "ada_1" not in buttons.get_autograded_students(A)
    for _ in range(2):
        assert "changed since it was marked" in buttons.autograde(A, "ada_1")["log"]
    assert standing(graded, "ada_1") == ("needs_review", "15", "2")
    assert buttons.get_submission(A, "ada_1")["score"] == 15


def test_a_failed_generate_changes_nothing(graded, buttons):
    edit(graded.source(A) / NOTEBOOK, "### END SOLUTION", "")
    before = snapshot(graded)
    done = buttons.generate_assignment(A)
    assert not done["success"] and "left as it was" in done["log"]
    assert snapshot(graded) == before


def test_generate_can_change_the_tasks_after_marking(graded, buttons):
    mark(graded, "ada_1", "separable_data", manual_score=2)
    notebook = nbformat.read(graded.source(A) / NOTEBOOK, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if cell.id != "question-confidently_wrong"]
    nbformat.write(notebook, graded.source(A) / NOTEBOOK)
    assert "not those that were generated" in do(graded, "grade", expect=1)
    assert buttons.generate_assignment(A)["success"]
    grade(graded)
    assert standing(graded, "ada_1") == ("graded", "17", "0")


def test_trying_out_the_preview_changes_no_grade_and_releases_no_answer(graded, buttons, tmp_path):
    path, before = graded.release(A) / NOTEBOOK, exported(graded)[0]
    notebook = nbformat.read(path, as_version=4)
    answer = next(cell for cell in notebook.cells if cell.id == "answer-sigmoid")
    stub, answer.outputs = answer.source, [nbformat.v4.new_output("stream", text="TELLTALE")]
    answer.source = "def sigmoid(z): return 1 / (1 + np.exp(-z))"
    nbformat.write(notebook, path)
    assert exported(graded)[0] == before
    assert "for 5 students" in do(graded, "feedback")
    done = buttons.release_assignment(A)
    assert not done["success"] and "may hold answers" in done["log"]
    assert not list(tmp_path.glob("exchange/*/outbound/*"))

    answer.source = stub
    nbformat.write(notebook, path)
    assert buttons.release_assignment(A)["success"]
    [released] = tmp_path.glob(f"exchange/*/outbound/{A}/{NOTEBOOK}")
    assert "TELLTALE" not in released.read_text()

    (graded.release(A) / "Untitled.ipynb").write_text(json.dumps(submission()))
    assert "Untitled.ipynb is not from source/" in do(graded, "bundle", expect=1)
    build(graded)
    do(graded, "bundle")


def test_nbgrader_s_export_and_feedback_are_those_of_course(graded, buttons):
    penalise(graded)
    do(graded, "late", "ada_1", "--days", 2)
    do(graded, "feedback")
    pages = {student: page_of(graded, student).read_bytes() for student in ("ada_1", "di_4")}
    for student in pages:
        page_of(graded, student).unlink()
    assert buttons.generate_feedback(A, "ada_1")["success"]
    assert not page_of(graded, "di_4").exists()
    assert buttons.generate_feedback(A)["success"]
    assert {student: page_of(graded, student).read_bytes() for student in pages} == pages

    nbgrader(graded.root, "export")
    with open(graded.root / "grades.csv", encoding="utf-8") as file:
        theirs = {
            row["student_id"]: row["score"].removesuffix(".0") for row in csv.DictReader(file)
        }
    assert theirs == {student: row["score"] for student, row in exported(graded)[0].items()}
    assert (theirs["ada_1"], theirs["di_4"]) == ("12", "")


def test_work_that_plain_nbgrader_graded_is_taken_over_with_its_marks(course):
    (course.root / "nbgrader_config.py").unlink()
    for student in ("a", "b"):
        notebook = submission()
        notebook.cells = [c for c in notebook.cells if "demo" not in c.metadata.get("tags", [])]
        hand_in(course, student, notebook)
    nbgrader(course.root, "autograde", A)
    mark(course, "a", "separable_data", manual_score=2)
    with course.gradebook() as gradebook:
        gradebook.find_submission_notebook(A, A, "a").late_submission_penalty = 4
        gradebook.db.commit()
    (course.submitted("b", A) / "timestamp.txt").write_text("2027-03-01 10:00:00 UTC")
    assert [standing(course, s)[:2] for s in "ab"] == [("graded", "13"), ("waiting", "")]
    grade(course)
    assert [standing(course, s)[:2] for s in "ab"] == [("graded", "13"), ("graded", "15")]
