"""Canvas's submissions, made into a download and imported like any other."""

import io
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC
from functools import partial
from pathlib import Path

from autograder import archives
from autograder.errors import CourseError
from autograder.lms.canvas.api import Canvas
from autograder.lms.canvas.connection import AT_ONCE, CanvasError
from autograder.lms.canvas.replies import Submission, Version
from autograder.lms.enrolment import enrol
from autograder.lms.importing import Imported, import_parcels
from autograder.lms.layouts import Download, Parcel
from autograder.lms.sheets import Row, split_name
from autograder.records.facts import CANVAS
from autograder.records.ledger import Ledger
from autograder.records.times import to_utc
from autograder.wording import slug


def fetch(ledger: Ledger, canvas: Canvas, force: bool) -> Imported:
    """Everything is downloaded before anything is changed."""
    title = canvas.assignment().name
    submissions = canvas.submissions("user", "group", "submission_history")
    with tempfile.TemporaryDirectory(prefix=".import-", dir=ledger.course.root) as scratch:
        spool = _Spool(Path(scratch))
        wanted = [(s, version) for s in _senders(ledger, submissions) for version in s.versions]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            parcels = list(pool.map(lambda pair: _parcel(canvas, spool, *pair), wanted))
        notes = _enrol(ledger, submissions)
        imported = import_parcels(ledger, Download(CANVAS, parcels, title), None, UTC, force)
    imported.notes += notes
    return imported


class _Spool:
    """Holds the files on disk, within the limits of an import."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.count, self.size = folder, 0, 0
        self._lock = threading.Lock()

    def add(self, name: str, chunks: Iterable[bytes]) -> tuple[str, archives.Member]:
        with self._lock:
            self.count += 1
            path, name = self.folder / str(self.count), name.replace("/", "_")
        with path.open("wb") as file:
            for chunk in chunks:
                file.write(chunk)
                with self._lock:
                    self.size += len(chunk)
                if self.count > archives.MAX_FILES or self.size > archives.MAX_GIGABYTES * 2**30:
                    raise CourseError(
                        f"The work is more than {archives.MAX_FILES:,} files or "
                        f"{archives.MAX_GIGABYTES} GB, which is the limit. Nothing was imported."
                    )
        return name, archives.Member((name,), path.stat().st_size, partial(io.FileIO, path))


def _senders(ledger: Ledger, submissions: list[Submission]) -> list[Submission]:
    """Canvas lists a group's work for each member. It stays with the one it was filed under."""
    filed = {work.key for work in ledger.facts.works.values() if work.lms == CANVAS}
    senders, seen = [], set()
    for s in sorted(submissions, key=lambda s: (str(s.user_id) not in filed, s.user_id)):
        shared = s.group and s.group.id and (s.group.id, s.order, s.body, s.url)
        if s.versions and (str(s.user_id) in filed or not shared or shared not in seen):
            senders.append(s)
            seen.add(shared)
    return senders


def _parcel(canvas: Canvas, spool: _Spool, submission: Submission, version: Version) -> Parcel:
    name = submission.user.sortable_name or submission.user.name
    try:
        files = [spool.add(f.display_name, canvas.download(f)) for f in version.attachments or ()]
    except CanvasError as failure:
        raise CourseError(f"A file of {name!r}: {failure} Nothing was imported.") from None
    return Parcel(
        str(submission.user_id),
        slug(name).replace("-", ""),
        files or [spool.add("text.html", [(version.body or version.url or "").encode()])],
        version.order,
        to_utc(version.submitted_at, UTC) if version.submitted_at else None,
        version.late,
        lms_number=version.attempt or 0,
    )


def _enrol(ledger: Ledger, submissions: list[Submission]) -> list[str]:
    """Puts everyone on the roster and in their group. Returns what could not be told."""
    rows = {_row(submission): submission for submission in submissions}
    students, notes = enrol(ledger.roster, CANVAS, list(rows), {})
    groups = defaultdict(list)
    for row, student in students.items():
        if (group := rows[row].group) and group.id:
            groups[group.id].append(student)
    for members in groups.values():
        ledger.facts.form_group(members)
    return notes


def _row(submission: Submission) -> Row:
    user = submission.user
    logins = {text.casefold() for text in (user.login_id, user.sis_user_id) if text}
    first, last = split_name(user.sortable_name or user.name)
    return Row([], str(submission.user_id), first, last, "", logins)
