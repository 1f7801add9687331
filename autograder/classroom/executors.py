"""Where submissions are graded: in local processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.queues import SimpleQueue

from autograder.errors import CourseError
from autograder.sandbox.launcher import CAN_FORK

MOST_ON_WINDOWS = 61  # workers: Python refuses more
WORKER_KILLED = "A worker was killed. The next run goes on from here."


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(jobs: int | None, orders: int) -> int:
    return min(jobs or available_cores(), orders, MOST_ON_WINDOWS if os.name == "nt" else orders)


@contextmanager
def local_executor(jobs: int) -> Iterator[tuple[Executor, int]]:
    """The workers are trusted, so they may inherit the grader's imports by a fork."""
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    others = set(multiprocessing.active_children())
    cores = context.SimpleQueue()
    for core in _own_cores(jobs):
        cores.put(core)
    pool = ProcessPoolExecutor(jobs, context, initializer=_start_worker, initargs=(cores,))
    try:
        yield pool, jobs
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _own_cores(jobs: int) -> list[set[int]]:
    """A worker and its children only ever take turns, which is far quicker on one core."""
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    return [{core} for core in cores] if len(cores) == jobs else [set()] * jobs


def _start_worker(cores: "SimpleQueue[set[int]]") -> None:
    if (own := cores.get()) and sys.platform == "linux":
        os.sched_setaffinity(0, own)
    _follow_parent()


def _follow_parent() -> None:
    """End with the grader, however it ends. A worker's own children end with the worker."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster_executor(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise CourseError(
            '--scheduler needs Dask. Install the project with its "cluster" extra.'
        ) from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CourseError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise CourseError(f"The scheduler at {address} has no workers.") from error
        yield client.get_executor(pure=False), sum(client.nthreads().values())
