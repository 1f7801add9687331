"""The limits as they are kept on macOS and Windows, where each notebook gets a new interpreter."""

import sys
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from autograder.errors import Stopped
from autograder.sandbox import launcher
from autograder.settings import Limits


@pytest.fixture
def process(monkeypatch, tmp_path):
    """It is started as in a Windows venv: by a program that stays, and has it as a child."""
    starter = tmp_path / "python"
    starter.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    starter.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(starter))
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    policy = launcher.Policy(Limits(memory_mb=100), confined=False)
    with closing(launcher.Launcher(policy)) as starts, closing(starts.start(False)) as started:
        yield started


def run(process, source):
    return process.request("run", source, False)


def test_memory_is_limited(process):
    assert run(process, "import time\nsmall = b'1' * 50_000_000\ntime.sleep(0.2)") == []
    with pytest.raises(Stopped, match="more than 100 MB of memory"):
        run(process, "large = b'1' * 200_000_000\ntime.sleep(20)")


def test_the_time_is_the_interpreters_own(process):
    process.allow(0.2)
    with pytest.raises(Stopped, match="within 0.2 s"):
        run(process, "import time\nwhile time.process_time() < 4: pass")


def test_sleeping_counts(process, monkeypatch):
    # Only as we see it: psutil itself would take the process for another, and refuse to kill it.
    elsewhere = SimpleNamespace(**vars(psutil) | {"LINUX": False})
    monkeypatch.setattr("autograder.sandbox.process.psutil", elsewhere)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    process.allow(0.3)
    with pytest.raises(Stopped, match="within 0.3 s"):
        run(process, "import time\ntime.sleep(5)")


def test_the_interpreter_ends_with_its_notebook(process):
    source = """
import os, time
os._exit = lambda code: time.sleep(20)
print(os.getpid())
"""
    interpreter = psutil.Process(int(run(process, source)[0]["text"]))
    process.close()
    assert not interpreter.is_running()
