"""From a download to `submitted/`. Every attempt is kept, and the latest is the one to grade."""

import hashlib
import re
import secrets
import shutil
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path

from autograder.classroom import times
from autograder.classroom.archives import files_under, open_download
from autograder.classroom.attempts import (
    Attempt,
    Imported,
    attempts_folder,
    load_record,
    save_record,
)
from autograder.classroom.deadlines import record_time
from autograder.classroom.layouts import PLAIN, Expected, Upload, may_hold_notebook, recognise
from autograder.classroom.roster import assign_ids, enrol
from autograder.course import RECEIPTS, SECRET, TIMESTAMP, Course
from autograder.errors import CourseError


@dataclass
class Summary:
    lms: str
    unplaced: list[str]
    new: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)  # by an unknown amount
    notes: list[str] = field(default_factory=list)


def import_download(
    course: Course, assignment: str, path: Path, zone: tzinfo | None = None, force: bool = False
) -> Summary:
    """With `force`, this download counts as the latest whatever was imported before."""
    if course.root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Name the download's zip or folder.")
    notebooks = [notebook.name for notebook in course.release(assignment).glob("*.ipynb")]
    expected = Expected(assignment, course.assignments(), notebooks, zone)
    record = load_record(course, assignment)
    with (
        open_download(path) as entries,
        tempfile.TemporaryDirectory(prefix=".import-", dir=course.root) as scratch,
    ):
        download = recognise(entries, expected)
        if not download.uploads:
            raise CourseError(
                f"Found no submissions in {path}. Give a download from Canvas, Moodle or "
                "Blackboard, or a folder with a subfolder or notebook named after each student."
            )
        placed = download.placed()
        summary = Summary(download.lms, [entry.path for entry in entries if entry not in placed])
        # All is unpacked before anything is changed, so that a damaged zip changes nothing.
        unpacked = defaultdict(list)
        for index, upload in enumerate(sorted(download.uploads, key=lambda upload: upload.order)):
            folder = Path(scratch, str(index))
            _unpack(upload, folder, trusted=download.lms == PLAIN)
            unpacked[upload.key].append((upload, folder))
        ids = assign_ids(course, record, download)
        enrol(course, download, ids)
        record.title = download.title or record.title
        try:
            for key, uploads in unpacked.items():
                found = record.students.setdefault(ids[key], Imported(download.lms, key))
                if found.lms == PLAIN:  # the LMS's own key finds the student's row more surely
                    found.lms, found.key = download.lms, key
                shelf = _Shelf(course, assignment, ids[key], found)
                attempts = [shelf.keep(*upload, retime=zone is not None) for upload in uploads]
                shelf.choose(*attempts[-1], force, summary)
        finally:
            save_record(course, assignment, record)
    return summary


def _unpack(upload: Upload, folder: Path, trusted: bool) -> None:
    for name, entry in upload.files:
        target = folder.joinpath(*map(_safe_name, name.split("/")))
        # A student must not set their own time, and no file may replace another.
        while target.exists() or (not trusted and target.name.lower() in RECEIPTS):
            target = target.with_name(f"_{target.name}")
        target.parent.mkdir(parents=True, exist_ok=True)
        with entry.open() as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)


def _safe_name(name: str) -> str:
    """A name that every file system takes. A long one keeps its end, and so its suffix."""
    name = re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", name).rstrip(". ") or "_"
    return name.encode(errors="replace")[-200:].decode(errors="ignore")


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files_under(folder).items()):
        if name not in RECEIPTS:
            digest.update(f"{name}\0{len(content)}\0".encode(errors="replace") + content)
    return digest.hexdigest()


class _Shelf:
    """One student's attempts at one assignment."""

    def __init__(self, course: Course, assignment: str, student: str, found: Imported) -> None:
        self.course, self.assignment, self.student, self.found = course, assignment, student, found
        self.folder = attempts_folder(course, assignment) / student
        self.submitted = course.submitted(student, assignment)

    def keep(self, upload: Upload, unpacked: Path, retime: bool) -> tuple[Attempt, bool]:
        """The attempt that this upload is, and whether it is new."""
        digest, time = _digest(unpacked), upload.time.isoformat() if upload.time else ""
        for attempt in self.found.attempts:
            if (attempt.digest, attempt.order) == (digest, upload.order):
                attempt.late = upload.late
                if retime and upload.time and attempt.time != time:
                    attempt.time = time
                    if attempt is self.found.current and self.submitted.exists():
                        record_time(self.course, self.assignment, self.student, upload.time)
                return attempt, False
        attempt = Attempt(self._store(unpacked), digest, upload.order, time, upload.late)
        self.found.attempts.append(attempt)
        return attempt, True

    def choose(self, offered: Attempt, is_new: bool, force: bool, summary: Summary) -> None:
        current = self.found.current if self.submitted.exists() else None
        if current and not force:
            in_order = not (offered.order and offered.order < current.order)
            if offered is not current and not (is_new and in_order):
                summary.notes.append(
                    f"{self.student}: kept a later attempt. --force takes this download's instead."
                )
                offered = current
        if offered is current:
            summary.unchanged.append(self.student)
        else:
            (summary.updated if self.submitted.exists() else summary.new).append(self.student)
            self._submit(offered, summary)
        stamp = self.submitted / TIMESTAMP
        if offered.late and not (
            stamp.exists() and times.is_known(times.read_timestamp(stamp.read_bytes(), stamp))
        ):
            summary.late.append(self.student)
        if _has_notebook(self.folder) and not _has_notebook(self.submitted):
            summary.notes.append(
                f"{self.student}: the latest attempt has no notebook, but one in {self._shown()} has."
            )

    def _submit(self, attempt: Attempt, summary: Summary) -> None:
        if self.submitted.exists():
            if _digest(self.submitted) in {known.digest for known in self.found.attempts}:
                shutil.rmtree(self.submitted)
            else:
                summary.notes.append(
                    f"{self.student}: what was in submitted/ came from no import, or was edited. "
                    f"It is now in {self._shown() / str(self._store(self.submitted))}."
                )
        shutil.copytree(self.folder / str(attempt.number), self.submitted)
        time = datetime.fromisoformat(attempt.time) if attempt.time else None
        times.write_timestamp(self.submitted, time or times.unknown_time(attempt.number))
        if not (self.submitted / SECRET).exists():
            (self.submitted / SECRET).write_text(secrets.token_hex(64))
        self.found.number = attempt.number

    def _store(self, source: Path) -> int:
        self.folder.mkdir(parents=True, exist_ok=True)
        number = max((attempt.number for attempt in self.found.attempts), default=0) + 1
        while (self.folder / str(number)).exists():
            number += 1
        shutil.move(source, self.folder / str(number))
        return number

    def _shown(self) -> Path:
        return self.folder.relative_to(self.course.root)


def _has_notebook(folder: Path) -> bool:
    return any(may_hold_notebook(path.name) for path in folder.rglob("*"))
