"""`course lab`, `check`, `status` and `solution`."""

import errno
import json
import os
import tarfile

import nbformat
import pytest
from support import ASSIGNMENTS, ROOT, blank, run_course, submission

from autograder.sandbox import launcher

A = "01_logistic"
REASONED = "The slope of the squared error vanishes on the worst mistakes, so nothing is learnt."


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))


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
    assert {path.stem for path in (tmp_path / folder).iterdir()} == {
        "start",
        ".course",
        *ASSIGNMENTS,
    }


def test_a_learners_work_is_kept_and_counted(tmp_path, started):
    assert "course lab" in run_course("status", expect=1)
    run_course("lab")
    mine = tmp_path / "work" / "01_logistic.ipynb"
    nbformat.write(submission(A, answers={"logistic_loss": None}, written=REASONED), mine)
    before = mine.read_bytes()
    run_course("lab")
    run_course("solution", "01_logistic")
    assert mine.read_bytes() == before
    lines = sorted(run_course("status").splitlines(), key=lambda line: not line.startswith(A))
    assert "15 of 19 automatic points, 2 of 2 questions answered; next: logistic_loss" in lines[0]
    assert all(line.endswith("not started") for line in lines[1:]) and len(lines) == len(
        ASSIGNMENTS
    )
    assert "19 of 19" in run_course("check", "work/worked/01_logistic.ipynb")


def test_check_fails_on_anything_less_than_full_marks(tmp_path):
    nbformat.write(submission(A, answers={"predict": "return X @ theta > 0.5"}), "ada.ipynb")
    nbformat.write(blank(A), "blank.ipynb")
    (tmp_path / "broken.ipynb").write_text('{"cells": [')
    output = run_course(
        "check", "ada.ipynb", "blank.ipynb", "broken.ipynb", "--json", "out.json", expect=1
    )
    assert "Likely cause" in output and "cut short" in output
    report = json.loads((tmp_path / "out.json").read_text())
    assert report["assignment"] == "01_logistic"
    assert {s: r["score"] for s, r in report["students"].items()} == {
        "ada": 17,
        "blank": 0,
        "broken": None,
    }
    run_course("check", "broken.ipynb", expect=1)


def test_check_works_where_there_is_no_fork(monkeypatch):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    nbformat.write(submission(A, answers={"sigmoid": "import os\nos._exit(1)"}), "a.ipynb")
    assert "17 of 19" in run_course("check", "a.ipynb", expect=1)


def test_check_works_where_the_question_for_landlock_is_forbidden(monkeypatch):
    landlockpy = pytest.importorskip("landlockpy")

    def forbidden():
        raise landlockpy.LandlockError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(landlockpy, "abi_version", forbidden)
    assert not launcher.can_confine()
    nbformat.write(submission(A), "a.ipynb")
    assert "19 of 19" in run_course("check", "a.ipynb")


def test_progress_counts_no_banana_and_links_to_the_next_step(tmp_path, started):
    run_course("lab")
    nearly = {"sigmoid": "return np.exp(z) / (1 + np.exp(z))"}
    nbformat.write(submission(A, nearly, written="banana"), tmp_path / "work" / f"{A}.ipynb")
    assert "0 of 2 questions answered; next: sigmoid" in run_course("status")
    page = nbformat.read("work/start.ipynb", as_version=4)
    page.cells.append(nbformat.v4.new_markdown_cell("My notes"))
    nbformat.write(page, "work/start.ipynb")
    run_course("lab")
    page = nbformat.read("work/start.ipynb", as_version=4)
    table = page.cells[1].outputs[0].data["text/markdown"]
    assert table.startswith(f"**Next step:** [sigmoid]({A}.ipynb#Exercise:-sigmoid)")
    assert "18.6&nbsp;of&nbsp;19" in table and page.cells[-1].source == "My notes"


def test_a_notebook_of_the_first_release_is_carried_into_todays(tmp_path, started):
    with tarfile.open(ROOT / "tests" / "records" / "format1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    old = nbformat.read(next((tmp_path / "course/submitted/ada_1" / A).glob("*.ipynb")), 4)
    cells = {cell.id: cell for cell in old.cells}
    cells["answer-predict"].source = "def predict(theta, X):\n    return positive(X @ theta)"
    helper = nbformat.v4.new_code_cell("def positive(z):\n    return z > ZERO")
    helper.id = "5f0c1d9e-mine"
    old.cells.insert(old.cells.index(cells["answer-predict"]), helper)
    old.cells[1].source += "\nZERO = 0"
    cells["question-separable_data"].source = "YOUR ANSWER HERE"
    (mine := tmp_path / "work" / f"{A}.ipynb").parent.mkdir()
    nbformat.write(old, mine)
    before = mine.read_bytes()

    assert f"a new edition of {A}." in run_course("lab") and mine.read_bytes() == before
    assert "15 of 19 automatic points" in run_course("status")
    run_course("update")
    assert (tmp_path / "work" / "earlier" / f"{A} (1).ipynb").read_bytes() == before
    assert "15 of 19 automatic points" in run_course("status")
    new = {cell.id: cell.source for cell in nbformat.read(mine, as_version=4).cells}
    answers = [name for name in cells if name.startswith(("answer-", "question-"))]
    assert [new[name] for name in answers] == [cells[name].source for name in answers]
    assert len(new) == len(blank(A).cells) + 4  # two rows of links, the helper and the set-up
    assert "No notebook" in run_course("update")
