import pytest
from classroom_support import HOSTILE_NAME, cells, do, exported, fill, mark, page_of, penalise
from support import blank, grade, hand_in

CANVAS = (
    "Student,ID,Section,Quiz (7),01_logistic (8)\n"
    "Points Possible,,,5.00,10.00\n"
    "Ada,1,A,4.50,\n"
    "Bo,2,A,,\n"
)
MOODLE = "Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant 9,Ada,{},,19.00\n"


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
def test_a_spreadsheet_s_habits_change_no_grade_and_only_this_column_goes_back(
    graded, text, delimiter, grades
):
    expected = [row[:3] + row[4:] for row in cells(text, delimiter) if len(row) == 5 and row[0]]
    expected[2][3], expected[3][3] = grades
    assert cells(fill(graded, text)[0], delimiter.replace("\t", ",")) == expected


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
    assert "Ada,1,A,30\n" in fill(graded, text, "--column", "hw 1", "--points", 38)[0]
    filled, said = fill(graded, text, "--column", "HW 10")
    assert "HW 10\nAda,1,A,15\n" in filled
    assert "not scaled" in said


def test_what_the_file_already_holds(graded):
    filled, said = fill(graded, CANVAS + "=Cy,3,A,,EX\nDi,4,A,,9\nAl,6,A,,7\n")
    assert filled.endswith("'=Cy,3,A,EX\nDi,4,A,\nAl,6,A,7\n")
    assert "di_4 had 9 in the file, and now has none" in said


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
    penalise(graded, due=None)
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
        (["late", "ada_1", "--days", "1"], "no due date"),
        (["late", "ada_1", "--at", "2027-02-01", "--attempt", "7"], "no attempt 7"),
        (["score", "ada_1", "essay", "1"], "Name one of these tasks: sigmoid"),
        (["score", "ada_1", "Question 1", "3"], "--extra"),
        (["late", "ada", "--at", "2027-02-01"], "Similar: ada_1"),
        (["late", "ada_1"], "either"),
    ],
)
def test_bad_deadlines_are_explained(graded, arguments, cause):
    assert cause in do(graded, *arguments, expect=1)


def test_nbgrader_s_own_late_plugin_comes_off_first_and_covers_manual_points(graded):
    config = graded.root / "nbgrader_config.py"
    config.write_text(config.read_text() + "c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    do(graded, "due", "2020-03-01")
    do(graded, "late", "ada_1", "--days", 0.01)
    mark(graded, "ada_1", "separable_data", manual_score=2)
    rows, _ = exported(graded)
    assert [rows["ada_1"][key] for key in ("before_penalty", "score")] == ["17", "0"]


def test_unfinished_grades_go_to_the_lms_only_when_asked_for(graded):
    for student in ("ada_1", "bo_2"):
        do(graded, "score", student, "Question 1", 2)
    do(graded, "score", "ada_1", "separable_data", 2)
    filled, said = fill(graded, CANVAS, provisional=False)
    assert filled.endswith("Ada,1,A,10\nBo,2,A,\n")
    assert "flags are open: bo_2. --provisional" in said

    do(graded, "score", "bo_2", "separable_data", 2)
    penalise(graded)  # Canvas calls bo_2 late, which now matters
    assert fill(graded, CANVAS, provisional=False)[0].endswith("Bo,2,A,\n")
    assert fill(graded, CANVAS)[0].endswith("Bo,2,A,8.95\n")


def test_the_lms_s_own_file_is_never_overwritten(graded):
    fill(graded, CANVAS)
    own, filled = graded.root / "lms.csv", graded.root / "filled.csv"
    assert "own file" in do(graded, "export", "--out", own, expect=1)
    assert "own file" in do(graded, "export", "--into", filled, "--out", own, expect=1)
    assert "original is kept" in do(graded, "export", "--into", own, "--out", own, expect=1)
    assert own.read_text() == CANVAS
    do(graded, "export", "--out", filled)


def test_brightspace_gets_back_a_name_in_the_first_column(graded):
    header = "Last Name,First Name,Username,01_logistic Points Grade,End-of-Line Indicator\n"
    filled, _ = fill(graded, f"{header}Lovelace,Ada,#ada_1,,#\n")
    assert cells(filled, ",")[1] == ["Lovelace", "Ada", "#ada_1", "15", "#"]
