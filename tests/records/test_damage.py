"""Damage to the course's own files loses no mark, and ends in no traceback."""

import json
import shutil

import pytest
from classroom_support import A, do, edit, exported, mark, snapshot, standing
from support import grade, hand_in, init_short_course, nbgrader, run_course, submission

from autograder.course import Course

MARKED = ("graded", "16.5", "1")


@pytest.fixture
def marked(graded):
    mark(graded, "ada_1", "separable_data", manual_score=1.5)
    do(graded, "due", "2020-03-01", "--timezone=UTC")
    return graded


@pytest.mark.parametrize("content", ["", '{"format": 2, "gradings": {"a": 1}}', "[1]", "\0\xff"])
def test_a_damaged_result_is_made_again(marked, content):
    (marked.results(A) / "ada_1.json").write_text(content)
    (marked.results(A) / "all.json").write_text(content)
    assert standing(marked, "ada_1")[0] == "waiting"
    assert "graded 1, unchanged 4" in do(marked, "grade")
    assert standing(marked, "ada_1") == MARKED


@pytest.mark.parametrize("folder", ["results", "autograded", "attempts", "release"])
def test_a_deleted_folder_loses_no_mark(marked, folder):
    shutil.rmtree(marked.root / folder)
    grade(marked)
    assert standing(marked, "ada_1") == MARKED


def test_output_never_replaces_the_course_s_own_files(marked):
    for out in (marked.results(A) / "ada_1.json", marked.root / "gradebook.db"):
        assert "own files" in do(marked, "grade", "--json", out, expect=1)


@pytest.mark.parametrize("name", [f"results/{A}/ada_1.json", f"records/assignments/{A}.json"])
def test_a_newer_format_is_named(marked, name):
    edit(marked.root / name, '"format": 2', '"format": 99')
    assert "newer classifier-course" in do(marked, "grade", "--force", expect=1)


@pytest.mark.parametrize("keep", [None, 0, 5000, -4096])
def test_a_lost_gradebook_is_made_again_with_its_marks(marked, keep):
    path, before = marked.root / "gradebook.db", exported(marked)[0]
    path.unlink() if keep is None else path.write_bytes(path.read_bytes()[:keep])
    rows, said = exported(marked)
    assert rows == before and "made again" in said
    with marked.gradebook() as gradebook:
        assert gradebook.find_submission(A, "ada_1").score == 16.5
        assert gradebook.find_assignment(A).duedate.year == 2020


def test_an_old_copy_of_the_gradebook_undoes_nothing(marked):
    old = (marked.root / "gradebook.db").read_bytes()
    do(marked, "score", "ada_1", "separable_data", 2)
    (marked.root / "gradebook.db").write_bytes(old)
    assert standing(marked, "ada_1") == ("graded", "17", "1")


def test_damaged_records_name_their_backup_and_the_gradebook_fills_the_gap(graded):
    do(graded, "score", "ada_1", "separable_data", 1.5)
    path = graded.records / "assignments" / f"{A}.json"
    path.write_text("{")
    assert f"Copy {path}.backup" in do(graded, "grade", expect=1)
    backup = json.loads(path.with_suffix(".json.backup").read_text())
    assert not backup["works"]["ada_1"]["marks"]
    shutil.copy(f"{path}.backup", path)
    assert standing(graded, "ada_1") == MARKED


@pytest.mark.parametrize("name", ["ML [2027]", "ML? #1 100%3F"])
def test_a_course_s_folder_may_have_any_name(tmp_path, name):
    init_short_course(tmp_path / name)
    course = Course.open(tmp_path / name)
    hand_in(course, "a", submission())
    assert grade(course)["a"]["score"] == 15
    do(course, "bundle")
    nbgrader(course.root, "export")
    assert ",15.0,19.0" in (course.root / "grades.csv").read_text()
    assert list(tmp_path.iterdir()) == [course.root]


def test_a_folder_that_was_a_demo_is_not_used_again(graded):
    (graded.root / "demo-submissions.zip").touch()
    before = snapshot(graded)
    assert "not empty" in run_course("demo", graded.root, expect=1)
    assert snapshot(graded) == before
