import logging
import subprocess
import sys
import zipfile

import nbformat
import pytest
from classroom_support import NOTEBOOK, A, do, penalise, standing
from nbgrader.auth import Authenticator
from nbgrader.converters import GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default as exchange
from support import grade, run_course, submission
from traitlets.config import Config

AS_A_STUDENT = """
import json, sys
sys.modules.update(dict.fromkeys(["autograder", "solutions", "nbgrader", "jupytext"]))
sys.path.insert(0, "")
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code" and "demo" not in cell["metadata"].get("tags", []):
        exec("".join(cell["source"]))
print(sys.modules["lecture_lib"].__file__)
"""


def test_a_bundle_holds_no_secret_and_needs_no_grader(course, tmp_path):
    do(course, "bundle")
    with zipfile.ZipFile(course.root / "handouts" / f"{A}.zip") as archive:
        archive.extractall(tmp_path)
        everything = b"".join(map(archive.read, archive.namelist())).decode()
    for secret in (course.seed, "BEGIN SOLUTION", "HIDDEN TESTS", "Marking:", "Mistake("):
        assert secret not in everything
    folder = tmp_path / A
    assert f"!unzip -q -o {A}.zip\n%cd {A}\n" in (folder / "README.md").read_text()
    nbformat.write(submission(), folder / NOTEBOOK)
    command = [sys.executable, "-c", AS_A_STUDENT, NOTEBOOK]
    said = subprocess.check_output(command, cwd=folder, encoding="utf-8")
    assert said.count("passes") == 5
    assert str(folder / "lecture_lib") in said


def test_a_release_that_was_solved_in_place_is_not_bundled(course):
    nbformat.write(submission(), course.release(A) / NOTEBOOK)
    assert "may hold answers" in do(course, "bundle", expect=1)


@pytest.fixture
def nbgrader_step(tmp_path, monkeypatch):
    (tmp_path / "exchange").mkdir()
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")

    def run(step, course):
        config = Config(course.config)
        config.Exchange.update(root=str(tmp_path / "exchange"), cache=str(tmp_path / "cache"))
        directory = CourseDirectory(config=config, root=str(course.root), assignment_id=A)
        extra = {} if step is GenerateFeedback else {"authenticator": Authenticator()}
        step(coursedir=directory, config=config, log=logging.getLogger("nbgrader"), **extra).start()

    return run


def test_nbgrader_s_exchange_carries_work_out_and_feedback_back(graded, nbgrader_step, tmp_path):
    nbgrader_step(exchange.ExchangeReleaseAssignment, graded)
    nbgrader_step(exchange.ExchangeFetchAssignment, graded)
    assert (tmp_path / "home" / A / "lecture_lib" / "checks").is_dir()
    nbformat.write(submission(answers={"gradient_descent": None}), tmp_path / "home" / A / NOTEBOOK)
    nbgrader_step(exchange.ExchangeSubmit, graded)
    nbgrader_step(graded.config.ExchangeFactory.collect, graded)
    grade(graded)
    do(graded, "feedback")
    nbgrader_step(exchange.ExchangeReleaseFeedback, graded)  # the imported students too
    nbgrader_step(exchange.ExchangeFetchFeedback, graded)
    [page] = (tmp_path / "home" / A / "feedback").rglob("*.html")
    assert 'id="score">12<' in page.read_text(encoding="utf-8")


def test_collecting_keeps_a_submission_that_was_on_time(course, nbgrader_step, tmp_path):
    inbound = tmp_path / "exchange" / "classifiers" / "inbound"
    for day in (1, 6):
        stamp = f"2020-03-0{day} 10:00:00.000000 UTC"
        (folder := inbound / f"ada+{A}+{stamp}").mkdir(parents=True)
        nbformat.write(submission(written=f"On day {day}."), folder / NOTEBOOK)
        (folder / "timestamp.txt").write_text(stamp)
    penalise(course)
    nbgrader_step(course.config.ExchangeFactory.collect, course)
    grade(course)
    assert standing(course, "ada") == ("graded", "15", "2")


def test_nbgrader_s_own_feedback_hides_the_tests(graded, nbgrader_step):
    nbgrader_step(GenerateFeedback, graded)
    page = (graded.feedback("bo_2", A) / f"{A}.html").read_text(encoding="utf-8")
    assert "<mark>&lt;</mark>" in page
    for secret in (graded.seed, "HIDDEN TESTS", "hidden_check", "Marking:"):
        assert secret not in page


def test_a_new_course_is_closed_to_other_users(tmp_path):
    (tmp_path / "open").mkdir(mode=0o755)
    run_course("init", tmp_path / "open", "00_numpy")
    assert (tmp_path / "open").stat().st_mode & 0o777 == 0o700
