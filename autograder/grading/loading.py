"""Reading a job from a course."""

import hashlib
import json
import re
from importlib.metadata import version
from pathlib import Path

from autograder.authoring.assignment import Assignment
from autograder.authoring.notebooks import HIDDEN_TEST
from autograder.course import PACKAGED, Course
from autograder.errors import CourseError
from autograder.grading.cells import read_cells
from autograder.grading.job import Job, Template


def read_job(course: Course, assignment: str) -> tuple[Job, Assignment | None]:
    """The job without its suites, which are costly to draw, and the source to draw them from."""
    job = Job(assignment, _templates(course, assignment), _given_files(course, assignment))
    job.editable = course.config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
    authored = _authored(course, job)
    judged_by = (authored.fingerprint, course.seed) if authored else ()
    files = [(name, hashlib.sha256(data).hexdigest()) for name, data in job.files.items()]
    basis = (
        version("classifier-course"),
        job.templates,
        files,
        job.editable,
        judged_by,
        course.settings.limits,
    )
    job.fingerprint = hashlib.sha256(repr(basis).encode()).hexdigest()
    return job, authored


def _templates(course: Course, assignment: str) -> list[Template]:
    """Locked cells come from the gradebook, as they do for nbgrader."""
    from nbgrader.api import MissingEntry

    again = f"Run `nbgrader generate_assignment {assignment} --force`."
    templates = []
    with course.gradebook() as gradebook:
        try:
            notebooks = gradebook.find_assignment(assignment).notebooks
        except MissingEntry as error:
            raise CourseError(f"{assignment} is not in the gradebook. {again}") from error
        for notebook in notebooks:
            path = course.release(assignment) / f"{notebook.name}.ipynb"
            try:
                template = Template(notebook.name, read_cells(path.read_bytes()))
            except (FileNotFoundError, ValueError) as error:
                raise CourseError(f"{path} is missing or damaged. {again}") from error
            kernel = json.loads(path.read_bytes())["metadata"].get("kernelspec", {})
            if kernel.get("language", "python") != "python":
                raise CourseError(f"{path} is not a Python notebook, and only those can be graded.")
            stored = {cell.name: cell for cell in notebook.source_cells}
            points = {cell.name: cell.max_score for cell in notebook.grade_cells}
            if points != {c.grade_id: c.points for c in template.cells if c.marks.get("grade")}:
                raise CourseError(f"{path} does not match the gradebook. {again}")
            for cell in (cell for cell in template.cells if cell.grade_id in stored):
                template.checksums[cell.grade_id] = stored[cell.grade_id].checksum
                if cell.is_answer:
                    cell.source = stored[cell.grade_id].source
                else:
                    template.hidden[cell.grade_id] = stored[cell.grade_id].source
            templates.append(template)
    return templates


def _given_files(course: Course, assignment: str) -> dict[str, bytes]:
    """Of the `lecture_lib` copy only changed check data is needed: the installed code is used."""
    from nbgrader.utils import find_all_files

    source = course.source(assignment)
    files = {}
    for path in map(
        Path, sorted(find_all_files(str(source), [*course.directory.ignore, "*.ipynb"]))
    ):
        name, content = path.relative_to(source).as_posix(), path.read_bytes()
        if name.startswith("lecture_lib/"):
            packaged = PACKAGED / name
            if path.suffix != ".txt" or (packaged.exists() and packaged.read_bytes() == content):
                continue
        files[name] = content
    return files


def _authored(course: Course, job: Job) -> Assignment | None:
    authored = Assignment(course.solutions / f"{job.assignment}.py")
    judged = False
    for template in job.templates:
        for test in template.tests:
            source = template.full_source(test).strip()
            if not re.search(r"\bhidden_check\(", source):
                continue
            judged = True
            if source != HIDDEN_TEST.format(assignment=job.assignment, exercise=test.grade_id):
                raise CourseError(
                    f"The test cell of {test.grade_id} in source/ has been edited. Change its "
                    "rubric instead, or put further tests in a cell of their own."
                )
            if not authored.path.exists() or test.grade_id not in authored.exercises:
                raise CourseError(
                    f"{test.grade_id} is not in {authored.path}. Restore it, or run `course build`."
                )
    return authored if judged else None
