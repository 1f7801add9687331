"""From each LMS's download to the file that it takes back."""

from classroom_support import NOTEBOOK, A, fill, import_zip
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
    assert filled == sheet.format(26, 30, 30)
    assert "No submission, so left as they were: Absent, Al." in said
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
