import shutil

import pytest
from classroom_support import HOSTILE_NAME, A, cells, do, exported, fill, mark, page_of
from support import blank, grade, hand_in

CANVAS = (
    "Student,ID,Section,Quiz (7),01_logistic (8)\n"
    "Points Possible,,,5.00,10.00\n"
    "Ada,1,A,4.50,\n"
    "Bo,2,A,,\n"
)
MOODLE = "Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant 9,Ada,{},,19.00\n"


def penalise(course, percent):
    (course.root / "course.toml").write_text(f"[late]\npercent_per_day = {percent}\n")


def test_the_plain_csv(graded):
    rows, _ = exported(graded)
    assert {student: (row["status"], row["score"]) for student, row in rows.items()} == {
        "absent": ("missing", ""),
        "ada_1": ("graded", "15"),
        "bo_2": ("graded", "13"),
        "cy_3": ("graded", "13"),
        "di_4": ("not_graded", ""),
        "eve_5": ("graded", "13"),
    }
    assert rows["absent"]["name"] == "Al Smith, Jr."
    assert rows["eve_5"]["name"] == f"'{HOSTILE_NAME}"
    assert rows["di_4"]["notes"].startswith("'=HYPERLINK")


@pytest.mark.parametrize(
    ("text", "delimiter", "grades"),
    [
        ("\ufeff" + CANVAS.replace("\n", "\r\n"), ",", ["7.89", "6.84"]),
        (CANVAS.replace(",", ";").replace(".", ","), ";", ["7,89", "6,84"]),
        (CANVAS.replace(",", ";"), ";", ["7.89", "6.84"]),
        (CANVAS.replace(",", "\t"), "\t", ["7.89", "6.84"]),
        (CANVAS.replace("Points Possible", "Puntos posibles"), ",", ["7.89", "6.84"]),
        (CANVAS.replace("Ada,1", "Ada,1.0"), ",", ["7.89", "6.84"]),
        (CANVAS.upper(), ",", ["7.89", "6.84"]),
        (CANVAS.replace("\n", "\n,,,,\n\n"), ",", ["7.89", "6.84"]),
        ("Grades, spring\n\n" + CANVAS, ",", ["7.89", "6.84"]),
        (CANVAS.replace("10.00", '"1,900.00"'), ",", ["1500", "1300"]),
    ],
)
def test_a_spreadsheet_s_habits_change_no_grade_and_no_other_cell(graded, text, delimiter, grades):
    expected = cells(text, delimiter)
    for row in expected:
        if row[1:2] in (["1"], ["1.0"], ["2"]):
            row[4] = grades[row[1] == "2"]
    assert cells(fill(graded, text)[0], delimiter) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CANVAS.encode("utf-16"), "UTF-8"),
        ("", "needs the columns"),
        (CANVAS.replace("Ada,1,A,4.50,", "Lovelace, Ada,1,A,4.50,3"), "Row 3"),
        (CANVAS.replace("Ada", '"Ada'), "quotation marks"),
        (CANVAS.replace("10.00", '"1,000"'), "--points"),
        (CANVAS.replace("01_logistic", "Homework"), "--column"),
        ("Student,ID,Section,Midterm (3)\nAda,1,A,88\n", "--column"),
        ("Username,HW [Total Pts: 20 Percentage] |1\nada_1,\n", "Percentage"),
        (MOODLE.format("someone@example.org"), "No student"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(graded, text, cause):
    filled, said = fill(graded, text, expect=1)
    assert filled is None
    assert cause in said


def test_the_column_and_its_points_can_be_stated(graded):
    text = "Student,ID,Section,HW 1,HW 10\nAda,1,A,,\n"
    assert "Ada,1,A,30,\n" in fill(graded, text, "--column", "hw 1", "--points", 38)[0]
    filled, said = fill(graded, text, "--column", "HW 10")
    assert "Ada,1,A,,15\n" in filled
    assert "not scaled" in said


def test_what_the_file_already_holds(graded):
    filled, said = fill(graded, CANVAS + "=Cy,3,A,,EX\nDi,4,A,,9\nAl,6,A,,7\n")
    assert filled.endswith("=Cy,3,A,,EX\nDi,4,A,,\nAl,6,A,,7\n")
    assert "di_4 had 9 in the file, and now has none" in said
    assert "formulas: =Cy" in said


def test_logins_match_only_when_unambiguous_and_moodle_s_maximum_holds(graded):
    mark(graded, "ada_1", "sigmoid", extra_credit=10)
    filled, said = fill(
        graded,
        MOODLE.format("Ada_1@example.org")
        + "Participant 1,Bo,bo_2@example.org,,19.00\nParticipant 2,Bo,bo_2@example.com,,19.00\n",
    )
    assert [row[3] for row in cells(filled)] == ["Grade", "19", "", ""]
    assert "ada_1 earned 25" in said
    assert "bo_2 matches several rows" in said


def test_stale_and_ungraded_work_is_empty_and_loses_its_feedback(graded):
    do(graded, "feedback")
    hand_in(graded, "ada_1", blank())
    hand_in(graded, "newcomer", blank())
    rows, said = exported(graded)
    assert (rows["ada_1"]["score"], rows["newcomer"]["score"]) == ("", "")
    assert "ada_1 has no score: Not graded since" in said
    assert "ada_1 has no score" in do(graded, "feedback")
    assert not page_of(graded, "ada_1").exists()


def test_due_dates_extensions_and_penalties_apply_to_the_final_score(graded):
    penalise(graded, 10)
    assert "no due date" in exported(graded)[1]
    do(graded, "due", "2020-03-01", "--timezone", "America/New_York")
    assert "2020-03-02 04:59:59 UTC" in do(graded, "due", "--timezone", "UTC")
    rows, said = exported(graded)
    assert rows["bo_2"]["score"] == "13"
    assert "bo_2: Late by an unknown time" in said

    mark(graded, "bo_2", "separable_data", manual_score=2)
    do(graded, "late", "bo_2", "--days", 2)
    do(graded, "late", "ada_1", "--at", "2020-03-02T00:00-05:00")
    do(graded, "late", "cy_3", "--days", 30)
    hand_in(graded, "eve_5", b"{")  # its old rows stay in the gradebook
    grade(graded)
    rows, said = exported(graded)
    scores = [rows[student]["score"] for student in ("ada_1", "bo_2", "cy_3", "eve_5")]
    assert scores == ["13.5", "12", "0", ""]
    assert "unknown" not in said

    do(graded, "extend", "ada_1", "bo_2", "--days", 1)
    rows, _ = exported(graded)
    assert (rows["ada_1"]["score"], rows["bo_2"]["score"]) == ("15", "13.5")
    do(graded, "feedback")
    assert 'id="score">13.5<' in page_of(graded, "bo_2").read_text(encoding="utf-8")
    do(graded, "due", "none")
    assert exported(graded)[0]["cy_3"]["score"] == "13"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["due", "01/02/2027"], "is not a time"),
        (["due", "2027-02-01", "--timezone", "Mars"], "no time zone"),
        (["extend", "ada_1", "--days", "1"], "no due date"),
        (["late", "ada", "--at", "2027-02-01"], "Similar: ada_1"),
        (["late", "ada_1"], "either"),
    ],
)
def test_bad_deadlines_are_explained(graded, arguments, cause):
    assert cause in do(graded, *arguments, expect=1)


def test_a_gradebook_with_no_results_exports_with_nbgrader_s_own_penalty(graded):
    shutil.rmtree(graded.results(A))
    with graded.gradebook() as gradebook:
        gradebook.find_submission_notebook(A, A, "ada_1").late_submission_penalty = 4
        gradebook.db.commit()
    (graded.submitted("bo_2", A) / "timestamp.txt").write_text("2027-03-01 10:00:00 UTC")
    rows, _ = exported(graded)
    assert [rows[s]["score"] for s in ("ada_1", "bo_2", "cy_3", "di_4")] == ["11", "", "13", ""]
