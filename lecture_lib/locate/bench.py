"""Running a program, as it is or edited, on the cases that its check failed."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np

from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.diagnosis import Tried, example_first
from lecture_lib.judge.records import Case, Outcome, Suite, Watch
from lecture_lib.judge.scoring import assess
from lecture_lib.judge.structures import size_of
from lecture_lib.locate.edits import Edit, applied
from lecture_lib.locate.program import FILENAME, Program
from lecture_lib.locate.right_values import RightValues

ENDLESS = "it does not end"
AMPLE_LINES = 40_000
PROBE_SECONDS = 0.03  # numbers that double in length each round need few lines
LARGEST = 20_000  # entries or bits in a value, besides what the inputs call for
MOST_CASES = 8
FEW_LINES = 1_500


class OutOfTime(BaseException):
    pass


class Exhausted(BaseException):
    """The code has run more lines than it was allowed."""


class Bench:
    def __init__(self, suite: Suite, program: Program, seconds: float) -> None:
        self.suite, self.program = suite, program
        self.answers = LocalAnswers(program.globals)
        self.seconds, self.deadline = seconds, time.perf_counter() + seconds
        self._right_values: dict[int, RightValues] = {}
        self.cases: list[tuple[Watch, Case]] = []  # all must be right
        self.failed: list[Tried] = []
        self.strict = False  # whether a changed argument or a spare axis is a failure
        self.lines_run = self.last_line = 0
        self.lines_allowed = FEW_LINES
        self.is_edited = False
        sizes = (size_of(list(case.args.values())) for a in suite.aspects for case in a.cases)
        self.largest = LARGEST + 20 * max(sizes)

    def find_failures(self, timed_out: bool) -> bool:
        """Settle on the first aspect that fails or, failing that, on the blemishes."""
        self.program.load(self.program.compiled())
        self.patience = self.seconds / 10 if timed_out else math.inf
        tried: list[Tried] = []
        for aspect in self.suite.aspects:
            self.aspect = aspect
            for case in sorted(aspect.cases, key=lambda case: size_of(list(case.args.values()))):
                self.cases.append((aspect.watch, case))
            for watch, case in self.cases[len(tried) :]:
                tried.append(
                    self.run(watch, case, AMPLE_LINES if timed_out else math.inf, self.patience)
                )
                if tried[-1].outcome.error == ENDLESS:
                    break
            if not all(each.right for each in tried):
                break
        self.strict = all(each.right for each in tried)
        self.failed = [each for each in tried if not self.passes(each)]
        if not self.failed:
            return False
        self.example = example_first(self.failed)[0]
        # The smallest case has the most coincidences.
        known = [each for each in self.failed if self.position(each.case) is not None]
        self.choose_probe(known[:2][-1] if known else self.failed[0])
        return True

    def choose_probe(self, probe: Tried) -> None:
        """The failed case on which each edit is tried first."""
        self.probe = probe
        self.watch = next(watch for watch, case in self.cases if case is probe.case)
        start = time.perf_counter()
        if not probe.outcome.error:
            self.run(self.watch, probe.case, math.inf)
            self.lines_allowed = max(FEW_LINES, 3 * self.lines_run)
        self.probe_seconds = PROBE_SECONDS + 3 * (time.perf_counter() - start)

    def position(self, case: Case) -> int | None:
        """Of its value, in each of the aspect's right values."""
        traced = enumerate(self.aspect.traced, 1)
        return next((position for position, at in traced if self.aspect.cases[at] is case), None)

    def right_values(self, case: Case) -> RightValues:
        if id(case) in self._right_values:
            return self._right_values[id(case)]
        at = self.position(case)
        stored = [(entry[0], entry[at]) for entry in self.aspect.right_values] if at else []
        stored = [(share, np.array(v) if isinstance(v, list) else v) for share, v in stored]
        results = case.expected if isinstance(case.expected, tuple) else (case.expected,)
        given = [(0.0, value) for value in case.args.values()]
        found = RightValues([*stored, *given, *((1.0, result) for result in results)])
        return self._right_values.setdefault(id(case), found)

    def passes(self, tried: Tried) -> bool:
        return tried.right and not (self.strict and (tried.misshapen or tried.outcome.changed))

    def run(self, watch: Watch, case: Case, lines: float, seconds: float = math.inf) -> Tried:
        """The program must have been loaded."""
        self.mind_the_time()
        try:
            with self.counting(lines, seconds):
                args = list(case.args.values())
                outcome = self.answers.call_once(self.suite.name, args, self.suite.driver)
        except Exhausted:
            outcome = Outcome(error=ENDLESS)
        return assess(self.suite, watch, case, outcome)

    def run_probe(self) -> Tried:
        return self.run(self.watch, self.probe.case, self.lines_allowed, self.probe_seconds)

    def try_edits(self, edits: Sequence[Edit]) -> tuple[Tried | None, int]:
        """What comes of the probe, and how many more cases are right before one is wrong."""
        self.is_edited = True
        try:
            with applied(edits):
                self.program.load(self.program.compiled())
        except Exception:  # such as a `break` moved out of its loop
            return None, 0
        tried, right = self.run_probe(), 0
        if self.passes(tried):
            for watch, case in self.cases:
                if not self.passes(self.run(watch, case, AMPLE_LINES)):
                    break
                right += 1
        return tried, right

    def run_all(self, edits: Sequence[Edit]) -> list[Tried]:
        """On the cases of the aspect that fails."""
        with applied(edits):
            self.program.load(self.program.compiled())
        cases = self.aspect.cases[:MOST_CASES]
        return [self.run(self.watch, case, 4 * self.lines_allowed) for case in cases]

    def _is_swollen(self, value: Any) -> bool:
        """Nothing can interrupt one operation on a huge value, or on a list that holds itself."""
        kind = type(value)
        if kind is list and value:
            last = value[-1]
            inner = last[-1] if type(last) is list and last else None
            return len(value) > self.largest or last is value or inner is value
        if kind is np.ndarray:
            return bool(value.size > self.largest)
        return kind is int and value.bit_length() > self.largest

    def mind_the_time(self) -> None:
        if time.perf_counter() > self.deadline:
            raise OutOfTime

    @contextmanager
    def counting(self, allowed: float, seconds: float = math.inf) -> Iterator[None]:
        """Counting lines ends a loop after the same work on every machine."""
        self.lines_run, own = 0, self.program.globals
        end = min(time.perf_counter() + seconds, self.deadline)

        def on_line(frame: FrameType, event: str, _: Any) -> Callable[..., Any]:
            if event == "line":
                self.lines_run += 1
                if frame.f_code.co_filename == FILENAME:
                    self.last_line = frame.f_lineno
                is_swollen = self.is_edited and any(map(self._is_swollen, frame.f_locals.values()))
                if is_swollen or self.lines_run > allowed or time.perf_counter() > end:
                    self.mind_the_time()
                    raise Exhausted
            return on_line

        before = sys.gettrace()
        sys.settrace(lambda frame, *_: on_line if frame.f_globals is own else None)
        try:
            yield
        finally:
            sys.settrace(before)
