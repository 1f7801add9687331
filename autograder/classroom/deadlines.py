"""Due dates, extensions and times of submission, all in nbgrader's own gradebook fields."""

from datetime import datetime, timedelta

from nbgrader.api import Assignment, Gradebook, MissingEntry, SubmittedAssignment

from autograder.classroom.times import write_timestamp
from autograder.course import Course
from autograder.errors import CourseError


def find_assignment(gradebook: Gradebook, assignment: str) -> Assignment:
    try:
        return gradebook.find_assignment(assignment)
    except MissingEntry as error:
        raise CourseError(
            f"The gradebook has no {assignment}. Restore gradebook.db, or generate the assignment "
            f"again with `nbgrader generate_assignment {assignment} --force`."
        ) from error


def due_date(course: Course, assignment: str) -> datetime | None:
    with course.gradebook() as gradebook:
        return find_assignment(gradebook, assignment).duedate


def set_due_date(course: Course, assignment: str, due: datetime | None) -> None:
    with course.gradebook() as gradebook:
        found = find_assignment(gradebook, assignment)
        found.duedate = due
        if due is None:  # nbgrader fails on an extension of no due date
            for submission in found.submissions:
                submission.extension = None
        gradebook.db.commit()


def extend(course: Course, assignment: str, students: tuple[str, ...], days: float) -> datetime:
    """The students' new due date. An extension replaces any earlier one."""
    due = after_due_date(course, assignment, days)
    require_submissions(course, assignment, students)
    with course.gradebook() as gradebook:
        for student in students:
            if not (submission := _graded(gradebook, assignment, student)):
                raise CourseError(
                    f"nbgrader keeps an extension with the graded work, and {student} has none "
                    f"yet. Run `course grade {assignment}` first."
                )
            submission.extension = timedelta(days=days) if days else None
        gradebook.db.commit()
    return due


def after_due_date(course: Course, assignment: str, days: float) -> datetime:
    if not (due := due_date(course, assignment)):
        raise CourseError(f"{assignment} has no due date. Set one: `course due {assignment} WHEN`.")
    if not 0 <= days <= 1000:
        raise CourseError("--days must be from 0 to 1000.")
    return due + timedelta(days=days)


def require_submissions(course: Course, assignment: str, students: tuple[str, ...]) -> None:
    everyone = course.students(assignment)
    for student in students:
        if student not in everyone:
            similar = [other for other in everyone if student.casefold() in other.casefold()]
            raise CourseError(
                f"{student} has not handed in {assignment}. "
                + (f"Similar: {', '.join(similar[:5])}." if similar else "See submitted/ for ids.")
            )


def record_time(course: Course, assignment: str, student: str, moment: datetime) -> None:
    """In the file too, or the next grading would put the old time back."""
    write_timestamp(course.submitted(student, assignment), moment)
    with course.gradebook() as gradebook:
        if submission := _graded(gradebook, assignment, student):
            submission.timestamp = moment
            gradebook.db.commit()


def _graded(gradebook: Gradebook, assignment: str, student: str) -> SubmittedAssignment | None:
    try:
        return gradebook.find_submission(assignment, student)
    except MissingEntry:
        return None
