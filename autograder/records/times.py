"""Times. nbgrader keeps them in UTC with no zone attached, and so does this package."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

from dateutil import parser
from nbgrader.utils import parse_utc

from autograder.course import TIMESTAMP
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.records.facts import Attempt

# nbgrader needs a time for every submission. This one is before any due date, and plainly not real.
UNKNOWN = datetime(1970, 1, 1)
_parse_utc = lru_cache(maxsize=2**14)(parse_utc)  # each is read at every commit, and slowly


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def is_known(moment: datetime | None) -> bool:
    return moment is not None and moment.year > UNKNOWN.year


def find_zone(name: str | None) -> tzinfo | None:
    """None stands for this computer's zone."""
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError) as error:
        raise CourseError(
            f"There is no time zone {name}. Give one such as America/New_York or UTC."
        ) from error


def to_utc(moment: datetime, zone: tzinfo | None) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def parse_time(text: str, zone: tzinfo | None) -> datetime:
    """A bare date means the end of that day."""
    try:
        moment = datetime.fromisoformat(text.strip())
        if len(text.strip()) <= len("2027-03-01"):
            moment = datetime.combine(moment, time(23, 59, 59))
        return to_utc(moment, zone)
    except (ValueError, OverflowError) as error:
        raise CourseError(
            f"{text!r} is not a time. Write it as 2027-03-01, '2027-03-01 17:00' or "
            "2027-03-01T17:00+01:00."
        ) from error


def read_lms_time(text: str, zone: tzinfo | None) -> datetime | None:
    """None unless the text is a whole date and time that can be read in only one way."""
    iso = bool(re.match(r"\d{4}-", text))
    # A part that the text lacks, or an order that it leaves open, makes the two readings differ.
    ways = (datetime(2001, 1, 1), False), (datetime(2002, 3, 3, 3), not iso)
    try:
        readings = {parser.parse(text, default=given, dayfirst=first) for given, first in ways}
        return to_utc(readings.pop(), zone) if len(readings) == 1 else None
    except (ValueError, OverflowError):
        return None


def show_time(moment: datetime, zone: tzinfo | None) -> str:
    return f"{moment.replace(tzinfo=UTC).astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"


def read_timestamp(content: bytes, where: str | Path) -> datetime:
    try:
        return _parse_utc(content.decode("utf-8-sig").strip())
    except (ValueError, OverflowError) as error:
        raise CourseError(
            f"{where} must hold a time such as 2027-03-01 17:00:00 UTC. Correct or remove it."
        ) from error


def write_timestamp(folder: Path, attempt: Attempt) -> None:
    """An unknown time is later for each attempt, since that is how nbgrader notices a new one."""
    moment = attempt.time or UNKNOWN + timedelta(seconds=attempt.number)
    write_atomically(folder / TIMESTAMP, f"{moment:%Y-%m-%d %H:%M:%S.%f} UTC")
