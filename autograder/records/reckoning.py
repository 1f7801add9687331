"""What one attempt is worth: its automatic points, its marks, and its late penalty."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from autograder.records.facts import Attempt, Criterion, Grading, Mark, Scheme
from autograder.records.tasks import Task
from autograder.results import ExerciseResult


@dataclass(frozen=True)
class Rules:
    tasks: list[Task]
    due: datetime | None = None
    percent_per_day: float = 0
    # nbgrader's late plugin: from a student, a notebook's score and the seconds late to a penalty.
    plugin: Callable[[str, float, float], float | None] | None = None
    schemes: Mapping[str, Scheme] = field(default_factory=dict)

    @property
    def max_score(self) -> float:
        return sum(task.points or 0 for task in self.tasks)

    @property
    def penalises(self) -> bool:
        return bool(self.due and (self.percent_per_day or self.plugin))


@dataclass(frozen=True)
class Line:
    """How one task went, out of the points that it has now."""

    task: Task
    answer: str
    automatic: float | None
    manual: float | None
    extra: float | None
    comment: str
    exercise: ExerciseResult | None
    displaced: Mark | None  # given to another answer, while this one has no mark
    out_of_range: bool
    criteria: list[tuple[Criterion, bool]]  # and whether each is met; empty unless marked by them

    @property
    def max_score(self) -> float:
        return self.task.points or 0

    @property
    def unmarked(self) -> bool:
        return self.task.points is not None and self.manual is None and self.automatic is None

    @property
    def score(self) -> float:
        base = self.automatic if self.manual is None else self.manual
        return 0 if base is None else base + (self.extra or 0)

    @property
    def state(self) -> str:
        if self.unmarked:
            return "unmarked"
        return "passed" if self.score >= self.max_score else "partial" if self.score else "failed"


@dataclass(frozen=True)
class Reckoning:
    work: str
    attempt: Attempt
    grading: Grading
    lines: dict[str, Line]
    days_late: int
    earned: float
    score: float
    at_best: float  # if every unmarked answer gets all its points

    @property
    def unmarked(self) -> list[Task]:
        return [line.task for line in self.lines.values() if line.unmarked]

    @property
    def penalty(self) -> float:
        return round(self.earned - self.score, 6)

    @property
    def has_score(self) -> bool:
        """Work that the grader cannot read has one when a person has marked all of it."""
        return not (self.grading.result.failure and self.unmarked)


def days_late(attempt: Attempt, extension: float, rules: Rules) -> int:
    return math.ceil(_lateness(attempt, extension, rules) / timedelta(days=1))


def _lateness(attempt: Attempt, extension: float, rules: Rules) -> timedelta:
    if not (attempt.time and rules.due):
        return timedelta()
    return max(timedelta(), attempt.time - rules.due - timedelta(days=extension))


def reckon(
    work_id: str,
    marks: Mapping[str, Mapping[str, Mark]],
    attempt: Attempt,
    grading: Grading,
    extension: float,
    rules: Rules,
) -> Reckoning:
    lines = {}
    for task in rules.tasks:
        scheme = rules.schemes.get(task.key, Scheme())
        lines[task.key] = _line(task, grading, marks.get(task.key, {}), scheme)
    days = days_late(attempt, extension, rules)
    seconds = _lateness(attempt, extension, rules).total_seconds()

    def kept(worth: Callable[[Line], float]) -> float:
        total = -attempt.deduction
        for notebook in dict.fromkeys(task.notebook for task in rules.tasks):
            score = sum(worth(line) for line in lines.values() if line.task.notebook == notebook)
            penalty = rules.plugin(work_id, score, seconds) if rules.plugin and seconds else 0
            total += score - min(max(penalty or 0, 0), score)
        return round(max(0, total) * max(0, 1 - days * rules.percent_per_day / 100), 6)

    return Reckoning(
        work_id,
        attempt,
        grading,
        lines,
        days,
        earned=round(sum(line.score for line in lines.values()), 6),
        score=kept(lambda line: line.score),
        at_best=kept(lambda line: line.max_score if line.unmarked else line.score),
    )


def _line(task: Task, grading: Grading, marks: Mapping[str, Mark], scheme: Scheme) -> Line:
    def share(score: float | None, out_of: float) -> float | None:
        if score is None:
            return None
        points = task.points or 0
        scaled = score if out_of in (0, points) else round(score / out_of * points, 6)
        return min(max(scaled, 0), points)

    answer = grading.answer(task.key)
    mark = marks.get(answer, Mark())
    others = [m for m in marks.values() if m is not mark and (m.score is not None or m.extra)]
    exercises = grading.result.exercises
    return Line(
        task,
        answer,
        automatic=share(*grading.scores.get(task.key, (None, 0))),
        manual=share(mark.score, mark.out_of),
        extra=mark.extra,
        comment=mark.comment,
        exercise=None if task.written else exercises.get(task.key) or exercises.get(task.name),
        displaced=others[-1] if others and mark.score is None and not mark.extra else None,
        out_of_range=not 0 <= (mark.score or 0) <= mark.out_of,
        criteria=[] if mark.met is None else [(c, c.id in mark.met) for c in scheme.criteria],
    )
