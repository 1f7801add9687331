"""A course that commit ed2e77c wrote in the middle of a term. `write_format1.py` made it."""

import tarfile
from pathlib import Path

import pytest
from classroom_support import A, build, cells, do, edit, exported, page_of, standing
from support import grade, hand_in, run_course, submission

from autograder.course import Course


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return Course.open(tmp_path / "course")


def table(path):
    return {(row[0], row[1]): row[2:11] for row in cells(path.read_text(encoding="utf-8"))}


def test_it_opens_whole_and_stays_so_when_built_and_graded_again(old):
    expected = table(old.root.parent / "expected.csv")
    expected[A, "eve_5"][2] = "graded"  # its flag had been taken off
    expected[A, "cy_3"][3:] = ["15", "19", "15", "0", "0", "2"]  # its mark was for other words
    out = old.root / "now.csv"
    assert "an earlier release" in run_course("export", "--out", out, "--course", old.root)
    assert table(out) == expected

    build(old)
    for name in (A, "02_regularization"):
        grade(old, assignment_id=name)
    assert "an earlier release" not in run_course("export", "--out", out, "--course", old.root)
    assert table(out) == expected
    do(old, "feedback")
    assert "Say <em>why</em>." in page_of(old, "ada_1").read_text(encoding="utf-8")
    assert len(do(old, "attempts", "ada_1").splitlines()) == 2
    with old.gradebook() as gradebook:
        assert gradebook.find_submission(A, "bo_2").extension.days == 1
        assert (
            "2 of 2. On the first words."
            in gradebook.find_comment("confidently_wrong", A, A, "cy_3").comment
        )


def test_its_marks_stay_with_their_answers_when_the_first_command_meets_new_work(old):
    hand_in(old, "ada_1", submission(written="A third try."), name=f"{A}-1.ipynb")
    assert standing(old, "ada_1")[0] == "waiting"
    grade(old, "--student", "ada_1")
    assert standing(old, "ada_1") == ("needs_review", "15", "2")
    do(old, "attempts", "ada_1", "--use", 2)
    grade(old, "--student", "ada_1")
    assert standing(old, "ada_1") == ("graded", "19", "0")


def test_grades_that_were_outdated_do_not_become_current(old):
    edit(old.solutions / "rubrics" / f"{A}.py", "(2, 3, 5, 8)", "(2, 3, 5, 9)")
    assert "no current grades" in do(old, "report", expect=1)
    grade(old)
    assert exported(old)[0]["ada_1"]["score"] == "19"
