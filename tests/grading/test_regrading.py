"""Grading again, and grading through trouble: the gradebook stays sound and marks are kept."""

import os
import random
import resource
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import psutil
import pytest
from support import (
    ASSIGNMENTS,
    ROOT,
    blank,
    grade,
    hand_in,
    run_course,
    submission,
    without_wording,
)

from autograder.records import office
from autograder.samples import filled_in, typical_answers

A = "01_logistic"
COMMAND = [sys.executable, "-m", "autograder", "grade", A]


def summary(course, *options, expect=0):
    return run_course("grade", A, "--course", course.root, *options, expect=expect)


def fill(course, count):
    rng, empty = random.Random(0), blank()
    for number in range(count):
        hand_in(
            course,
            f"s{number:02}",
            filled_in(empty, ASSIGNMENTS[A], typical_answers(ASSIGNMENTS[A], rng, 0.6)),
        )


def book_scores(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with course.gradebook() as gradebook:
        submissions = gradebook.find_assignment(A).submissions
        assert all(len(s.notebooks[0].grades) == 7 for s in submissions)
        return {s.student_id: pytest.approx(s.score) for s in submissions}


def scores(students):
    return {student: result["score"] for student, result in students.items()}


def test_only_what_changed_is_graded(course):
    hand_in(course, "a", submission())
    hand_in(course, "b", submission())
    assert "graded 2, unchanged 0" in summary(course)
    assert "graded 0, unchanged 2" in summary(course)
    hand_in(course, "b", blank())
    output = summary(course)
    assert "graded 1, unchanged 1" in output and "b: 15 -> 0" in output
    assert "graded 1, unchanged 0" in summary(course, "--force", "--student", "a")
    (course.root / "private_seed.txt").write_text("another")
    assert "graded 2" in summary(course)
    rubric = course.solutions / "rubrics" / f"{A}.py"
    rubric.write_text(rubric.read_text().replace("(2, 3, 5, 8)", "(2, 3, 5, 9)"))
    assert "graded 2" in summary(course)
    hand_in(course, "a", b"{")
    assert "a: 15 -> not graded" in summary(course)
    assert book_scores(course) == {"a": 0, "b": 0} and not course.autograded("a", A).exists()


def test_manual_marks_and_comments_survive(course):
    def mark():
        with course.gradebook() as gradebook:
            found = gradebook.find_grade("confidently_wrong", A, A, "a")
            comment = gradebook.find_comment("confidently_wrong", A, A, "a").comment
            return found.score, found.needs_manual_grade, comment

    hand_in(course, "a", submission())
    (course.submitted("a", A) / "timestamp.txt").write_text("2027-03-01 12:00:00.000000 UTC")
    grade(course)
    with course.gradebook() as gradebook:
        found = gradebook.find_grade("confidently_wrong", A, A, "a")
        found.manual_score, found.needs_manual_grade = 1.5, False
        gradebook.find_comment("confidently_wrong", A, A, "a").manual_comment = "Good"
        gradebook.db.commit()
        assert gradebook.find_submission(A, "a").timestamp.hour == 12
    assert grade(course, "--force")["a"]["status"] == "graded"
    assert mark() == (1.5, False, "Good")
    hand_in(course, "a", submission(written="Another answer"))
    assert "changed since it was marked" in grade(course)["a"]["notes"][0]
    assert mark() == (0, True, "Another answer had 1.5 of 2. Good")
    hand_in(course, "a", submission())
    assert grade(course)["a"]["status"] == "graded"
    assert mark() == (1.5, False, "Good")


def test_scores_do_not_depend_on_jobs_full_or_load(course):
    fill(course, 5)
    alone = without_wording(grade(course, "--jobs", 1))
    assert len(set(scores(alone).values())) > 2
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(3)]
    try:
        assert without_wording(grade(course, "--jobs", 4, "--force")) == alone
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert without_wording(grade(course, "--full")) == alone
    assert any('"image/png"' in (course.autograded(s, A) / f"{A}.ipynb").read_text() for s in alone)


def test_a_killed_grader_leaves_nothing_running_and_the_next_run_finishes(course):
    fill(course, 40)
    for done in (1, 12, 25):
        grader = psutil.Popen(COMMAND, cwd=course.root)
        while len(list(course.results(A).glob("*.json"))) < done and grader.poll() is None:
            time.sleep(0.005)
        family = grader.children(recursive=True)
        grader.kill()
        grader.wait()
        left = psutil.wait_procs(family, timeout=5)[1]
        assert family and [p for p in left if p.status() != psutil.STATUS_ZOMBIE] == []
        book_scores(course)
    finished = scores(grade(course))
    assert finished == book_scores(course) == scores(grade(course, "--force"))


def test_a_gradebook_that_cannot_grow_stops_the_run_cleanly(course):
    fill(course, 30)
    room = (course.root / "gradebook.db").stat().st_size + 20_000
    full = subprocess.run(
        COMMAND,
        cwd=course.root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (
        full.returncode == 1
        and "could not be written" in full.stderr
        and "Traceback" not in full.stderr
    )
    assert len(book_scores(course)) < 30
    assert scores(grade(course)) == book_scores(course)


def test_grading_waits_for_the_gradebook_and_other_commands_for_grading(course, monkeypatch):
    monkeypatch.setattr(office, "WAIT_SECONDS", 0.1)
    fill(course, 20)
    locked = threading.Event()

    def mark_slowly():
        while not list(course.results(A).glob("*.json")):
            time.sleep(0.005)
        with closing(sqlite3.connect(course.root / "gradebook.db", timeout=30)) as db:
            db.execute("BEGIN EXCLUSIVE")
            db.execute("UPDATE student SET first_name = 'Marked'")
            assert "Another command" in summary(course, expect=1)
            assert "Another command" in run_course(
                "import", A, ROOT / "notebooks", "--course", course.root, expect=1
            )
            locked.set()
            time.sleep(6)  # longer than SQLite waits by default
            db.commit()

    marker = threading.Thread(target=mark_slowly, daemon=True)
    marker.start()
    subprocess.run(COMMAND, cwd=course.root, check=True)
    marker.join()
    assert locked.is_set() and len(book_scores(course)) == 20


def test_a_dask_cluster_gives_the_same_scores_confined_and_survives_a_lost_worker(course, tmp_path):
    distributed = pytest.importorskip("distributed")
    from confinement_probes import probe_notebook, succeeded

    fill(course, 40)
    found = {
        "read the seed": f"open('{course.root}/private_seed.txt').read()",
        "fork": "os.fork() or os._exit(0)",
    }
    hand_in(course, "prober", probe_notebook(found))
    expected = grade(course)
    for result in course.results(A).glob("*.json"):
        result.unlink()
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=False, protocol="tcp://"
    ) as cluster:
        address = cluster.scheduler_address
        start = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host=127.0.0.1"]
        options = ["--nthreads=1", "--no-nanny", "--no-dashboard", f"--local-directory={tmp_path}"]
        workers = [
            subprocess.Popen(
                start + options,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"TMPDIR": str(tmp_path)},
            )
            for _ in range(2)
        ]
        try:
            with distributed.Client(address) as client:
                client.wait_for_workers(2, timeout=60)
            grader = subprocess.Popen([*COMMAND, "--scheduler", address], cwd=course.root)
            while len(list(course.results(A).glob("*.json"))) < 10 and grader.poll() is None:
                time.sleep(0.005)
            workers[0].kill()
            assert grader.poll() is None and grader.wait(120) == 0
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert "graded 0, unchanged 41" in summary(course)
    assert grade(course) == expected and succeeded(course.root, found) == set()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[limits]\nseconds = 3", "has no `seconds`"),
        ("[limits]\nmemory_mb = '2 GB'", "positive number"),
        ("memory_mb = 3", "belongs under"),
        ("format = 99", "newer"),
        ("[limits", "not valid TOML"),
    ],
)
def test_bad_settings_are_named(course, settings, message):
    hand_in(course, "a", submission())
    (course.root / "course.toml").write_text(settings)
    assert message in summary(course, expect=1)


def test_bad_commands_are_named(course, tmp_path):
    assert "Nothing has been handed in" in summary(course, expect=1)
    assert "There are: 01_logistic" in run_course("grade", "09", "--course", course.root, expect=1)
    assert "is not a course" in run_course("grade", A, "--course", tmp_path, expect=1)
    assert "not on the roster" in summary(course, "--student", "nobody", expect=1)
