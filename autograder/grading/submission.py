"""Grading one submission, from its files to its result. This is what a worker does."""

import json
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from autograder.authoring.notebooks import KERNEL
from autograder.errors import CourseError
from autograder.grading.examining import Examination
from autograder.grading.intake import Intake, Upload, is_notebook_name, take_in
from autograder.grading.job import Job
from autograder.grading.rebuild import rebuild
from autograder.grading.reference import Reference
from autograder.grading.sanitize import AS_WRITTEN, note, safe_bundle, safe_markdown, safe_outputs
from autograder.grading.steps import Rebuilt, Step
from autograder.results import StudentResult
from autograder.sandbox.launcher import Launcher, Policy

_thread = threading.local()


@dataclass
class GradedNotebook:
    text: str
    scores: dict[str, float | None]  # by grade id; None awaits a marker
    answers: dict[str, str | None]  # by grade id; None was left blank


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
    """This thread's launcher, which stays warm from one submission to the next."""
    if getattr(_thread, "launcher", None) and _thread.launcher.policy != policy:
        release_launcher()
    if not getattr(_thread, "launcher", None):
        _thread.launcher = Launcher(policy)
    return _thread.launcher


def _reference_for(job: Job) -> Reference:
    launcher, kept = launcher_for(job.policy), vars(_thread).get("reference")
    if kept and kept.cells != job.reference_cells:
        vars(_thread).pop("reference").close()
    return vars(_thread).setdefault("reference", Reference(launcher, job.reference_cells))


def release_launcher() -> None:
    if reference := vars(_thread).pop("reference", None):
        with suppress(CourseError):  # the warm process has died, and its children with it
            reference.close()
    if launcher := vars(_thread).pop("launcher", None):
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
        graded.notebooks[template.name] = _graded_notebook(book, run)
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


def _graded_notebook(book: Rebuilt, run: Examination) -> GradedNotebook:
    cells = [_cell(book, step, run) | {"id": f"cell-{n}"} for n, step in enumerate(book.steps)]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    text = json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})
    graded = GradedNotebook(text, {}, {})
    for step, cell in zip(book.steps, cells):
        if step.is_answer:
            graded.answers[step.grade_id] = cell["source"] if step.is_own or not step.run else None
        if step.is_test:
            graded.scores[step.grade_id] = run.results[step].score
        elif step.given and step.given.roles.get("grade"):
            graded.scores[step.grade_id] = 0.0 if step.is_answer and not step.is_own else None
    return graded


def _cell(book: Rebuilt, step: Step, run: Examination) -> dict[str, Any]:
    given, own = step.given, step.cell
    metadata = dict(given.metadata) if given else {}
    if given and step.grade_id in book.template.checksums:
        metadata["nbgrader"] = given.roles | {"checksum": book.template.checksums[step.grade_id]}
    cell: dict[str, Any] = {"cell_type": own.kind, "metadata": metadata, "source": own.source}
    if given and not step.is_own and own.kind == given.kind:
        cell["source"] = book.template.full_source(given)
        if given.attachments:
            cell["attachments"] = given.attachments
    elif own.kind != "code":
        cell |= {"cell_type": "markdown", "source": safe_markdown(own.source)}
        if cell["source"] != own.source:
            metadata[AS_WRITTEN] = own.source
        if own.attachments:
            bundles = {name: safe_bundle(bundle) for name, bundle in own.attachments.items()}
            pictures = {
                name: {m: v for m, v in b.items() if m != "text/plain"}
                for name, b in bundles.items()
            }
            cell["attachments"] = {name: bundle for name, bundle in pictures.items() if bundle}
    if own.kind == "code":
        outputs = run.outputs.get(step)
        if outputs is None and (outputs := safe_outputs(own.outputs)):
            outputs.insert(0, note("Saved with the notebook, and not run again."))
        cell |= {"outputs": outputs, "execution_count": None}
    return cell
