"""When `course status` runs a notebook again, and when what it remembers is still true."""

import nbformat
import pytest
from nbformat import v4
from support import blank, submission

from autograder.results import StudentResult
from autograder.study import own_work
from autograder.study.progress import progress_in

A = "01_logistic"


@pytest.fixture
def result():
    return StudentResult(19)


@pytest.fixture
def is_run(tmp_path, monkeypatch, result):
    """Saves a notebook, asks for the status, and says whether that ran it."""
    runs = []

    def grade_own(path, score_only):
        runs.append(path)
        return own_work.OwnWork(A, result, started=True)

    def after_saving(notebook):
        runs.clear()
        nbformat.write(notebook, tmp_path / f"{A}.ipynb")
        progress_in(tmp_path)
        return bool(runs)

    monkeypatch.setattr(own_work, "grade_own", grade_own)
    return after_saving


def cell(notebook, cell_id):
    return next(each for each in notebook.cells if each.id == cell_id)


def test_code_counts_and_text_and_outputs_do_not(is_run, tmp_path):
    notebook = submission(A, written="")
    assert is_run(notebook) and not is_run(notebook)
    cell(notebook, "check-sigmoid").outputs = [v4.new_output("stream", text="passes")]
    cell(notebook, "question-separable_data").source = "a b c d e f g h i j"
    notebook.cells.append(v4.new_markdown_cell("My notes"))
    assert not is_run(notebook)
    assert progress_in(tmp_path)[1].on_questions == "1 of 2 questions answered"
    cell(notebook, "answer-sigmoid").source += "\nsigmoid = abs"
    assert is_run(notebook)


def test_the_first_words_start_a_notebook(is_run):
    notebook = blank(A)
    is_run(notebook)
    cell(notebook, "question-separable_data").source = "Not sure."
    assert is_run(notebook)


def test_an_answer_in_a_text_cell_is_code(is_run):
    notebook = submission(A)
    at = next(n for n, each in enumerate(notebook.cells) if each.id == "answer-sigmoid")
    for source in ("sigmoid = abs", "sigmoid = np.tanh"):
        notebook.cells[at] = v4.new_markdown_cell(source, id="answer-sigmoid")
        assert is_run(notebook)


def test_the_files_that_the_code_names_count(is_run, tmp_path):
    notebook = submission(A, {"sigmoid": "from mine import helpers\nreturn helpers.f(z)"})
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "helper.py").write_text("f = abs")
    is_run(notebook)
    helpers = (tmp_path / "mine" / "helper.py").rename(tmp_path / "mine" / "helpers.py")
    assert is_run(notebook)
    helpers.write_text("f = float")
    assert is_run(notebook) and not is_run(notebook)


def test_a_failure_is_not_remembered(is_run, result, tmp_path):
    result.failure = "It is larger than 50 MB."  # until its outputs are cleared
    is_run(submission(A))
    assert progress_in(tmp_path)[1].graded.failure == result.failure
    result.failure = ""
    assert progress_in(tmp_path)[1].graded.started
