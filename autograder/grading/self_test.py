"""Before anyone is graded: the confinement holds, and right answers score in full under it."""

import json
import pickle
from dataclasses import replace

from autograder.errors import CourseError
from autograder.grading.intake import Upload
from autograder.grading.job import Job
from autograder.grading.sanitize import errors_in
from autograder.grading.submission import grade_submission, launcher_for, release_launcher
from autograder.sandbox.inspection import inspect_confinement


def self_test(packed_job: bytes, solutions: Upload | None) -> None:
    """For an executor. `solutions` holds the source notebooks; without them only probes are run."""
    job: Job = pickle.loads(packed_job)
    if not job.policy.confined:
        return
    try:
        inspect_confinement(launcher_for(job.policy))
        if solutions and solutions.files:
            _require_full_marks(replace(job, full=False), solutions)
    except BaseException:
        release_launcher()  # the cure may change what is granted, and a cluster's worker lives on
        raise


def _require_full_marks(job: Job, solutions: Upload) -> None:
    if not (confined_loss := _first_loss(job, solutions)):
        return
    # This is the instructor's own code, so it may run with the instructor's rights.
    unconfined = replace(job, policy=replace(job.policy, confined=False, user=""))
    where = f"Your solutions in source/{job.assignment}"
    if loss := _first_loss(unconfined, solutions):
        raise CourseError(
            f"{where} lose points even without confinement, so students' right answers could too."
            f"\n  {loss}\nMend the solution or its test, and generate the assignment again, or give "
            "--skip-solutions."
        )
    raise CourseError(
        f"{where} score in full only without confinement, so it is in the way.\n  {confined_loss}\n"
        "Confined code cannot start programs, use the network, or write outside its own folder. "
        f"Keep data in source/{job.assignment}, and libraries outside the course or in its venv."
    )


def _first_loss(job: Job, solutions: Upload) -> str:
    graded = grade_submission(job, solutions)
    if graded.result.failure:
        return graded.result.failure
    for name, test in graded.result.exercises.items():
        if test.score < test.max_score:
            errors = (_first_error(notebook.text) for notebook in graded.notebooks.values())
            error = next(filter(None, errors), "")
            earlier = f"\n  The first error was {error}" if error not in test.message else ""
            return f"{name} scores {test.score:g} of {test.max_score:g}. {test.message}{earlier}"
    return ""


def _first_error(notebook: str) -> str:
    """A test often fails on a missing name, while the cause lies in a cell above it."""
    outputs = [out for cell in json.loads(notebook)["cells"] for out in cell.get("outputs", [])]
    return next((f"{error['ename']}: {error['evalue']}" for error in errors_in(outputs)), "")
