"""Ending code that runs too long, in this thread and on every system."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

GLANCE = 0.05  # seconds
IDLE_FACTOR = 10  # code that sleeps, or waits for a busy machine, gets this much longer
PREPARING = ("<frozen importlib", "numba")  # slow the first time, and no fault of the answer


class Overdue(BaseException):
    """No `except Exception` in an answer should swallow this."""


@contextmanager
def time_limit(seconds: float) -> Iterator[Callable[[], None]]:
    """Raises `Overdue` inside the block, until it ends. Gives a way to start the time anew."""
    thread, done, turn = threading.get_ident(), threading.Event(), threading.Lock()
    caller = sys._getframe(2)
    wall, work = time.monotonic(), time.process_time()

    def renew() -> None:
        nonlocal wall, work
        wall, work = time.monotonic(), time.process_time()

    def watch() -> None:
        while not done.wait(GLANCE):
            stack = [frame for frame, _ in traceback.walk_stack(sys._current_frames().get(thread))]
            if caller not in stack:  # an earlier interruption fell on the way out
                return
            if any(sign in frame.f_code.co_filename for frame in stack for sign in PREPARING):
                renew()
            waited, worked = time.monotonic() - wall, time.process_time() - work
            with turn:
                if max(min(waited, worked), waited / IDLE_FACTOR) > seconds and not done.is_set():
                    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    interrupt(ctypes.c_ulong(thread), ctypes.py_object(Overdue))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield renew
    finally:
        with turn:
            done.set()
