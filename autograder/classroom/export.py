"""Final scores as a plain CSV, or filled into the LMS's own file."""

import csv
import io
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.layouts import MOODLE
from autograder.classroom.marks import ClassMarks, Standing, some
from autograder.classroom.sheets import (
    BOM,
    NUMBER,
    Row,
    Sheet,
    cell,
    choose_column,
    column_points,
    read_sheet,
)
from autograder.classroom.templating import number
from autograder.errors import CourseError
from autograder.files import write_atomically

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
HEADER = (
    "assignment student name lms_id status score max_score before_penalty days_late penalty "
    "unmarked notes"
)


def write_plain(classes: list[ClassMarks], out: Path) -> None:
    rows = [HEADER.split()]
    for marks in classes:
        for s in marks.standings:
            who = [marks.assignment, s.student, s.name, s.lms_id, s.status]
            figures = ["", number(marks.max_score), "", "", "", ""]
            if s.score is not None:
                values = s.score, marks.max_score, s.earned, s.days_late, s.penalty, len(s.unmarked)
                figures = [number(value) for value in values]
            rows.append([*map(_as_text, who), *figures, _as_text(" ".join(s.problems))])
    text = io.StringIO()
    # All is quoted, lest a spreadsheet that splits at semicolons find a formula inside a name.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    write_atomically(out, BOM + text.getvalue())  # Excel needs the mark to read UTF-8


def _as_text(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


@dataclass
class Filled:
    lms: str
    column: str
    points: float
    count: int
    warnings: list[str]


def fill_in(
    marks: ClassMarks,
    into: Path,
    out: Path,
    title: str = "",
    wanted: str | None = None,
    points: float | None = None,
) -> Filled:
    """`title` is the assignment's name in the LMS, if the download told it."""
    if out.exists() and out.samefile(into):
        raise CourseError("Give --out another name than --into, so that the original is kept.")
    if not marks.max_score:
        raise CourseError(f"{marks.assignment} has no points to scale.")
    sheet = read_sheet(into)
    column = choose_column(sheet, list(filter(None, (marks.assignment, title))), wanted)
    pairs, warnings = _match(sheet, marks.handed_in)
    if not (points := points or column_points(sheet, column)):
        points = marks.max_score
        warnings.append(f"{into} gives no points, so scores are not scaled. --points states them.")
    decimal_mark = sheet.decimal_mark(column)

    count = 0
    for row, standing in pairs:
        old, new = cell(row.cells, column.index), ""
        if old.upper() == "EX":
            warnings.append(f"{standing.student} is excused, and stays so.")
            continue
        if standing.score is not None:
            scaled = standing.score / marks.max_score * points
            if sheet.lms == MOODLE and round(scaled, 2) > points:
                warnings.append(
                    f"{standing.student} earned {number(scaled)}, but Moodle takes at most "
                    f"{number(points)}."
                )
                scaled = points
            new = number(scaled)
            count += 1
            if row.key in sheet.said_late and marks.percent_per_day and not standing.submitted_at:
                warnings.append(
                    f"{standing.student} is not penalised, but Moodle says: {sheet.said_late[row.key]}"
                )
        if NUMBER.fullmatch(old) and number(float(old.replace(",", "."))) != new:
            warnings.append(
                f"{standing.student} had {old} in the file, and now has {new or 'none'}."
            )
        row.cells += [""] * (column.index + 1 - len(row.cells))
        row.cells[column.index] = new.replace(".", decimal_mark)

    matched = {id(row) for row, _ in pairs}
    if others := [row.name for row in sheet.students if id(row) not in matched]:
        warnings.append(f"No submission, so left as they were: {'; '.join(others)}.")
    if formulas := [row.name for row in sheet.students if FORMULA.match(row.name)]:
        warnings.append(
            f"A spreadsheet would take these names in the LMS's file for formulas: {some(formulas)}."
        )
    if sheet.table.top:
        warnings.append(
            f"{sheet.lms} may refuse the file until you remove the rows above its header."
        )
    write_atomically(out, sheet.table.written())
    return Filled(sheet.lms, column.title, points, count, warnings)


def _match(sheet: Sheet, standings: list[Standing]) -> tuple[list[tuple[Row, Standing]], list[str]]:
    """By the LMS's key, else by login or address. Never by name, and never by a guess."""
    by_key, by_login = defaultdict(list), defaultdict(set)
    for row in sheet.students:
        by_key[row.key.casefold()].append(row)
        for login in row.logins - {""}:
            by_login[login].add(row.key.casefold())
            by_login[login.partition("@")[0]].add(row.key.casefold())

    claims, warnings = defaultdict(list), []
    for s in standings:
        if s.imported and s.imported.lms == sheet.lms:
            keys = {s.imported.key.casefold()} & by_key.keys()
        else:
            known = {text.casefold() for text in (s.student, s.email, s.lms_id) if text}
            keys = {key for text in known for key in by_login[text]}
            if sheet.lms != MOODLE:  # whose keys mean nothing outside one assignment
                keys |= known & by_key.keys()
        if len(keys) == 1:
            claims[keys.pop()].append(s)
        else:
            score = "" if s.score is None else f", so the score {number(s.score)} is not in it"
            warnings.append(
                f"{s.label} matches {'several rows' if keys else 'no row'} of the file{score}."
            )
    if not claims:
        raise CourseError(
            f"No student in {sheet.table.path} matches one who handed in. Is it the {sheet.lms} "
            "file of this course and this assignment?"
        )
    pairs = []
    for key, claimants in claims.items():
        if len(claimants) == 1:
            pairs += [(row, claimants[0]) for row in by_key[key]]
        else:
            names = " and ".join(s.student for s in claimants)
            warnings.append(
                f"{names} all match the row of {by_key[key][0].name}, which is not filled."
            )
    return pairs, warnings
