"""`course grade --ssh`. The host is this machine, with a cache and a temporary folder of its own."""

import io
import os
import pickle
import shlex
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from confinement_probes import needs_landlock, probe_notebook, succeeded  # noqa: F401
from support import grade, hand_in, run_course, submission, without_wording

from autograder.cells import Cell
from autograder.classroom import ssh
from autograder.errors import CourseError
from autograder.grading.job import Job
from autograder.grading.template import Template

A = "01_logistic"
pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="the host would have to fetch uv")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def host(cache, tmp_path, monkeypatch):
    """Puts a stand-in for `ssh` on the PATH. It prints a banner, runs `login`, and relays by `cat`."""
    uv_cache = subprocess.check_output(["uv", "cache", "dir"], text=True).strip()
    for name in ("bin", "tmp"):
        (tmp_path / name).mkdir()
    (tmp_path / "login").touch()
    (tmp_path / "bin" / "ssh").write_text(f"""#!/usr/bin/env bash
echo "$@" >> {tmp_path}/calls
printf 'Welcome!\\nNo newline'
export XDG_CACHE_HOME={cache} TMPDIR={tmp_path}/tmp UV_CACHE_DIR={shlex.quote(uv_cache)}
export UV_COMPILE_BYTECODE=0 UV_PYTHON_DOWNLOADS=never
. {tmp_path}/login
exec 3<&0
exec cat < <(sh < <(exec cat <&3))
""")
    (tmp_path / "bin" / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


def refusal(course, *options, expect=1):
    hand_in(course, "ada", submission())
    return run_course("grade", A, "--course", course.root, *options, expect=expect)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_scores_are_the_local_ones_and_nothing_stays_on_the_host(course, host, cache):
    found = {"read the seed": f"open('{course.root}/private_seed.txt').read()"}
    hand_in(course, "prober", probe_notebook(found))
    hand_in(course, "ada", submission(answers={"predict": "return (X @ theta < 0).astype(int)"}))
    hand_in(course, "bo", b"%PDF-1.7")
    remote = grade(course, "--ssh", "me@lab", "--jobs", "1")
    assert succeeded(course.root, found) == set()
    assert without_wording(remote) == without_wording(grade(course, "--force", "--jobs", "1"))
    assert remote["ada"]["score"] == 13

    [call] = (host / "calls").read_text().splitlines()
    assert call.endswith(" -- me@lab sh") and not list((host / "tmp").iterdir())
    assert (cache / "classifier-course-grader").stat().st_mode & 0o777 == 0o700
    [site] = cache.glob("classifier-course-grader/*/lib/*/site-packages")
    assert (site / "numpy").exists() and not (site / "jupyterlab").exists()
    assert not list(cache.rglob(f"{A}.py")) and not list(cache.rglob(f"{A}.ipynb"))


def test_after_a_dropped_connection_the_host_is_clean_and_the_next_run_goes_on(course, host):
    hand_in(course, "ada", submission())
    endless = "open('started', 'w').close()\nwhile True: pass"
    hand_in(course, "bo", submission(answers={"predict": endless}))
    options = ["--ssh", "lab", "--jobs", "1", "--skip-solutions"]
    command = [sys.executable, "-m", "autograder", "grade", A, *options]
    with subprocess.Popen(command, cwd=course.root, stderr=subprocess.PIPE, text=True) as grader:
        wait_until(lambda: list(host.glob("tmp/*/*/scratch/started")) or grader.poll())
        wait_until(lambda: list(course.results(A).glob("ada*.json")))
        for relay in [p for p in psutil.Process(grader.pid).children(True) if p.name() == "cat"]:
            relay.kill()
        assert "The connection to lab was lost" in grader.stderr.read() and grader.wait() == 1
    assert not list((host / "tmp").iterdir())
    hand_in(course, "bo", submission())
    assert "graded 1, unchanged 1" in run_course("grade", A, "--course", course.root)


def test_a_host_without_landlock_is_named(course, host, cache):
    with ssh.ssh_executor("lab", Job(A, []), 1, 1):  # installs, unless an earlier test has
        [site] = cache.glob("classifier-course-grader/*/lib/*/site-packages")
    hook = site / "no_landlock.pth"
    hook.write_text("import landlockpy; landlockpy.supported = lambda: False\n")
    try:
        assert "On lab: There is no Landlock" in refusal(course, "--ssh", "lab")
    finally:
        hook.unlink()


@pytest.mark.parametrize(
    ("login", "message"),
    [("exit 255", "ssh could not reach lab"), ("exit 1", "could not start on lab")],
)
def test_a_host_that_fails_is_named(course, host, login, message):
    (host / "login").write_text(login)
    assert message in refusal(course, "--ssh", "lab")


@pytest.mark.parametrize(
    "options",
    [
        ["--ssh=-v"],
        ["--ssh=lab", "--scheduler=x"],
        ["--ssh=lab", "--unconfined"],
        ["--ssh=lab", "--as-user=nobody"],
    ],
)
def test_bad_options_are_refused_before_ssh_runs(course, host, options):
    assert "--ssh " in refusal(course, *options, expect=2) and not (host / "calls").exists()


def test_a_reply_can_hold_only_results():
    with pytest.raises(CourseError, match="no part of a result"):
        ssh._Reply(io.BytesIO(pickle.dumps(print))).load()


def test_a_plain_assignment_gets_nbgrader_and_what_it_imports():
    roles = {"nbgrader": {"grade": True, "grade_id": "sums", "points": 1}}
    job = Job("own", [Template("own", [Cell("code", "import pandas, os", metadata=roles)])])
    assert ssh._needed_by(job) == {"nbgrader", "pandas"}
