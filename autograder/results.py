"""What the grader finds in one submission. Scores here are the automatic points."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from autograder.files import write_atomically
from lecture_lib.judge.records import Place
from lecture_lib.messages import place_text

StudentStatus = Literal["graded", "needs_review", "not_graded"]


@dataclass
class Measure:
    excess: float  # a model's error, above the least possible
    passed: bool


@dataclass
class ExerciseResult:
    status: str  # passed, partial, failed, unattempted or timeout
    score: float
    max_score: float
    message: str = ""  # safe to show to the student
    cause: str = ""  # the same text for everyone who made this mistake
    places: list[Place] = field(default_factory=list)  # the student's lines that it points to
    conclusion: str = ""
    # If it is judged by results, for each aspect that could be measured. For the instructor only.
    measures: dict[str, Measure] = field(default_factory=dict)

    @property
    def line(self) -> str | None:
        return self.places[0].line if self.places else None

    @property
    def details(self) -> list[str]:
        """What follows the message, as lines of plain text."""
        return "\n".join([*map(place_text, self.places), self.conclusion]).strip("\n").splitlines()


@dataclass
class StudentResult:
    max_score: float
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)  # why the instructor should look
    failure: str = ""  # why nothing could be graded

    @property
    def status(self) -> StudentStatus:
        return "not_graded" if self.failure else "needs_review" if self.concerns else "graded"

    @property
    def score(self) -> float | None:
        return None if self.failure else round(sum(e.score for e in self.exercises.values()), 6)

    @property
    def notes(self) -> list[str]:
        return [note for note in (self.failure, *self.concerns, *self.repairs) if note]


def write_json(path: Path, assignment: str, results: dict[str, StudentResult]) -> None:
    """The documented form of `--json`."""

    def public(result: StudentResult) -> dict[str, Any]:
        shown = ("status", "score", "max_score", "message", "line")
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
