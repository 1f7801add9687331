"""A student's notebook, alive in an untrusted process that is restarted when it has to be."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import msgspec
import numpy as np

from autograder.cells import joined
from autograder.errors import CourseError, Stopped
from autograder.grading.reference import Reference
from autograder.grading.sanitize import Outputs, safe_outputs
from autograder.sandbox.process import Process
from lecture_lib.judge.answers import ERROR_LIMIT, PRINT_LIMIT
from lecture_lib.judge.records import Description, Finding, Outcome, Portable
from lecture_lib.judge.structures import plain

LOCATE_SECONDS = 0.06
AFTER_A_TIMEOUT = 0.5  # seconds, which is little beside those that it has had
FINDING_LIMIT = 6000  # characters


class Session:
    def __init__(self, reference: Reference, files: dict[str, bytes]) -> None:
        self.launcher, self.reference, self.files = reference.launcher, reference, files
        self.limits = self.launcher.policy.limits
        self._earlier_seconds = 0.0  # of the processes that have ended, and a fine for each stop
        self.heard_text = False  # whether the judge has been given any that the process chose
        self._process: Process | None = None
        self._described: dict[str, Description] = {}  # true until the process does anything else
        self._history: list[tuple[float, str, tuple[Any, ...]]] = []

    @property
    def seconds_used(self) -> float:
        return self._earlier_seconds + (self._process.seconds_used if self._process else 0)

    def run(self, seconds: float, method: str, *args: Any) -> Outputs:
        """Run a cell. One that raises `Stopped` is left out when the notebook is run again."""
        self._allow(seconds)
        outputs = safe_outputs(self._request(method, *args))
        self._history.append((seconds, method, args))
        return outputs

    def describe(self, name: str) -> Description:
        """The judge begins with this, so an exercise's time starts here."""
        self._allow(self.limits.exercise_seconds)
        if name not in self._described:
            described = self._description(name)
            self._described = {name: described}
        self.heard_text |= bool(self._described[name].variables)
        return self._described[name]

    def _description(self, name: str) -> Description:
        match self._request("describe", name):
            case {
                "functions": list(functions),
                "variables": list(variables),
                "unused": list(unused),
            } as raw:
                return Description(
                    defined=raw.get("defined") is True,
                    functions=[joined(name) for name in functions],
                    variables=[joined(name)[:40] for name in variables[:5]],
                    unused=_positions(unused),
                    uses_sklearn=raw.get("uses_sklearn") is True,
                )
        raise self._garbled()

    def call(
        self, name: str, calls: list[list[Any]], driver: Portable | None = None
    ) -> list[Outcome]:
        replies = self._request("call", name, calls, driver)
        if not isinstance(replies, list) or [*map(type, replies)] != [dict] * len(calls):
            raise self._garbled()
        outcomes = [
            Outcome(
                value=plain(reply.get("value")),
                error=joined(reply.get("error"))[:ERROR_LIMIT],
                line=joined(reply.get("line"))[:ERROR_LIMIT],
                raised_in=joined(reply.get("raised_in")),
                printed=joined(reply.get("printed"))[:PRINT_LIMIT],
                changed=_positions(reply.get("changed")),
                calls=plain(reply.get("calls")),
            )
            for reply in replies
        ]
        self.heard_text |= any(
            o.error or o.line or o.printed or not _is_numeric(o.value) for o in outcomes
        )
        return outcomes

    def locate(self, packed_suite: str, timed_out: bool) -> Finding:
        """Only for a process that has seen no secret: all that it says is shown."""
        self._allow(self.limits.exercise_seconds)
        seconds = AFTER_A_TIMEOUT if timed_out else LOCATE_SECONDS
        try:
            found = self._request("locate", packed_suite, seconds, timed_out)
            return msgspec.convert(found, Finding) if len(str(found)) < FINDING_LIMIT else Finding()
        except (Stopped, msgspec.ValidationError):
            return Finding()

    @contextmanager
    def borrowing(self, names: list[str]) -> Iterator[None]:
        self._allow(self.limits.exercise_seconds)
        self._request("borrow", {name: partial(self.reference.call, name) for name in names})
        try:
            yield
        finally:
            if self._process and self._process.alive:
                self._process.channel.functions.clear()  # or a kept stand-in would go on answering
                with suppress(Stopped):
                    self._request("borrow", {})

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._earlier_seconds += self._process.seconds_used
        self._process = None

    def _allow(self, seconds: float) -> None:
        while not (self._process and self._process.alive):
            self._restart()
        self._process.allow(seconds)

    def _restart(self) -> None:
        self.close()
        self.launcher.stock(self.files)
        self._process = self.launcher.start(import_from_scratch=True)
        for position, (seconds, method, args) in enumerate(self._history):
            self._process.allow(seconds)
            try:
                self._request(method, *args)
            except Stopped:
                del self._history[position]
                return

    def _request(self, method: str, *args: Any) -> Any:
        assert self._process
        self._described = {}
        try:
            return self._process.request(method, *args)
        except Stopped:
            self._earlier_seconds += self.limits.exercise_seconds
            raise
        except CourseError:
            raise
        except Exception as error:  # the kernel's own code failed, so a cell has broken it
            raise self._garbled() from error

    def _garbled(self) -> Stopped:
        self.close()
        return Stopped("broke the Python process that it ran in")


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_numeric, value))
    return value is None or (isinstance(value, np.ndarray) and value.dtype.kind in "biufc")


def _positions(values: Any) -> list[int]:
    return [value for value in values if isinstance(value, int)] if isinstance(values, list) else []
