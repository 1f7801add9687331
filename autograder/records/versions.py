"""The job that grades an assignment, and the version of all in it that can change a score."""

import re
from dataclasses import is_dataclass
from functools import cache
from typing import Any

import numpy as np

from autograder.authoring.assignment import Assignment
from autograder.authoring.library import lessons_used
from autograder.authoring.notebooks import hidden_test, instructor_notebook, was_edited
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import digest_of, files_under
from autograder.grading.job import Job
from autograder.places import INSTALLED
from autograder.records.editions import Edition, given_files, points_in, source_digests
from lecture_lib.judge.structures import NUMERIC_KINDS, Unordered, is_pandas, plain

GRADER = (
    "autograder/grading",
    "autograder/sandbox",
    "autograder/fairness.py",
    "autograder/cells.py",
    "autograder/names.py",
    "lecture_lib/judge",
)
# These parts of a suite word a verdict, and never decide one.
WORDING = {
    "hints",
    "mistakes",
    "probes",
    "variants",
    "advice",
    "traced",
    "right_values",
    "patience",
}


def read_job(course: Course, assignment: str, edition: Edition) -> tuple[Job, Assignment | None]:
    """The job without its catalogue of mistakes, which is costly, and the source to draw it from."""
    for name in edition.released:
        if edition.metadata[name].get("kernelspec", {}).get("language", "python") != "python":
            raise CourseError(f"{name} is not a Python notebook, and only those can be graded.")
    job = Job(assignment, edition.templates, _job_files(course, assignment))
    job.editable = course.config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
    if authored := _authored(course, job, edition):
        job.add_judge(authored, course.seed, catalogue=False)
    code = job.given_code()
    code += [data.decode(errors="replace") for n, data in job.files.items() if n.endswith(".py")]
    job.lessons = lessons_used([*code, *job.reference_cells], course.solutions)
    return job, authored


def score_version(course: Course, job: Job) -> str:
    """The suites count as they are drawn, so a change in any code that draws them is noticed."""
    cells = [
        (t.name, cell.grade_id, cell.points, cell.kind == "code" and t.full_source(cell))
        for t in job.templates
        for cell in t.cells
        if cell.grade_id or (cell.kind == "code" and not cell.is_demo)
    ]
    files = [
        p for item in job.files.items() if not item[0].startswith("lecture_lib/") for p in item
    ]
    rules = job.reference_cells, _deciding(job.suites), job.editable, course.settings.limits
    return digest_of(_grader_digest(), cells, rules, job.lessons, *files)


def details_version(job: Job, authored: Assignment | None) -> str:
    return digest_of(job.templates, authored and authored.fingerprint)


def require_built(course: Course, assignment: str, edition: Edition) -> None:
    """Tasks and points must be those that the instructor last wrote."""
    authored = Assignment(course.solution(assignment))
    source = course.source(assignment) / f"{assignment}.ipynb"
    if authored.path.exists():
        roles = (cell.metadata.get("nbgrader", {}) for cell in instructor_notebook(authored).cells)
        written = {role["grade_id"]: role["points"] for role in roles if "points" in role}
        built = {t.name: points_in(t.cells) for t in edition.templates}.get(assignment)
        if written != built and not was_edited(source):
            raise CourseError(
                f"The tasks or points of {assignment} have changed since it was built. Run "
                "`course build`."
            )
    if (
        course.source(assignment).exists()
        and source_digests(course, assignment)[1] != edition.tests
    ):
        raise CourseError(
            f"The tests or points in source/{assignment} are not those that were generated. Run "
            f"{generator_of(course, assignment)}."
        )


def generator_of(course: Course, assignment: str) -> str:
    if course.solution(assignment).exists():
        return "`course build`"
    return f"`nbgrader generate_assignment {assignment} --force`"


@cache
def _grader_digest() -> str:
    places = [INSTALLED / name for name in GRADER]
    sources = [files_under(p) if p.is_dir() else {"": p.read_bytes()} for p in places]
    return digest_of(*(code.replace(b"\r", b"") for files in sources for code in files.values()))


def _deciding(value: Any) -> Any:
    """As plain values, without the wording and the last digits, which differ between machines.

    Numbers are multiplied by pi before they are rounded, so that no short decimal is a tie.
    """
    if is_dataclass(value):
        return _deciding({name: v for name, v in vars(value).items() if name not in WORDING})
    if isinstance(value, dict):
        return [(name, _deciding(part)) for name, part in value.items()]
    if isinstance(value, list | tuple):
        return [_deciding(part) for part in value]
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if is_pandas(value):
        return _deciding(plain(value))
    if isinstance(value, set | frozenset | Unordered):
        return sorted(map(repr, _deciding([*value])))
    if isinstance(value, np.ndarray) and value.dtype.kind not in NUMERIC_KINDS:
        return value.tolist()
    if isinstance(value, np.ndarray):
        return value.shape, (np.round(value * np.pi, 5) + 0).tobytes()
    return f"{value * np.pi:.5g}" if isinstance(value, float) else value


def _job_files(course: Course, assignment: str) -> dict[str, bytes]:
    """Of the `lecture_lib` copy only the check data is needed: the installed code is used."""
    given = given_files(course, assignment)
    checks = {name for name in given if re.fullmatch(r"lecture_lib/checks/.*\.(json|cases)", name)}
    if all(_is_installed(name, given[name]) for name in checks):
        checks = set()
    return {n: data for n, data in given.items() if n in checks or not n.startswith("lecture_lib/")}


def _is_installed(name: str, content: bytes) -> bool:
    return (INSTALLED / name).exists() and (INSTALLED / name).read_bytes() == content


def _authored(course: Course, job: Job, edition: Edition) -> Assignment | None:
    """None for a plain nbgrader assignment."""
    authored = Assignment(course.solution(job.assignment))
    judged = [
        (t, test) for t in job.templates for test in t.tests if edition.is_judged(t.name, test)
    ]
    for template, test in judged:
        if not authored.path.exists() or test.grade_id not in authored.exercises:
            raise CourseError(
                f"{test.grade_id} is not in {authored.path}. Restore it, or run `course build`."
            )
        if template.full_source(test).strip() != hidden_test(authored, test.grade_id):
            raise CourseError(
                f"The test cell of {test.grade_id} in source/ has been edited. Change its "
                "rubric instead, or put further tests in a cell of their own."
            )
    return authored if judged else None
