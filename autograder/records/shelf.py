"""Every attempt's files in `attempts/`, and the current one's in `submitted/`."""

import hashlib
import os
import secrets
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from autograder.course import RECEIPTS, SECRET, TIMESTAMP, Course
from autograder.files import copy_folder, digest_of, is_clutter, move_folder, paths_under
from autograder.records import times
from autograder.records.facts import Attempt, Work


def folder_digest(folder: Path) -> str:
    def content(path: Path) -> str:
        if path.is_symlink():
            return os.readlink(path)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return digest_of([(n, content(path)) for n, path in paths_under(folder) if n not in RECEIPTS])


class Shelf:
    """Of one work."""

    def __init__(self, course: Course, assignment: str, work_id: str, work: Work) -> None:
        self.work = work
        self.root = course.root / "attempts" / assignment / work_id
        self.submitted = course.submitted(work_id, assignment)

    def folder(self, attempt: Attempt) -> Path:
        return self.root / str(attempt.number)

    def stamped_time(self) -> datetime | None:
        """That which nbgrader reads in `submitted/`."""
        stamp = self.submitted / TIMESTAMP
        return times.read_timestamp(stamp.read_bytes(), stamp) if stamp.is_file() else None

    def keep(self, unpacked: Path, attempt: Attempt) -> Attempt:
        """Take over this folder as a new attempt."""
        if not (unpacked / SECRET).exists():
            (unpacked / SECRET).write_text(secrets.token_hex(64), encoding="ascii")
        attempt = self._add(attempt)
        move_folder(unpacked, self.folder(attempt))
        return attempt

    def notice_changes(self) -> None:
        """`nbgrader collect` and the instructor write to `submitted/` too."""
        work = self.work
        work.is_gone = work.placed == work.number and not self.submitted.is_dir()
        if work.placed != work.number or work.is_gone:
            return
        digest, time = folder_digest(self.submitted), self.stamped_time()
        time = time if times.is_known(time) else None
        current = work.current if work.attempts else None
        if current and digest != current.digest and self._holds(current, digest):
            digest = current.digest  # it was taken when other files counted as clutter
        # The exchange makes a new secret for each submission.
        secret, known = _secret(self.submitted), current and _secret(self.folder(current))
        collected = bool(secret and known) and all(
            secret != _secret(self.folder(attempt)) for attempt in work.attempts
        )
        same = [a for a in work.attempts if a.digest == digest and not collected]
        retimed = bool(current and time and time != current.time)
        if current and current in same:
            if retimed:
                current.time, current.stated = time, True
            if not self.folder(current).exists():
                copy_folder(self.submitted, self.folder(current))
            return
        if returned := [attempt for attempt in same if not retimed or attempt.time == time]:
            work.number = returned[-1].number  # `place` gives it its own time again
            return
        attempt = Attempt(0, digest, time=time)
        if current and not retimed and not collected:
            mends = current.mends or current.number
            attempt = replace(current, digest=digest, mends=mends, settled=[])
        attempt = self._add(attempt)
        copy_folder(self.submitted, self.folder(attempt))
        work.number = work.placed = attempt.number

    def place(self) -> None:
        """Make `submitted/` hold the current attempt, with its time."""
        current = self.work.current
        if self.work.placed != current.number:
            copy_folder(self.folder(current), self.submitted)
            times.write_timestamp(self.submitted, current)
            self.work.placed, self.work.is_gone = current.number, False

    def _holds(self, attempt: Attempt, digest: str) -> bool:
        folder = self.folder(attempt)
        return (
            folder.is_dir()
            and folder_digest(folder) == digest
            and any(is_clutter(p.name) for p in folder.rglob("*"))
        )

    def _add(self, attempt: Attempt) -> Attempt:
        number = max((known.number for known in self.work.attempts), default=0) + 1
        while (taken := self.root / str(number)).exists():
            if folder_digest(taken) == attempt.digest:  # left by a command that was cut short
                break
            number += 1
        self.work.attempts.append(replace(attempt, number=number))
        return self.work.attempts[-1]


def _secret(folder: Path) -> bytes:
    path = folder / SECRET
    return path.read_bytes() if path.is_file() and not path.is_symlink() else b""
