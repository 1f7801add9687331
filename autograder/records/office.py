"""The way in to a course's records. One command has them at a time."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook
from sqlalchemy import event, make_url

from autograder import stored
from autograder.course import Course
from autograder.errors import CourseError
from autograder.records import gradebook as tables
from autograder.records.editions import Edition, adopt_edition, edition_path, stored_edition
from autograder.records.ledger import Ledger
from autograder.records.roster import Person, Roster
from autograder.records.versions import generator_of

WAIT_SECONDS = 60.0  # for another command, or for formgrader's hold on the gradebook


class Busy(CourseError):
    pass


def roster_path(course: Course) -> Path:
    return course.records / "roster.json"


class Office:
    def __init__(self, course: Course, gradebook: Gradebook) -> None:
        self.course, self.gradebook = course, gradebook
        self.roster = stored.read(roster_path(course), Roster) or Roster()
        self._ledgers: dict[str, Ledger] = {}
        self._students = tables.read_students(gradebook)
        for student, fields in self._students.items():  # formgrader can edit these
            person = self.roster.people.setdefault(student, Person())
            merged = (new or old for new, old in zip(fields, _fields(person)))
            person.first, person.last, person.email, person.lms_id = merged

    def ledger(self, assignment: str, generated: Edition | None = None) -> Ledger:
        """Up to date with `submitted/` and the gradebook."""
        if generated or assignment not in self._ledgers:
            ledger = Ledger(self, assignment, generated or self._edition(assignment))
            stored.write(edition_path(self.course, assignment), ledger.edition)
            ledger.catch_up()
            self._ledgers[assignment] = ledger
        return self._ledgers[assignment]

    def take_in(self, assignment: str, work_ids: list[str]) -> None:
        """What markers have sent, and these works' entries, without looking at the whole class."""
        ledger = Ledger(self, assignment, self._edition(assignment))
        if all(w in ledger.facts.works and ledger.gradings(w).by_attempt for w in work_ids):
            ledger.commit(work_ids)
        else:
            ledger.catch_up()

    def commit(self) -> None:
        """For a change to the roster alone."""
        with tables.transaction(self.gradebook):
            self.save_roster()

    def save_roster(self) -> None:
        """Within a transaction."""
        people = {student: _fields(person) for student, person in self.roster.people.items()}
        changed = {s: fields for s, fields in people.items() if fields != self._students.get(s)}
        if changed:
            tables.write_students(self.gradebook, changed)
        self._students = people
        stored.write(roster_path(self.course), self.roster, backed_up=True)

    def _edition(self, assignment: str) -> Edition:
        """Without our configuration nbgrader generates by itself, and leaves no edition."""
        edition = stored_edition(self.course, assignment)
        if not (edition and self.course.is_managed):
            edition = adopt_edition(self.course, assignment, self.gradebook) or edition
        if not edition:
            raise CourseError(
                f"release/{assignment} is damaged, or the gradebook does not match it. Restore "
                f"them, or run {generator_of(self.course, assignment)}."
            )
        return edition


def _fields(person: Person) -> tuple[str, ...]:
    return person.first, person.last, person.email, person.lms_id


@contextmanager
def open_office(course: Course, wait: bool = True) -> Iterator[Office]:
    course.records.mkdir(exist_ok=True)
    lock = FileLock(course.records / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _wait_for(lock, WAIT_SECONDS if wait else 0)
    try:
        with closing(_open_gradebook(course)) as gradebook:
            yield Office(course, gradebook)
    finally:
        lock.release()


def _wait_for(lock: FileLock, seconds: float) -> None:
    if seconds:
        print("Waiting for another command on this course.", file=sys.stderr)
    try:
        lock.acquire(timeout=seconds)
    except Timeout as error:
        raise Busy("Another command is at work on this course. Try again when it ends.") from error


def _open_gradebook(course: Course) -> Gradebook:
    """One that is lost or damaged is made again, if the records can fill it."""
    url = make_url(course.directory.db_url)
    if url.get_backend_name() != "sqlite":
        return course.gradebook()
    path = Path(url.database or "")
    has_records = roster_path(course).exists()
    if has_records and not (path.exists() and path.stat().st_size):
        print(f"{path} was missing, and is made again from the records.", file=sys.stderr)
    if path.exists() and (fault := _fault_in(path)):
        if not has_records:
            raise CourseError(f"{path} is damaged ({fault}). Restore it from a backup.")
        kept = path.rename(path.with_name(f"{path.name}.damaged-{path.stat().st_mtime_ns}"))
        print(
            f"{path} was damaged, and is made again from the records. The old one is {kept.name}.",
            file=sys.stderr,
        )
    gradebook = course.gradebook()
    pragma = f"PRAGMA busy_timeout = {int(1000 * WAIT_SECONDS)}"
    event.listen(gradebook.engine, "checkout", lambda raw, *_: raw.execute(pragma))
    return gradebook


def _fault_in(path: Path) -> str:
    with closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as database:
        try:
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.OperationalError as error:
            raise CourseError(f"{path} cannot be opened: {error}.") from error
        except sqlite3.DatabaseError as error:
            return str(error)
    return "" if verdict == "ok" else verdict
