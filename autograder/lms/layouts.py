"""Telling from a download's file names who handed in what."""

import os
import re
import statistics
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from pathlib import PurePosixPath

from autograder.archives import Member
from autograder.course import TIMESTAMP
from autograder.errors import CourseError
from autograder.records.facts import ANONYMOUS, BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, PLAIN
from autograder.records.times import read_lms_time, read_timestamp, to_utc

# Moodle's default group has no number.
MOODLE_NAME = re.compile(r"([^/]*?)(?:_([0-9]*))?_assignsubmission_[a-z]+[_/]*(.+)", re.DOTALL)
BRIGHTSPACE_NAME = re.compile(
    r"(\d+-\d+) - ([^/]+?) - ([\w., ]*\d{4}[\w.,]*\s\d[\w.:\s]*?)(?:/| - )(.+)", re.DOTALL
)
STUDENT_NUMBER = re.compile(r"(?<![^\W_])[A-Za-z]{0,3}\d{4,}[A-Za-z]?(?![^\W_])")
BLACKBOARD_NAME = re.compile(r"(.+?_.+?)_attempt_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))")
BLACKBOARD_STUDENT = re.compile(r"[^:]+: *(.*) \((\S+)\)")
CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_([0-9]+)_(.+)")
CANVAS_IDS = re.compile(r"(?=_([1-9][0-9]*)_([1-9][0-9]*)_(.+))")
CANVAS_ENTRY = re.compile(r"(.+?)_([A-Za-z0-9]+)_((?:text|link)\.html)")
NOTEBOOK_SUFFIXES = (".ipynb", ".zip", ".ipynb.json", ".ipynb.txt")


@dataclass
class Parcel:
    """One attempt by one student."""

    key: str  # what the LMS calls the student
    name: str
    files: list[tuple[str, Member]] = field(default_factory=list)
    order: int = 0  # higher is later; 0 where the download does not tell
    time: datetime | None = None
    late: bool | None = None
    lms_number: int = 0
    lms_folder: str = ""


@dataclass
class Download:
    lms: str
    parcels: list[Parcel]
    title: str = ""  # the LMS's name for the assignment

    def placed(self) -> set[Member]:
        return {entry for parcel in self.parcels for _, entry in parcel.files}


@dataclass(frozen=True)
class Expected:
    assignment: str
    assignments: list[str]  # all in the course
    notebooks: list[str]  # this assignment's file names
    zone: tzinfo | None


def recognise(entries: list[Member], expected: Expected) -> Download:
    """The layout that explains most files, if it explains half of the notebooks."""
    files = {entry: entry.parts for entry in entries if not entry.is_link}
    while _is_wrapped(list(files.values()), expected):
        files = {entry: parts[1:] for entry, parts in files.items()}
    flat = {entry: parts[0] for entry, parts in files.items() if len(parts) == 1}
    downloads = [
        _moodle(files),
        _brightspace(files, expected),
        _blackboard(flat, expected),
        _canvas(flat),
    ]
    best = max(downloads, key=lambda download: len(download.placed()))
    notebooks = {entry for entry in files if may_hold_notebook(entry.path)}
    if best.parcels and 2 * len(best.placed() & notebooks) >= len(notebooks):
        return best
    return _plain(files, expected)


def may_hold_notebook(name: str) -> bool:
    return name.lower().endswith(NOTEBOOK_SUFFIXES)


def _is_wrapped(paths: list[tuple[str, ...]], expected: Expected) -> bool:
    """Whether all lies in one folder which is not that of a single student."""
    if not paths or any(len(parts) == 1 or parts[0] != paths[0][0] for parts in paths):
        return False
    inside = {parts[1] for parts in paths}
    if any(pattern.fullmatch(f"{paths[0][0]}/x") for pattern in (MOODLE_NAME, BRIGHTSPACE_NAME)):
        return False
    patterns = (MOODLE_NAME, BRIGHTSPACE_NAME, BLACKBOARD_NAME, CANVAS_ANONYMOUS, CANVAS_IDS)
    if any(pattern.search(f"{name}/x") for name in inside for pattern in patterns):
        return True
    depths = [len(parts) for parts in paths if may_hold_notebook(parts[-1])]
    return depths != [2] and not inside & {expected.assignment, *expected.notebooks}


def _moodle(files: dict[Member, tuple[str, ...]]) -> Download:
    """The number is a participant's or a group's, and only the worksheet tells which."""
    parcels: dict[tuple[str, str], Parcel] = {}
    for entry, parts in files.items():
        if match := MOODLE_NAME.fullmatch("/".join(parts)):
            name, key, file = match.groups("")
            parcels.setdefault((key, name), Parcel(key, name)).files.append((file, entry))
    return Download(MOODLE, list(parcels.values()))


def _brightspace(files: dict[Member, tuple[str, ...]], expected: Expected) -> Download:
    """What its two numbers mean is not known, so they only keep folders apart."""
    parcels: dict[tuple[str, ...], Parcel] = {}
    for entry, parts in files.items():
        if not (match := BRIGHTSPACE_NAME.fullmatch("/".join(parts))):
            continue
        numbers, name, date, file = match.groups()
        if (numbers, name, date) not in parcels:
            clock = re.sub(r"(\d{1,2})[:_]?(\d\d)\s*([AP]M)?$", r"\1:\2 \3", date)
            time = read_lms_time(clock, expected.zone)
            as_written = read_lms_time(clock, UTC)
            order = int(f"{as_written:%Y%m%d%H%M}") if as_written else 0
            number = STUDENT_NUMBER.search(name)
            key, bare = (number[0], STUDENT_NUMBER.sub("", name, 1)) if number else (numbers, name)
            parcels[numbers, name, date] = Parcel(key, bare.strip(" -_,()[]#"), [], order, time)
            parcels[numbers, name, date].lms_folder = f"{numbers} - {name} - {date}"
        parcels[numbers, name, date].files.append((file, entry))
    counts = Counter((parcel.key, parcel.name) for parcel in parcels.values())
    for (_, name, date), parcel in parcels.items():
        if not parcel.time and counts[parcel.key, parcel.name] > 1:
            raise CourseError(
                f"{name} has several submissions, and the date {date!r} cannot be read. Nothing "
                "was imported. Download again with Brightspace set to English."
            )
    return Download(BRIGHTSPACE, list(parcels.values()))


def _blackboard(flat: dict[Member, str], expected: Expected) -> Download:
    parcels: dict[tuple[str, str], Parcel] = {}
    people: dict[str, tuple[str, str]] = {}
    for entry, name in flat.items():
        if not (match := BLACKBOARD_NAME.fullmatch(name)):
            continue
        stem, stamp, file = match.groups()
        try:
            time = datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        parcel = Parcel("", "", order=int(stamp.replace("-", "")), time=to_utc(time, expected.zone))
        parcels.setdefault((stem, stamp), parcel).files.append((file or "receipt.txt", entry))
        if not file:
            with entry.open() as receipt:
                line = receipt.readline(1000).decode("utf-8-sig", errors="replace").strip()
            if (person := BLACKBOARD_STUDENT.fullmatch(line)) and stem.endswith(f"_{person[2]}"):
                people[stem] = person[1], person[2]

    # Titles and user names both may hold underscores. A receipt tells where the title ends.
    titles = [stem.removesuffix(f"_{user}") for stem, (_, user) in people.items()]
    shared = os.path.commonprefix([stem for stem, _ in parcels]).rpartition("_")[0]
    title = statistics.mode(titles) if titles else shared
    return Download(
        BLACKBOARD,
        [
            replace(parcel, key=stem[len(title) + 1 :], name=people.get(stem, ("", ""))[0])
            for (stem, _), parcel in parcels.items()
            if stem.startswith(f"{title}_")
        ],
        title,
    )


def _canvas(flat: dict[Member, str]) -> Download:
    """It holds only each user's current attempt, however many files that has."""
    readings = [found for entry, name in flat.items() if (found := _canvas_readings(entry, name))]
    # `_12_345_` may also be part of a student's or a file's name. Canvas numbers attachments as
    # they arrive, so the true reading is the one whose number is like the others'.
    usual = statistics.median_high([found[0].order for found in readings if found[0].order] or [0])
    chosen = [min(found, key=lambda parcel: abs(parcel.order - usual)) for found in readings]
    parcels: dict[str, Parcel] = {}
    for parcel in sorted(chosen, key=lambda parcel: parcel.order):
        earlier = parcels[parcel.key].files if parcel.key in parcels else []
        parcels[parcel.key] = replace(parcel, files=earlier + parcel.files)
    anonymous = chosen and all(parcel.name == "anon" for parcel in chosen)
    return Download(ANONYMOUS if anonymous else CANVAS, list(parcels.values()))


def _canvas_readings(entry: Member, name: str) -> list[Parcel]:
    def reading(student: str, key: str, file: str, order: int) -> Parcel:
        bare = student.removesuffix("_LATE").removeprefix("LATE_")
        return Parcel(key, bare, [(file, entry)], order, late=bare != student)

    if match := CANVAS_ANONYMOUS.fullmatch(name):
        return [reading(f"{match[1] or ''}anon", match[2], match[4], int(match[3]))]
    found = [reading(name[: m.start()], m[1], m[3], int(m[2])) for m in CANVAS_IDS.finditer(name)]
    if not found and (match := CANVAS_ENTRY.fullmatch(name)):
        student, _, key = name.removesuffix(f"_{match[3]}").rpartition("_")
        return [reading(student, key, match[3], 0)]
    return found


def _plain(files: dict[Member, tuple[str, ...]], expected: Expected) -> Download:
    """`ada/...`, nbgrader's `ada/<assignment>/...`, `ada.ipynb` or `ada_<assignment>.zip`."""
    parcels: dict[str, Parcel] = {}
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
            parcel = parcels.setdefault(student, Parcel(student, ""))
            parcel.files.append(("/".join(rest) or first, entry))
            if rest == [TIMESTAMP]:
                with entry.open() as file:
                    parcel.time = read_timestamp(file.read(100), entry.path)
                parcel.order = int(f"{parcel.time:%Y%m%d%H%M%S}")
    return Download(PLAIN, list(parcels.values()))
