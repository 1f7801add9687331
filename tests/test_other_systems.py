"""What Windows and macOS do differently, as far as Linux can play it."""

import os
import signal
import subprocess
import sys
import time

import pytest
from classroom_support import NOTEBOOK, A, do, import_zip, make_zip
from support import ROOT, run_course, submission

from autograder import files
from autograder.course import SEED_FILE, Course
from autograder.grading.companions import writable
from autograder.records import inbox

WEEK = """
import sys, warnings
from autograder.cli import main
warnings.filterwarnings("error", category=EncodingWarning, module="autograder|lecture_lib")
for words in sys.argv[1:]:
    main(words.split(), standalone_mode=False)
"""


def test_a_week_depends_on_no_code_page(course):
    make_zip(course.root / "download.zip", {f"王_1_501_{NOTEBOOK}": submission()})
    steps = [f"import {A} download.zip", f"grade {A} --unconfined", f"feedback {A}", f"report {A}"]
    steps += [f"similar {A}", f"bundle {A}", "term", "export --out é成绩.csv", f"solution {A}"]
    done = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", "-c", WEEK, *steps],
        cwd=course.root,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        encoding="cp1252",
    )
    assert done.returncode == 0, done.stderr
    assert "Wrote é\\u6210\\u7ee9.csv: 1 grade" in done.stdout


def test_saving_with_a_byte_order_mark_and_crlf_changes_nothing(course):
    seed = course.seed
    for path in (*course.solutions.rglob("*.py"), course.root / SEED_FILE):
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    run_course("build", "--check", "--course", course.root)
    assert Course.open(course.root).seed == seed


def test_a_source_in_a_legacy_code_page_is_named(course):
    (course.solutions / f"{A}.py").write_text("# %%\n# Zoë\n", encoding="cp1252")
    assert f"{A}.py, line 2: this is not UTF-8" in do(course, "build", expect=1)


def test_a_file_that_another_program_holds_is_named(course, monkeypatch):
    def replace(source, target, replace=os.replace):
        if target.name == "held.zip":
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace)
    said = do(course, "bundle", "--out", course.root / "held.zip", expect=1)
    assert "held.zip cannot be replaced. If another program has it open" in said


def test_the_courses_own_file_is_known_under_another_spelling(course):
    (course.root / "Course.toml").hardlink_to(course.root / "course.toml")
    said = do(course, "bundle", "--out", course.root / "Course.toml", expect=1)
    assert "among the course's own files" in said


def test_what_finder_and_explorer_leave_is_passed_over(course):
    name = f"ada_1_501_{NOTEBOOK}"
    said = import_zip(course, {name: submission(), f"._{name}": b"\0\5\26\7", "desktop.ini": b""})
    assert "Not placed" not in said
    assert {*os.listdir(course.submitted("ada_1", A))} & {f"_{NOTEBOOK}", NOTEBOOK} == {NOTEBOOK}
    for name in (f"._{NOTEBOOK}", "desktop.ini"):
        (course.release(A) / name).write_bytes(b"\0\5\26\7")
    do(course, "bundle")


def test_an_attempt_stays_itself_when_one_of_its_files_comes_to_count_as_clutter(
    course, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr(files, "CLUTTER", ())
        import_zip(course, {f"ada/{NOTEBOOK}": submission(), "ada/desktop.ini": b""})
    do(course, "attempts", "ada")
    assert os.listdir(course.root / "attempts" / A / "ada") == ["1"]


def test_no_students_folder_is_named_as_a_device(course):
    import_zip(course, {f"{name}/{NOTEBOOK}": submission() for name in ("Con", "aux.li", "conny")})
    assert course.students(A) == ["conny", "student-Con", "student-aux.li"]


def test_a_name_that_the_system_refuses_is_left_out(monkeypatch):
    files = dict.fromkeys(["why?.txt", "aux.py", "end./a", "Data", "data/a.csv"], b"")
    with monkeypatch.context() as windows:
        windows.setattr(os, "name", "nt")
        kept = writable(files)
    assert list(kept) == ["data/a.csv"]
    assert files.keys() - writable(files) == {"Data"}


def test_marks_keep_their_order_within_one_tick_of_the_clock(course, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: 1)
    sent = [inbox.Message(task=str(number)) for number in range(12)]
    for message in sent:
        inbox.post(course, A, message)
    assert list(inbox.waiting(course, A).values()) == sent


@pytest.mark.parametrize("system", ["posix", "nt"])
def test_ctrl_c_is_left_to_jupyterlab(tmp_path, system):
    (tmp_path / "jupyterlab.py").write_text(
        "import os, signal, sys, time\n"
        "signal.signal(signal.SIGINT, lambda *_: (time.sleep(0.5), sys.exit(7)))\n"
        f"os.killpg(0, {signal.SIGINT})\n"
        "time.sleep(30)\n"
    )
    code = f"import os; from lecture_lib.lab import start; os.name = {system!r}; start([])"
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        start_new_session=True,  # so that the interrupt reaches only these two
    )
    assert done.returncode == 7
