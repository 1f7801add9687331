"""One person through the term, and never a guess at whose grade it is."""

import shutil
from datetime import timedelta

import pytest
from classroom_support import (
    NOTEBOOK,
    A,
    cells,
    do,
    exported,
    fill,
    import_zip,
    make_zip,
    mark,
    page_of,
    penalise,
    standing,
)
from support import grade, nbgrader, run_course, submission

from autograder.records import times
from autograder.records.office import open_office

SOLVED, PARTLY = submission(written=""), submission(answers={"predict": None}, written="")
HEADER = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,"
    "Last modified (submission),Last modified (grade)\n"
)


def worksheet(*people):
    rows = [
        f"Participant {p['n']},{p['name']},{p.get('mail', '')},{p.get('status', 'Submitted for grading')},"
        f'{p.get("group", "")},{p.get("grade", "")},19.00,"{p.get("time", "-")}",-\n'
        for p in people
    ]
    return HEADER + "".join(rows)


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/{NOTEBOOK}"


def grades(filled):
    return [row[5] for row in cells(filled)[1:]]


@pytest.fixture
def two_weeks(course):
    """The course, with a second assignment called `week2`."""
    (course.source("week2")).mkdir()
    notebook = course.source(A) / NOTEBOOK
    shutil.copy(notebook, course.source("week2"))
    text = notebook.read_text().replace("hidden_check(", "print(")
    (course.source("week2") / NOTEBOOK).write_text(text)
    nbgrader(course.root, "generate_assignment", "week2")
    return course


@pytest.mark.parametrize("order", [(A, "week2"), ("week2", A)])
@pytest.mark.parametrize("both_hand_in", [True, False])
def test_two_namesakes_over_two_assignments_are_two_people(
    two_weeks, tmp_path, both_hand_in, order
):
    numbers = {A: {"one": 11, "two": 12}, "week2": {"one": 26, "two": 25}}
    senders = {A: ["one", "two"][: 1 + both_hand_in], "week2": ["two", "one"][: 1 + both_hand_in]}

    def run(*words):
        return run_course(*words, "--course", two_weeks.root)

    for name in numbers:
        files = {moodle("Alex Kim", numbers[name][who]): who.encode() for who in senders[name]}
        run("import", name, make_zip(tmp_path / "download.zip", files))
    for name in order:
        people = [
            dict(n=n, name="Alex Kim", mail=f"{who}@example.org")
            for who, n in numbers[name].items()
        ]
        (tmp_path / "sheet.csv").write_text(worksheet(*people))
        run("roster", name, tmp_path / "sheet.csv")
    assert len(run("roster").splitlines()) == 2
    with open_office(two_weeks) as office:
        for name in numbers:
            ledger = office.ledger(name)
            for who in senders[name]:
                work = ledger.work_of(f"{who}@example.org")
                assert (two_weeks.submitted(work, name) / NOTEBOOK).read_text() == who
                assert not ledger.facts.works[work].unsure


def test_a_known_namesake_s_work_is_flagged_until_a_file_or_a_person_tells(course, tmp_path):
    people = [dict(n=n, name="Alex Kim", mail=f"{n}@example.org") for n in (1, 2)]
    (tmp_path / "sheet.csv").write_text(worksheet(*people))
    run_course("roster", tmp_path / "sheet.csv", "--course", course.root)
    assert "Several people have this name" in import_zip(course, {moodle("Alex Kim", 8): SOLVED})
    assert grade(course)["alex-kim_8"]["status"] == "needs_review"
    assert "stays open" in do(course, "settle", "--all")
    do(course, "credit", "alex-kim_8", "2@example.org")
    rows, _ = exported(course)
    assert {s: row["score"] for s, row in rows.items()} == {"alex-kim": "", "alex-kim-2": "15"}


def test_a_moodle_group_s_number_is_not_a_participant_s(course):
    import_zip(course, {moodle("Team B", 12): SOLVED, moodle("Team A", 11): PARTLY})
    grade(course)
    people = [
        dict(n=11, name="Ada Sample", mail="ada@example.org", group="Team B"),
        dict(n=12, name="Bo Sample", mail="bo@example.org", group="Team A"),
        dict(n=13, name="Cy Sample", mail="cy@example.org", group="Team B"),
    ]
    ungrouped = worksheet(*(person | {"group": ""} for person in people))
    assert "other people's" in fill(course, ungrouped, expect=1)[1]
    assert grades(fill(course, worksheet(*people))[0]) == ["15", "13", "15"]
    do(course, "score", "cy-sample", "Question 1", 1)
    rows, _ = exported(course)
    assert {s: row["score"] for s, row in rows.items()} == {
        "ada-sample": "16",
        "bo-sample": "13",
        "cy-sample": "16",
    }
    do(course, "feedback")
    assert 'id="score">16<' in page_of(course, "ada-sample").read_text(encoding="utf-8")


def test_canvas_groups_and_pairs(course, tmp_path):
    import_zip(course, {f"teamb_1_50_{NOTEBOOK}": PARTLY, f"samplecy_3_51_{NOTEBOOK}": PARTLY})
    grade(course)
    names = enumerate(["Ada", "Bo", "Cy", "Di"], 1)
    sheet = "Student,ID,Section,01_logistic (8)\n" + "".join(
        f'"Sample, {s}",{n},A,\n' for n, s in names
    )

    def filled():
        return [row[3] for row in cells(fill(course, sheet, provisional=False)[0])[1:]]

    assert "If those are groups" in fill(course, sheet)[1]
    (tmp_path / "groups.csv").write_text(
        "name;canvas_user_id;group_name\nA;1;Team B\nB;2;Team B\nC;3;\n"
    )
    do(course, "group", "--from", tmp_path / "groups.csv")
    do(course, "group", "Cy Sample", "4")
    assert filled() == ["13", "13", "13", "13"]

    # The group hands in again through its other member, and the pair's partner hands in too.
    import_zip(course, {f"teamb_2_60_{NOTEBOOK}": SOLVED, f"sampledi_4_61_{NOTEBOOK}": SOLVED})
    grade(course)
    assert filled() == ["15", "15", "", ""]
    do(course, "credit", "samplecy_3", "3")
    do(course, "settle", "samplecy_3")
    assert filled() == ["15", "15", "13", "13"]


def test_a_moodle_worksheet_gives_times_and_drafts(course):
    penalise(course)
    import_zip(course, {moodle("Ada Sample", 1): SOLVED, moodle("Bo Sample", 2): SOLVED})
    grade(course)
    ada = dict(n=1, name="Ada Sample", time="Tuesday, 3 March 2020, 9:15 AM")
    bo = dict(n=2, name="Bo Sample", time="Sunday, 1 March 2020, 9:15 PM")
    draft = worksheet(ada, bo | {"status": "Draft (not submitted)"})
    filled, said = fill(course, draft, "--timezone=UTC", provisional=False)
    assert grades(filled) == ["12", ""]
    assert "bo-sample: Moodle lists it as a draft" in said
    assert grades(fill(course, worksheet(ada, bo), provisional=False)[0]) == ["12", "15"]

    newer = worksheet(ada | {"time": f"{times.now() + timedelta(microseconds=1)}"}, bo)
    filled, said = fill(course, newer, "--timezone=UTC", provisional=False)
    assert "Moodle has newer work than was imported" in said
    assert "an empty cell leaves 12 standing in Moodle" in said
    assert 'tick "Allow updating records' in said


@pytest.mark.parametrize("text", ["03/02/2020 10:00", "Montag, 2. März 2020, 10:00", "10:00", "-"])
def test_a_time_that_is_not_certain_is_not_read(text):
    assert times.read_lms_time(text, None) is None


def test_brightspace_s_numbers_tell_nothing_but_its_grade_file_does(course):
    def folder(numbers, name, day):
        return f"{numbers} - {name} - Mar {day}, 2020 4:17 PM/{NOTEBOOK}"

    files = {folder("1-9", "Alex Kim", 1): PARTLY, folder("2-9", "Alex Kim", 2): SOLVED}
    import_zip(course, files | {folder("3-9", "Bo Li", 1): SOLVED})
    grade(course)
    assert standing(course, "alex-kim") == ("needs_review", "15", "0")
    sheet = "Username,Last Name,First Name,HW Points Grade,End-of-Line Indicator\nbo,Li,Bo,,#\nak,Kim,Alex,,#\n"
    assert fill(course, sheet, provisional=False)[0].endswith("Bo,15,#\nak,Kim,Alex,15,#\n")
    filled, said = fill(course, sheet + "ak2,Kim,Alex,,#\n")
    assert filled.endswith("ak,Kim,Alex,,#\nak2,Kim,Alex,,#\n")
    assert "Several people have this name" in said


def test_someone_who_leaves_stays_out_until_taken_back(graded):
    do(graded, "score", "bo_2", "Question 1", 2)
    run_course("drop", "bo_2", "Al Smith, Jr.", "--course", graded.root)
    assert "not graded: bo_2" in import_zip(graded, {f"bo_LATE_2_502_{NOTEBOOK}": b"new"})
    assert "bo_2" not in import_zip(graded, {f"bo_LATE_2_502_{NOTEBOOK}": b"new"})
    assert "bo_2" not in grade(graded)
    rows, said = exported(graded)
    assert not {"bo_2", "absent"} & rows.keys() and "bo_2" not in said
    run_course("drop", "bo_2", "--undo", "--course", graded.root)
    do(graded, "attempts", "bo_2", "--use", 1)
    assert standing(graded, "bo_2") == ("graded", "15", "1")


def test_credit_does_not_capture_the_sender_s_later_work(course):
    sheet = 'Student,ID,Section,01_logistic (8)\n"Sample, Ada",1,A,{}\n"Sample, Bo",2,A,{}\n'
    import_zip(course, {f"sampleada_1_50_{NOTEBOOK}": PARTLY})
    grade(course)
    fill(course, sheet.format("", ""))
    do(course, "credit", "sampleada_1", "Bo Sample")
    assert "sampleada_1 was sent 13, but has no work now" in fill(course, sheet.format(13, ""))[1]
    for _ in range(2):
        import_zip(course, {f"sampleada_1_60_{NOTEBOOK}": SOLVED})
    grade(course)
    assert fill(course, sheet.format(13, ""), provisional=False)[0] == sheet.format(15, 13)


def test_plain_files_are_matched_by_login_and_never_to_one_of_two_namesakes(course, tmp_path):
    people = [dict(n=n, name="Alex Kim", mail=f"ak{n}@example.org") for n in (1, 2)]
    (tmp_path / "sheet.csv").write_text(worksheet(*people))
    run_course("roster", tmp_path / "sheet.csv", "--course", course.root)
    import_zip(course, {"Alex Kim.ipynb": SOLVED, "ak2@example.org.ipynb": PARTLY})
    grade(course)
    assert grades(fill(course, worksheet(*people))[0]) == ["", "13"]


def test_a_group_s_attempts_under_several_ids_are_one_history(course):
    def attempt(user, day, written):
        stem = f"HW_{user}_attempt_2020-03-0{day}-10-00-00"
        import_zip(course, {f"{stem}_{NOTEBOOK}": submission(written=written)}, "--timezone=UTC")

    penalise(course)
    attempt("ada", 1, "Ours.")
    attempt("bo", 4, "Ours.")
    do(course, "group", "ada", "bo")
    grade(course)
    assert standing(course, "bo") == ("graded", "15", "2")
    mark(course, "bo", "separable_data", manual_score=1)
    mark(course, "bo", "confidently_wrong", manual_score=1)
    do(course, "score", "ada", "Question 1", 0)
    assert standing(course, "ada") == standing(course, "bo") == ("graded", "16", "0")

    attempt("bo", 5, "Better.")
    do(course, "extend", "ada", "--days", 3)
    grade(course)
    assert standing(course, "ada") == ("needs_review", "16", "2")  # the new one could earn 17.1


def test_an_extension_follows_the_work_and_one_in_moodle_is_pointed_out(course):
    penalise(course)
    import_zip(course, {moodle("Team A", 7): SOLVED, moodle("Team B", 8): SOLVED})
    grade(course)
    do(course, "extend", "team-a", "--days", 2)
    late = dict(time="Tuesday, 3 March 2020, 9:15 AM")
    granted = "Submitted for grading - Extension granted until: 5 March"
    sheet = worksheet(
        dict(n=1, name="Ada Sample", group="Team A", **late),
        dict(n=2, name="Bo Sample", group="Team B", status=granted, **late),
    )
    filled, said = fill(course, sheet, "--timezone=UTC", provisional=False)
    assert grades(filled) == ["15", ""] and "Moodle says: Extension granted until" in said


def test_a_german_worksheet_has_groups_and_says_that_drafts_are_not_read(course):
    import_zip(course, {moodle("Team A", 7): SOLVED})
    grade(course)
    sheet = (
        "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung\n"
        "Teilnehmer/in1,Ada Muster,Entwurf (nicht abgegeben),Team A,{},19\n"
    )
    filled, said = fill(course, sheet.format(""))
    assert filled == sheet.format(15) and "not in English" in said


def test_the_right_download_replaces_another_assignment_s(course):
    import_zip(course, {moodle("Ada Sample", 3): b"wrong", moodle("Bo Sample", 4): b"wrong"})
    import_zip(course, {moodle("Ada Sample", 4): SOLVED, moodle("Bo Sample", 5): PARTLY}, "--force")
    assert {s: r["score"] for s, r in grade(course).items()} == {"ada-sample": 15, "bo-sample": 13}


def test_work_whose_folder_has_gone_is_flagged(graded):
    shutil.rmtree(graded.submitted("ada_1", A))
    assert standing(graded, "ada_1") == ("needs_review", "15", "2")
