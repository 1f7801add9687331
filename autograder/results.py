"""What grading found for each student. Scores here are the automatic points.

The gradebook is the record of marks. These files hold what it has no place for: the status,
the repairs and the diagnoses.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from autograder.course import Course
from autograder.files import write_atomically

FORMAT = 1
StudentStatus = Literal["graded", "needs_review", "not_graded"]


@dataclass
class ExerciseResult:
    status: str  # passed, partial, failed, unattempted or timeout
    score: float
    max_score: float
    message: str = ""  # safe to show to the student
    cause: str = ""  # the same text for everyone who made this mistake


@dataclass
class StudentResult:
    max_score: float
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)  # why the instructor should look
    failure: str = ""  # why nothing could be graded
    fingerprint: str = ""  # of all that the result depends on

    @property
    def status(self) -> StudentStatus:
        return "not_graded" if self.failure else "needs_review" if self.concerns else "graded"

    @property
    def score(self) -> float | None:
        return None if self.failure else round(sum(e.score for e in self.exercises.values()), 6)

    @property
    def notes(self) -> list[str]:
        return [note for note in (self.failure, *self.concerns, *self.repairs) if note]


def save_result(course: Course, assignment: str, student: str, result: StudentResult) -> None:
    text = json.dumps({"format": FORMAT, **asdict(result)}, indent=1)
    write_atomically(course.results(assignment) / f"{student}.json", text)


def load_results(course: Course, assignment: str) -> dict[str, StudentResult]:
    results = {}
    for path in sorted(course.results(assignment).glob("*.json")):
        stored = json.loads(path.read_text(encoding="utf-8"))
        del stored["format"]
        exercises = {name: ExerciseResult(**e) for name, e in stored.pop("exercises").items()}
        results[path.stem] = StudentResult(exercises=exercises, **stored)
    return results


def write_json(path: Path, assignment: str, results: dict[str, StudentResult]) -> None:
    """The documented form of `--json`."""

    def public(result: StudentResult) -> dict[str, Any]:
        shown = ("status", "score", "max_score", "message")
        return {
            "status": result.status,
            "score": result.score,
            "max_score": result.max_score,
            "notes": result.notes,
            "exercises": {
                name: {key: getattr(exercise, key) for key in shown}
                for name, exercise in result.exercises.items()
            },
        }

    students = {student: public(result) for student, result in results.items()}
    write_atomically(path, json.dumps({"assignment": assignment, "students": students}, indent=1))
