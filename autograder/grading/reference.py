"""The reference answers, lent from a confined process of their own.

The student's process never holds their code, and the grader never runs them on a student's
arguments.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from autograder.errors import Stopped
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.process import STARTUP_SECONDS, Process


class Reference:
    def __init__(self, launcher: Launcher, cells: list[str]) -> None:
        self.launcher, self.cells = launcher, cells
        self._process: Process | None = None
        self._functions: dict[str, Callable[..., Any]] = {}
        self._is_clean = False  # it was started with no student's files in reach, and never raised
        self._is_seeded = False  # for this run of a notebook

    def make_ready(self, reads_files: bool) -> None:
        """Before each run of a notebook. Once it has been needed it stays, to spare a process each.

        Not where it has files to read: a student could change those, and so what the next one gets.
        """
        self._is_seeded = False
        if reads_files:
            self.close()
        elif self._process and not self._is_clean:
            self.launcher.stock({})
            self._start()
            self._is_clean = True

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        process = self._running()
        process.allow(self.launcher.policy.limits.exercise_seconds)
        if name not in self._functions:
            self._functions[name] = process.request("fetch", name)
        try:
            return process.guarded(self._functions[name], *args, **kwargs)
        except Exception:
            self._is_clean = False  # it may be left half-way, as inside a call to the student
            raise

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process, self._functions, self._is_clean = None, {}, False

    def _running(self) -> Process:
        if self._process and self._process.alive and not self._is_seeded:
            with suppress(Stopped):  # it has died since the last run, by no fault of this student
                self._seed(self._process)
        return self._process if self._process and self._process.alive else self._seed(self._start())

    def _seed(self, process: Process) -> Process:
        process.allow(STARTUP_SECONDS)
        process.channel.functions.clear()  # an earlier student's
        process.begin(import_from_scratch=False)
        self._is_seeded = True
        return process

    def _start(self) -> Process:
        self.close()
        process = self._process = self.launcher.start(import_from_scratch=False)
        process.allow(STARTUP_SECONDS)
        process.request("run", "\n".join(self.cells), False)
        return process
