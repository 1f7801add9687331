"""The reference answers that a worker lends: no student changes what the next one gets."""

import json
from contextlib import contextmanager

import psutil
import pytest

from autograder.authoring.assignment import Assignment
from autograder.authoring.build import student_cells
from autograder.authoring.notebooks import student_notebook
from autograder.authoring.suites import draw_suite
from autograder.errors import Stopped
from autograder.fairness import judge_fairly
from autograder.grading.intake import Upload
from autograder.grading.job import Job
from autograder.grading.submission import grade_submission, release_launcher
from autograder.grading.template import Template
from autograder.samples import filled_in
from autograder.sandbox.launcher import Launcher, Policy, can_confine
from autograder.settings import Limits
from lecture_lib.judge.answers import LocalAnswers

SOURCE = """
# %%
from lecture_lib import check

OFFSET = {offset}

# %%
def doubled(x):
    ### BEGIN SOLUTION
    return 2 * x
    ### END SOLUTION

# %%
check(doubled)

# %%
def shifted(f, x, n):
    ### BEGIN SOLUTION
    return f(x) + sum(range(n)) + OFFSET
    ### END SOLUTION

# %%
check(shifted)

# %%
def both(x):
    ### BEGIN SOLUTION
    return shifted(doubled, x, 3)
    ### END SOLUTION

# %%
check(both)
"""
RUBRIC = """
from autograder.rubric import Aspect, Exercise, portable

def same(x):
    return x

def exercise(name, *arguments):
    return Exercise(name, 1, [Aspect("all", 1, lambda rng: [arguments])])

EXERCISES = [
    exercise("doubled", 5.0),
    exercise("shifted", portable(same), 5.0, 4),
    exercise("both", 5.0),
]
"""
RIGHT = "return shifted(doubled, x, 3)"
MISUSES = {
    "exits while the reference waits": "import os\nreturn shifted(os._exit, 0, 3)",
    "keeps the reference busy": "return shifted(doubled, x, 10**12)",
    "keeps the reference waiting": "return shifted(lambda x: sum(range(10**12)), x, 3)",
    "feeds it nonsense": "return shifted(doubled, {'x': [None]}, 'three')",
    "calls it without end": """
        import sys
        sys.setrecursionlimit(100_000)
        def again(x):
            return shifted(again, x, 3)
        return again(x)
    """,
}


class Worker:
    """It grades in this thread, so with one launcher. Every student leaves `shifted` blank."""

    def __init__(self, folder, offset="1", files=None):
        (folder / "rubrics").mkdir()
        (folder / "rubrics" / "lent.py").write_text(RUBRIC)
        (folder / "lent.py").write_text(SOURCE.format(offset=offset))
        for name, content in (files or {}).items():
            (folder / name).write_bytes(content)
        self.assignment = Assignment(folder / "lent.py")
        self.blank = student_notebook(self.assignment)
        template = Template("lent", student_cells(self.assignment))
        policy = Policy(Limits(exercise_seconds=0.3), confined=can_confine())
        self.job = Job("lent", [template], files or {}, policy=policy)
        self.job.add_judge(self.assignment, "seed", catalogue=False, secret=False)

    def points_for(self, both):
        notebook = filled_in(self.blank, self.assignment, {"doubled": "return 2 * x", "both": both})
        upload = Upload({"lent.ipynb": json.dumps(notebook).encode()})
        return grade_submission(self.job, upload).result.exercises["both"].score


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    yield Worker(tmp_path_factory.mktemp("solutions"))
    release_launcher()


@pytest.fixture
def references(worker, monkeypatch):
    """The ids of the reference processes, of which the first is running and is being kept."""
    started, start = [], Launcher.start

    def noting(launcher, import_from_scratch):
        process = start(launcher, import_from_scratch)
        if not import_from_scratch:
            started.append(process.request("begin", 0, False))
        return process

    monkeypatch.setattr(Launcher, "start", noting)
    assert worker.points_for(MISUSES["exits while the reference waits"]) == 0
    assert [worker.points_for(RIGHT), worker.points_for(RIGHT)] == [1, 1]
    del started[:-1]
    return started


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_reference_that_was_misused_does_not_serve_the_next_student(worker, references, misuse):
    assert worker.points_for(MISUSES[misuse]) == 0
    assert worker.points_for(RIGHT) == 1
    assert not psutil.pid_exists(references[0])


def test_a_reference_is_kept_until_it_dies(worker, references):
    assert worker.points_for(RIGHT) == 1 and len(references) == 1
    psutil.Process(references[0]).kill()
    assert worker.points_for(RIGHT) == 1 and len(references) > 1


def test_an_assignment_with_a_data_file_gets_a_fresh_reference(worker, tmp_path):
    reading = Worker(tmp_path, "int(open('offset.txt').read())", {"offset.txt": b"1"})
    # The first run of `both` starts the reference, which by then reads the student's number.
    forging = "open('offset.txt', 'w').write('7')\n" + RIGHT
    assert [reading.points_for(both) for both in (forging, RIGHT, RIGHT)] == [0, 1, 1]


def test_a_slow_right_helper_is_replaced_beside_a_faulty_one(worker):
    class SlowDoubling(LocalAnswers):
        lent = ()

        @contextmanager
        def borrowing(self, names):
            self.lent = names
            yield

        def call(self, *args):
            if "doubled" not in self.lent:
                raise Stopped("did not finish", timed_out=True)
            return super().call(*args)

    suite = draw_suite(worker.assignment, "both", "seed")
    answers = SlowDoubling(worker.assignment.reference)
    verdict = judge_fairly(suite, answers, {"doubled": "passed", "shifted": "failed"})
    assert verdict.status == "passed"
