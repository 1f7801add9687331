"""`course canvas`, against a loopback server."""

from types import SimpleNamespace

import click
import pytest
from canvas_server import TOKEN, FakeCanvas
from classroom_support import NOTEBOOK, A, do, exported, page_of, penalise, snapshot, standing
from support import grade, run_course, submission

from autograder import archives
from autograder.lms.canvas import connection, posting


@pytest.fixture
def canvas(graded, monkeypatch):
    """It has the work that the graded class's zip had, for three of its students."""
    fake = FakeCanvas()
    fake.pauses = []
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setattr(connection, "sleep", fake.pauses.append)
    for user, name in enumerate(["ada", "bo", "cy"], 1):
        (path,) = graded.submitted(f"{name}_{user}", A).glob("*.ipynb")
        fake.enrol(user, f"Sample, {name.title()}")
        fake.hand_in(user, 500 + user, path.read_bytes(), name=path.name)
    yield fake
    fake.close()
    assert TOKEN not in "".join(fake.store_saw)
    assert not any(TOKEN.encode() in content for content in snapshot(graded).values())


def call(course, command, *args, expect=0):
    return run_course("canvas", command, A, *args, "--course", course.root, expect=expect)


def post(course, canvas, expect=0):
    return call(course, "post", canvas.url, "--yes", "--provisional", expect=expect)


def comments(canvas):
    return [len(student["submission_comments"]) for student in canvas.students.values()]


def test_fetch_knows_a_zips_work_and_adds_times_attempts_and_groups(graded, canvas):
    do(graded, "score", "ada_1", "Question 1", "2")
    penalise(graded)
    canvas.students[2]["submitted_at"] = "2020-03-02T20:00:00-05:00"
    notebook = submission()
    for user, name in ((11, "Pair, Gil"), (12, "Pair, Hal")):
        canvas.enrol(user, name, group=4)
        canvas.hand_in(user, 700, notebook)
        canvas.hand_in(user, 600, notebook, "2020-03-02T10:00:00Z")
    canvas.faults = {("GET", "submissions"): [429, 403, 503]}
    said = call(graded, "fetch", f"{canvas.url}?module_item_id=3")
    assert "1 new, 0 resubmitted, 3 unchanged" in said and canvas.pauses == [1, 2, 4]
    grade(graded)
    rows = exported(graded)[0]
    assert (rows["ada_1"]["score"], rows["ada_1"]["name"]) == ("17", "Ada Sample")
    assert rows["bo_2"]["days_late"] == "2"
    assert rows["pairhal_12"]["score"] == "15" and "Attempt 1 counts" in rows["pairhal_12"]["notes"]
    assert "0 new, 0 resubmitted, 4 unchanged" in call(graded, "fetch")
    canvas.deducts = True
    assert "twice, here and by Canvas" not in post(graded, canvas)
    assert canvas.students[11]["score"] == canvas.students[12]["score"] == 30
    canvas.students[2]["late"] = True
    assert "late policy (switch one off): bo_2" in post(graded, canvas)
    assert comments(canvas) == [1] * 5


@pytest.mark.parametrize("upload_status", [302, 201])
def test_post_sends_final_grades_once_and_changed_pages_again(graded, canvas, upload_status):
    canvas.upload_status = upload_status
    do(graded, "score", "ada_1", "Question 1", "2")
    do(graded, "score", "ada_1", "Question 2", "1")
    said = call(graded, "post", canvas.url, expect=1)
    assert "no grade -> 36, feedback" in said and comments(canvas) == [0, 0, 0]
    call(graded, "post", canvas.url, "--yes")
    assert [s.get("score") for s in canvas.students.values()] == [36, None, None]
    (file,) = canvas.students[1]["submission_comments"][0]["files"]
    assert canvas.files[file] == page_of(graded, "ada_1").read_bytes()
    assert "0 students to update, 1 up to date" in call(graded, "post")
    do(graded, "score", "ada_1", "Question 2", "1", "--comment", "Say why.")
    call(graded, "post", "--yes")
    assert comments(canvas) == [2, 0, 0]


def test_a_failure_halfway_or_a_lost_reply_doubles_nothing(graded, canvas):
    canvas.faults = {
        ("PUT", "1"): [429, 403],
        ("PUT", "2"): ["lose the reply"],
        ("PUT", "3"): [500],
    }
    assert "2 students may not be updated" in post(graded, canvas, expect=1)
    assert comments(canvas) == [1, 1, 0]
    post(graded, canvas)
    assert comments(canvas) == [1, 1, 1]


def test_failures_in_a_row_end_the_run_and_all_that_was_sent_is_reported():
    class Refusing:
        sent = []

        def update(self, user, fields):
            if user < 3:
                raise connection.CanvasError("No.", 500)
            self.sent.append(user)

    changes = [SimpleNamespace(user=user, grade="1", comment="") for user in range(20)]
    reported = [change.user for change, failure in posting.post(Refusing(), changes) if not failure]
    assert reported == Refusing.sent == [3]


def test_the_excused_and_those_with_newer_work_are_skipped(graded, canvas):
    canvas.students[1]["excused"] = True
    canvas.hand_in(2, 900, submission())
    said = post(graded, canvas)
    assert "excused: ada_1" in said and "grade again): bo_2" in said
    assert comments(canvas) == [0, 0, 1]


def test_nothing_is_sent_if_canvas_changes_during_the_question(graded, canvas, monkeypatch):
    monkeypatch.setattr(click, "confirm", lambda *_, **__: canvas.students[1].update(score=3))
    assert "changed meanwhile" in call(graded, "post", canvas.url, "--provisional", expect=1)
    assert comments(canvas) == [0, 0, 0]


def test_a_failed_fetch_says_why_and_imports_nothing(graded, canvas, monkeypatch):
    def refused(url=canvas.url):
        return call(graded, "fetch", url, expect=1)

    canvas.hand_in(1, 900, b"new", name=NOTEBOOK)
    canvas.faults = {("GET", "900"): [429] * 9}
    assert "try later" in refused() and len(canvas.pauses) == 5
    monkeypatch.setattr(archives, "MAX_GIGABYTES", 1e-6)
    assert "the limit" in refused()
    canvas.next_host = canvas.store
    assert "another host" in refused()
    assert "not https" in refused(canvas.url.replace("http", "ftp"))
    assert "as the browser shows it" in refused(canvas.site)
    monkeypatch.setenv("CANVAS_TOKEN", "mistyped")
    assert "Check the token" in (said := refused()) and "mistyped" not in said
    assert standing(graded, "ada_1")[:2] == ("graded", "15")


def test_plain_http_is_for_loopback_alone(monkeypatch):
    monkeypatch.setattr(connection, "LOOPBACK", ())
    with pytest.raises(connection.CanvasError, match="not https"):
        connection.origin("http://127.0.0.1/")
