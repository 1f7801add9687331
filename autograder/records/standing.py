"""From facts to a status and a final score. Nothing here reads or writes anything.

Every command, page and export, and nbgrader's gradebook too, takes its figures from `stand`.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from autograder.records.dossier import Dossier
from autograder.records.facts import Attempt, Grading, Work
from autograder.records.reckoning import Line, Reckoning
from autograder.records.roster import Person
from autograder.records.tasks import Task
from autograder.results import StudentResult
from autograder.wording import counted, number

Status = Literal["graded", "needs_review", "not_graded", "waiting", "missing"]
WAITING = "Not graded since the work or the assignment last changed. Run `course grade`."
FLAGGED = "Flagged in formgrader."


@dataclass(frozen=True)
class Standing:
    student: str
    status: Status = "missing"
    person: Person = field(default_factory=Person)
    work: str = ""  # the id under which the current attempt was handed in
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
    def name_or_id(self) -> str:
        return self.name or self.student

    @property
    def label(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student

    @property
    def scored(self) -> Reckoning | None:
        return self.counting if self.status in ("graded", "needs_review") else None

    @property
    def lines(self) -> dict[str, Line]:
        """Those that make up its score."""
        return self.scored.lines if self.scored else {}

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
    def is_final(self) -> bool:
        return self.status == "graded" and not self.unmarked

    @property
    def problems(self) -> list[str]:
        """Why the instructor should look."""
        return [WAITING] if self.status == "waiting" else [*self.needs, *self.doubts]

    @property
    def notes(self) -> list[str]:
        return [note for note in (*self.problems, *self.remarks, self.comparison) if note]


def stand(dossier: Dossier, outdated: Collection[tuple[str, str]] = ()) -> Standing:
    """`outdated` holds the works and digests of the attempts that have to be graded again."""
    head, work, attempts = dossier.head, dossier.works[dossier.head], dossier.contenders()
    found = [
        dossier.reckon(work_id, attempt, grading)
        for work_id, attempt in attempts
        if (grading := dossier.grading(work_id, attempt))
    ]
    if not found or found[0].attempt is not work.current:
        return Standing(head, "waiting", work=head)
    latest = found[0]
    contenders = found if latest.has_score else [latest]
    counting = max(contenders, key=lambda r: (r.score, r.at_best))
    to_mark = max(contenders, key=lambda r: (r.at_best, r.score))
    lateness = [
        text
        for r in (latest, counting)
        if (text := _unknown_lateness(dossier.works[r.work], r.attempt))
    ]
    doubts = [*_doubts(dossier, to_mark), *(lateness if dossier.rules.penalises else [])]
    if work.current.extended and latest.penalty:
        doubts.append(f"{work.lms} says: {work.current.extended}. `course extend` gives it here.")
    settled = [*work.current.settled, *dossier.works[to_mark.work].current.settled]
    doubts = [doubt for doubt in dict.fromkeys(doubts) if doubt not in settled]
    unsure = [*dict.fromkeys(other.unsure for other in dossier.works.values() if other.unsure)]
    needs = [*_needs(to_mark), *unsure]
    status: Status = "needs_review" if doubts or needs else "graded"
    if len(found) < len(attempts) or any((w, a.digest) in outdated for w, a in attempts):
        status = "waiting"
    elif not latest.has_score:
        status = "not_graded"
    remarks = [] if latest.has_score else _fallback(work, dossier.gradings[head])
    remarks += lateness[:1] if work.current.late and not dossier.rules.penalises else []
    return Standing(
        head,
        status,
        work=head,
        latest=latest,
        counting=counting,
        to_mark=to_mark,
        doubts=tuple(doubts),
        needs=tuple(needs),
        remarks=tuple(remarks),
        unsure=bool(unsure),
        comparison=_comparison(contenders, counting),
    )


def _doubts(dossier: Dossier, reckoning: Reckoning) -> list[str]:
    work, doubts = dossier.works[dossier.head], list(reckoning.grading.result.concerns)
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
    if work.is_gone:
        doubts.append("Its folder is gone from submitted/, and was graded from attempts/.")
    doubts += [
        f"{other} (attempt {dossier.works[other].number}) handed in other work than {dossier.head}, "
        "which counts. `course credit` chooses, and `course settle` accepts."
        for other in dossier.rivals()
    ]
    return doubts + [FLAGGED] * any(work.flagged for work in dossier.works.values())


def _needs(reckoning: Reckoning) -> list[str]:
    if not reckoning.has_score:
        return [reckoning.grading.result.failure]
    return [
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


def _comparison(contenders: list[Reckoning], counting: Reckoning) -> str:
    def named(r: Reckoning) -> str:
        whose = f" by {r.work}" if any(other.work != r.work for other in contenders) else ""
        return f"Attempt {r.attempt.number}{whose}"

    def told(r: Reckoning) -> str:
        when = f"{counted(r.days_late, 'day')} late" if r.days_late else "on time"
        after = f", or {number(r.score)} after the penalty" if r.score != r.earned else ""
        return f"{named(r)} ({when}) earns {number(r.earned)}{after}."

    sentences = [*map(told, contenders[::-1]), f"{named(counting)} counts."]
    return " ".join(sentences) if len(contenders) > 1 else ""


def _fallback(work: Work, gradings: Mapping[str, Grading]) -> list[str]:
    usable = [
        attempt.number
        for attempt in work.attempts
        if attempt.digest in gradings and not gradings[attempt.digest].result.failure
    ]
    return [f"Attempt {usable[-1]} could be graded."] if usable else []
