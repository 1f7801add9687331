"""What has to change in Canvas. Canvas's own comments tell what was posted, so a rerun is safe."""

from collections import defaultdict
from dataclasses import dataclass, field

from autograder.errors import CourseError
from autograder.files import digest_of
from autograder.lms.canvas.replies import CanvasAssignment, Submission
from autograder.lms.outgoing import Outgoing
from autograder.records.facts import CANVAS, Attempt, Facts, Work
from autograder.records.overview import Overview
from autograder.wording import number, some

OPENING = "Your feedback is attached. Download it and open it in a browser."


@dataclass
class Change:
    label: str
    student: str
    user: int
    attempt: int | None
    old: str
    grade: str  # empty if it stays
    comment: str  # empty if Canvas has these pages
    pages: dict[str, bytes]

    def __str__(self) -> str:
        grade = [f"{self.old or 'no grade'} -> {self.grade}"] * bool(self.grade)
        return f"{self.label}: {', '.join(grade + ['feedback'] * bool(self.comment))}"


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    unchanged: int = 0
    warnings: list[str] = field(default_factory=list)


def require_points(assignment: CanvasAssignment, overview: Overview) -> float:
    if not assignment.published:
        raise CourseError(f"{assignment.name!r} is not published in Canvas.")
    if assignment.grading_type in ("pass_fail", "not_graded") or not assignment.points_possible:
        raise CourseError(f"{assignment.name!r} takes no points in Canvas. Give it some there.")
    overview.require_points_to_scale()
    return assignment.points_possible


def plan(
    facts: Facts,
    ready: list[Outgoing],
    submissions: list[Submission],
    scale: float,
    deducts: bool | None,
) -> Plan:
    """`deducts` is whether Canvas has a late policy of its own, if that is known."""
    live, found, notes = {str(s.user_id): s for s in submissions}, Plan(), dict[str, list[str]]()
    by_person, by_key = defaultdict(list), defaultdict(list)
    for work in facts.works.values():
        by_key[work.key].append(work)
        for person in work.people:
            by_person[person].append(work)
    for item in ready:
        standing, note = item.standing, ""
        works = [work for member in facts.team([standing.student]) for work in by_person[member]]
        if not (theirs := live.get(standing.person.keys.get(CANVAS, ""))):
            note = "Skipped, as Canvas does not list them for this assignment"
        elif theirs.excused:
            note = "Skipped, as they are excused"
        elif _has_other_work(theirs, works + by_key[str(theirs.user_id)]):
            note = "Skipped, as Canvas has newer work than was graded (fetch and grade again)"
        else:
            change = _change(item, theirs, scale)
            if change.grade or change.comment:
                found.changes.append(change)
            else:
                found.unchanged += 1
            if standing.score is None and change.old:
                note = "No grade here, so the one in Canvas stays"
            elif standing.scored and standing.scored.penalty and theirs.late:
                if deducts or theirs.points_deducted:
                    note = "Penalised twice, here and by Canvas's late policy (switch one off)"
                elif deducts is None:
                    note = "Penalised here, and twice if Canvas has a late policy too"
        if note:
            notes.setdefault(note, []).append(standing.student)
    found.warnings = [f"{note}: {some(students)}." for note, students in notes.items()]
    return found


def _has_other_work(theirs: Submission, works: list[Work]) -> bool:
    """Whether their current attempt in Canvas was never imported."""

    def is_current(attempt: Attempt, own: bool) -> bool:
        counted = own and attempt.lms_number  # a group's members may count differently
        return attempt.order == theirs.order and not (counted and counted != theirs.attempt)

    return bool(theirs.submitted_at) and not any(
        is_current(attempt, work.key == str(theirs.user_id))
        for work in works
        for attempt in work.attempts
    )


def _change(item: Outgoing, theirs: Submission, scale: float) -> Change:
    standing = item.standing
    old = "" if theirs.score is None else number(theirs.score + (theirs.points_deducted or 0))
    grade = "" if standing.score is None else number(standing.score * scale)
    if grade == old and theirs.grade_matches_current_submission is not False:
        grade = ""
    version = digest_of(*(part for page in sorted(item.pages.items()) for part in page))[:10]
    comment = f"{OPENING} (Version {version})"
    ours = [
        (c.id, c.comment)
        for c in theirs.submission_comments
        if c.comment.startswith(OPENING) and c.author_id != theirs.user_id
    ]
    if ours and version in max(ours)[1]:
        comment = ""
    who = standing.label, standing.student, theirs.user_id
    return Change(*who, theirs.attempt, old, grade, comment, item.pages)
