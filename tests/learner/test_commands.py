"""`course lab`, `check`, `status` and `solution`."""

import json
import os

import nbformat
import pytest
from support import ASSIGNMENTS, blank, run_course, submission

from autograder.sandbox import launcher


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.environ["PATH"])


@pytest.fixture
def started(monkeypatch):
    commands = []
    monkeypatch.setattr(os, "execv", lambda _, command: commands.append(command))
    return commands


@pytest.mark.parametrize(
    ("words", "folder", "passed"),
    [
        ([], "work", []),
        (["--port", "8899"], "work", ["--port", "8899"]),
        (["mine", "--port", "8899"], "mine", ["--port", "8899"]),
        (["--port=1", "--no-browser", "mine"], "mine", ["--port=1", "--no-browser"]),
    ],
)
def test_lab_tells_its_folder_from_jupyterlabs_options(tmp_path, started, words, folder, passed):
    run_course("lab", *words)
    assert [word for word in started[0][5:] if word != "--allow-root"] == passed
    assert {path.stem for path in (tmp_path / folder).iterdir()} == {"start", *ASSIGNMENTS}


def test_a_learners_work_is_kept_and_counted(tmp_path, started):
    assert "course lab" in run_course("status", expect=1)
    run_course("lab")
    mine = tmp_path / "work" / "01_logistic.ipynb"
    nbformat.write(submission(answers={"logistic_loss": None}), mine)
    before = mine.read_bytes()
    run_course("lab")
    run_course("solution", "01_logistic")
    assert mine.read_bytes() == before
    lines = run_course("status").splitlines()
    assert "11 of 15 automatic points, 2 of 2 questions answered; next: logistic_loss" in lines[0]
    assert all(line.endswith("not started") for line in lines[1:]) and len(lines) == len(
        ASSIGNMENTS
    )
    assert "15 of 15" in run_course("check", "work/worked/01_logistic.ipynb")


def test_check_fails_on_anything_less_than_full_marks(tmp_path):
    nbformat.write(submission(answers={"predict": "return X @ theta > 0.5"}), "ada.ipynb")
    nbformat.write(blank(), "blank.ipynb")
    (tmp_path / "broken.ipynb").write_text('{"cells": [')
    output = run_course(
        "check", "ada.ipynb", "blank.ipynb", "broken.ipynb", "--json", "out.json", expect=1
    )
    assert "Likely cause" in output and "cut short" in output
    report = json.loads((tmp_path / "out.json").read_text())
    assert report["assignment"] == "01_logistic"
    assert {s: r["score"] for s, r in report["students"].items()} == {
        "ada": 13,
        "blank": 0,
        "broken": None,
    }
    run_course("check", "broken.ipynb", expect=1)


def test_check_works_where_there_is_no_fork(monkeypatch):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    nbformat.write(submission(answers={"sigmoid": "import os\nos._exit(1)"}), "a.ipynb")
    assert "13 of 15" in run_course("check", "a.ipynb", expect=1)
