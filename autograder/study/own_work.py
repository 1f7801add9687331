"""Grading one's own notebooks against the packaged assignments, with no course and on any system."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from autograder.authoring.assignment import Assignment
from autograder.cells import read_cells
from autograder.files import files_under
from autograder.grading.intake import Intake, Upload, add_files, take_in
from autograder.grading.job import Job
from autograder.grading.submission import grade_intake, launcher_for
from autograder.grading.template import Template
from autograder.places import PACKAGED
from autograder.results import StudentResult
from autograder.sandbox.launcher import Policy, can_confine
from autograder.study.editions import with_its_edition
from autograder.study.nearby import files_near
from autograder.study.workspace import packaged_data, packaged_notebooks

SEED = "studying alone"


@dataclass
class OwnWork:
    assignment: str  # empty if the file is none of the course's notebooks
    result: StudentResult
    started: bool = False


@cache
def _templates() -> list[Template]:
    return [Template(path.stem, read_cells(path.read_bytes())) for path in packaged_notebooks()]


def _policy() -> Policy:
    return Policy(
        confined=can_confine(),
        modules=("matplotlib.pyplot", "lecture_lib.plots"),
        lessons=tuple(files_under(PACKAGED / "solutions" / "lessons").items()),
    )


@cache
def _job(name: str, catalogue: bool) -> Job:
    launcher_for(_policy())  # it warms up while the inputs are drawn
    job = Job(name, [], packaged_data(name))
    job.add_judge(Assignment(PACKAGED / "solutions" / f"{name}.py"), SEED, catalogue, secret=False)
    return job


def _read(path: Path) -> tuple[Upload, Intake]:
    upload, limits = Upload(), _policy().limits
    if upload.admits(path.name, path.stat().st_size, limits):
        upload.files[path.name] = path.read_bytes()
    return upload, take_in(upload, _templates(), limits)


def assignment_of(path: Path) -> str:
    return next(iter(_read(path)[1].notebooks), "")


def grade_own(path: Path, score_only: bool = False) -> OwnWork:
    """With `score_only`, no mistake is named or looked for, and a blank notebook is not run."""
    (upload, intake), limits = _read(path), _policy().limits
    if not intake.notebooks:
        return OwnWork(
            "", StudentResult(0, failure=" ".join(intake.problems[:1]) or "It is a hidden file.")
        )
    name, found = next(iter(intake.notebooks.items()))
    template = next(template for template in _templates() if template.name == name)
    template = with_its_edition(template, found.cells)
    is_started = any(c.text in found.answers and c not in template.earlier for c in found.cells)
    work = OwnWork(name, StudentResult(Job(name, [template]).max_score), is_started)
    if score_only and not work.started:
        return work
    # Its own name needs no remark, and nor do the assignments that it is not.
    alone = (
        Upload({f"{name}.ipynb": upload.files[path.name]}) if found.name == path.name else upload
    )
    intake = take_in(alone, [template], limits)
    code = "\n".join(c.source for c in found.cells if c.kind == "code" and c.text in found.answers)
    add_files(intake, intake.data | files_near(path, code, limits), [template])
    job = replace(_job(name, catalogue=not score_only), templates=[template], policy=_policy())
    return replace(work, result=grade_intake(job, intake).result)
