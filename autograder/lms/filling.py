"""Final scores, filled into a copy of the LMS's own file."""

from dataclasses import dataclass, field

from autograder.lms.columns import column_points
from autograder.lms.outgoing import has_grade_to_send
from autograder.lms.sheets import NUMBER, Column, Row, Sheet
from autograder.lms.summaries import with_summary
from autograder.lms.tables import cell
from autograder.records.facts import BLACKBOARD, CANVAS, MOODLE
from autograder.records.overview import Overview
from autograder.records.standing import Standing
from autograder.wording import number, some

LEFT_ALONE = {"EX": "is excused", "N/A": "is not assigned this work, or is still anonymous"}
ADVICE = {
    MOODLE: 'When you upload it, tick "Allow updating records that have been modified more recently '
    'in Moodle than in the spreadsheet", or Moodle skips the rows that an earlier upload changed.',
    BLACKBOARD: "When you upload it, tick only this column: the others are as old as the download.",
}


@dataclass
class Filled:
    text: str = ""
    points: float = 0
    grades: dict[str, str] = field(default_factory=dict)  # by student
    warnings: list[str] = field(default_factory=list)


def fill_in(
    overview: Overview,
    sheet: Sheet,
    column: Column,
    students: dict[Row, str],
    sent: dict[str, str],
    points: float | None,
    provisional: bool,
) -> Filled:
    """`sent` holds the grades of earlier exports."""
    overview.require_points_to_scale()
    filled = Filled(points=points or column_points(sheet, column) or 0)
    warn = filled.warnings.append
    if not filled.points:
        filled.points = overview.max_score
        warn(f"{sheet.table.path} gives no points, so scores are not scaled. --points states them.")
    standings = {standing.student: standing for standing in overview.handed_in}
    decimal_mark, absent, withheld = sheet.decimal_mark(column), [], []
    comments = sheet.table.find("feedback-comments") if sheet.lms == MOODLE else None
    for row in sheet.students:
        old, student = cell(row.cells, column.index), students.get(row, "")
        if not (standing := standings.get(student)):
            if student in sent and student not in overview.left:
                warn(
                    f"{student} was sent {sent[student]}, but has no work now. Correct it in {sheet.lms}."
                )
            absent += [row.label] * (student not in overview.left)
            continue
        if old.upper() in LEFT_ALONE:
            warn(f"{student} {LEFT_ALONE[old.upper()]}, and stays so.")
            continue
        new = ""
        if has_grade_to_send(standing, provisional):
            new = filled.grades[student] = _grade(standing, overview, sheet.lms, filled)
        elif standing.score is not None:
            withheld.append(student)
        had = number(float(old.replace(",", "."))) if NUMBER.fullmatch(old) else ""
        if not new and sheet.lms == MOODLE and (stays := had or sent.get(student)):
            warn(
                f"{student} has no grade now, but an empty cell leaves {stays} standing in Moodle."
            )
        elif had and had != new:
            warn(f"{student} had {old} in the file, and now has {new or 'none'}.")
        row.put(column.index, new.replace(".", decimal_mark))
        if new and comments is not None:
            comment = row.cells[comments] if comments < len(row.cells) else ""
            row.put(comments, with_summary(comment, standing, overview.max_score))

    for student in sorted(standings.keys() - {*students.values()}):
        score = standings[student].score
        lost = "" if score is None else f", so the score {number(score)} is not in it"
        warn(f"{standings[student].label} matches no row of the file{lost}.")
    if withheld:
        warn(
            f"Left empty while answers are unmarked or flags are open: {some(withheld)}. "
            "--provisional sends the points so far."
        )
    if absent:
        warn(f"No submission, so left as they were: {'; '.join(absent)}.")
    filled.warnings += [ADVICE[sheet.lms]] if sheet.lms in ADVICE else []
    delimiter = sheet.table.delimiter.replace("\t", "," if sheet.lms == CANVAS else "\t")
    filled.text = sheet.table.written(sheet.needed and [*sheet.needed, column.index], delimiter)
    return filled


def _grade(standing: Standing, overview: Overview, lms: str, filled: Filled) -> str:
    scaled = (standing.score or 0) / overview.max_score * filled.points
    if lms == MOODLE and round(scaled, 2) > filled.points:
        filled.warnings.append(
            f"{standing.student} earned {number(scaled)}, but Moodle takes at most "
            f"{number(filled.points)}."
        )
        scaled = filled.points
    return number(scaled)
