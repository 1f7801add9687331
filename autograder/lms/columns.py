"""Which column of a grade file is an assignment's, and what it is worth."""

import re

from autograder.errors import CourseError
from autograder.lms.sheets import NUMBER, Column, Sheet
from autograder.lms.tables import cell
from autograder.records.facts import MOODLE
from autograder.wording import slug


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
