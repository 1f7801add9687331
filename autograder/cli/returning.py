"""Commands that write what grading found: pages, grade files and the term sheet."""

import math
from pathlib import Path

import click

from autograder.cli.options import (
    EXISTING,
    FILE,
    course_option,
    opened,
    say,
    warn,
    zone_option,
)
from autograder.course import Course
from autograder.errors import CourseError
from autograder.wording import counted, number


@click.command()
@click.argument("assignment")
@click.option("--zip", "out", type=FILE, help="Also pack the pages for Moodle or Brightspace.")
@click.option("--grades", type=EXISTING, help="Moodle's worksheet, if no command has read it yet.")
@click.option("--provisional", is_flag=True, help="Also pack unmarked and flagged work.")
@zone_option
@course_option
def feedback(
    assignment: str,
    out: Path | None,
    grades: Path | None,
    provisional: bool,
    timezone: str | None,
    root: Path,
) -> None:
    """Write a page for each student, and a zip of them for the LMS."""
    from autograder.lms import feedback_zip
    from autograder.pages.feedback import write_feedback
    from autograder.records.times import find_zone

    if not out and (grades or provisional):
        raise CourseError("--grades and --provisional go with --zip.")
    with opened(root, assignment) as ledger:
        lms = feedback_zip.prepare(ledger, out, grades, find_zone(timezone)) if out else ""
        overview = ledger.graded_overview()
        count = write_feedback(ledger, overview)
        packed = feedback_zip.pack(ledger, overview, lms, out, provisional) if out else None
    place = root / ledger.course.directory.feedback_directory
    say(f"Wrote feedback for {counted(count, 'student')} in {place}.")
    if packed:
        say(f"Wrote {out} for {lms}, with the pages of {counted(packed.count, 'student')}.")
        say(feedback_zip.HOW_TO_UPLOAD[lms])
        warn(packed.warnings)
    warn(overview.warnings())


@click.command()
@click.argument("assignment")
@click.option("--out", type=FILE, help="Default: in reports/.")
@course_option
def report(assignment: str, out: Path | None, root: Path) -> None:
    """Write a page on the whole class."""
    from autograder.pages.report import write_report

    with opened(root, assignment) as ledger:
        out = out or root / "reports" / f"{ledger.assignment}.html"
        ledger.course.require_not_ours(out)
        overview = ledger.graded_overview()
        write_report(ledger, overview, out)
    say(f"Wrote {out}. Open it in a browser.")


@click.command()
@click.argument("assignment", required=False)
@click.option("--out", type=FILE, required=True, help="The CSV to write.")
@click.option(
    "--into", type=EXISTING, help="The LMS's own file, of which --out is a filled-in copy."
)
@click.option("--column", metavar="TITLE", help="Its column to fill, if that is not plain.")
@click.option(
    "--points", type=float, help="What the assignment is worth there, if it does not say."
)
@click.option("--provisional", is_flag=True, help="Also fill in unmarked and flagged work.")
@zone_option
@course_option
def export(
    assignment: str | None,
    out: Path,
    into: Path | None,
    column: str | None,
    points: float | None,
    provisional: bool,
    timezone: str | None,
    root: Path,
) -> None:
    """Write the grades as CSV, or fill in the LMS's file."""
    from autograder.classroom.export import write_filled, write_plain
    from autograder.records.office import open_office
    from autograder.records.times import find_zone

    course = Course.open(root)
    if out.suffix.lower() not in (".csv", ".tsv", ".txt", "", into and into.suffix.lower()):
        raise CourseError(
            f"The grades are written as CSV, so give --out a name like {out.stem}.csv."
        )
    if not into and (column or points is not None):
        raise CourseError("--column and --points go with --into.")
    if points is not None and not 0 < points < math.inf:
        raise CourseError("--points must be a positive number.")
    names = [course.require(assignment)] if assignment else course.assignments()
    if not assignment and not (names := list(filter(course.students, names))):
        raise CourseError("Nothing has been handed in yet. Start with `course import`.")
    if into and len(names) > 1:
        raise CourseError(f"Name the assignment to fill in: {', '.join(names)}.")
    with open_office(course) as office:
        overviews = [office.ledger(name).overview() for name in names]
        if all(s.status in ("waiting", "missing") for o in overviews for s in o.standings):
            overviews[0].require_grades()
        if into:
            ledger, zone = office.ledger(names[0]), find_zone(timezone)
            overviews[0], filled, where = write_filled(
                ledger, into, out, column, points, provisional, zone
            )
            say(
                f"Wrote {out}: {counted(len(filled.grades), 'grade')} in {where}, out of {number(filled.points)}."
            )
            warn(filled.warnings)
        else:
            write_plain(course, overviews, out)
            say(f"Wrote {out}: {counted(sum(len(o.scored) for o in overviews), 'grade')}.")
    for overview in overviews:
        prefix = f"{overview.assignment}: " if len(overviews) > 1 else ""
        warn(prefix + warning for warning in overview.warnings())


@click.command()
@click.option("--out", type=FILE, help="Default: reports/term.csv.")
@course_option
def term(out: Path | None, root: Path) -> None:
    """Write each person's percentages and weighted total as CSV."""
    from autograder.classroom.export import write_rows
    from autograder.classroom.term import term_sheet
    from autograder.records.office import open_office

    course, out = Course.open(root), out or root / "reports" / "term.csv"
    if out.suffix.lower() != ".csv":
        raise CourseError(f"The sheet is written as CSV, so give --out a name like {out.stem}.csv.")
    with open_office(course) as office:
        rows, warnings = term_sheet(office)
        write_rows(course, rows, out)
    say(f"Wrote {out}: {counted(len(rows) - 1, 'student')}, in percent.")
    warn(warnings)
