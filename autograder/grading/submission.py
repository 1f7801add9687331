"""Grading one submission, from its files to its result. This is what a worker does."""

import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.errors import CourseError
from autograder.grading.examining import Examination
from autograder.grading.graded_notebook import GradedNotebook, graded_notebook
from autograder.grading.intake import Intake, Upload, is_notebook_name, take_in
from autograder.grading.job import Job
from autograder.grading.rebuild import rebuild
from autograder.grading.reference import Reference
from autograder.results import StudentResult
from autograder.sandbox.launcher import Launcher, Policy


class _Kept(threading.local):
    """What stays warm in each thread, from one submission to the next."""

    launcher: Launcher | None = None
    reference: Reference | None = None


_kept = _Kept()


@dataclass
class Graded:
    result: StudentResult
    notebooks: dict[str, GradedNotebook] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)


def grade_submission(job: Job, upload: Upload) -> Graded:
    return _guarded(job, lambda: _grade(job, take_in(upload, job.templates, job.policy.limits)))


def grade_intake(job: Job, intake: Intake) -> Graded:
    """For a caller that has chosen the notebook itself."""
    return _guarded(job, lambda: _grade(job, intake))


def _guarded(job: Job, grade: Callable[[], Graded]) -> Graded:
    try:
        return grade()
    except (CourseError, OSError):
        release_launcher()
        raise  # the machine's trouble must not become a student's result
    except Exception as error:
        release_launcher()
        # The error's own text could quote what the student's process sent.
        where = traceback.extract_tb(error.__traceback__)[-1].name
        failure = (
            f"The grader could not cope with this submission: {type(error).__name__} in {where}."
        )
        return Graded(StudentResult(job.max_score, failure=failure))


def launcher_for(policy: Policy) -> Launcher:
    if _kept.launcher and _kept.launcher.policy != policy:
        release_launcher()
    _kept.launcher = _kept.launcher or Launcher(policy)
    return _kept.launcher


def _reference_for(job: Job) -> Reference:
    launcher = launcher_for(job.policy)
    if _kept.reference and _kept.reference.cells != job.reference_cells:
        _release_reference()
    _kept.reference = _kept.reference or Reference(launcher, job.reference_cells)
    return _kept.reference


def _release_reference() -> None:
    reference, _kept.reference = _kept.reference, None
    if reference:
        with suppress(CourseError):  # the warm process has died, and its children with it
            reference.close()


def release_launcher() -> None:
    _release_reference()
    launcher, _kept.launcher = _kept.launcher, None
    if launcher:
        launcher.close()


def _grade(job: Job, intake: Intake) -> Graded:
    if not intake.notebooks:
        failure = " ".join(intake.problems[:4]) or "No file was handed in."
        return Graded(StudentResult(job.max_score, failure=failure))
    result = StudentResult(job.max_score, repairs=intake.repairs, concerns=intake.concerns)
    files = _files(job, intake)
    # A student's other notebooks have not been made inert, so they are not kept for formgrader.
    kept = {n: data for n, data in files.items() if n in job.files or not is_notebook_name(n)}
    graded = Graded(result, files=kept)
    for template in job.templates:
        found = intake.notebooks.get(template.name)
        book = rebuild(found.cells if found else template.cells, template, judged=bool(job.suites))
        run = Examination(job, book, _reference_for(job), files)
        run.carry_out()
        for step in sorted(run.results, key=lambda step: step.slot):
            taken = step.grade_id in result.exercises
            if not found and run.results[step].score:
                run.results[step].score, run.results[step].status = 0.0, "unattempted"
            result.exercises[f"{template.name}/" * taken + step.grade_id] = run.results[step]
        result.repairs += dict.fromkeys(book.repairs)
        result.concerns += dict.fromkeys(book.concerns)
        graded.notebooks[template.name] = graded_notebook(run)
    if not any(found.answers for found in intake.notebooks.values()):
        result.repairs.append("The notebook is as it was handed out, with no answers.")
    return graded


def _files(job: Job, intake: Intake) -> dict[str, bytes]:
    """The instructor's version of a file wins, as under nbgrader, unless it is meant to be edited."""
    folders = {str(parent) for name in job.files for parent in PurePosixPath(name).parents}
    own = {
        name: content
        for name, content in intake.data.items()
        if name not in folders and not any(str(p) in job.files for p in PurePosixPath(name).parents)
    }
    return own | {n: data for n, data in job.files.items() if n not in job.editable or n not in own}
