"""An assignment as it was last generated. Trying it out in `release/` changes nothing here."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import api

from autograder import stored
from autograder.cells import Cell, read_cells
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import digest_of, files_under
from autograder.grading.template import Template
from autograder.records.tasks import Task, has_points, list_tasks


@dataclass
class Edition:
    templates: list[Template]
    released: dict[str, str]  # each notebook's text
    source: str  # the digest of its folder in source/
    tests: str  # the digest of the part of that folder which gives points

    @property
    def tasks(self) -> list[Task]:
        is_built = any("course" in metadata for metadata in self.metadata.values())
        return list_tasks(self.templates, numbered=is_built)

    @cached_property
    def metadata(self) -> dict[str, dict[str, Any]]:
        return {name: json.loads(text)["metadata"] for name, text in self.released.items()}

    def is_judged(self, notebook: str, test: Cell) -> bool:
        """`course build` marks its notebooks, and gives the judge's tests ids of this form."""
        return "course" in self.metadata[notebook] and test.id == f"check-{test.grade_id}"


def edition_path(course: Course, assignment: str) -> Path:
    return course.records / "editions" / f"{assignment}.json"


def stored_edition(course: Course, assignment: str) -> Edition | None:
    try:
        return stored.read(edition_path(course, assignment), Edition)
    except stored.Damaged:  # it can be made again
        return None


def make_edition(
    course: Course,
    assignment: str,
    released: dict[str, str],
    whole: dict[str, dict[str, tuple[str, str]]],
) -> Edition:
    """`whole` holds each nbgrader cell's source and checksum from before the tests were hidden."""
    before = stored_edition(course, assignment)
    earlier = {t.name: [*t.earlier, *t.cells] for t in before.templates} if before else {}
    templates = []
    for name, text in released.items():
        template = Template(name, read_cells(text.encode()))
        for cell in (cell for cell in template.cells if cell.grade_id in whole[name]):
            source, template.checksums[cell.grade_id] = whole[name][cell.grade_id]
            if not cell.is_answer:
                template.hidden[cell.grade_id] = source
        now = {(cell.grade_id, cell.text) for cell in template.cells}
        gone = {(cell.grade_id, cell.text): cell for cell in earlier.get(name, [])}
        template.earlier = [cell for key, cell in gone.items() if key not in now]
        templates.append(template)
    return Edition(templates, released, *source_digests(course, assignment))


def adopt_edition(course: Course, assignment: str, gradebook: api.Gradebook) -> Edition | None:
    """From what nbgrader's own generator left. None if the release and the gradebook disagree."""
    found = gradebook.db.query(api.Assignment).filter_by(name=assignment).one_or_none()
    released, whole = {}, {}
    for notebook in found.notebooks if found else ():
        path = course.release(assignment) / f"{notebook.name}.ipynb"
        try:
            page = nbformat.read(path, as_version=4)
        except (FileNotFoundError, ValueError):
            return None
        whole[notebook.name] = {c.name: (c.source, c.checksum) for c in notebook.source_cells}
        for cell in page.cells:  # someone may have tried it out
            roles = cell.metadata.get("nbgrader", {})
            if roles.get("solution") and roles["grade_id"] in whole[notebook.name]:
                cell.source = whole[notebook.name][roles["grade_id"]][0]
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        released[notebook.name] = nbformat.writes(page) + "\n"
        points = {c.name: c.max_score for c in (*notebook.grade_cells, *notebook.task_cells)}
        if points != points_in(read_cells(released[notebook.name].encode())):
            return None
    if not released:
        return None
    edition = make_edition(course, assignment, released, whole)
    sources = source_notebooks(course, assignment)
    if any(
        points_in(sources.get(t.name, t.cells)) != points_in(t.cells) for t in edition.templates
    ):
        edition.source = edition.tests = ""
    return edition


def points_in(cells: list[Cell]) -> dict[str, float]:
    return {c.grade_id: c.points for c in cells if has_points(c)}


def given_files(course: Course, assignment: str) -> dict[str, bytes]:
    return files_under(course.source(assignment), [*course.directory.ignore, "*.ipynb"])


def source_notebooks(course: Course, assignment: str) -> dict[str, list[Cell]]:
    notebooks = {}
    for path in sorted(course.source(assignment).glob("[!.]*.ipynb")):
        try:
            notebooks[path.stem] = read_cells(path.read_bytes())
        except ValueError as error:
            raise CourseError(f"{path} {error}. Restore it.") from error
    return notebooks


def source_digests(course: Course, assignment: str) -> tuple[str, str]:
    """Running and saving a notebook changes neither."""
    notebooks = source_notebooks(course, assignment)
    cells = [(name, cell) for name, cells in notebooks.items() for cell in cells if cell.text]
    tests = [(n, c.grade_id, c.points, c.is_test and c.text) for n, c in cells if c.grade_id]
    files = [part for item in given_files(course, assignment).items() for part in item]
    return digest_of(tests, [cell.text for _, cell in cells], *files), digest_of(tests)
