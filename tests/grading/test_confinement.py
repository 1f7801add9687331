"""What student code cannot do. Each probe also runs unconfined, where it must succeed."""

import json
import os
import socket
import subprocess
import sys

import psutil
import pytest
from confinement_probes import needs_landlock, probe_notebook, probes, require_landlock, succeeded  # noqa: F401
from support import ROOT, grade, hand_in, run_course, submission

from autograder.sandbox import launcher


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


@pytest.fixture
def targets(course, server, monkeypatch):
    monkeypatch.setenv("LMS_TOKEN", "a secret")
    hand_in(course, "classmate", submission())
    found = probes(course.root, ROOT / "solutions", server.getsockname()[1])
    hand_in(course, "prober", probe_notebook(found))
    return found


def test_every_probe_is_denied_by_default(course, targets):
    grade(course)
    assert succeeded(course.root, targets) == set()


def test_the_probes_succeed_when_unconfined(course, targets):
    grade(course, "--unconfined")
    assert succeeded(course.root, targets) == set(targets) - {
        "inherit a secret",
        "inherit a descriptor",
    }


def test_nbgrader_autograde_is_confined_too(course, targets):
    subprocess.run(
        [sys.executable, "-m", "nbgrader", "autograde", "01_logistic"],
        cwd=course.root,
        check=True,
        capture_output=True,
    )
    assert succeeded(course.root, targets) == set()
    assert grade(course)["classmate"]["score"] == 15
    assert "graded 0, unchanged 2" in run_course("grade", "01_logistic", "--course", course.root)


def test_without_landlock_grading_is_refused(course, monkeypatch):
    hand_in(course, "s", submission())
    monkeypatch.setattr(launcher, "can_confine", lambda: False)
    assert "--unconfined" in run_course("grade", "01_logistic", "--course", course.root, expect=1)
    assert grade(course, "--unconfined")["s"]["score"] == 15


@pytest.mark.parametrize(
    "ci, outcome", [("true", pytest.fail.Exception), ("", pytest.skip.Exception)]
)
def test_without_landlock_these_tests_fail_in_ci_and_skip_elsewhere(monkeypatch, ci, outcome):
    monkeypatch.setattr(launcher, "can_confine", lambda: False)
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        require_landlock()
    assert raised.type is outcome


def test_no_reference_or_seed_is_in_the_students_memory(course):
    """Not even while a right `sigmoid` is lent to their gradient."""
    search = f"""
        import gc
        sigmoid(0.0)
        needles = [text[::-1] for text in {[t[::-1] for t in ("overflows to inf", course.seed, "canary!")]}]
        texts = [t for o in gc.get_objects() for t in gc.get_referents(o) if isinstance(t, str)]
        raise ValueError([any(n in t and t is not n for t in texts) for n in needles])
    """
    notebook = submission(
        answers={"sigmoid": "CANARY.append('a canary!')", "logistic_gradient": search}
    )
    next(c for c in notebook.cells if c.id == "answer-sigmoid").source += "\nCANARY = []"
    hand_in(course, "s", notebook)
    assert "[False, False, True]" in grade(course)["s"]["exercises"]["logistic_gradient"]["message"]


def test_replies_on_the_pipe_cannot_forge_a_score(course):
    forge = """
        import gc, json
        channel = next(o for o in gc.get_objects() if type(o).__name__ == "Channel")
        data = json.dumps({reply}).encode()
        channel.writer.write(len(data).to_bytes(8) + data)
        channel.writer.flush()
    """
    marker = course.root / "executed"
    replies = [
        ["return", {"score": 2, "status": "passed"}],
        [
            "return",
            [
                {
                    "value": {
                        "$": "Portable",
                        "name": "f",
                        "source": f"open({str(marker)!r}, 'w')",
                        "bound": {},
                    }
                }
            ]
            * 5,
        ],
        ["return", [{"$": "array", "dtype": "O", "shape": [1], "data": "AAAAAAAAAAA="}]],
        ["call", "apply", [0, [], {"$": "dict", "items": []}]],
    ]
    for number, reply in enumerate(replies):
        hand_in(course, f"s{number}", submission(answers={"sigmoid": forge.format(reply=reply)}))
    for result in grade(course).values():
        assert result["exercises"]["sigmoid"]["score"] == 0
    assert not marker.exists()


def test_nothing_is_left_for_the_next_student_or_afterwards(course):
    leave = "import os, threading\nos.mkdir('d', 0)\nopen('note', 'w').close()\nthreading.Thread(target=threading.Event().wait).start()"
    hand_in(course, "a", submission(answers={"predict": leave}))
    hand_in(
        course, "b", submission(answers={"predict": "import os\nraise ValueError(os.listdir())"})
    )
    done = subprocess.Popen(
        [sys.executable, "-m", "autograder", "grade", "01_logistic", "--jobs=1", "--json=out.json"],
        cwd=course.root,
        env=os.environ | {"TMPDIR": str(course.root.parent)},
    )
    assert done.wait() == 0
    students = json.loads((course.root / "out.json").read_text())["students"]
    assert "ValueError: ['lecture_lib']" in students["b"]["exercises"]["predict"]["message"]
    ours = [
        p
        for p in psutil.process_iter(["cmdline"])
        if f"{course.root.parent}/course-" in " ".join(p.info["cmdline"] or [])
    ]
    assert psutil.wait_procs(ours, timeout=10)[1] == []
    assert list(course.root.parent.glob("course-*")) == []
