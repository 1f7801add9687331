"""`course grade` for one student, as a step of `nbgrader autograde` and formgrader's button."""

from contextlib import closing
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Bool

from autograder.course import Course
from autograder.errors import CourseError
from autograder.grading.batch import Options, prepare_job, record
from autograder.grading.intake import read_upload
from autograder.grading.job import Job
from autograder.grading.loading import read_job
from autograder.grading.recording import Recorder
from autograder.grading.submission import grade_submission

_jobs: dict[tuple[str, bool], Job] = {}  # nbgrader makes a new preprocessor for every notebook


class ConfinedGrading(NbGraderPreprocessor):
    unconfined = Bool(False, help="Run student code with your own rights.").tag(config=True)

    def preprocess(self, nb: nbformat.NotebookNode, resources: Any) -> tuple[Any, Any]:
        course = Course(Path.cwd())  # nbgrader works in the course's folder
        student, assignment, name = (
            resources["nbgrader"][k] for k in ("student", "assignment", "notebook")
        )
        job, authored = read_job(course, assignment)
        key = (f"{course.root}{job.fingerprint}", self.unconfined)
        if key not in _jobs:
            _jobs.clear()
            _jobs[key] = prepare_job(job, authored, course, Options(confined=not self.unconfined))
        upload = read_upload(course.submitted(student, assignment), course.settings.limits)
        graded = grade_submission(_jobs[key], upload)
        with closing(Recorder(course, assignment)) as recorder:
            record(recorder, _jobs[key], student, upload, graded)
        if graded.result.failure:
            raise CourseError(graded.result.failure)
        for note in graded.result.notes:
            self.log.warning("%s: %s", student, note)
        return nbformat.reads(graded.notebooks[name].text, as_version=4), resources
