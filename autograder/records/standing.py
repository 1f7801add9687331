"""From facts to a status and a final score. Nothing here reads or writes anything.

Every command, page and export, and nbgrader's gradebook too, takes its figures from `stand`.
"""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from autograder.records.facts import Attempt, Grading, Mark, Work
from autograder.records.roster import Person
from autograder.records.tasks import Task
from autograder.results import ExerciseResult, StudentResult
from autograder.wording import counted, number

Status = Literal["graded", "needs_review", "not_graded", "waiting", "missing"]
WAITING = "Not graded since the work or the assignment last changed. Run `course grade`."
FLAGGED = "Flagged in formgrader."


@dataclass(frozen=True)
class Rules:
    tasks: list[Task]
    due: datetime | None = None
    percent_per_day: float = 0
    # nbgrader's late plugin: from a student, a notebook's score and the seconds late to a penalty.
    plugin: Callable[[str, float, float], float | None] | None = None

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
    """What one attempt is worth."""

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


@dataclass(frozen=True)
class Standing:
    student: str
    status: Status = "missing"
    person: Person = field(default_factory=Person)
    work: str = ""  # the id under which it was handed in
    latest: Reckoning | None = None
    counting: Reckoning | None = None  # an earlier attempt, if lateness makes that worth more
    to_mark: Reckoning | None = None  # the attempt that can be worth most once it is marked
    doubts: tuple[str, ...] = ()  # open until a person settles them
    needs: tuple[str, ...] = ()  # open until what they ask for is done
    remarks: tuple[str, ...] = ()  # for the instructor, though they hold nothing up
    unsure: bool = False  # whose work it is
    comparison: str = ""  # of the attempts that could count

    @property
    def name(self) -> str:
        return self.person.name

    @property
    def label(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student

    @property
    def scored(self) -> Reckoning | None:
        return self.counting if self.status in ("graded", "needs_review") else None

    @property
    def score(self) -> float | None:
        return self.scored.score if self.scored else None

    @property
    def result(self) -> StudentResult | None:
        return self.counting.grading.result if self.counting and self.status != "waiting" else None

    @property
    def unmarked(self) -> list[Task]:
        return self.to_mark.unmarked if self.to_mark and self.scored else []

    @property
    def is_late(self) -> bool:
        """By its time, or else by the LMS's word."""
        if not self.latest:
            return False
        return bool(self.latest.days_late if self.latest.attempt.time else self.latest.attempt.late)

    @property
    def is_final(self) -> bool:
        return self.status == "graded" and not self.unmarked

    @property
    def problems(self) -> list[str]:
        """Why the instructor should look."""
        return [WAITING] if self.status == "waiting" else [*self.needs, *self.doubts]

    @property
    def notes(self) -> list[str]:
        return [note for note in (*self.problems, *self.remarks, self.comparison) if note]


def stand(
    work_id: str,
    work: Work,
    gradings: Mapping[str, Grading],
    extension: float,
    rules: Rules,
    outdated: Collection[str] = (),
) -> Standing:
    """`outdated` holds the digests of the attempts that have to be graded again."""
    attempts = contenders(work, extension, rules)
    found = [
        reckon(work_id, work, attempt, gradings[attempt.digest], extension, rules)
        for attempt in attempts
        if attempt.digest in gradings
    ]
    if not found or found[0].attempt is not work.current:
        return Standing(work_id, "waiting", work=work_id)
    latest = found[0]
    rivals = [r for r in found if r.has_score] if latest.has_score else [latest]
    counting = max(rivals, key=lambda r: (r.score, r.at_best))
    to_mark = max(rivals, key=lambda r: (r.at_best, r.score))
    lateness = [text for r in (latest, counting) if (text := _unknown_lateness(work, r.attempt))]
    doubts = [*_doubts(work, to_mark), *(lateness if rules.penalises else [])]
    doubts = [doubt for doubt in dict.fromkeys(doubts) if doubt not in work.current.settled]
    needs = _needs(work, to_mark)
    status: Status = "needs_review" if doubts or needs else "graded"
    if len(found) < len(attempts) or any(attempt.digest in outdated for attempt in attempts):
        status = "waiting"
    elif not latest.has_score:
        status = "not_graded"
    remarks = [] if latest.has_score else _fallback(work, gradings)
    remarks += lateness[:1] if work.current.late and not rules.penalises else []
    return Standing(
        work_id,
        status,
        work=work_id,
        latest=latest,
        counting=counting,
        to_mark=to_mark,
        doubts=tuple(doubts),
        needs=tuple(needs),
        remarks=tuple(remarks),
        unsure=bool(work.unsure),
        comparison=_comparison(rivals, counting),
    )


def choose_among(standings: list[Standing], works: Mapping[str, Work]) -> Standing:
    """The standing of someone for whom several lots of work count, such as their partner's too."""
    ranked = sorted(standings, key=lambda s: (works[s.work].stated, works[s.work].current.order))
    chosen, work = ranked[-1], works[ranked[-1].work]
    others = [s for s in ranked if works[s.work].current.digest != work.current.digest]
    # Under one name and in a known order, they are attempts by one hand.
    earlier = [
        s
        for s in others
        if works[s.work].name == work.name and 0 < works[s.work].current.order < work.current.order
    ]
    if chosen.scored and chosen.scored.score < chosen.scored.earned:
        chosen = max([chosen, *earlier], key=lambda s: s.score or 0)
    doubts = [
        f"{s.work} (attempt {works[s.work].number}) handed in other work than {chosen.work}, "
        "which counts. `course credit` chooses, and `course settle` accepts."
        for s in others
        if s not in earlier
    ]
    doubts = [doubt for doubt in doubts if doubt not in works[chosen.work].current.settled]
    status = "needs_review" if doubts and chosen.status == "graded" else chosen.status
    return replace(chosen, status=status, doubts=(*chosen.doubts, *doubts))


def contenders(work: Work, extension: float, rules: Rules) -> list[Attempt]:
    """The current attempt, and then the last one of each day on which it was less late."""
    current = work.current
    by_lateness = {
        days_late(attempt, extension, rules): attempt
        for attempt in sorted(work.attempts, key=lambda attempt: (attempt.order, attempt.number))
        if not attempt.draft and (attempt.number < current.number or attempt.order < current.order)
    }
    limit = days_late(current, extension, rules) if rules.penalises else 0
    return [current, *(by_lateness[days] for days in sorted(by_lateness)[::-1] if days < limit)]


def days_late(attempt: Attempt, extension: float, rules: Rules) -> int:
    return math.ceil(_lateness(attempt, extension, rules) / timedelta(days=1))


def _lateness(attempt: Attempt, extension: float, rules: Rules) -> timedelta:
    if not (attempt.time and rules.due):
        return timedelta()
    return max(timedelta(), attempt.time - rules.due - timedelta(days=extension))


def reckon(
    work_id: str, work: Work, attempt: Attempt, grading: Grading, extension: float, rules: Rules
) -> Reckoning:
    lines = {task.key: _line(task, grading, work) for task in rules.tasks}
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
        attempt,
        grading,
        lines,
        days,
        earned=round(sum(line.score for line in lines.values()), 6),
        score=kept(lambda line: line.score),
        at_best=kept(lambda line: line.max_score if line.unmarked else line.score),
    )


def _line(task: Task, grading: Grading, work: Work) -> Line:
    def share(score: float | None, out_of: float) -> float | None:
        if score is None:
            return None
        points = task.points or 0
        return min(
            max(score if out_of in (0, points) else round(score / out_of * points, 6), 0), points
        )

    marks, answer = work.marks.get(task.key, {}), grading.answer(task.key)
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
    )


def _doubts(work: Work, reckoning: Reckoning) -> list[str]:
    doubts = list(reckoning.grading.result.concerns)
    for line in reckoning.lines.values():
        if line.displaced and not line.unmarked:
            doubts.append(
                f"{line.task.name} has changed since it was marked by hand, so its automatic "
                "points count."
            )
        if line.out_of_range:
            doubts.append(
                f"The mark for {line.task.name} is outside its points, and counts as "
                f"{number(line.manual or 0)}. More than the points is entered as extra credit."
            )
    if work.current.draft:
        doubts.append(f"{work.lms} lists it as a draft that was not submitted.")
    if work.current.superseded:
        doubts.append(f"{work.lms} has newer work than was imported. Import a new download.")
    return doubts + [FLAGGED] * work.flagged


def _needs(work: Work, reckoning: Reckoning) -> list[str]:
    needs = [work.unsure] if work.unsure else []
    if not reckoning.has_score:
        return [reckoning.grading.result.failure, *needs]
    return needs + [
        f"{line.task.name} has changed since it was marked by hand. Mark it again."
        for line in reckoning.lines.values()
        if line.displaced and line.unmarked
    ]


def _unknown_lateness(work: Work, attempt: Attempt) -> str:
    timed = [other.number for other in work.attempts if other.time]
    if attempt.time:
        return ""
    cure = "`course late` states it."
    if attempt is not work.current:
        cure = f"`course late --attempt {attempt.number}` states it."
    if attempt.late:
        return f"Late by an unknown time, so not penalised. {cure}"
    if timed and (attempt.late is None or min(timed) < attempt.number):
        return f"Attempt {timed[-1]} has a time but attempt {attempt.number} has none. {cure}"
    return ""


def _comparison(rivals: list[Reckoning], counting: Reckoning) -> str:
    def told(r: Reckoning) -> str:
        when = f"{counted(r.days_late, 'day')} late" if r.days_late else "on time"
        after = f", or {number(r.score)} after the penalty" if r.score != r.earned else ""
        return f"Attempt {r.attempt.number} ({when}) earns {number(r.earned)}{after}."

    sentences = [*map(told, rivals[::-1]), f"Attempt {counting.attempt.number} counts."]
    return " ".join(sentences) if len(rivals) > 1 else ""


def _fallback(work: Work, gradings: Mapping[str, Grading]) -> list[str]:
    usable = [
        attempt.number
        for attempt in work.attempts
        if attempt.digest in gradings and not gradings[attempt.digest].result.failure
    ]
    return [f"Attempt {number} could be graded." for number in usable[-1:]]
