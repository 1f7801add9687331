"""Marking notes, in every form that courses have, read as criteria with points."""

import tarfile

import pytest
from support import ROOT

from autograder.authoring.assignment import Assignment
from autograder.authoring.criteria import (
    WHOLE_ANSWER,
    Criterion,
    ModelAnswer,
    read_model_answer,
    stated_total,
)

LISTED = "It is flat.\n\nMarking:\n- 1.5 points: says so.\n- 0.5 points: says why.\n\nBe kind."


def criteria(source, points):
    return [(c.points, c.text) for c in read_model_answer(source, points).criteria]


@pytest.mark.parametrize(
    "source",
    [
        LISTED,
        LISTED.replace("Marking:", "**Marking notes:**\n"),
        LISTED.replace("Marking:", "### Marking"),
        LISTED.replace("says ", "says\n  "),
        "It is flat. *Marking: 1.5 points for says so. Half a\npoint for says why. Be kind.*",
        "It is flat.\n\n_Marking: 1.5 pts for says so. Be kind. 1/2 pt for says why._\n",
        "=== BEGIN MARK SCHEME ===\n1. 1.5 pt: says so.\n2. .5 pt - says why.\n\nBe kind.\n"
        "=== END MARK SCHEME ===\n=== BEGIN SOLUTION ===\nIt is flat.\n=== END SOLUTION ===",
    ],
)
def test_every_form_reads_the_same(source):
    expected = (Criterion(1.5, "says so."), Criterion(0.5, "says why."))
    assert read_model_answer(source, 2) == ModelAnswer("It is flat.", expected, "Be kind.")
    assert stated_total(source) == 2


@pytest.mark.parametrize(
    "text",
    [
        r"$x = 1. \text{ So, 2 points for } y$ and 0.5.",
        "the 3 points for $k = 1$, e.g. a triangle.",
        'saying "No. 1 point for each class".',
    ],
)
def test_numbers_in_a_criterion_award_nothing(text):
    assert criteria(f"*Marking: 1 point for {text}*", 1) == [(1, text)]


def test_a_list_item_is_one_criterion_and_what_follows_the_list_is_advice():
    source = (
        "Marking:\n- 2 points: draws a line, 2 points: A, B. Any will do.\n\n1 point for a try."
    )
    assert criteria(source, 2) == [(2, "draws a line, 2 points: A, B. Any will do.")]
    assert read_model_answer(source, 2).advice == "1 point for a try."


def test_reweighted_criteria_keep_their_shares():
    assert criteria(LISTED, 6) == [(4.5, "says so."), (1.5, "says why.")]
    assert criteria(LISTED, 0) == [(0, "says so."), (0, "says why.")]


@pytest.mark.parametrize(
    ("notes", "advice"),
    [("", ""), (" *Marking: all.*", "all."), ("\nMarking: 0 points for no.", "0 points for no.")],
)
def test_without_criteria_there_is_one_for_all_the_points(notes, advice):
    answer = "Marking the points in red shows it."
    whole = (Criterion(3, WHOLE_ANSWER),)
    assert read_model_answer(answer + notes, 3) == ModelAnswer(answer, whole, advice)
    assert stated_total(answer + notes) is None


def test_points_for_each_take_what_is_left():
    source = "Marking: 1 point for a plot. Half a point for each verdict."
    assert criteria(source, 3) == [(1, "a plot."), (2, "Half a point for each verdict.")]
    assert stated_total(source) is None


def test_the_prose_of_existing_courses(tmp_path):
    questions = {}
    with tarfile.open(ROOT / "tests/records/format1.tar.xz") as archive:
        for member in archive:
            if member.name.startswith("course/solutions/0"):
                path = tmp_path / member.name.rpartition("/")[2]
                path.write_bytes(archive.extractfile(member).read())
                cells = Assignment(path).cells
                questions |= {c.metadata.question: c for c in cells if "question" in c.metadata}
    assert len(questions) == 23
    unusual = {"very_large_penalty": [1, 0.5, 0.5], "what_distance_sees": [2]}
    advised = {}
    for name, cell in questions.items():
        model = read_model_answer(cell.source, 2)
        assert model.text == cell.source.partition("*Marking")[0].strip()
        assert [c.points for c in model.criteria] == unusual.get(name, [1, 1])
        assert all(c.text in " ".join(cell.source.split()) for c in model.criteria)
        assert stated_total(cell.source) == (None if name == "what_distance_sees" else 2)
        advised |= {name: model.advice} if model.advice else {}
    assert (
        advised.pop("one_split") == '"She needs more data", with no numbers, earns 1 point in all.'
    )
    assert set(advised) == {"confidently_wrong", "more_data_or_not", "what_distance_sees"}
