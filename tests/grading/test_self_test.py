"""A faulty machine is simulated by a `sitecustomize` module, which the warm process imports."""

import os
import pickle
import sys
import tempfile
from pathlib import Path

import nbformat
import pytest
from confinement_probes import needs_landlock  # noqa: F401
from support import hand_in, run_course, submission

from autograder.cells import read_cells
from autograder.errors import CourseError
from autograder.grading.intake import Upload
from autograder.grading.job import Job
from autograder.grading.self_test import self_test
from autograder.grading.submission import launcher_for, release_launcher
from autograder.grading.template import Template
from autograder.sandbox import inspection
from autograder.sandbox.launcher import Policy

CHANGED_GRANTS = """
import sys, landlockpy
allow = landlockpy.Ruleset.allow_path
def changed(rules, path, access):
    {}
landlockpy.Ruleset.allow_path = changed
"""


@pytest.fixture(autouse=True)
def fresh_launcher():
    release_launcher()
    yield
    release_launcher()


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    def install(code):
        (tmp_path / "machine").mkdir()
        (tmp_path / "machine" / "sitecustomize.py").write_text(code)
        (tmp_path / "machine" / "only_students_use.py").touch()
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "machine"))

    return install


def complaint(job, solutions=None):
    with pytest.raises(CourseError) as raised:
        self_test(pickle.dumps(job), solutions)
    return str(raised.value)


def plain_assignment(set_up):
    """A job and its solutions, whose one test needs `value` to be 1."""
    marks = {"grade_id": "is_one", "grade": True, "locked": True, "points": 2}
    test = nbformat.v4.new_code_cell("assert value == 1", metadata={"nbgrader": marks})
    cells = [nbformat.v4.new_code_cell(set_up), test]
    content = nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode()
    return Job("ps1", [Template("a", read_cells(content))]), Upload({"a.ipynb": content})


def test_a_sound_worker_passes_without_the_course_and_stays_warm(tmp_path):
    job, solutions = plain_assignment("value = 1")
    job.policy = Policy(private=(str(tmp_path / "on another machine"),))
    launcher = launcher_for(job.policy)
    self_test(pickle.dumps(job), solutions)
    assert launcher_for(job.policy) is launcher


def test_grants_that_fail_stop_course_grade_before_anyone_is_graded(course, simulate):
    simulate(CHANGED_GRANTS.format("sys.prefix in str(path) or allow(rules, path, access)"))
    hand_in(course, "s", submission())
    said = run_course("grade", "01_logistic", "--course", course.root, expect=1)
    assert "its grants fail" in said and sys.prefix in said
    assert not list(course.results("01_logistic").glob("*.json"))


@pytest.mark.parametrize(
    "grant, causes",
    [
        (
            "'only_students' in str(path) or allow(rules, path, access)",
            ["only_students_use.py", "its grants fail"],
        ),
        (
            "str(path).endswith('scratch') or allow(rules, path, access)",
            ["cannot write its scratch folder", "its grants fail", "TMPDIR"],
        ),
        ("raise OSError(77, 'Bad state')", ["could not be set up", "Bad state"]),
        ("allow(rules, '/', landlockpy.AccessFS.READ_FILE)", ["could read a private file"]),
    ],
)
def test_a_faulty_grant_is_named(simulate, grant, causes):
    simulate(CHANGED_GRANTS.format(grant))
    said = complaint(Job("ps1", []))
    assert all(cause in said for cause in causes), said


def test_solutions_that_only_confinement_stops(tmp_path):
    (tmp_path / "data.txt").write_text("1")
    said = complaint(*plain_assignment(f"value = int(open('{tmp_path}/data.txt').read())"))
    assert "only without confinement" in said
    assert "is_one scores 0 of 2" in said and "PermissionError" in said and "data.txt" in said


def test_solutions_that_fail_anyway():
    said = complaint(*plain_assignment("value = 2"))
    assert "even without confinement" in said
    assert "is_one scores 0 of 2" in said and "AssertionError" in said


@pytest.mark.parametrize("folder_mode", [0o755, 0o711])
def test_another_user_without_landlock_must_not_read_the_course(simulate, monkeypatch, folder_mode):
    if os.geteuid() != 0:
        pytest.skip("becoming another user needs root")
    simulate("import landlockpy\nlandlockpy.supported = lambda: False")
    monkeypatch.setattr(inspection, "can_confine", lambda: False)
    with tempfile.TemporaryDirectory() as course:  # pytest's folders are closed to other users
        seed = Path(course, "private_seed.txt")
        seed.touch()
        seed.chmod(0o644)
        os.chmod(course, folder_mode)
        said = complaint(Job("ps1", [], policy=Policy(user="nobody", private=(course,))))
    assert str(seed) in said and "only file permissions" in said and "chmod" in said
