"""What a worker is asked for each submission. It needs neither the course nor its records."""

import pickle
from functools import lru_cache

from autograder.grading.intake import Upload
from autograder.grading.submission import grade_submission
from autograder.records.facts import Grading
from autograder.records.tasks import answer_digests

Finished = tuple[Grading, dict[str, bytes]]

_unpack = lru_cache(maxsize=1)(pickle.loads)  # the job comes from the grader itself


def grade_upload(packed_job: bytes, upload: Upload) -> Finished:
    """Returns the grading, and the files that a marker sees."""
    job = _unpack(packed_job)
    graded = grade_submission(job, upload)
    files = {
        name: data for name, data in graded.files.items() if not name.startswith("lecture_lib/")
    }
    files |= {
        f"{name}.ipynb": notebook.text.encode() for name, notebook in graded.notebooks.items()
    }
    points = {(t.name, cell.grade_id): cell.points for t in job.templates for cell in t.cells}
    scores = {
        f"{name}/{task}": (score, points[name, task])
        for name, notebook in graded.notebooks.items()
        for task, score in notebook.scores.items()
        if score is not None
    }
    return Grading("", "", "", graded.result, scores, answer_digests(job.templates, files)), files
