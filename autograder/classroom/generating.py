"""From `source/` to `release/` and the gradebook, with nbgrader's own steps.

nbgrader's generator empties the release when it fails, and refuses to add or drop a task once
work is graded. Here all is made in memory first, and the records then update the gradebook.
"""

from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring.releasing import Whole, release
from autograder.cells import read_cells
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import files_under, write_folder
from autograder.records.editions import (
    Edition,
    given_files,
    make_edition,
    source_digests,
    source_notebooks,
)
from autograder.records.office import Office
from autograder.records.schemes import follow_source, model_answers
from autograder.records.versions import generator_of


def generate(office: Office, assignment: str) -> None:
    course = office.course
    released, whole = {}, {}
    for name in source_notebooks(course, assignment):
        path = course.source(assignment) / f"{name}.ipynb"
        released[name], whole[name] = _released(course, path)
    if not released:
        raise CourseError(f"There is no notebook in {course.source(assignment)}.")
    keep_what_was_handed_out(office, assignment)
    edition = make_edition(course, assignment, released, whole)
    write_folder(course.release(assignment), handed_out(course, assignment, edition))
    ledger = office.ledger(assignment, edition)
    if ledger.facts.schemes:
        follow_source(ledger.facts, model_answers(course, assignment, ledger.tasks))
        ledger.commit()


def keep_what_was_handed_out(office: Office, assignment: str) -> None:
    """Before a change, the records take in the edition that students have and its marks."""
    if assignment in office.course.assignments():
        with suppress(CourseError):  # generating again is the cure for a broken release
            office.ledger(assignment)


def handed_out(course: Course, assignment: str, edition: Edition) -> dict[str, bytes]:
    notebooks = {f"{name}.ipynb": text.encode() for name, text in edition.released.items()}
    return given_files(course, assignment) | notebooks


def release_fault(course: Course, assignment: str, edition: Edition) -> str:
    """Why `release/` must not be handed out. Outputs do not count: `handed_out` has none."""
    if source_digests(course, assignment)[0] != edition.source:
        return f"source/{assignment} has changed since it was generated."
    found = files_under(course.release(assignment), course.directory.ignore)
    for name, content in handed_out(course, assignment, edition).items():
        if name not in found:
            return f"release/{assignment}/{name} is missing."
        if _essence(name, found.pop(name)) != _essence(name, content):
            return f"release/{assignment}/{name} has been edited, and may hold answers."
    return f"release/{assignment}/{min(found)} is not from source/." if found else ""


def require_sound_release(office: Office, assignment: str) -> dict[str, bytes]:
    """The files to hand out."""
    course, edition = office.course, office.ledger(assignment).edition
    if fault := release_fault(course, assignment, edition):
        raise CourseError(f"{fault} Run {generator_of(course, assignment)}, which makes it afresh.")
    return handed_out(course, assignment, edition)


def _essence(name: str, content: bytes) -> Any:
    if not name.endswith(".ipynb"):
        return content
    try:
        return [cell.text for cell in read_cells(content) if cell.text]
    except ValueError:
        return None


def _released(course: Course, path: Path) -> tuple[str, Whole]:
    try:
        with chdir(course.root):  # a header notebook is named from there
            return release(nbformat.read(path, as_version=4), course.config, str(path.parent))
    except Exception as error:  # its steps raise errors of many kinds
        raise CourseError(
            f"nbgrader could not generate {path.relative_to(course.root)}, so the release is left "
            f"as it was. It said: {str(error).strip()[:500]}"
        ) from error
