"""`course build` and `course init` never lose work, and an instructor can add an assignment."""

import shutil

import nbformat
import pytest
from support import ROOT, grade, hand_in, run_course, submission

A = "01_logistic"


@pytest.fixture
def checkout(tmp_path):
    for part in (
        f"solutions/{A}.py",
        f"solutions/rubrics/{A}.py",
        "solutions/rubrics/_linear.py",
        "solutions/rubrics/_own_logistic.py",
        f"notebooks/{A}.ipynb",
        f"lecture_lib/checks/{A}.json",
        f"lecture_lib/checks/{A}.cases",
    ):
        (tmp_path / part).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / part, tmp_path / part)
    return tmp_path


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_check_fails_until_a_change_is_built(checkout):
    replace(checkout / "solutions" / f"{A}.py", "A pathologist", "A doctor")
    assert f"{A}.ipynb" in run_course("build", "--check", "--course", checkout, expect=1)
    run_course("build", "--course", checkout)
    replace(checkout / "solutions" / "rubrics" / f"{A}.py", "Keep a variable", "Have a variable")
    assert f"{A}.json" in run_course("build", "--check", "--course", checkout, expect=1)


def test_a_notebook_with_answers_is_not_overwritten(checkout):
    path = checkout / "notebooks" / f"{A}.ipynb"
    nbformat.write(submission(), path)
    before = path.read_bytes()
    assert "someone's answers" in run_course("build", "--course", checkout, expect=1)
    assert path.read_bytes() == before


def test_a_wrong_reference_gradient_stops_the_build(checkout):
    replace(checkout / "solutions" / f"{A}.py", "errors / len(y)", "errors / len(y) * 2")
    assert "central differences" in run_course("build", "--course", checkout, expect=1)


def test_the_audit_finds_a_mistake_that_passes(checkout):
    replace(
        checkout / "solutions" / "rubrics" / f"{A}.py",
        '"return np.exp(z) / (1 + np.exp(z))"',
        '"return 1 / (np.exp(-z) + 1)"',
    )
    assert "this mistake passes" in run_course("audit", "--seeds=1", "--course", checkout, expect=1)


def test_init_again_keeps_the_seed_edits_and_grades(course):
    hand_in(course, "a", submission())
    grade(course)
    source = course.source(A) / f"{A}.ipynb"
    replace(source, "A pathologist", "My own words")
    replace(course.root / "course.toml", "2048", "999")
    kept = {
        p: p.read_bytes()
        for p in (source, course.root / "course.toml", course.root / "private_seed.txt")
    }
    assert "Kept your edited" in run_course("init", course.root, A)
    assert {path: path.read_bytes() for path in kept} == kept
    with course.gradebook() as gradebook:
        assert gradebook.find_submission(A, "a").score == 15


def test_changed_points_are_used_after_a_build(course):
    hand_in(course, "a", submission())
    grade(course)
    replace(course.solutions / "rubrics" / f"{A}.py", "points=3", "points=5")
    run_course("build", "--course", course.root)
    assert grade(course)["a"]["score"] == 17
