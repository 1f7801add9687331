"""Each student's final standing, from the gradebook and the results of grading.

Feedback, the report and the export all take their numbers from here, so they agree.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from nbgrader import api
from sqlalchemy.orm import Session

from autograder.classroom import times
from autograder.classroom.attempts import Imported, load_record
from autograder.classroom.deadlines import find_assignment
from autograder.classroom.templating import counted
from autograder.course import TIMESTAMP, Course
from autograder.grading.batch import ungraded_students
from autograder.results import StudentResult, load_results

Cell = tuple[str, str]  # the notebook's name and the cell's grade_id


@dataclass(frozen=True)
class Mark:
    score: float
    max_score: float
    by_hand: bool  # a marker gave these points
    unmarked: bool  # a marker has yet to

    @property
    def state(self) -> str:
        if self.unmarked:
            return "unmarked"
        return "passed" if self.score >= self.max_score else "partial" if self.score else "failed"


@dataclass
class Standing:
    student: str
    name: str = ""
    email: str = ""
    lms_id: str = ""
    imported: Imported | None = None
    result: StudentResult | None = None
    # graded, needs_review, not_graded, waiting (for `course grade`) or missing
    status: str = "missing"
    marks: dict[Cell, Mark] = field(default_factory=dict)
    comments: dict[Cell, str] = field(default_factory=dict)
    submitted_at: datetime | None = None
    days_late: int = 0
    penalty: float = 0

    @property
    def label(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student

    @property
    def earned(self) -> float:
        return sum(mark.score for mark in self.marks.values())

    @property
    def score(self) -> float | None:
        return self.earned - self.penalty if self.status in ("graded", "needs_review") else None

    @property
    def unmarked(self) -> list[Cell]:
        return [cell for cell, mark in self.marks.items() if mark.unmarked]

    @property
    def late_by_unknown(self) -> bool:
        attempt = self.imported and self.imported.current
        return bool(attempt and attempt.late and self.score is not None and not self.submitted_at)

    @property
    def problems(self) -> list[str]:
        """Why the instructor should look."""
        if self.status == "waiting":
            return ["Not graded since the work or the rubric last changed. Run `course grade`."]
        found = [self.result.failure, *self.result.concerns] if self.result else []
        if self.late_by_unknown:
            found.append("Late by an unknown time, so not penalised. `course late` states it.")
        return [problem for problem in found if problem]


@dataclass
class ClassMarks:
    assignment: str
    max_score: float
    due: datetime | None
    percent_per_day: float
    standings: list[Standing]

    @property
    def handed_in(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.status != "missing"]

    @property
    def scored(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.score is not None]

    def warnings(self) -> list[str]:
        """All that makes a score absent or provisional."""
        found = [
            f"{s.student}{' has no score' if s.score is None else ''}: {' '.join(s.problems)}"
            for s in self.handed_in
            if s.problems
        ]
        if waiting := [s for s in self.scored if s.unmarked]:
            found.append(
                f"Unmarked, and so far worth 0: "
                f"{counted(sum(len(s.unmarked) for s in waiting), 'written answer')} of "
                f"{counted(len(waiting), 'student')} ({some([s.student for s in waiting])})."
            )
        untimed = [s.student for s in self.scored if not s.submitted_at]
        if self.percent_per_day and not self.due:
            found.append("There is a late penalty but no due date. `course due` sets one.")
        elif self.percent_per_day and untimed:
            found.append(
                f"Not penalised, as the time of submission is unknown: {some(untimed)}. "
                "`course late` states it."
            )
        return found


def some(names: list[str], shown: int = 8) -> str:
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def read_marks(course: Course, assignment: str) -> ClassMarks:
    """Columns are queried in bulk: nbgrader's objects would take several queries for each row."""
    results, record = load_results(course, assignment), load_record(course, assignment)
    handed_in = set(course.students(assignment))
    rate = course.settings.late.percent_per_day
    with course.gradebook() as gradebook:
        db, found = gradebook.db, find_assignment(gradebook, assignment)
        marks = ClassMarks(assignment, found.max_score, found.duedate, rate, [])
        people = {person.id: person for person in db.query(api.Student.__table__)}
        rows = db.query(api.SubmittedAssignment.__table__).filter_by(assignment_id=found.id)
        submissions = {row.student_id: row for row in rows}
        grades, comments, penalties = _cells(db, found)
    changed = set(ungraded_students(course, assignment)) if results else set()

    for student in sorted(people.keys() | handed_in):
        standing = Standing(student, imported=record.students.get(student))
        marks.standings.append(standing)
        if person := people.get(student):
            standing.name = " ".join(filter(None, (person.first_name, person.last_name)))
            standing.email, standing.lms_id = person.email or "", person.lms_user_id or ""
        result, submission = results.get(student), submissions.get(student)
        if result and student in changed:
            standing.status = "waiting"
        elif result and result.failure:
            standing.status, standing.result = "not_graded", result
        elif not submission:
            standing.status = "waiting" if student in handed_in else "missing"
        elif not result and _outdated(course, assignment, student, submission.timestamp):
            standing.status = "waiting"
        else:
            standing.status, standing.result = result.status if result else "graded", result
            standing.marks, standing.comments = grades[student], comments[student]
            if times.is_known(submission.timestamp):
                standing.submitted_at = submission.timestamp
                if marks.due:
                    late = submission.timestamp - marks.due - (submission.extension or timedelta())
                    standing.days_late = max(0, math.ceil(late / timedelta(days=1)))
            kept = max(0, standing.earned - penalties[student])
            kept *= max(0, 1 - standing.days_late * rate / 100)
            standing.penalty = standing.earned - kept
    return marks


def _outdated(course: Course, assignment: str, student: str, graded: datetime | None) -> bool:
    """For work that `nbgrader autograde` graded, the only signs are its folders and its time."""
    folder = course.submitted(student, assignment)
    if folder.exists() and not course.autograded(student, assignment).exists():
        return True
    stamp = folder / TIMESTAMP
    return stamp.exists() and times.read_timestamp(stamp.read_bytes(), stamp) != graded


def _cells(
    db: Session, assignment: api.Assignment
) -> tuple[dict[str, dict[Cell, Mark]], dict[str, dict[Cell, str]], dict[str, float]]:
    """By student: marks, markers' comments, and the penalty of nbgrader's own late plugin."""
    notebook, submission = api.SubmittedNotebook, api.SubmittedAssignment
    cells = {
        cell.id: ((source.name, cell.name), getattr(cell, "max_score", 0))
        for source in assignment.notebooks
        for cell in (*source.grade_cells, *source.task_cells, *source.solution_cells)
    }
    mine = (notebook.assignment_id == submission.id, submission.assignment_id == assignment.id)

    grade = api.Grade
    grades: dict[str, dict[Cell, Mark]] = defaultdict(dict)
    for student, cell_id, score, auto, manual, flagged in db.query(
        submission.student_id,
        grade.cell_id,
        grade.score,
        grade.auto_score,
        grade.manual_score,
        grade.needs_manual_grade,
    ).filter(grade.notebook_id == notebook.id, *mine):
        cell, points = cells[cell_id]
        # nbgrader raises its flag again on every regrade, so the flag alone does not tell.
        unmarked = manual is None and (auto is None or flagged)
        grades[student][cell] = Mark(score, points, manual is not None, unmarked)

    comments: dict[str, dict[Cell, str]] = defaultdict(dict)
    for student, cell_id, text in db.query(
        submission.student_id, api.Comment.cell_id, api.Comment.manual_comment
    ).filter(api.Comment.notebook_id == notebook.id, api.Comment.manual_comment != "", *mine):
        comments[student][cells[cell_id][0]] = text

    penalties: dict[str, float] = defaultdict(float)
    for student, penalty in db.query(
        submission.student_id, notebook.late_submission_penalty
    ).filter(*mine):
        penalties[student] += penalty or 0
    return grades, comments, penalties
