"""Work on a copy that was handed out before the assignment was changed."""

import copy
import json

import pytest
from edits import add, cell, index, strip
from support import blank, submission

from autograder.cells import read_cells
from autograder.grading.rebuild import rebuild
from autograder.grading.skip_cells import Dependencies
from autograder.grading.template import Template

QUESTION, ANSWER = "confidently_wrong", "question-confidently_wrong"
EXERCISES = ["sigmoid", "predict", "logistic_loss", "logistic_gradient", "gradient_descent"]
either_way = pytest.mark.parametrize("damage", [lambda nb: nb, strip], ids=["intact", "stripped"])


def cells(notebook):
    return read_cells(json.dumps(notebook).encode())


def rebuilt(work, now=None, then=None):
    """`work` was done on the edition `then`, if the course knows it, and is graded by `now`."""
    current = cells(now or blank())
    earlier = [c for c in cells(then) if c not in current] if then else []
    return rebuild(cells(work), Template("01_logistic", current, earlier=earlier), judged=True)


def answers(book):
    return {step.title: step.cell.source for step in book.steps if step.is_answer and step.is_own}


def question_text(notebook):
    return notebook.cells[index(notebook, ANSWER) - 1]


def with_question(notebook, text, cell_id="asked"):
    question_text(notebook).update(source=text, id=cell_id)
    return notebook


def without(notebook, *ids):
    notebook.cells = [c for c in notebook.cells if c.id not in ids]
    return notebook


TYPO = "**Question.** Why does the squarred error flatten out when the model is wrong?"
MENDED = TYPO.replace("squarred", "squared")


@either_way
@pytest.mark.parametrize("new_id", ["asked", "asked-again"])
@pytest.mark.parametrize("knows_earlier", [True, False])
@pytest.mark.parametrize("old", [TYPO, TYPO.replace("the model", "the the\nmodel")])
def test_a_mended_typo_answers_nothing(damage, new_id, knows_earlier, old):
    then, now = with_question(blank(), old), with_question(blank(), MENDED, new_id)
    book = rebuilt(damage(copy.deepcopy(then)), now, then if knows_earlier else None)
    assert (answers(book), book.concerns) == ({}, [])


@either_way
def test_an_answer_outlives_a_rewritten_question(damage):
    then, now = with_question(blank(), TYPO), with_question(blank(), "Explain the plateau.", "new")
    work = with_question(submission(written="It saturates."), TYPO)
    book = rebuilt(damage(work), now, then)
    assert (answers(book)[QUESTION], book.concerns) == ("It saturates.", [])


@pytest.mark.parametrize(
    ("asked", "typed", "found"),
    [
        (MENDED, f"{TYPO}\nIt saturates.", "It saturates."),
        (MENDED, f"{MENDED} Saturation", f"{MENDED} Saturation"),
        ("The loss at zero is ____ for any data.", "The loss at zero is 0.69 for any data.", None),
    ],
)
def test_an_answer_typed_into_the_question_is_found(asked, typed, found):
    book = rebuilt(with_question(blank(), typed), with_question(blank(), asked))
    assert answers(book) == {QUESTION: found or typed}


@either_way
def test_earlier_stubs_checks_and_demonstrations_are_not_the_students(damage):
    then = blank()
    for each in then.cells:
        if each.cell_type == "code" or each.id == ANSWER:
            each.source += "\n# as it was"
        if "demo" in each.metadata.get("tags", []):
            each.id = f"old-{each.id}"
    book = rebuilt(damage(copy.deepcopy(then)), then=then)
    assert (answers(book), book.concerns) == ({}, [])
    assert not [step for step in book.steps if step.is_own]
    running = Dependencies(book, {}, judged=True).steps_to_run(with_scratch=True)
    assert len(running) == 1 + 2 * len(EXERCISES)


@either_way
def test_a_dropped_question_is_not_its_neighbours_answer(damage):
    then = blank()
    at = index(then, ANSWER)
    text, answer = copy.deepcopy(then.cells[at - 1 : at + 1])
    text.update(source="And what about the giants?", id="giants")
    answer.id, answer.metadata.nbgrader.grade_id = "question-giants", "giants"
    then.cells[at + 1 : at + 1] = [text, answer]
    work = copy.deepcopy(then)
    cell(work, "question-giants").source = "They do no harm."
    add(work, "Or very little.", after="question-giants", markdown=True)
    book = rebuilt(damage(work), then=then)
    assert (answers(book), book.concerns) == ({}, [])


@either_way
def test_a_dropped_exercise_is_a_helper_and_its_check_is_not_run(damage):
    now = without(blank(), "answer-sigmoid", "check-sigmoid")
    book = rebuilt(damage(submission()), now, blank())
    running = Dependencies(book, {}, judged=True).steps_to_run(with_scratch=True)
    sources = "\n".join(step.cell.source for step in running)
    assert "def sigmoid" in sources and "check(sigmoid)" not in sources
    assert book.concerns == []


@either_way
def test_what_was_added_is_flagged_and_takes_no_other_cell(damage):
    added = (question_text(blank()).id, ANSWER, "answer-predict", "check-predict")
    work = add(submission(), "A note to myself.", after="check-logistic_loss", markdown=True)
    at = index(work, ANSWER)
    add(work, "Another note.", after=work.cells[at - 2].id, markdown=True)
    book = rebuilt(damage(without(work, *added)))
    assert not {QUESTION, "predict"} & set(answers(book))
    assert [concern.split(",")[0] for concern in book.concerns if "added" in concern] == [
        "The notebook lacks predict",
        f"The notebook lacks {QUESTION}",
    ]
