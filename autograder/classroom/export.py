"""Writing grades: as a plain CSV, as nbgrader's CSV, or into the LMS's own file."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from autograder import stored
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import digest_of, write_atomically
from autograder.lms.columns import choose_column
from autograder.lms.filling import Filled, fill_in
from autograder.lms.learning import learn, require_known_senders
from autograder.lms.sheets import read_sheet
from autograder.lms.tables import BOM, as_text
from autograder.records.ledger import Ledger
from autograder.records.overview import Overview
from autograder.records.standing import Standing
from autograder.wording import number

HEADER = (
    "assignment student name lms_id status score max_score before_penalty days_late penalty "
    "unmarked notes"
)
NBGRADER_HEADER = (
    "assignment duedate timestamp student_id last_name first_name email raw_score "
    "late_submission_penalty score max_score"
)
USUAL_NAME = "grades.csv"


@dataclass
class _Written:
    """A filled-in copy looks just like the LMS's own file, so each is remembered."""

    digests: dict[str, list[str]] = field(default_factory=dict)  # by the file's name


def write_plain(course: Course, overviews: list[Overview], out: Path) -> None:
    rows = [HEADER.split()]
    for overview in overviews:
        for s in overview.standings:
            who = [overview.assignment, s.student, s.name, s.person.lms_id, s.status]
            figures = ["", number(overview.max_score), "", "", "", ""]
            if r := s.scored:
                values = r.score, overview.max_score, r.earned, r.days_late, r.penalty
                figures = [number(value) for value in (*values, len(s.unmarked))]
            rows.append([*who, *figures, " ".join(s.notes)])
    write_rows(course, rows, out)


def write_rows(course: Course, rows: list[list[str]], out: Path) -> None:
    # All is quoted, lest a spreadsheet that splits at semicolons find a formula inside a name.
    _write(course, out, BOM + _csv(rows, csv.QUOTE_ALL))  # Excel needs the mark to read UTF-8


def write_as_nbgrader(
    course: Course, pairs: Iterable[tuple[Overview, Standing]], out: Path
) -> None:
    rows = [NBGRADER_HEADER.split()]
    for overview, s in pairs:
        r, time = s.scored, s.counting and s.counting.attempt.time
        figures = (
            [str(round(float(v), 2)) for v in (r.earned, r.penalty, r.score)] if r else [""] * 3
        )
        when = [overview.assignment, str(overview.rules.due or ""), str(time or "")]
        who = [s.student, s.person.last, s.person.first, s.person.email]
        rows.append([*when, *who, *figures, str(float(overview.max_score))])
    _write(course, out, _csv(rows, csv.QUOTE_MINIMAL))


def write_filled(
    ledger: Ledger,
    into: Path,
    out: Path,
    wanted: str | None,
    points: float | None,
    provisional: bool,
    zone: tzinfo | None,
) -> tuple[Overview, Filled, str]:
    """Also returns where the grades went, in words."""
    if out.exists() and out.samefile(into):
        raise CourseError("Give --out another name than --into, so that the original is kept.")
    _require_replaceable(ledger.course, out)
    sheet = read_sheet(into)
    column = choose_column(sheet, [*filter(None, (ledger.assignment, ledger.facts.title))], wanted)
    learned = learn(ledger, sheet, zone)
    require_known_senders(ledger, sheet, learned)
    ledger.commit()
    overview, sent = ledger.graded_overview(), ledger.facts.sent
    filled = fill_in(overview, sheet, column, learned.students, sent, points, provisional)
    filled.warnings += learned.notes
    _write(ledger.course, out, filled.text)
    sent |= filled.grades
    ledger.commit([])
    return overview, filled, f'{sheet.lms}\'s column "{column.title}"'


def _csv(rows: list[list[str]], quoting: int) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerows([*map(as_text, row)] for row in rows)  # type: ignore[arg-type]
    return text.getvalue()


def _write(course: Course, out: Path, text: str) -> None:
    _require_replaceable(course, out)
    written, digest = _written(course), digest_of(text.encode(errors="replace"))
    written.digests[out.name] = sorted({*written.digests.get(out.name, []), digest})
    stored.write(course.records / "written.json", written)
    write_atomically(out, text)


def _written(course: Course) -> _Written:
    return stored.read(course.records / "written.json", _Written) or _Written()


def _require_replaceable(course: Course, out: Path) -> None:
    course.require_not_ours(out)
    ours = _written(course).digests.get(out.name, [])
    if not out.exists() or digest_of(out.read_bytes()) in ours:
        return
    if out.name == USUAL_NAME and not ours and any((course.root / "attempts").glob("*.json")):
        return  # release 0.1.0 has worked here, and it remembered none of its files
    try:
        lms = read_sheet(out).lms
    except CourseError:
        return
    raise CourseError(f"{out} is {lms}'s own file, or was edited. Give --out another name.")
