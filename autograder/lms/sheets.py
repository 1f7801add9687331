"""An LMS's own grade file: telling whose it is, and reading its students and columns."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from autograder.errors import CourseError
from autograder.lms.tables import CsvTable, cell, read_tables
from autograder.records.facts import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from autograder.wording import slug

NUMBER = re.compile(r"-?[0-9]+(?:([.,])[0-9]+)?")
PARTICIPANT = re.compile(r"[^\W\d][^\d@]*([0-9]+)")
BLACKBOARD_COLUMN = re.compile(r"(.*?)\s*\[[^\[\]:]+:\s*([0-9][0-9.,]*)\s*([^\]]*)\]\s*\|\s*\d+")
BRIGHTSPACE_COLUMN = re.compile(
    r"(.*?) Points Grade\s*(?:<.*?(?:MaxPoints:\s*([\d.,]+).*)?>)?", re.I
)
CANVAS_COLUMN = re.compile(r"(.*?)\s*\(\d+\)")
CANVAS_IDENTITY = {"student", "lastname", "firstname", "id", "section", "root-account", "notes"}
LOGINS = {
    "sis-user-id",
    "sis-login-id",
    "integration-id",
    "username",
    "student-id",
    "id-number",
    "orgdefinedid",
}


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    points: str = ""  # as written
    problem: str = ""  # why it cannot take points


@dataclass(eq=False)
class Row:
    cells: list[str]
    key: str
    first: str
    last: str
    email: str
    logins: set[str]  # other things that may be a student's id in the course
    # Only Moodle's worksheet has these.
    group: str = ""
    status: str = ""
    time: str = ""
    title: str = ""  # its word for a participant, which is their name under blind marking

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()

    @property
    def label(self) -> str:
        return self.name or self.key

    def put(self, index: int, text: str) -> None:
        """A spreadsheet may have left off the empty cells at its end."""
        self.cells += [""] * (index + 1 - len(self.cells))
        self.cells[index] = text


@dataclass
class Sheet:
    lms: str
    table: CsvTable
    students: list[Row]
    columns: list[Column]
    # The other columns to send back, where the LMS would take any more for changes.
    needed: list[int] | None = None

    def decimal_mark(self, column: Column) -> str:
        """That of the column's points, else of any number in the file, else the usual one."""
        points = [] if self.lms == BLACKBOARD else [column.points]  # no spreadsheet converts these
        for text in (*points, *(text for row in self.table.body for text in row)):
            if (match := NUMBER.fullmatch(text.strip())) and match[1]:
                return match[1]
        return "," if self.table.delimiter == ";" or re.search(r",\d\d?$", column.points) else "."


def read_sheet(path: Path) -> Sheet:
    tables, broken = read_tables(path)
    for table in tables:
        if sheet := _canvas(table) or _brightspace(table) or _blackboard(table) or _moodle(table):
            table.require_aligned()
            return sheet
    raise CourseError(
        f"{path} is not an LMS's grade file.{broken} It needs the columns Student and ID (Canvas), "
        "Identifier and Grade (Moodle's grading worksheet), End-of-Line Indicator (Brightspace) "
        "or Username (Blackboard)."
    )


def split_name(name: str) -> tuple[str, str]:
    """First and last, from `Kim, Alex` or `Alex Kim`."""
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.strip().rpartition(" ")
    return first.strip(), last.strip()


def _rows(table: CsvTable, key: Callable[[list[str]], str], name: int | None = None) -> list[Row]:
    logins = [index for index, title in enumerate(table.header) if slug(title) in LOGINS]
    first, last = table.find("first-name", "firstname"), table.find("last-name", "lastname")
    rows = []
    for cells in filter(key, table.body):
        names = (cell(cells, first), cell(cells, last))
        emails = [text.strip() for text in cells if re.fullmatch(r"\s*\S+@\S+\s*", text)]
        ids = {cell(cells, index).lstrip("#").casefold() for index in logins} - {""}
        names = names if any(names) else split_name(cell(cells, name))
        ids |= {email.casefold() for email in emails}
        rows.append(Row(cells, key(cells), *names, "".join(emails[:1]), ids))
    return rows


def _canvas(table: CsvTable) -> Sheet | None:
    name = table.find("student", "lastname")
    if name is None or (key := table.find("id")) is None:
        return None
    # Whatever its language, the row of points is the one with numbers above the first student.
    above = takewhile(lambda row: not cell(row, key), table.body)
    numeric = [row for row in above if any(text.strip()[:1].isdigit() for text in row)]
    labelled = [row for row in table.body if "points-possible" in map(slug, row)]
    points = next(iter(labelled + numeric), [])
    columns = [
        Column(index, match[1] if match else title, cell(points, index))
        for index, title in enumerate(table.header)
        if (match := CANVAS_COLUMN.fullmatch(title))
        or slug(title) not in {"", *CANVAS_IDENTITY, *LOGINS}
        and slug(cell(points, index)) != "read-only"
        and not re.search(r"(current|final) (score|points|grade)$", title, re.IGNORECASE)
    ]
    # A spreadsheet may have written the id 12 as 12.0.
    students = _rows(table, lambda row: re.sub(r"[.,]0$", "", cell(row, key)), name)
    identity = {*CANVAS_IDENTITY, *LOGINS} - {"notes"}
    needed = [index for index, title in enumerate(table.header) if slug(title) in identity]
    return Sheet(CANVAS, table, students, columns, needed)


def _brightspace(table: CsvTable) -> Sheet | None:
    end = table.find("end-of-line-indicator")
    keys = _present(table, "orgdefinedid", "username")
    if end is None or not keys:
        return None
    columns = [
        Column(index, match[1], match[2] or "")
        for index, title in enumerate(table.header)
        if (match := BRIGHTSPACE_COLUMN.fullmatch(title))
    ]
    students = _rows(
        table, lambda row: next(filter(None, (cell(row, k).lstrip("#") for k in keys)), "")
    )
    needed = [*keys, end, *_present(table, "last-name", "first-name")]
    return Sheet(BRIGHTSPACE, table, students, columns, needed)


def _present(table: CsvTable, *names: str) -> list[int]:
    return [index for name in names if (index := table.find(name)) is not None]


def _blackboard(table: CsvTable) -> Sheet | None:
    matches = {
        index: match
        for index, title in enumerate(table.header)
        if (match := BLACKBOARD_COLUMN.fullmatch(title))
    }
    if not matches or (key := table.find("username")) is None:
        return None
    columns = [
        Column(index, m[1], m[2], _display_problem(m[2], m[3])) for index, m in matches.items()
    ]
    return Sheet(BLACKBOARD, table, _rows(table, lambda row: cell(row, key)), columns)


def _display_problem(points: str, display: str) -> str:
    """Out of 100, a percentage and points are the same number. Else its meaning is not known."""
    out_of_100 = re.fullmatch(r"100([.,]0{1,2})?", points)
    if slug(display) in ("score", "points", "") or (slug(display) == "percentage" and out_of_100):
        return ""
    return (
        f"is shown as {display} of {points} points, and it is not known how Blackboard reads a "
        "number there. Show the column as points, and download the file again"
    )


def _moodle(table: CsvTable) -> Sheet | None:
    key, grade = table.find("identifier"), table.find("grade")
    most, name = table.find("maximum-grade"), table.find("full-name")
    if key is None or grade is None:
        # In other languages the order tells: the identifier comes first, and the grade is just
        # before the maximum, which is the same number in every row.
        body = table.body
        if not body or not all(PARTICIPANT.fullmatch(cell(row, 0)) for row in body):
            return None
        same = [
            index
            for index in range(3, len(table.header))
            if len({cell(row, index) for row in body}) == 1
            and NUMBER.fullmatch(cell(body[0], index))
        ]
        distinct = len({cell(row, 0) for row in body}) == len(body)
        if not (same and distinct) or PARTICIPANT.fullmatch(table.header[0]):
            return None
        key, grade, most = 0, same[-1] - 1, same[-1]
        # Under blind marking there are no names, and the status comes next.
        repeats = len(body) > 3 and 2 * len({cell(row, 1) for row in body}) <= len(body)
        name = None if repeats or slug(table.header[1]).startswith("statu") else 1

    def participant(row: list[str]) -> str:
        match = re.search(r"[0-9]+$", cell(row, key))
        return match[0] if match else ""

    students = _rows(table, participant, name)
    maxima = {cell(row.cells, most) for row in students} - {""}
    problem = "is graded on a scale, not in points" if table.find("scale") is not None else ""
    if len({text.replace(",", ".") for text in maxima}) > 1:
        problem = f"has several maximum grades ({' and '.join(sorted(maxima)[:3])})"
    column = Column(grade, table.header[grade], min(maxima, default=""), problem)
    found = [table.find(name) for name in ("group", "status", "last-modified-submission")]
    found = found if table.find("identifier") is not None else [None] * 3  # only English is read
    for row in students:
        row.group, row.status, row.time = (cell(row.cells, index) for index in found)
        row.title = cell(row.cells, key).removesuffix(row.key)
        if name is None or re.search(r"\d", row.name) and row.key in row.name:  # blind marking
            row.first = row.last = ""
    return Sheet(MOODLE, table, students, [column])
