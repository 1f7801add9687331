"""The record of an assignment's imports: who each student is in the LMS, and their attempts."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_atomically

FORMAT = 1


@dataclass
class Attempt:
    number: int  # the name of its folder
    digest: str
    order: float = 0
    time: str = ""  # in UTC, where the download tells
    late: bool = False


@dataclass
class Imported:
    lms: str
    key: str
    attempts: list[Attempt] = field(default_factory=list)
    number: int = 0  # of the attempt that is in submitted/

    @property
    def current(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.number == self.number), None)


@dataclass
class Record:
    title: str = ""
    students: dict[str, Imported] = field(default_factory=dict)


def attempts_folder(course: Course, assignment: str) -> Path:
    return course.root / "attempts" / assignment


def _path(course: Course, assignment: str) -> Path:
    return course.root / "attempts" / f"{assignment}.json"


def load_record(course: Course, assignment: str) -> Record:
    path = _path(course, assignment)
    if not path.exists():
        return Record()
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["format"] != FORMAT:
            raise CourseError(f"{path} was made by a newer classifier-course. Upgrade to open it.")
        students = {
            student: Imported(**fields | {"attempts": [Attempt(**a) for a in fields["attempts"]]})
            for student, fields in stored["students"].items()
        }
        return Record(stored["title"], students)
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(
            f"{path} is damaged. Restore it, or remove it and import again."
        ) from error


def save_record(course: Course, assignment: str, record: Record) -> None:
    text = json.dumps({"format": FORMAT, **asdict(record)}, indent=1)
    write_atomically(_path(course, assignment), text)
