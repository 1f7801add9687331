"""The far end of `course grade --ssh`: requests from standard input go to local workers."""

import os
import pickle
import queue
import signal
import sys
import tempfile
import threading
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial
from typing import IO, Any

from autograder.classroom.executors import WORKER_KILLED, local_executor, worker_count
from autograder.errors import CourseError
from autograder.sandbox.launcher import can_confine

READY = b"classifier-course: ready\n"
QUIET_SECONDS = 20


def serve(requests: IO[bytes], replies: "queue.Queue[Any]") -> None:
    """Until the requests end, which raises and so kills the workers."""
    number, jobs, orders = pickle.load(requests)
    if not can_confine():
        replies.put((number, "There is no Landlock, which confinement needs (Linux 5.13).", None))
        requests.read()
        return

    def reply(number: int, future: Future[Any]) -> None:
        if not future.cancelled():
            error = future.exception()
            replies.put((number, _worded(error), None) if error else (number, "", future.result()))

    with local_executor(worker_count(jobs, orders)) as (pool, workers):
        replies.put((number, "", workers))
        job = b""
        while True:
            number, function, news, args, kwargs = pickle.load(requests)
            job = news or job
            try:
                future = pool.submit(function, job, *args, **kwargs)
                future.add_done_callback(partial(reply, number))
            except BrokenExecutor as error:
                replies.put((number, _worded(error), None))


def _worded(error: BaseException) -> str:
    if isinstance(error, BrokenExecutor):
        return WORKER_KILLED
    return str(error) if isinstance(error, CourseError | OSError) else repr(error)


def _send(replies: "queue.Queue[Any]", pipe: IO[bytes]) -> None:
    with suppress(OSError):
        pipe.write(READY)
        while True:
            pipe.flush()
            try:
                pickle.dump(replies.get(timeout=QUIET_SECONDS), pipe)
            except queue.Empty:
                pickle.dump(None, pipe)  # only by sending does TCP find that the client is gone


def main() -> None:
    replies: queue.Queue[Any] = queue.Queue()
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the replies
    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, signal.default_int_handler)
    threading.Thread(target=_send, args=(replies, pipe), daemon=True).start()
    with (
        suppress(EOFError, pickle.UnpicklingError, KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True) as folder,
    ):
        tempfile.tempdir = folder
        serve(os.fdopen(os.dup(sys.stdin.fileno()), "rb"), replies)
    os._exit(0)  # the sender may be waiting on a dead line


if __name__ == "__main__":
    main()
