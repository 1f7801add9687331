"""Telling from a download's file names who handed in what."""

import os
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from pathlib import PurePosixPath

from autograder.classroom.archives import Entry
from autograder.classroom.times import read_timestamp, to_utc
from autograder.course import TIMESTAMP

CANVAS, MOODLE, BLACKBOARD, PLAIN = "Canvas", "Moodle", "Blackboard", "plain folder"
MOODLE_NAME = re.compile(r"(.*?)_([0-9]+)_assignsubmission_[a-z]+[_/]*(.+)", re.DOTALL)
BLACKBOARD_NAME = re.compile(r"(.+?_.+?)_attempt_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))")
BLACKBOARD_STUDENT = re.compile(r"[^:]+: *(.*) \((\S+)\)")
CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_([0-9]+)_(.+)")
CANVAS_IDS = re.compile(r"(?=_([1-9][0-9]*)_([1-9][0-9]*)_(.+))")
NOTEBOOK_SUFFIXES = (".ipynb", ".zip", ".ipynb.json", ".ipynb.txt")


@dataclass
class Upload:
    """One attempt by one student."""

    key: str  # what the LMS calls the student
    name: str
    files: list[tuple[str, Entry]] = field(default_factory=list)
    order: float = 0  # higher is later; 0 where the download does not tell
    time: datetime | None = None
    late: bool = False


@dataclass
class Download:
    lms: str
    uploads: list[Upload]
    title: str = ""  # the LMS's name for the assignment

    def placed(self) -> set[Entry]:
        return {entry for upload in self.uploads for _, entry in upload.files}


@dataclass(frozen=True)
class Expected:
    assignment: str
    assignments: list[str]  # all in the course
    notebooks: list[str]  # this assignment's file names
    zone: tzinfo | None


def recognise(entries: list[Entry], expected: Expected) -> Download:
    """The layout that explains most files, if it explains half of the notebooks."""
    files = {entry: entry.parts for entry in entries if not entry.is_link}
    while _is_wrapped(list(files.values()), expected):
        files = {entry: parts[1:] for entry, parts in files.items()}
    flat = {entry: parts[0] for entry, parts in files.items() if len(parts) == 1}
    downloads = [_moodle(files), _blackboard(flat, expected), _canvas(flat, expected)]
    best = max(downloads, key=lambda download: len(download.placed()))
    notebooks = {entry for entry in files if may_hold_notebook(entry.path)}
    if best.uploads and 2 * len(best.placed() & notebooks) >= len(notebooks):
        return best
    return _plain(files, expected)


def may_hold_notebook(name: str) -> bool:
    return name.lower().endswith(NOTEBOOK_SUFFIXES)


def _is_wrapped(paths: list[tuple[str, ...]], expected: Expected) -> bool:
    """Whether all lies in one folder which is not that of a single student."""
    if not paths or any(len(parts) == 1 or parts[0] != paths[0][0] for parts in paths):
        return False
    inside = {parts[1] for parts in paths}
    if MOODLE_NAME.match(f"{paths[0][0]}/x"):
        return False
    patterns = (MOODLE_NAME, BLACKBOARD_NAME, CANVAS_ANONYMOUS, CANVAS_IDS)
    if any(pattern.search(name) for name in inside for pattern in patterns):
        return True
    depths = [len(parts) for parts in paths if may_hold_notebook(parts[-1])]
    return depths != [2] and not inside & {expected.assignment, *expected.notebooks}


def _moodle(files: dict[Entry, tuple[str, ...]]) -> Download:
    uploads: dict[str, Upload] = {}
    for entry, parts in files.items():
        if (match := MOODLE_NAME.fullmatch("/".join(parts))) and "/" not in match[1]:
            name, key, file = match.groups()
            uploads.setdefault(key, Upload(key, name)).files.append((file, entry))
    return Download(MOODLE, list(uploads.values()))


def _blackboard(flat: dict[Entry, str], expected: Expected) -> Download:
    uploads: dict[tuple[str, str], Upload] = {}
    people: dict[str, tuple[str, str]] = {}
    for entry, name in flat.items():
        if not (match := BLACKBOARD_NAME.fullmatch(name)):
            continue
        stem, stamp, file = match.groups()
        try:
            time = datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        upload = Upload("", "", order=int(stamp.replace("-", "")), time=to_utc(time, expected.zone))
        uploads.setdefault((stem, stamp), upload).files.append((file or "receipt.txt", entry))
        if not file:
            with entry.open() as receipt:
                line = receipt.readline(1000).decode("utf-8-sig", errors="replace").strip()
            if (person := BLACKBOARD_STUDENT.fullmatch(line)) and stem.endswith(f"_{person[2]}"):
                people[stem] = person[1], person[2]

    # Titles and user names both may hold underscores. A receipt tells where the title ends.
    titles = [stem.removesuffix(f"_{user}") for stem, (_, user) in people.items()]
    shared = os.path.commonprefix([stem for stem, _ in uploads]).rpartition("_")[0]
    title = statistics.mode(titles) if titles else shared
    return Download(
        BLACKBOARD,
        [
            replace(upload, key=stem[len(title) + 1 :], name=people.get(stem, ("", ""))[0])
            for (stem, _), upload in uploads.items()
            if stem.startswith(f"{title}_")
        ],
        title,
    )


def _canvas(flat: dict[Entry, str], expected: Expected) -> Download:
    readings = [found for entry, name in flat.items() if (found := _canvas_readings(entry, name))]
    by_student = defaultdict(list)
    # `_12_345_` may also be part of a student's or a file's name. Canvas numbers attachments as
    # they arrive, so the true reading is the one whose number is like the others'.
    usual = statistics.median_high([found[0].order for found in readings] or [0])
    for found in readings:
        upload = min(found, key=lambda upload: abs(upload.order - usual))
        by_student[upload.key].append(upload)

    def original(file: str) -> str:
        return file if file in expected.notebooks else re.sub(r"-\d+(\.\w+)$", r"\1", file)

    attempts: list[Upload] = []
    for uploads in by_student.values():
        first, *others = sorted(uploads, key=lambda upload: upload.order)
        attempts.append(first)
        for upload in others:
            last = attempts[-1]
            if original(upload.files[0][0]) in {original(file) for file, _ in last.files}:
                attempts.append(upload)
            else:
                attempts[-1] = replace(upload, files=last.files + upload.files)
    return Download(CANVAS, attempts)


def _canvas_readings(entry: Entry, name: str) -> list[Upload]:
    if match := CANVAS_ANONYMOUS.fullmatch(name):
        return [Upload(match[2], "anon", [(match[4], entry)], int(match[3]), late=bool(match[1]))]
    readings = []
    for match in CANVAS_IDS.finditer(name):
        student = name[: match.start()]
        upload = Upload(match[1], student.removesuffix("_LATE"), [(match[3], entry)], int(match[2]))
        readings.append(replace(upload, late=student.endswith("_LATE")))
    return readings


def _plain(files: dict[Entry, tuple[str, ...]], expected: Expected) -> Download:
    """`ada/...`, nbgrader's `ada/<assignment>/...`, `ada.ipynb` or `ada_<assignment>.zip`."""
    uploads: dict[str, Upload] = {}
    for entry, (first, *rest) in files.items():
        if len(rest) > 1 and rest[0] in expected.assignments:
            student = first if rest.pop(0) == expected.assignment else ""
        elif rest:
            student = first
        elif may_hold_notebook(first):
            stem = PurePosixPath(first).stem.removesuffix(".ipynb").replace(expected.assignment, "")
            student = re.sub(r"\(\d+\)$", "", stem).strip(" _-")
        else:
            continue
        if student and not student.startswith("."):
            upload = uploads.setdefault(student, Upload(student, ""))
            upload.files.append(("/".join(rest) or first, entry))
            if rest == [TIMESTAMP]:
                with entry.open() as file:
                    upload.time = read_timestamp(file.read(100), entry.path)
                upload.order = int(f"{upload.time:%Y%m%d%H%M%S}")
    return Download(PLAIN, list(uploads.values()))
