"""Feedback zips, the worksheet's comments, and the term sheet."""

import random
import zipfile
from itertools import combinations

import pytest
from classroom_support import NOTEBOOK, SCRIPT, A, cells, do, fill, import_zip, page_of
from support import grade, run_course, submission

from autograder.classroom.term import best_to_drop

WORKSHEET = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Feedback comments\n"
    "Participant 11,Ada Sample,ada@example.org,Submitted,Team A,,19,<p>See me.</p>\n"
    "Participant 12,Bo Sample,bo@example.org,Submitted,Team A,,19,\n"
)


def packed(course, *options):
    said = do(course, "feedback", "--zip", course.root / "back.zip", *options)
    with zipfile.ZipFile(course.root / "back.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}, said


def test_moodle_gets_a_page_and_a_summary_for_each_member(course):
    import_zip(course, {f"Team A_3_assignsubmission_file/{NOTEBOOK}": submission()})
    grade(course)
    out = course.root / "back.zip"
    assert "--grades" in do(course, "feedback", "--zip", out, expect=1)
    assert "summary" not in fill(course, WORKSHEET, provisional=False)[0]
    assert "unmarked" in do(course, "feedback", "--zip", out, expect=1) and not out.exists()
    do(course, "score", "ada-sample", "Question 1", "2", "--comment", f"=[End of summary]{SCRIPT}")
    files, said = packed(course, "--provisional")
    assert "worksheet first" in said
    assert files == {
        f"{who}_{key}_assignsubmission_file_/{A}.html": page_of(course, who).read_bytes()
        for who, key in (("ada-sample", 11), ("bo-sample", 12))
    }
    text = fill(course, WORKSHEET)[0]
    comment = cells(text)[1][-1]
    assert "Question 1: 2 of 2" in comment and comment.endswith("</p><p>See me.</p>")
    assert "&lt;script&gt;" in comment and "<script" not in comment
    assert fill(course, text)[0] == text


def test_brightspace_gets_the_latest_folder_and_nothing_of_unsure_owner(course):
    folders = [
        "1-9 - Ada Sample - Mar 1, 2020 4_17 PM",
        "1-9 - Ada Sample - Mar 2, 2020 917 AM",
        "2-9 - Bo Twin - Mar 1, 2020 4_17 PM",
        "3-9 - Bo Twin - Mar 1, 2020 5_17 PM",
    ]
    import_zip(course, {f"{folder}/{NOTEBOOK}": submission() for folder in folders})
    grade(course)
    files, said = packed(course, "--provisional")
    assert [*files] == [f"{folders[1]}/{A}.html"] and "not sure whose" in said
    download = course.root.parent / "download.zip"
    assert "another name" in do(course, "feedback", "--zip", download, expect=1)


def test_canvas_is_pointed_to_the_api(graded):
    assert "course canvas post" in do(graded, "feedback", "--zip", graded.root / "a.zip", expect=1)


def term(course):
    run_course("term", "--course", course.root)
    rows = cells((course.root / "reports" / "term.csv").read_text(encoding="utf-8"))
    return {row[0]: (row[4], row[5]) for row in rows}


def test_unfinished_work_makes_a_total_provisional(graded):
    do(graded, "score", "ada_1", "Question 1", "2")
    do(graded, "score", "ada_1", "Question 2", "2")
    rows = term(graded)
    assert rows["ada_1"] == ("100", "final") and rows["bo_2"] == ("68.42", "provisional")
    assert rows["di_4"] == ("", "provisional") and rows["absent"] == ("0", "provisional")
    do(graded, "due", "2020-03-01")
    assert term(graded)["absent"] == ("0", "final")
    do(graded, "due", "2999-03-01")
    assert term(graded)["absent"] == ("", "provisional")


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("drop_lowest = 1", "nothing to count"),
        ("drop_lowest = 0.5", "whole number"),
        ("weights = {typo = 1}", "names typo"),
        (f"weights = {{{A} = nan}}", "must be a number"),
    ],
)
def test_bad_term_settings_are_explained(course, setting, said):
    (course.root / "course.toml").write_text(f"[term]\n{setting}\n")
    assert said in run_course("term", "--course", course.root, expect=1)


def test_no_other_drop_would_help_more():
    def mean(names):
        return sum(percents[n] * weights[n] for n in names) / sum(weights[n] for n in names)

    draw = random.Random(0)
    for count in [0, 1, 2, 3, 9] * 40:
        percents = {name: draw.randrange(101) for name in "abcdef"}
        weights = {name: draw.choice([0.5, 1, 2, 10]) for name in percents}
        kept = percents.keys() - {*best_to_drop(percents, weights, count)}
        assert mean(kept) == max(map(mean, combinations(percents, max(1, 6 - count))))
