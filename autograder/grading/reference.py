"""The reference answers, lent from a confined process of their own.

The student's process never holds their code, and the grader never runs them on a student's
arguments.
"""

from collections.abc import Callable
from typing import Any

from autograder.sandbox.launcher import Launcher
from autograder.sandbox.process import STARTUP_SECONDS, Process


class Reference:
    def __init__(self, launcher: Launcher, cells: list[str]) -> None:
        self.launcher, self.cells = launcher, cells
        self._process: Process | None = None
        self._functions: dict[str, Callable[..., Any]] = {}
        self._is_clean = False  # it was started with no student's files in reach
        self._is_seeded = False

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
        process = self._process if self._process and self._process.alive else self._start()
        process.allow(self.launcher.policy.limits.exercise_seconds)
        if not self._is_seeded:
            process.channel.functions.clear()
            process.begin(import_from_scratch=False)
            self._is_seeded = True
        if name not in self._functions:
            self._functions[name] = process.request("fetch", name)
        return process.guarded(self._functions[name], *args, **kwargs)

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process, self._functions, self._is_clean = None, {}, False

    def _start(self) -> Process:
        self.close()
        process = self._process = self.launcher.start(import_from_scratch=False)
        process.allow(STARTUP_SECONDS)
        process.request("run", "\n".join(self.cells), False)
        return process
