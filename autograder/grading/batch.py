"""Grading a class: what has changed, handed to workers, and recorded as it comes back."""

import pickle
import sqlite3
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from tqdm import tqdm

from autograder.authoring.assignment import Assignment
from autograder.course import Course
from autograder.errors import CourseError
from autograder.grading.executors import available_cores, cluster_executor, local_executor
from autograder.grading.intake import Upload, read_upload
from autograder.grading.job import Job
from autograder.grading.loading import read_job
from autograder.grading.recording import Recorder
from autograder.grading.self_test import self_test
from autograder.grading.submission import Graded, grade_packed
from autograder.results import StudentResult, load_results
from autograder.sandbox.launcher import Policy, require_confinement

FULL_MARK = "+full"


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    full: bool = False
    force: bool = False
    students: tuple[str, ...] = ()
    confined: bool = True
    user: str = ""
    scheduler: str = ""


@dataclass
class Report:
    results: dict[str, StudentResult] = field(default_factory=dict)
    previous: dict[str, StudentResult] = field(default_factory=dict)
    graded_now: list[str] = field(default_factory=list)


def grade_class(course: Course, assignment: str, options: Options = Options()) -> Report:
    assignment = course.require(assignment)
    students = _chosen_students(course, assignment, options)
    with _only_grader(course, assignment):
        job, authored = read_job(course, assignment)
        job.full = options.full
        previous = load_results(course, assignment)
        due = students if options.force else _outdated(course, job, students, previous)
        report = Report({s: previous[s] for s in students if s not in due}, previous, due)
        if due:
            prepare_job(job, authored, course, options)
            report.results |= _grade_all(course, job, due, options)
    report.results = dict(sorted(report.results.items()))
    return report


def ungraded_students(course: Course, assignment: str) -> list[str]:
    """Those whose submission, rubric or seed has changed since they were graded, if they were."""
    job, _ = read_job(course, assignment)
    return _outdated(course, job, course.students(assignment), load_results(course, assignment))


def prepare_job(job: Job, authored: Assignment | None, course: Course, options: Options) -> Job:
    if authored:
        job.add_judge(authored, course.seed)
    private = (course.root, course.solutions, course.source(job.assignment))
    job.policy = Policy(
        course.settings.limits,
        options.confined,
        options.user,
        private=tuple(str(path.resolve()) for path in private),
        modules=job.modules(),
        draws=options.full,
    )
    if not options.scheduler:  # a cluster's workers each check for themselves
        require_confinement(job.policy)
    return job


def record(recorder: Recorder, job: Job, student: str, upload: Upload, graded: Graded) -> None:
    graded.result.fingerprint = _fingerprint(job, upload)
    recorder.record(student, upload, graded)


def _fingerprint(job: Job, upload: Upload) -> str:
    return job.fingerprint[:32] + upload.digest()[:32] + FULL_MARK * job.full


def _chosen_students(course: Course, assignment: str, options: Options) -> list[str]:
    everyone = course.students(assignment)
    for student in options.students:
        if student not in everyone:
            raise CourseError(
                f"{student} has no submission at {course.submitted(student, assignment)}."
            )
    if not everyone:
        raise CourseError(
            f"Nothing has been handed in for {assignment}. `course import` reads a download."
        )
    excluded = course.directory.student_id_exclude.split(",")
    return sorted(set(options.students)) or [s for s in everyone if s not in excluded]


def _outdated(
    course: Course, job: Job, students: list[str], results: dict[str, StudentResult]
) -> list[str]:
    with closing(Recorder(course, job.assignment)) as recorder:
        recorded = recorder.recorded_students()

    def is_current(student: str) -> bool:
        if not (result := results.get(student)):
            return False
        folder = course.autograded(student, job.assignment)
        whole = student in recorded and all(
            (folder / f"{t.name}.ipynb").exists() for t in job.templates
        )
        upload = read_upload(course.submitted(student, job.assignment), course.settings.limits)
        return result.fingerprint.startswith(_fingerprint(job, upload)) and (
            whole or bool(result.failure)
        )

    return [student for student in students if not is_current(student)]


def _grade_all(
    course: Course, job: Job, students: list[str], options: Options
) -> dict[str, StudentResult]:
    jobs = min(options.jobs or available_cores(), len(students))
    executor = cluster_executor(options.scheduler) if options.scheduler else local_executor(jobs)
    results = {}
    with executor as (pool, workers), closing(Recorder(course, job.assignment)) as recorder:
        finished = _as_graded(pool, 2 * workers, course, job, students)
        try:
            pool.submit(self_test, pickle.dumps(job), _solutions(course, job)).result()
            for student, upload, graded in tqdm(
                finished, "Grading", len(students), leave=False, disable=None
            ):
                record(recorder, job, student, upload, graded)
                results[student] = graded.result
        except BrokenExecutor as error:
            raise CourseError("A worker was killed. The next run goes on from here.") from error
    return results


def _solutions(course: Course, job: Job) -> Upload | None:
    paths = [course.source(job.assignment) / f"{t.name}.ipynb" for t in job.templates]
    if not all(path.exists() for path in paths):
        return None
    return Upload({path.name: path.read_bytes() for path in paths})


def _as_graded(
    pool: Executor, window: int, course: Course, job: Job, students: list[str]
) -> Iterator[tuple[str, Upload, Graded]]:
    """Only `window` submissions are in memory at a time, however large the class."""
    packed = pickle.dumps(job)
    waiting = students[::-1]
    running: dict[Future[Graded], tuple[str, Upload]] = {}
    while waiting or running:
        while waiting and len(running) < window:
            student = waiting.pop()
            upload = read_upload(course.submitted(student, job.assignment), course.settings.limits)
            running[pool.submit(grade_packed, packed, upload)] = (student, upload)
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield *running.pop(future), future.result()


@contextmanager
def _only_grader(course: Course, assignment: str) -> Iterator[None]:
    """SQLite's lock works on every system, and goes with the process that held it."""
    course.results(assignment).mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(course.results(assignment) / ".lock", timeout=0)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise CourseError(
                f"Is another `course grade {assignment}` running? Its {error}."
            ) from error
        yield
