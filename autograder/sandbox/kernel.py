"""The untrusted end of the pipe: runs cells, and calls the functions that they define."""

import contextlib
import importlib
import io
import os
import random
import sys
from dataclasses import asdict
from types import ModuleType
from typing import IO, Any

import numpy as np

from autograder.sandbox.channel import BrokenChannel, Channel
from autograder.sandbox.shell import OUTPUTS, Output, make_shell
from lecture_lib import lessons
from lecture_lib.judge import codec
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.records import Case, DrawnAspect, Portable, Suite
from lecture_lib.locate.finding import locate

RESULT_BYTES = 2**21
COMPARING_MODULES = ("builtins", "math", "numpy", "numpy.linalg", "numpy.testing", "unittest")
# Without its display hook, pyplot no longer draws each figure once more before it is saved.
FIRST_FIGURE = """
import matplotlib.pyplot as pyplot
pyplot.contour([[0, 1], [1, 2]])
pyplot.title("$x_1$")
pyplot.uninstall_repl_displayhook()
del pyplot
"""
# Python rewrites code that has run a few times, and each child would have to copy those pages.
REHEARSALS = 10
REHEARSAL = """
def rehearsal(x: float) -> float:
    return (x @ x.T / len(x)).mean()
"""


class Kernel:
    def __init__(self, modules: list[str], lessons_folder: str) -> None:
        lessons.__path__[:] = [lessons_folder]  # and never the working folder, which is scratch
        path = list(sys.path)
        self.shell = make_shell()
        sys.path[:] = path
        self.answers = LocalAnswers(self.shell.user_ns)
        self.own: dict[str, Any] = {}
        self.pristine: dict[ModuleType, dict[str, Any]] = {}
        for name in (*COMPARING_MODULES, *modules):
            with contextlib.suppress(Exception):  # the notebook will show the error, if it matters
                module = importlib.import_module(name)
                self.pristine[module] = {k: v for k, v in vars(module).items() if callable(v)}

    def warm_up(self, draw: bool) -> None:
        """Pay once, before any fork, for what IPython and Matplotlib set up on first use."""
        for _ in range(REHEARSALS):
            self.shell.run(REHEARSAL, keep_going=True)
            self.describe("rehearsal")
            codec.loads(codec.dumps(self.call("rehearsal", [[np.ones((2, 2))], [None]])))
        wrong = DrawnAspect(
            "", 1, "", [Case({"x": np.eye(2) + 1}, np.array(0.1))] * 2, traced=[0, 1]
        )
        self.locate(codec.dumps(Suite("rehearsal", 1, [], [wrong], [], [], [], 1e-5, [])), 0.04)
        self.shell.run("del rehearsal\n0", keep_going=True)
        if draw:
            self.shell.run(FIRST_FIGURE, keep_going=True)

    def serve(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        channel = Channel(reader, writer, trusted_peer=True, limit=2**31)
        methods = (
            self.begin,
            self.run,
            self.run_test,
            self.call,
            self.describe,
            self.locate,
            self.borrow,
            self.fetch,
        )
        channel.handlers |= {method.__name__: method for method in methods}
        with contextlib.suppress(BrokenChannel):
            channel.wait()

    def begin(self, output_bytes: int, import_from_scratch: bool) -> int:
        OUTPUTS.allowance = output_bytes
        sys.stdin = io.StringIO()
        if import_from_scratch:
            sys.path.insert(0, os.getcwd())
        random.seed(0)  # a regrade repeats, even for an answer that draws numbers
        np.random.seed(0)
        return os.getpid()

    def run(self, source: str, keep_going: bool) -> list[Output]:
        return self.shell.run(source, keep_going)

    def run_test(self, source: str, restore: list[str]) -> list[Output]:
        """A plain test cell, with the tools that it relies on put back as the instructor had them."""
        for module, attributes in self.pristine.items():
            vars(module).update(attributes)
        self.shell.ast_transformers = []
        self.shell.ast_node_interactivity = "last_expr"
        for statement in restore:
            self.shell.run(statement, keep_going=True)
        return self.shell.run(source, keep_going=False)

    def call(
        self, name: str, calls: list[list[Any]], driver: Portable | None = None
    ) -> list[dict[str, Any]]:
        outcomes = self.answers.call(name, calls, driver)
        for outcome in outcomes:
            if _bytes_in(outcome.value) > RESULT_BYTES // len(calls):
                outcome.value = "<a result far larger than it should be>"
        return [
            {k: v for k, v in vars(o).items() if k in ("value", "calls") or v} for o in outcomes
        ]

    def describe(self, name: str) -> dict[str, Any]:
        return vars(self.answers.describe(name))

    def locate(self, packed_suite: str, seconds: float, timed_out: bool = False) -> dict[str, Any]:
        return asdict(locate(codec.loads(packed_suite), self.shell.user_ns, seconds, timed_out))

    def borrow(self, functions: dict[str, Any]) -> None:
        """Put the notebook's own functions back, then let these stand in."""
        self.answers.swap(self.own)
        self.own = self.answers.swap(functions)

    def fetch(self, name: str) -> Any:
        return self.shell.user_ns[name]


def _bytes_in(value: Any) -> int:
    """On the pipe, where an array is in base 64."""
    return value.nbytes * 4 // 3 if isinstance(value, np.ndarray) else len(codec.dumps(value))


def silence_standard_streams() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)


if __name__ == "__main__":  # where there is no fork, each notebook gets a new interpreter
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence_standard_streams()
    Kernel([], sys.argv.pop()).serve(requests, replies)
    os._exit(0)
