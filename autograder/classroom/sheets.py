"""An LMS's own grade file: finding its students and its grade column, and writing it back."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from autograder.classroom.layouts import BLACKBOARD, CANVAS, MOODLE
from autograder.classroom.roster import slug
from autograder.errors import CourseError

MAX_MEGABYTES = 20
HEADER_WITHIN = 20  # rows, to pass over a title that a spreadsheet user added
BOM = "\ufeff"
NUMBER = re.compile(r"-?[0-9]+(?:([.,])[0-9]+)?")
PARTICIPANT = re.compile(r"[^\W\d][^\d@]*([0-9]+)")
BLACKBOARD_COLUMN = re.compile(r"(.*?)\s*\[[^\[\]:]+:\s*([0-9][0-9.,]*)\s*([^\]]*)\]\s*\|\s*\d+")
CANVAS_COLUMN = re.compile(r"(.*?)\s*\(\d+\)")
CANVAS_IDENTITY = {"student", "lastname", "firstname", "id", "section", "root-account", "notes"}
LOGINS = {"sis-user-id", "sis-login-id", "integration-id", "username", "student-id", "id-number"}


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    points: str = ""  # as written
    problem: str = ""  # why it cannot take points


@dataclass
class Row:
    cells: list[str]
    key: str
    name: str
    logins: set[str]  # other things that may be a student's id in the course


@dataclass
class Table:
    """Every cell as it was read, and how the file was written."""

    path: Path
    rows: list[list[str]]
    delimiter: str
    text: str
    top: int = 0  # the header's row

    @property
    def header(self) -> list[str]:
        return [cell.strip() for cell in self.rows[self.top]]

    @property
    def body(self) -> list[list[str]]:
        return [
            row
            for row in self.rows[self.top + 1 :]
            if "".join(row).strip() and row != self.rows[self.top]
        ]

    def find(self, *names: str) -> int | None:
        found = [index for index, title in enumerate(self.header) if slug(title) in names]
        if len({slug(self.header[index]) for index in found}) < len(found):
            raise CourseError(f"{self.path} has two columns {self.header[found[0]]}. Remove one.")
        return found[0] if found else None

    def students(self, key: Callable[[list[str]], str], *names: int | None) -> list[Row]:
        logins = [index for index, title in enumerate(self.header) if slug(title) in LOGINS]
        return [
            Row(
                row,
                key(row),
                " ".join(filter(None, (cell(row, index) for index in names))) or key(row),
                {cell(row, index).casefold() for index in logins}
                | {text.strip().casefold() for text in row if re.fullmatch(r"\s*\S+@\S+\s*", text)},
            )
            for row in self.body
            if key(row)
        ]

    def written(self) -> str:
        text = self.text.removeprefix(BOM)
        newline = re.search(r"\r\n|\r|\n|$", text)
        # Blackboard quotes every cell. Moodle and Canvas quote only where they must.
        quote_all = '"' + f'"{self.delimiter}"'.join(self.rows[self.top]) + '"' in text
        out = io.StringIO()
        csv.writer(
            out,
            delimiter=self.delimiter,
            lineterminator=newline and newline[0] or "\n",
            quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
        ).writerows(self.rows)
        return BOM * self.text.startswith(BOM) + out.getvalue()


@dataclass
class Sheet:
    lms: str
    table: Table
    students: list[Row]
    columns: list[Column]
    said_late: dict[str, str] = field(default_factory=dict)  # the LMS's words, by student's key

    def decimal_mark(self, column: Column) -> str:
        """That of the column's points, else of any number in the file, else the usual one."""
        points = [] if self.lms == BLACKBOARD else [column.points]  # no spreadsheet converts these
        for text in (*points, *(text for row in self.table.body for text in row)):
            if (match := NUMBER.fullmatch(text.strip())) and match[1]:
                return match[1]
        return "," if self.table.delimiter == ";" or re.search(r",\d\d?$", column.points) else "."


def cell(row: list[str], index: int | None) -> str:
    return row[index].strip() if index is not None and index < len(row) else ""


def read_sheet(path: Path) -> Sheet:
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise CourseError(f"{path} is larger than {MAX_MEGABYTES} MB, the limit for a grade file.")
    try:
        text = path.read_bytes().decode("utf-8")
    except UnicodeDecodeError as error:
        raise CourseError(
            f"{path} is not CSV in the UTF-8 encoding. Download it again as comma-separated text, "
            "or save it as 'CSV UTF-8'."
        ) from error
    broken = ""
    for delimiter in ",;\t":
        lines = io.StringIO(text.removeprefix(BOM), newline="")
        reader = csv.reader(lines, delimiter=delimiter, strict=True)
        try:
            rows = list(reader)
        except csv.Error as error:
            if delimiter in text:
                broken = broken or f" Its quotation marks fail at line {reader.line_num}: {error}."
            continue
        for top in range(min(len(rows), HEADER_WITHIN)):
            table = Table(path, rows, delimiter, text, top)
            if sheet := _canvas(table) or _blackboard(table) or _moodle(table):
                _require_aligned(table)
                return sheet
    raise CourseError(
        f"{path} is not a grade file that can be filled in.{broken} It needs the columns Student "
        "and ID (Canvas), Identifier and Grade (Moodle's grading worksheet) or Username (Blackboard)."
    )


def _require_aligned(table: Table) -> None:
    width = len(table.header)
    for number, row in enumerate(table.rows[table.top :], table.top + 1):
        if "".join(row[width:]).strip():
            raise CourseError(
                f"Row {number} of {table.path} has more cells than the header, so its columns "
                f"have shifted. Put quotation marks around any text that holds {table.delimiter!r}."
            )


def _canvas(table: Table) -> Sheet | None:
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
    students = table.students(lambda row: re.sub(r"[.,]0$", "", cell(row, key)), name)
    return Sheet(CANVAS, table, students, columns)


def _blackboard(table: Table) -> Sheet | None:
    matches = {
        index: match
        for index, title in enumerate(table.header)
        if (match := BLACKBOARD_COLUMN.fullmatch(title))
    }
    if not matches or (key := table.find("username")) is None:
        return None
    columns = [
        Column(
            index,
            match[1],
            match[2],
            "" if slug(match[3]) in ("score", "") else f"is shown as {match[3]}, not as Score",
        )
        for index, match in matches.items()
    ]
    names = table.find("first-name"), table.find("last-name")
    return Sheet(BLACKBOARD, table, table.students(lambda row: cell(row, key), *names), columns)


def _moodle(table: Table) -> Sheet | None:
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
        if not same or PARTICIPANT.fullmatch(table.header[0]):
            return None
        key, name, grade, most = 0, 1, same[-1] - 1, same[-1]

    def participant(row: list[str]) -> str:
        match = re.search(r"[0-9]+$", cell(row, key))
        return match[0] if match else ""

    students = table.students(participant, name)
    maxima = {cell(row.cells, most) for row in students} - {""}
    problem = "is graded on a scale, not in points" if table.find("scale") is not None else ""
    if len({text.replace(",", ".") for text in maxima}) > 1:
        problem = f"has several maximum grades ({' and '.join(sorted(maxima)[:3])})"
    column = Column(grade, table.header[grade], min(maxima, default=""), problem)
    status = table.find("status")
    late = {
        row.key: text
        for row in students
        if "late" in slug(text := cell(row.cells, status)).split("-")
    }
    return Sheet(MOODLE, table, students, [column], late)


def choose_column(sheet: Sheet, titles: list[str], wanted: str | None) -> Column:
    """The column that is `wanted`, else the one that is plainly the assignment's."""
    columns, header = sheet.columns, sheet.table.header
    if wanted:
        exact = [c for c in columns if slug(wanted) in (slug(c.title), slug(header[c.index]))]
        found = exact or [c for c in columns if _words(wanted) <= _words(header[c.index])]
    elif sheet.lms == MOODLE:
        found = columns
    else:
        found = [c for c in columns if slug(c.title) in map(slug, titles)]
        found = found or [c for c in columns if _words(titles[0]) <= _words(c.title)]
        if not found:
            topic = {word for word in _words(titles[0]) if not word.isdigit()}
            found = [c for c in columns if len(columns) == 1 or topic and topic <= _words(c.title)]
            # This much of a guess must not replace another assignment's grades.
            if any(NUMBER.fullmatch(cell(r.cells, c.index)) for c in found for r in sheet.students):
                found = []
    if len(found) != 1:
        listed = "".join(f"\n  {header[column.index]}" for column in found or columns)
        raise CourseError(
            f"Cannot tell which column of {sheet.table.path} is {wanted or titles[0]}. "
            + (f"Name one with --column:{listed}" if listed else "It has no assignment column.")
        )
    if found[0].problem:
        raise CourseError(f"{found[0].title} in {sheet.table.path} {found[0].problem}.")
    return found[0]


def _words(text: str) -> set[str]:
    return {word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d]+", slug(text))}


def column_points(sheet: Sheet, column: Column) -> float | None:
    """None if the file does not say."""
    text = column.points
    if not text:
        return None
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d+|\d{1,3}(\.\d{3})+,\d+", text):
        text = text.replace(text.lstrip("0123456789")[0], "")
    ambiguous = re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text)  # 1,000 may be one or a thousand
    if ambiguous or not NUMBER.fullmatch(text) or (points := float(text.replace(",", "."))) <= 0:
        raise CourseError(
            f"{sheet.table.path} gives the points of {column.title} as {column.points!r}, which "
            "is not plainly a positive number. State them with --points."
        )
    return points
