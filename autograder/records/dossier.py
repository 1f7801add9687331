"""All the facts that one grade rests on. A pair or a group may have handed in under several ids."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from autograder.records.facts import Attempt, Facts, Grading, Mark, Work
from autograder.records.reckoning import Reckoning, Rules, days_late, reckon


def pools(facts: Facts) -> dict[str, list[str]]:
    """For each work, all the works that count for the same people."""
    found: dict[str, list[str]] = {}
    by_person: dict[str, list[str]] = {}
    for work_id in facts.works:
        team = facts.team_of(work_id)
        pool = sorted(
            {work_id, *(w for s in team if s in by_person for w in found[by_person[s][0]])}
        )
        found |= dict.fromkeys(pool, pool)
        by_person |= dict.fromkeys(team, pool)
    return found


@dataclass(frozen=True)
class Dossier:
    works: Mapping[str, Work]
    gradings: Mapping[str, Mapping[str, Grading]]  # by work, and then by the attempt's digest
    extension: float
    rules: Rules

    @cached_property
    def head(self) -> str:
        """The work that the instructor chose, or else the latest."""
        return max(self.works, key=lambda w: (self.works[w].stated, _when(self.works[w].current)))

    @cached_property
    def marks(self) -> dict[str, dict[str, Mark]]:
        """An answer has the last mark that it was given, in whichever copy."""
        given = [
            (task, answer, mark)
            for work in self.works.values()
            for task, answers in work.marks.items()
            for answer, mark in answers.items()
        ]
        found: dict[str, dict[str, Mark]] = defaultdict(dict)
        for task, answer, mark in sorted(given, key=lambda entry: entry[2].serial):
            found[task][answer] = mark
        return found

    def contenders(self) -> list[tuple[str, Attempt]]:
        """The current attempt, and the last gradable one of each day on which it was less late."""
        head = self.works[self.head]
        if not self.rules.penalises or not (limit := self._days_late(head.current)):
            return [(self.head, head.current)]
        earlier = [
            (work_id, attempt)
            for work_id, work in self.works.items()
            for attempt in work.attempts
            if (work is head or not head.stated) and not attempt.draft
            if attempt.number <= work.number or attempt.order < work.current.order
            if not ((grading := self.grading(work_id, attempt)) and grading.result.failure)
        ]
        earlier.sort(key=lambda pair: (pair[1].order, pair[1].number))
        by_days = {self._days_late(attempt): (work_id, attempt) for work_id, attempt in earlier}
        return [
            (self.head, head.current),
            *(by_days[d] for d in sorted(by_days)[::-1] if d < limit),
        ]

    def rivals(self) -> list[str]:
        """The other works with other files, unless the same hand is known to have sent them earlier."""
        head = self.works[self.head]
        return [
            work_id
            for work_id, work in self.works.items()
            if work.current.digest != head.current.digest
            and not (work.name == head.name and 0 < work.current.order < head.current.order)
        ]

    def grading(self, work_id: str, attempt: Attempt) -> Grading | None:
        return self.gradings[work_id].get(attempt.digest)

    def reckon(self, work_id: str, attempt: Attempt, grading: Grading) -> Reckoning:
        return reckon(work_id, self.marks, attempt, grading, self.extension, self.rules)

    def _days_late(self, attempt: Attempt) -> int:
        return days_late(attempt, self.extension, self.rules)


def _when(attempt: Attempt) -> tuple[int, datetime]:
    return attempt.order, attempt.time or datetime.min
