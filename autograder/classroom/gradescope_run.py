"""What `run_autograder` runs: grade one submission, and write Gradescope's `results.json`."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from autograder.classroom.batch import Options, grade_class
from autograder.classroom.summary import results_of
from autograder.course import TIMESTAMP, Course
from autograder.files import write_atomically
from autograder.records.office import open_office
from autograder.results import StudentResult

STUDENT = "student"
USER = "nobody"


def run(root: Path, assignment: str) -> None:
    # In a copy, so that no run sees what an earlier one left. Only root can enter `source`.
    with tempfile.TemporaryDirectory(dir=root / "source") as scratch:
        course = Course.open(shutil.copytree(root / "source" / "course", Path(scratch, "course")))
        folder = course.submitted(STUDENT, assignment)
        folder.mkdir(parents=True)
        if (root / "submission").is_dir():
            shutil.copytree(root / "submission", folder, ignore=_ignored, dirs_exist_ok=True)
        with open_office(course) as office:
            graded = grade_class(office.ledger(assignment), Options(jobs=1, user=USER))
        result = results_of(graded)[STUDENT]
    write_atomically(root / "results" / "results.json", json.dumps(results_json(result), indent=1))


def _ignored(folder: str, names: list[str]) -> list[str]:
    """Root would follow a link to the solutions. Gradescope keeps the time itself."""
    return [name for name in names if Path(folder, name).is_symlink() or name == TIMESTAMP]


def results_json(result: StudentResult) -> dict[str, Any]:
    notes = result.notes
    if result.failure:
        notes = ["Nothing could be graded. Put this right and submit again.", *notes]
    return {
        "score": result.score or 0,  # Gradescope has no way to say "no score"
        "output": "\n".join(notes),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": [
            {
                "name": name,
                "score": exercise.score,
                "max_score": exercise.max_score,
                "status": "passed" if exercise.status == "passed" else "failed",
                "output": "\n".join([exercise.message, *exercise.details]),
                "output_format": "text",
                "visibility": "visible",
            }
            for name, exercise in result.exercises.items()
        ],
    }


if __name__ == "__main__":
    run(Path(sys.argv[1]), sys.argv[2])
