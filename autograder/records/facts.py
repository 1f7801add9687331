"""What is stored. Nothing here is a status or a final score: `standing` derives those."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.results import StudentResult

CANVAS, MOODLE, BRIGHTSPACE, BLACKBOARD = "Canvas", "Moodle", "Brightspace", "Blackboard"
ANONYMOUS, PLAIN = "anonymous Canvas", "plain folder"


@dataclass
class Attempt:
    """Files, and when they came."""

    number: int  # the name of its folder in attempts/
    digest: str
    order: int = 0  # higher is later; 0 where the download does not tell
    time: datetime | None = None
    stated: bool = False  # the instructor gave the time, so no file of the LMS's changes it
    late: bool | None = None  # the LMS's own word, if it has one
    draft: bool = False
    superseded: bool = False  # the LMS has work that came after this was imported
    extended: str = ""  # the LMS's words, if they speak of an extension
    seen: datetime | None = None  # when it was imported
    mends: int = 0  # the attempt of which it is the instructor's repair
    deduction: float = 0  # a late penalty that was entered in nbgrader's gradebook
    settled: list[str] = field(default_factory=list)  # doubts that a person has dealt with
    lms_number: int = 0  # Canvas's count of attempts, which only its API tells
    lms_folder: str = ""  # in Brightspace's download, where feedback has to go back


@dataclass
class Mark:
    """What a person gave to one answer."""

    score: float | None = None
    out_of: float = 0
    extra: float | None = None
    comment: str = ""
    met: list[str] | None = None  # the ids of the criteria, if it was marked by those
    by: str = ""  # the share that it came back in
    serial: int = 0  # higher if it was given later


@dataclass
class Criterion:
    """One thing that a marker can tick."""

    id: str
    text: str
    share: float  # of the question's points


@dataclass
class Scheme:
    """A question's criteria as they are marked by, which a marker may have changed."""

    criteria: list[Criterion] = field(default_factory=list)
    written: list[Criterion] = field(default_factory=list)  # as the source last had them

    def score(self, met: list[str], points: float) -> float:
        share = sum(criterion.share for criterion in self.criteria if criterion.id in met)
        return round(min(max(share, 0), 1) * points, 4)


@dataclass
class Work:
    """All that came for one assignment under one id in `submitted/`."""

    people: list[str]  # whose it is; nobody's while that cannot be told
    lms: str = ""
    key: str = ""  # what the download calls it
    name: str = ""
    unsure: str = ""  # why it may be someone else's
    stated: bool = False  # the instructor said whose it is
    by_name: bool = False  # nothing but a name says whose it is
    flagged: bool = False  # by a person
    is_gone: bool = False  # from submitted/
    attempts: list[Attempt] = field(default_factory=list)
    number: int = 0  # of the current attempt
    placed: int = 0  # of the attempt that is in submitted/
    # By task, and then by the digest of the answer that was read. None is ever removed.
    marks: dict[str, dict[str, Mark]] = field(default_factory=dict)

    @property
    def current(self) -> Attempt:
        return next(attempt for attempt in self.attempts if attempt.number == self.number)

    def with_repairs(self, attempt: Attempt) -> list[Attempt]:
        """The attempt as it came, and the instructor's repairs of it, which share its time."""
        origin = attempt.mends or attempt.number
        return [other for other in self.attempts if origin in (other.number, other.mends)]


@dataclass
class Facts:
    """Of one assignment."""

    title: str = ""  # in the LMS
    due: datetime | None = None
    extensions: dict[str, float] = field(default_factory=dict)  # days, by person or work
    groups: list[list[str]] = field(default_factory=list)
    works: dict[str, Work] = field(default_factory=dict)
    sent: dict[str, str] = field(default_factory=dict)  # the last grade filled in, by person
    participants: dict[str, str] = field(default_factory=dict)  # Moodle's numbers, by person
    canvas_url: str = ""
    marks_given: int = 0
    schemes: dict[str, Scheme] = field(default_factory=dict)  # by task
    shares: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # tasks and answers

    def add_mark(self, work: Work, task: str, answer: str, mark: Mark) -> None:
        self.marks_given += 1
        work.marks.setdefault(task, {})[answer] = replace(mark, serial=self.marks_given)

    def team(self, people: list[str]) -> list[str]:
        """These people, and those who work with them."""
        partners = (member for group in self.groups if {*group} & {*people} for member in group)
        return list(dict.fromkeys([*people, *partners]))

    def team_of(self, work_id: str) -> list[str]:
        """All for whom this work counts. While it is nobody's, its own id stands in."""
        return self.team(self.works[work_id].people or [work_id])

    def form_group(self, members: list[str]) -> None:
        """They leave the groups that they were in."""
        others = [[s for s in group if s not in members] for group in self.groups]
        self.groups = sorted(g for g in [*others, sorted({*members})] if len(g) > 1)


@dataclass
class Grading:
    """What the grader made of one attempt's files."""

    attempt: str  # its digest
    version: str  # of all that can change a score
    details: str  # of what changes only messages and outputs; empty if another grader ran
    result: StudentResult
    scores: dict[str, tuple[float, float]] = field(default_factory=dict)  # points, and out of
    answers: dict[str, str] = field(default_factory=dict)  # by task, the digest of what is marked

    def answer(self, task: str) -> str:
        """Of work that cannot be graded, a marker reads the files themselves."""
        return self.answers.get(task, self.attempt)
