"""Grading a class: what has changed, handed to workers, and recorded as it comes back."""

import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from tqdm import tqdm

from autograder.classroom.executors import (
    WORKER_KILLED,
    cluster_executor,
    local_executor,
    worker_count,
)
from autograder.classroom.ssh import ssh_executor
from autograder.classroom.worker import Finished, grade_upload
from autograder.errors import CourseError
from autograder.grading.intake import Upload, read_upload
from autograder.grading.job import Job
from autograder.grading.self_test import self_test
from autograder.records.facts import Attempt
from autograder.records.ledger import Ledger
from autograder.records.standing import Standing
from autograder.records.versions import details_version, require_built
from autograder.results import StudentResult
from autograder.sandbox.launcher import Policy, require_confinement

FULL_MARK = "+full"
COMMIT_SECONDS = 2  # how often finished work is shown in the gradebook
Order = tuple[str, Attempt]


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    full: bool = False
    force: bool = False
    students: tuple[str, ...] = ()
    confined: bool = True
    user: str = ""
    scheduler: str = ""
    ssh: str = ""
    skip_solutions: bool = False


@dataclass
class Run:
    """What one run of grading found."""

    standings: dict[str, Standing] = field(default_factory=dict)  # by work
    results: dict[str, StudentResult] = field(default_factory=dict)  # of the current attempts
    previous: dict[str, float | None] = field(default_factory=dict)  # automatic points
    graded_now: list[str] = field(default_factory=list)


def grade_class(ledger: Ledger, options: Options) -> Run:
    require_built(ledger.course, ledger.assignment, ledger.edition)
    works = sorted({ledger.work_of(text) for text in options.students}) or ledger.active_works()
    if not ledger.facts.works:
        raise CourseError(
            f"Nothing has been handed in for {ledger.assignment}. `course import` reads a download."
        )
    details = details_version(*ledger.job) + FULL_MARK * options.full

    done: set[tuple[str, str]] = set()

    def due() -> dict[tuple[str, str], Order]:
        orders = {(w, a.digest): (w, a) for work_id in works for w, a in ledger.to_grade(work_id)}
        return {key: order for key, order in orders.items() if key not in done and is_due(*order)}

    def is_due(work_id: str, attempt: Attempt) -> bool:
        grading = ledger.current_grading(work_id, attempt)
        return options.force or not (grading and grading.details.startswith(details))

    run = Run()
    for work_id in works:
        work, known = ledger.facts.works[work_id], ledger.gradings(work_id).by_attempt
        for digest in (a.digest for a in (*work.attempts, work.current) if a.digest in known):
            run.previous[work_id] = known[digest].result.score
    if orders := due():
        with _tested_workers(ledger, options, len(orders)) as graded:
            while orders:  # an attempt that cannot be graded makes way for the one before it
                _record(ledger, graded(list(orders.values())), len(orders), details)
                done |= orders.keys()
                orders = due()
    run.graded_now = sorted({*works} & {w for w, _ in done})
    run.results = {
        w: ledger.gradings(w).by_attempt[ledger.facts.works[w].current.digest].result for w in works
    }
    run.standings = {work_id: ledger.standing(work_id) for work_id in works}
    return run


def _prepared_job(ledger: Ledger, options: Options) -> Job:
    course, (job, authored) = ledger.course, ledger.job
    job = replace(job, full=options.full)
    if authored:
        job.add_judge(authored, course.seed)
    # Over ssh the course is not where the workers are, and its paths mean nothing there.
    private = () if options.ssh else (course.root, course.solutions, course.source(job.assignment))
    job.policy = Policy(
        course.settings.limits,
        options.confined,
        options.user,
        private=tuple(str(path.resolve()) for path in private),
        modules=job.modules(),
        draws=options.full,
        lessons=tuple(job.lessons.items()),
    )
    if not (options.scheduler or options.ssh):  # workers elsewhere check for themselves
        require_confinement(job.policy)
    return job


def _executor(
    job: Job, options: Options, orders: int
) -> AbstractContextManager[tuple[Executor, int]]:
    if options.scheduler:
        return cluster_executor(options.scheduler)
    if options.ssh:
        return ssh_executor(options.ssh, job, options.jobs, orders)
    return local_executor(worker_count(options.jobs, orders))


@contextmanager
def _tested_workers(
    ledger: Ledger, options: Options, orders: int
) -> Iterator[Callable[[list[Order]], Iterator[tuple[Order, Finished]]]]:
    """Gives the function by which they grade."""
    job = _prepared_job(ledger, options)
    packed, solutions = pickle.dumps(job), None if options.skip_solutions else _solutions(ledger)
    with _executor(job, options, orders) as (pool, workers):
        try:
            for test in [pool.submit(self_test, packed, solutions) for _ in range(workers)]:
                test.result()
            yield partial(_as_graded, pool, 4 * workers, ledger, packed)
        except BrokenExecutor as error:
            raise CourseError(WORKER_KILLED) from error


def _record(
    ledger: Ledger, finished: Iterator[tuple[Order, Finished]], count: int, details: str
) -> None:
    unshown, shown_at = set(), time.monotonic()
    progress = tqdm(finished, "Grading", count, leave=False, disable=None)
    for (work_id, attempt), (grading, files) in progress:
        grading.attempt, grading.version = attempt.digest, ledger.version
        grading.details = details
        ledger.gradings(work_id).add(grading, files)
        unshown.add(work_id)
        if time.monotonic() > shown_at + COMMIT_SECONDS:
            ledger.commit(unshown)
            unshown, shown_at = set(), time.monotonic()
    ledger.commit(unshown)


def _solutions(ledger: Ledger) -> Upload | None:
    source = ledger.course.source(ledger.assignment)
    paths = [source / f"{name}.ipynb" for name in ledger.edition.released]
    if not all(path.exists() for path in paths):
        return None
    return Upload({path.name: path.read_bytes() for path in paths})


def _as_graded(
    pool: Executor, window: int, ledger: Ledger, packed: bytes, orders: list[Order]
) -> Iterator[tuple[Order, Finished]]:
    """Only `window` submissions are in memory at a time, however large the class."""
    waiting = orders[::-1]
    running: dict[Future[Finished], Order] = {}
    while waiting or running:
        while waiting and len(running) < window:
            work_id, attempt = order = waiting.pop()
            folder = ledger.shelf(work_id).folder(attempt)
            upload = read_upload(folder, ledger.course.settings.limits)
            running[pool.submit(grade_upload, packed, upload)] = order
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
