"""From each LMS's download to the file that it takes back."""

from classroom_support import NOTEBOOK, A, do, exported, fill, import_zip
from support import blank, grade, submission

SOLVED, PARTLY = submission(), submission(answers={"predict": None})  # 15 and 13 of 19


def test_canvas(course):
    import_zip(
        course,
        {
            f"kimalex_11_9001_{NOTEBOOK}": SOLVED,
            f"kimalex_LATE_12_9002_{NOTEBOOK}": PARTLY,
            f"müllerzoë_13_9003_{NOTEBOOK}": blank(),
            f"müllerzoë_13_9004_{A}-1.ipynb": SOLVED,
            "李明_14_9005_作业.pdf": b"%PDF-1.7",
            f"dropped_16_9006_{NOTEBOOK}": PARTLY,
        },
    )
    grade(course)
    sheet = (
        "Student,ID,SIS User ID,Section,Quiz (7),01_logistic (8),Current Score\n"
        ",,,,Manual Posting,,\n"
        "    Points Possible,,,,5.00,38.00,(read only)\n"
        '"Kim, Alex",12,007,A,4.50,{},90.00\n'
        '"Kim, Alex",11,008,A,EX,{},\n'
        '"Müller, Zoë",13,009,B,0.00,{},\n'
        "李明,14,010,B,,,\n"
        '"Absent, Al",15,011,B,1.00,,\n'
    )
    filled, said = fill(course, sheet.format("", "", ""))
    assert filled == (
        "Student,ID,SIS User ID,Section,01_logistic (8)\n"
        "    Points Possible,,,,38.00\n"
        '"Kim, Alex",12,007,A,26\n'
        '"Kim, Alex",11,008,A,30\n'
        '"Müller, Zoë",13,009,B,30\n'
        "李明,14,010,B,\n"
        '"Absent, Al",15,011,B,\n'
    )
    assert exported(course)[0]["mullerzoe_13"]["name"] == "Zoë Müller"
    assert "No submission, so left as they were: Al Absent." in said
    assert "dropped_16 matches no row of the file, so the score 13 is not in it" in said
    assert "李明_14 has no score" in said
    assert "8 written answers of 4 students" in said


def test_moodle(course):
    first = {
        f"Alex Kim_11_assignsubmission_file/{NOTEBOOK}": SOLVED,
        f"Alex Kim_12_assignsubmission_file_/{NOTEBOOK}": PARTLY,
        f"Zoë Müller_13_assignsubmission_file_{NOTEBOOK}": blank(),
    }
    import_zip(course, first)
    said = import_zip(course, first | {f"Zoë Müller_13_assignsubmission_file_{NOTEBOOK}": SOLVED})
    assert "0 new, 1 resubmitted, 2 unchanged" in said
    assert course.students(A) == ["alex-kim_11", "alex-kim_12", "zoe-muller"]
    grade(course)
    english = (
        "\ufeffIdentifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\r\n"
        "Participant 12,Alex Kim,Submitted,{},100.00,-\r\n"
        "Participant 11,Alex Kim,Submitted,{},100.00,-\r\n"
        "Participant 13,Zoë Müller,Submitted,{},100.00,-\r\n"
        "Participant 14,Al Absent,No submission,,100.00,-\r\n"
    )
    filled, said = fill(course, english.format("", "", ""))
    assert filled == english.format(68.42, 78.95, 78.95)
    assert "Al Absent" in said

    german = (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in12,Alex Kim,Abgegeben,{},"100,00",-\n'
        'Teilnehmer/in14,Al Absent,Keine Abgabe,,"100,00",-\n'
    )
    assert fill(course, german.format(""))[0] == german.format('"68,42"')


def test_blackboard(course):
    def attempt(user, name, day, files):
        stem = f"Week_1_{user}_attempt_2027-03-0{day}-10-00-00"
        receipt = {f"{stem}.txt": f"Name: {name} ({user})\nAssignment: Week_1\n".encode()}
        return receipt | {f"{stem}_{file}": content for file, content in files.items()}

    import_zip(
        course,
        attempt("akim", "Alex Kim", 1, {NOTEBOOK: SOLVED})
        | attempt("a_kim2", "Alex Kim", 1, {NOTEBOOK: SOLVED, "old.txt": b"old"})
        | attempt("a_kim2", "Alex Kim", 2, {"second.ipynb": PARTLY})
        | attempt("zoë", "Zoë Müller", 1, {NOTEBOOK: SOLVED}),
    )
    assert not (course.submitted("a_kim2", A) / "old.txt").exists()
    grade(course)
    sheet = (
        '"Last Name","First Name","Username","Total [Total Pts: up to 58 Score] |1",'
        '"Week_1 [Total Pts: 38 Score] |2","Week_2 [Total Pts: 20 Score] |3"\n'
        '"Kim","Alex","akim","","{}",""\n'
        '"Kim","Alex","a_kim2","","{}",""\n'
        '"Müller","Zoë","zoë","","{}",""\n'
        '"Absent","Al","absent","","",""\n'
    )
    filled, said = fill(course, sheet.format(*["Needs Grading"] * 3))
    assert filled == sheet.format(30, 26, 30)
    assert "Al Absent" in said


def test_blackboard_ultra_s_percentages(course):
    import_zip(course, {f"HW_akim_attempt_2027-03-01-10-00-00_{NOTEBOOK}": SOLVED})
    grade(course)
    sheet = (
        "Last Name,First Name,Username,Student ID,Last Access,Availability,"
        "HW [Total Pts: {} Percentage] |77\nKim,Alex,akim,4711,,Yes,{}\n"
    )
    assert fill(course, sheet.format(100, ""))[0] == sheet.format(100, 78.95)
    assert "not known how Blackboard reads" in fill(course, sheet.format(20, ""), expect=1)[1]


def test_brightspace(course):
    said = import_zip(
        course,
        {
            "index.html": b"<html>",
            f"31-900 - Alex Kim - Mar 1, 2020 4_17 PM/{NOTEBOOK}": SOLVED,
            f"31-900 - Alex Kim - Mar 1, 2020 1105 AM/{NOTEBOOK}": blank(),
            f"32-900 - Sample - Test, Zoë - 20240007 - 2 March 2020 310 PM - {NOTEBOOK}": PARTLY,
        },
        "--timezone=UTC",
    )
    assert "(Brightspace): 2 new" in said and "Not placed" not in said
    do(course, "due", "2020-03-01", "--timezone=UTC")
    grade(course)
    filled, _ = fill(
        course,
        "OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,"
        "01_logistic Points Grade <Numeric MaxPoints:38 Weight:10 Category:HW CategoryWeight:40>,"
        "End-of-Line Indicator\n"
        "#20240006,#akim,Kim,Alex,4,,#\n#20240007,#zoe,Sample - Test,Zoë,5,,#\n",
    )
    assert filled.splitlines()[1:] == [
        "#20240006,#akim,Kim,Alex,30,#",
        "#20240007,#zoe,Sample - Test,Zoë,26,#",
    ]
    assert {row["name"]: row["days_late"] for row in exported(course)[0].values()} == {
        "Alex Kim": "0",
        "Zoë Sample - Test": "1",
    }


def test_one_canvas_download_holds_one_attempt_for_each_user(course):
    helped = submission(answers={"sigmoid": "from helpers import g\nreturn g(z)"})
    import_zip(
        course,
        {
            f"ada_1_50_{NOTEBOOK}": SOLVED,
            "ada_1_51_plot-1.png": b"1",
            "ada_1_52_plot-2.png": b"2",
            f"bo_2_53_{A}-1.ipynb": helped,
            "bo_2_54_helpers-1.py": b"from scipy.special import expit as g",
            "cy_3_text.html": b"<p>See my e-mail.</p>",
        },
    )
    scores = {student: result["score"] for student, result in grade(course).items()}
    assert scores == {"ada_1": 15, "bo_2": 15, "cy_3": None}


def test_anonymous_canvas_work_keeps_its_marks_when_the_names_arrive(course):
    sheet = 'Student,ID,Section,01_logistic (8)\n"Sample, Ada",1,A,{}\n'
    import_zip(course, {f"anon_Xy3k9_70_{NOTEBOOK}": SOLVED})
    grade(course)
    do(course, "score", "anon_Xy3k9", "Question 1", 2)
    assert "hid the students' names" in fill(course, sheet.format("N/A"), expect=1)[1]
    assert "1 unchanged" in import_zip(course, {f"sampleada_1_70_{NOTEBOOK}": SOLVED})
    assert fill(course, sheet.format(""))[0] == sheet.format(17)
    assert list(exported(course)[0]) == ["sampleada_1"]
