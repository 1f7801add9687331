"""Commands for an instructor's week, from handing out to returning grades."""

import math
from pathlib import Path

import click

from autograder.cli.options import (
    EXISTING,
    FILE,
    FOLDER,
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
@click.argument("assignments", nargs=-1)
@click.option("--out", type=FILE, help="Default: in handouts/.")
@course_option
def bundle(assignments: tuple[str, ...], out: Path | None, root: Path) -> None:
    """Make the students' zip, of all assignments or those named."""
    from autograder.classroom.building import require_all_built
    from autograder.classroom.bundle import write_bundle
    from autograder.records.office import open_office

    course = Course.open(root)
    if not assignments:
        require_all_built(course)
    names = [course.require(name) for name in assignments] or course.assignments()
    out = out or root / "handouts" / f"{'-'.join(names) if assignments else 'assignments'}.zip"
    course.require_not_ours(out)
    with open_office(course) as office:
        write_bundle(office, names, out)
    say(f"Wrote {out} with {', '.join(names)}.")


@click.command("import")
@click.argument("assignment")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--grades", type=EXISTING, help="The LMS's grade file, for names, groups and times.")
@click.option("--force", is_flag=True, help="Take these attempts even over later ones.")
@zone_option
@course_option
def import_(
    assignment: str, path: Path, grades: Path | None, force: bool, timezone: str | None, root: Path
) -> None:
    """Take in an LMS's download (zip or folder)."""
    from autograder.lms.importing import import_download
    from autograder.lms.sheets import read_sheet
    from autograder.records.facts import BLACKBOARD, BRIGHTSPACE, MOODLE
    from autograder.records.times import find_zone

    zone, sheet = find_zone(timezone), read_sheet(grades) if grades else None
    with opened(root, assignment) as ledger:
        done = import_download(ledger, path, sheet, zone, force)
    say(
        f"Imported {ledger.assignment} ({done.lms}): {len(done.new)} new, {len(done.updated)} "
        f"resubmitted, {len(done.unchanged)} unchanged."
    )
    notes = [*done.notes, *(f"Not placed: {name}" for name in done.unplaced)]
    if done.late:
        notes.append(f"Late by an unknown time, so not penalised: {' '.join(done.late)}")
        notes.append(f"To state it: course late {ledger.assignment} STUDENT... --days N")
    if not zone and (done.lms in (BLACKBOARD, BRIGHTSPACE) or (done.lms == MOODLE and sheet)):
        notes.append(
            f"{done.lms}'s times name no zone, and new ones were read in this computer's. If that "
            "is wrong, import again with --timezone."
        )
    warn(notes)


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
        overview = ledger.overview()
        overview.require_grades()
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
        overview = ledger.overview()
        overview.require_grades()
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
@click.argument("assignment")
@click.option("--out", type=FILE, help="Default: in gradescope/.")
@course_option
def gradescope(assignment: str, out: Path | None, root: Path) -> None:
    """Make an autograder zip for Gradescope."""
    from autograder.classroom.gradescope import write_gradescope_zip
    from autograder.records.versions import require_built

    with opened(root, assignment) as ledger:
        out = out or root / "gradescope" / f"{ledger.assignment}.zip"
        ledger.course.require_not_ours(out)
        require_built(ledger.course, ledger.assignment, ledger.edition)
        write_gradescope_zip(ledger.course, ledger.assignment, out)
    say(f"Wrote {out}. It holds the solutions and the seed, so keep it from students.")


@click.command()
@click.argument("folder", type=FOLDER, default="demo-course")
@click.pass_context
def demo(ctx: click.Context, folder: Path) -> None:
    """Import, grade and report on a made-up class."""
    from autograder.classroom.demo import DOWNLOAD, GRADEBOOK, make_demo
    from autograder.cli.grade import grade
    from autograder.sandbox.launcher import can_confine

    _, assignment = make_demo(folder, size=30)

    def step(command: click.Command, shown: str = "", **options: object) -> None:
        click.secho(f"\n$ course {command.name} {assignment} {shown}".rstrip(), bold=True)
        ctx.invoke(command, assignment=assignment, root=folder, **options)

    say(f"Made a course in {folder}, with a Canvas download from 30 made-up students.")
    step(import_, DOWNLOAD, path=folder / DOWNLOAD)
    step(grade, unconfined=not can_confine())  # the folder is new, so the code is our own
    step(
        export,
        f"--into {GRADEBOOK} --out grades.csv --provisional",
        provisional=True,
        into=folder / GRADEBOOK,
        out=folder / "grades.csv",
    )
    step(feedback)
    step(report)
    say(f"To try the marking page: course mark {assignment} --course {folder}")


COMMANDS = [bundle, import_, feedback, report, export, gradescope, demo]
