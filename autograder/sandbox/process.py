"""The trusted end of the pipe: one untrusted process, watched against its limits."""

import contextlib
import math
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from autograder.errors import Stopped
from autograder.sandbox.channel import BrokenChannel, Channel
from autograder.settings import MEGABYTE, Limits

POLL_SECONDS = 0.05
WALL_FACTOR = 30  # the backstop, in multiples of the CPU limit
STARTUP_SECONDS = 60
MAX_SCRATCH_ENTRIES = 10_000


@dataclass
class _Allowance:
    seconds: float
    # Set by the first poll, so that a quick request asks the system nothing.
    start: float = math.inf
    waited: float = 0.0


class Process:
    def __init__(
        self,
        pid: int,
        reader: IO[bytes],
        writer: IO[bytes],
        end: Callable[[], None],
        limits: Limits,
        scratch: Path,
    ) -> None:
        # JSON may spend twelve bytes on a character.
        limit = int((12 * limits.output_mb + 4) * MEGABYTE)
        self.channel = Channel(reader, writer, trusted_peer=False, limit=limit)
        self.limits, self.scratch, self._end = limits, scratch, end
        self._system, self._started_pid = psutil.Process(pid), pid
        self._given_bytes = _disk_use(scratch, pid)
        self._most_resident = math.inf
        self.seconds_used = 0.0  # sleeping counts, and waiting for a busy processor does not
        self._cpu = self._asleep = 0.0
        self._stop: Stopped | None = None
        self._waiting = self._is_students = False
        self._closed = threading.Event()
        self.allow(STARTUP_SECONDS)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def begin(self, import_from_scratch: bool) -> None:
        self._is_students = import_from_scratch
        pid = self.request("begin", int(self.limits.output_mb * MEGABYTE), import_from_scratch)
        if pid != self._system.pid:  # on Windows, a venv's python.exe starts the real one
            self._system = psutil.Process(pid)
            self.allow(STARTUP_SECONDS)

    def watch_memory(self) -> None:
        """For where the system itself sets no limit."""
        self._most_resident = self._system.memory_info().rss + self.limits.memory_mb * MEGABYTE

    @property
    def alive(self) -> bool:
        return self._stop is None and not self._closed.is_set()

    def allow(self, seconds: float) -> None:
        """Start a new allowance, which the requests from now on share."""
        self._allowance = _Allowance(seconds)

    def request(self, method: str, *args: Any) -> Any:
        return self.guarded(self.channel.request, method, *args)

    def guarded(self, exchange: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Talk to the process, and raise `Stopped` if it dies or is ended meanwhile."""
        was_waiting, self._waiting = self._waiting, True
        try:
            return exchange(*args, **kwargs)
        except BrokenChannel:
            self._stop = self._stop or Stopped("crashed Python or made it exit")
            raise self._stop from None
        finally:
            self._waiting = was_waiting

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        self._watcher.join()
        if self._system.pid != self._started_pid:
            with contextlib.suppress(psutil.Error):
                self._system.kill()
                self._system.wait()  # or it would still hold its files in the scratch folder
        self._end()
        for stream in (self.channel.reader, self.channel.writer):
            with contextlib.suppress(OSError):
                stream.close()

    def _watch(self) -> None:
        with contextlib.suppress(psutil.Error):
            while not self._closed.wait(POLL_SECONDS):
                if stop := self._over_limit():
                    self._stop = stop
                    self._system.kill()
                    return

    def _sleeps(self, cpu: float) -> bool:
        """Only Linux tells sleeping from waiting for a processor."""
        return self._system.status() == psutil.STATUS_SLEEPING if psutil.LINUX else cpu == self._cpu

    def _over_limit(self) -> Stopped | None:
        allowance, cpu = self._allowance, sum(self._system.cpu_times()[:2])
        if self._waiting:  # counted in polls, so that time in which the grader was paused is not
            allowance.waited += POLL_SECONDS
            if not self.channel.serving and self._sleeps(cpu):
                self._asleep += POLL_SECONDS
        self._cpu, self.seconds_used = cpu, cpu + self._asleep
        allowance.start = min(allowance.start, self.seconds_used)
        seconds, used = allowance.seconds, self.seconds_used - allowance.start
        if used > seconds or allowance.waited > WALL_FACTOR * seconds:
            return Stopped(f"did not finish within {seconds:g} s", timed_out=True)
        if self._system.memory_info().rss > self._most_resident:
            return Stopped(f"used more than {self.limits.memory_mb:g} MB of memory")
        if not self._is_students:
            return None
        written = _disk_use(self.scratch, self._system.pid) - self._given_bytes
        if written > self.limits.scratch_mb * MEGABYTE:
            return Stopped(f"wrote more than {self.limits.scratch_mb:g} MB of files")
        return None


def _disk_use(scratch: Path, pid: int) -> float:
    """Infinite where it cannot be measured, as with a folder that was made unreadable."""
    total, entries, folders = 0, 0, [str(scratch)]
    while folders:
        try:
            for entry in os.scandir(folders.pop()):
                entries += 1
                if entries > MAX_SCRATCH_ENTRIES:
                    return math.inf
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                with contextlib.suppress(FileNotFoundError):
                    total += entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return math.inf
    with contextlib.suppress(OSError):  # files that are deleted but still open
        held = [entry.stat() for entry in os.scandir(f"/proc/{pid}/fd")]
        total += sum(status.st_size for status in held if status.st_nlink == 0)
    return total
