"""The search for the fewest small edits after which every case is right."""

import heapq
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from lecture_lib.judge.compare import agree, as_numbers
from lecture_lib.judge.diagnosis import Tried
from lecture_lib.locate.bench import ENDLESS, Bench, OutOfTime
from lecture_lib.locate.edits import Edit, applied
from lecture_lib.locate.program import CELL_LINES
from lecture_lib.locate.right_values import key_of
from lecture_lib.locate.screening import Screening

MOST_EDITS = 4
ANOTHER_EDIT = 1.3  # the cost of going on from an edit that helped
BLIND_PAIR = 1.6  # and of joining two edits, of which neither was seen to help
LAST_RESORT = 4  # and of going on from an edit that only changed the result
ADDITIONS = 1.35  # the cost from which these are looked at
PAIRED = 60
HELPFUL = 25
PLAUSIBLE = 2.5  # a cost
NOTABLE_GAIN = 0.06
SECOND_THOUGHTS = 0.1  # of the time
Chain = tuple[Edit, ...]


class Search:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.right = bench.right_values(bench.probe.case)
        self._queue: list[tuple[float, int, Chain, Any]] = []
        self._order = count()
        self._results: set[Hashable] = set()
        self._harmless: list[Edit] = []
        self._helpful: list[Edit] = []
        self.leads: list[Edit] = []

    def repair(self) -> Chain:
        """Empty if there is none. Raises `OutOfTime`."""
        self._branch((), 0)
        while self._queue:
            cost, _, chain, before = heapq.heappop(self._queue)
            if callable(before):
                before()
                continue
            tried, right = self.bench.try_edits(chain)
            if right == len(self.bench.cases):
                return self._likeliest(chain)
            if tried and len(chain) < MOST_EDITS:
                self._follow_up(chain, cost, tried, right, before)
        return ()

    def most_helpful(self) -> Edit | None:
        """The edit that brings the results nearest to right, if none of them gets worse."""

        def nearnesses(*edits: Edit) -> np.ndarray:
            return np.array([self._nearness(tried, 0) for tried in self.bench.run_all(edits)])

        before, best, most = nearnesses(), None, NOTABLE_GAIN
        for edit in sorted(self._helpful, key=lambda e: e.cost + e.delay)[:HELPFUL]:
            gains = nearnesses(edit) - before
            if gains.min() > -0.01 and (gain := gains.mean() / (1 + edit.cost / 2)) > most:
                best, most = edit, gain
        return best

    def _likeliest(self, found: Chain) -> Chain:
        """The first repair may only make up, further down, for a commoner mistake above."""
        self.bench.deadline = (
            min(self.bench.deadline, time.perf_counter()) + SECOND_THOUGHTS * self.bench.seconds
        )
        with suppress(OutOfTime):
            found = self._fewest(found)
            untried = (chain for *_, chain, before in self._queue if not callable(before))
            rivals = [chain for chain in untried if _rarity(chain) < _rarity(found)]
            for chain in sorted(rivals, key=_rarity):
                if self.bench.try_edits(chain)[1] == len(self.bench.cases):
                    return self._fewest(chain)
        return found

    def _push(self, cost: float, chain: Chain, before: float | Callable[[], None]) -> None:
        """A chain to try, with how near to right it began. Or more work to do, in its turn."""
        heapq.heappush(self._queue, (cost, next(self._order), chain, before))

    def _go_on(self, chain: Chain, cost: float) -> None:
        self._push(cost, chain, partial(self._branch, chain, cost))

    def _branch(self, chain: Chain, cost: float) -> None:
        with applied(chain):
            screening, code = Screening(self.bench, self.right), self.bench.program.compiled()
        before = self._nearness(screening.tried, 0)
        self._results.add(self._result(screening.tried))
        if not chain:
            self._unedited = self._result(screening.tried)
        weight = 0.6 if chain else 1

        def offer(batches: Iterator[tuple[list[Edit], float]], least: float) -> None:
            with applied(chain):
                self.bench.program.load(code)
                edits, later = next(batches)
            for edit in edits:
                self._push(cost + (edit.cost + edit.delay) * weight, (*chain, edit), before)
            if later < np.inf:
                self._push(cost + max(least, later) * weight, chain, partial(offer, batches, least))

        offer(screening.edits(adding=False), 0)
        additions = partial(offer, screening.edits(adding=True), ADDITIONS)
        self._push(cost + ADDITIONS * weight, chain, additions)

    def _follow_up(
        self, chain: Chain, cost: float, tried: Tried, right: int, before: float
    ) -> None:
        result, edit = self._result(tried), chain[-1]
        is_new = result not in self._results
        self._results.add(result)
        gain = self._nearness(tried, right) - before
        if len(chain) == 1 and gain > 0.1 and not tried.outcome.error and edit.cost < PLAUSIBLE:
            self._helpful.append(edit)
        if (
            len(chain) == 1
            and edit.cost < PLAUSIBLE
            and gain >= 0
            and (edit.is_promising or tried.right)
        ):
            self.leads.append(edit)
        if edit.is_promising and (is_new or tried.outcome.error) and gain > -1:
            self._go_on(chain, cost + ANOTHER_EDIT - min(gain, 1) / 2)
        elif is_new and gain > 0.05:
            self._go_on(chain, cost + ANOTHER_EDIT + 0.8 - min(gain, 1.3))
        elif len(chain) == 1 and gain >= 0 and result != self._unedited and not tried.outcome.error:
            self._go_on(chain, cost + LAST_RESORT)
        if len(chain) == 1 and is_new and not tried.outcome.error and len(self._harmless) < PAIRED:
            for other in self._harmless:
                if other.span != edit.span:
                    self._push(other.cost + edit.cost + BLIND_PAIR, (other, edit), np.inf)
            self._harmless.append(edit)

    def _result(self, tried: Tried) -> Hashable:
        if tried.outcome.error:
            return tried.outcome.error, self.bench.last_line
        parts = tried.value if isinstance(tried.value, tuple) else (tried.value,)
        keys = tuple((key_of(part), getattr(part, "shape", None)) for part in parts)
        return keys, tried.complaint

    def _nearness(self, tried: Tried, right: int) -> float:
        """How near it is to right: ending, then the shape, the entries, and the other cases."""
        if tried.outcome.error == ENDLESS:
            return 0
        if tried.outcome.error:
            return self.bench.lines_run / (self.bench.lines_run + 4)
        if tried.right:
            return 4 + right / len(self.bench.cases)
        return 1.5 + float(np.mean([*_likeness(tried.value, tried.case.expected)]))

    def _fewest(self, chain: Chain) -> Chain:
        for edit in chain if len(chain) > 1 else ():
            rest = tuple(other for other in chain if other is not edit)
            if any(other.builds_on(edit) for other in rest):
                continue
            if self.bench.try_edits(rest)[1] == len(self.bench.cases):
                return self._fewest(rest)
        return chain


def _rarity(chain: Chain) -> float:
    return sum(edit.cost + 1 + edit.span[0] % CELL_LINES / 1000 for edit in chain)


def _likeness(got: Any, expected: Any) -> Iterator[float]:
    """From 0 to 2, for each part of a result."""
    if (
        isinstance(expected, tuple | dict)
        and type(got) is type(expected)
        and len(got) == len(expected) > 0
    ):
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            yield from _likeness(got.get(key) if isinstance(got, dict) else got[key], expected[key])
        return
    ours, theirs = as_numbers(got), as_numbers(expected)
    if ours is None or theirs is None or ours.shape != theirs.shape or not ours.size:
        alike = (
            isinstance(got, str | list)
            and type(got) is type(expected)
            and len(got) == len(expected)
        )
        yield 0.3 * (got is not None) + 0.5 * alike
        return
    ratios = (ours / theirs)[theirs != 0]
    scaled = ratios.size > 1 and 0 < abs(ratios[0]) < np.inf and np.allclose(ratios, ratios[0])
    yield 1 + max(agree(ours, theirs, 1e-5).mean(), 0.9 * scaled)
