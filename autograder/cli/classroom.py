"""Commands for an instructor's week, from handing out to returning grades."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.options import FILE, FOLDER, course_option, printable
from autograder.course import Course
from autograder.errors import CourseError

if TYPE_CHECKING:
    from autograder.classroom.marks import ClassMarks

zone_option = click.option(
    "--timezone",
    envvar="COURSE_TIMEZONE",
    metavar="ZONE",
    help="Such as Europe/Berlin. Default: $COURSE_TIMEZONE, else this computer's.",
)


@click.command()
@click.argument("assignments", nargs=-1)
@click.option("--out", type=FILE, help="Default: in handouts/.")
@course_option
def bundle(assignments: tuple[str, ...], out: Path | None, root: Path) -> None:
    """Make the students' zip, of all assignments or those named."""
    from autograder.classroom.bundle import write_bundle

    course = Course.open(root)
    names = [course.require(name) for name in assignments] or course.assignments()
    out = out or root / "handouts" / f"{'-'.join(names) if assignments else 'assignments'}.zip"
    write_bundle(course, names, out)
    _say(f"Wrote {out} with {', '.join(names)}.")


@click.command("import")
@click.argument("assignment")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--force", is_flag=True, help="Take these attempts even over later ones.")
@zone_option
@course_option
def import_(assignment: str, path: Path, force: bool, timezone: str | None, root: Path) -> None:
    """Put an LMS's download (zip or folder) in submitted/."""
    from autograder.classroom.importing import import_download
    from autograder.classroom.layouts import BLACKBOARD
    from autograder.classroom.times import find_zone

    course, assignment = _open(root, assignment)
    done = import_download(course, assignment, path, find_zone(timezone), force)
    _say(
        f"Imported {assignment} ({done.lms}): {len(done.new)} new, {len(done.updated)} "
        f"resubmitted, {len(done.unchanged)} unchanged."
    )
    _warn(done.notes)
    _warn(f"Not placed: {name}" for name in done.unplaced)
    if done.late:
        _warn(
            [
                f"Late by an unknown time, so not penalised: {' '.join(done.late)}",
                f"To state it: course late {assignment} STUDENT... --days N",
            ]
        )
    if done.lms == BLACKBOARD and not timezone:
        _warn(
            [
                "Blackboard's times name no zone, and new ones were read in this computer's. If "
                "that is wrong, import again with --timezone."
            ]
        )


@click.command()
@click.argument("assignment")
@click.argument("when", required=False)
@zone_option
@course_option
def due(assignment: str, when: str | None, timezone: str | None, root: Path) -> None:
    """Show or set the due date.

    WHEN is 2027-03-01 (the end of that day), '2027-03-01 17:00', or none.
    """
    from autograder.classroom import deadlines, times

    course, assignment = _open(root, assignment)
    zone = times.find_zone(timezone)
    if when:
        moment = None if when.lower() == "none" else times.parse_time(when, zone)
        deadlines.set_due_date(course, assignment, moment)
    moment = deadlines.due_date(course, assignment)
    _say(
        f"{assignment} is due at {times.show_time(moment, zone)}. Each day late costs "
        f"{course.settings.late.percent_per_day:g}% (see course.toml)."
        if moment
        else f"{assignment} has no due date."
    )


@click.command()
@click.argument("assignment")
@click.argument("students", nargs=-1, required=True)
@click.option("--days", type=float, required=True, help="After the due date. 0 takes it back.")
@zone_option
@course_option
def extend(
    assignment: str, students: tuple[str, ...], days: float, timezone: str | None, root: Path
) -> None:
    """Give students an extension."""
    from autograder.classroom import deadlines, times

    course, assignment = _open(root, assignment)
    zone = times.find_zone(timezone)
    moment = deadlines.extend(course, assignment, students, days)
    _say(f"Due at {times.show_time(moment, zone)}: {' '.join(students)}")


@click.command()
@click.argument("assignment")
@click.argument("students", nargs=-1, required=True)
@click.option("--days", type=float, help="After the class's due date. 0 is on time.")
@click.option("--at", metavar="WHEN", help="The time itself, such as '2027-03-02 09:15'.")
@zone_option
@course_option
def late(
    assignment: str,
    students: tuple[str, ...],
    days: float | None,
    at: str | None,
    timezone: str | None,
    root: Path,
) -> None:
    """State when work came in, if the download does not."""
    from autograder.classroom import deadlines, times
    from autograder.grading.batch import ungraded_students

    course, assignment = _open(root, assignment)
    zone = times.find_zone(timezone)
    if at and days is None:
        moment = times.parse_time(at, zone)
    elif days is not None and not at:
        moment = deadlines.after_due_date(course, assignment, days)
    else:
        raise CourseError("Give either --days or --at.")
    deadlines.require_submissions(course, assignment, students)
    for student in students:
        deadlines.record_time(course, assignment, student, moment)
    _say(f"Handed in at {times.show_time(moment, zone)}: {' '.join(students)}")
    if set(students) & set(ungraded_students(course, assignment)):
        _say(f"Now run `course grade {assignment}`.")


@click.command()
@click.argument("assignment")
@course_option
def feedback(assignment: str, root: Path) -> None:
    """Write a page for each student."""
    from autograder.classroom.feedback import write_feedback
    from autograder.classroom.templating import counted

    course, assignment = _open(root, assignment)
    marks = _marks(course, assignment)
    count = write_feedback(course, marks)
    place = root / course.directory.feedback_directory
    _say(f"Wrote feedback for {counted(count, 'student')} in {place}.")
    _warn(marks.warnings())


@click.command()
@click.argument("assignment")
@click.option("--out", type=FILE, help="Default: in reports/.")
@course_option
def report(assignment: str, out: Path | None, root: Path) -> None:
    """Write a page on the whole class."""
    from autograder.classroom.report import write_report

    course, assignment = _open(root, assignment)
    out = out or root / "reports" / f"{assignment}.html"
    write_report(course, _marks(course, assignment), out)
    _say(f"Wrote {out}. Open it in a browser.")


@click.command()
@click.argument("assignment", required=False)
@click.option("--out", type=FILE, required=True, help="The CSV to write.")
@click.option(
    "--into",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The LMS's own export, of which --out becomes a filled-in copy.",
)
@click.option("--column", metavar="TITLE", help="Its column to fill, if that is not plain.")
@click.option(
    "--points", type=float, help="What the assignment is worth there, if it does not say."
)
@course_option
def export(
    assignment: str | None,
    out: Path,
    into: Path | None,
    column: str | None,
    points: float | None,
    root: Path,
) -> None:
    """Write the grades as CSV, or fill in the LMS's file."""
    from autograder.classroom.attempts import load_record
    from autograder.classroom.export import fill_in, write_plain
    from autograder.classroom.templating import counted, number

    course = Course.open(root)
    if out.suffix.lower() not in (".csv", ".tsv", ".txt", ""):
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
    classes = [_marks(course, name) for name in names]
    if into:
        filled = fill_in(classes[0], into, out, load_record(course, names[0]).title, column, points)
        _say(
            f"Wrote {out} for {filled.lms}: {counted(filled.count, 'grade')} in the column "
            f'"{filled.column}", out of {number(filled.points)}.'
        )
        _warn(filled.warnings)
    else:
        write_plain(classes, out)
        _say(f"Wrote {out}: {counted(sum(len(marks.scored) for marks in classes), 'grade')}.")
    for marks in classes:
        prefix = f"{marks.assignment}: " if len(classes) > 1 else ""
        _warn(prefix + warning for warning in marks.warnings())


@click.command()
@click.argument("assignment")
@click.option("--out", type=FILE, help="Default: in gradescope/.")
@course_option
def gradescope(assignment: str, out: Path | None, root: Path) -> None:
    """Make an autograder zip for Gradescope."""
    from autograder.classroom.gradescope import write_gradescope_zip

    course, assignment = _open(root, assignment)
    out = out or root / "gradescope" / f"{assignment}.zip"
    write_gradescope_zip(course, assignment, out)
    _say(f"Wrote {out}. It holds the solutions and the seed, so keep it from students.")


@click.command()
@click.argument("folder", type=FOLDER, default="demo-course")
@click.pass_context
def demo(ctx: click.Context, folder: Path) -> None:
    """Import, grade and report on a made-up class."""
    from autograder.classroom.demo import DOWNLOAD, GRADEBOOK, make_demo
    from autograder.cli.grade import grade

    _, assignment = make_demo(folder, size=30)

    def step(command: click.Command, shown: str = "", **options: object) -> None:
        click.secho(f"\n$ course {command.name} {assignment} {shown}".rstrip(), bold=True)
        ctx.invoke(command, assignment=assignment, root=folder, **options)

    _say(f"Made a course in {folder}, with a Canvas download from 30 made-up students.")
    step(import_, DOWNLOAD, path=folder / DOWNLOAD)
    step(grade, unconfined=True)  # the code is our own, and the demo should run on any system
    step(
        export,
        f"--into {GRADEBOOK} --out grades.csv",
        into=folder / GRADEBOOK,
        out=folder / "grades.csv",
    )
    step(feedback)
    step(report)


def _open(root: Path, assignment: str) -> tuple[Course, str]:
    course = Course.open(root)
    return course, course.require(assignment)


def _marks(course: Course, assignment: str) -> "ClassMarks":
    from autograder.classroom.marks import read_marks

    marks = read_marks(course, assignment)
    if not marks.handed_in:
        raise CourseError(f"Nobody has handed in {assignment}. Start with `course import`.")
    if all(standing.status == "waiting" for standing in marks.handed_in):
        raise CourseError(f"The work has no current grades. Run `course grade {assignment}`.")
    return marks


def _say(line: str, err: bool = False) -> None:
    click.echo(printable(line), err=err)


def _warn(lines: Iterable[str]) -> None:
    for line in lines:
        _say(f"  ! {line}", err=True)


COMMANDS = [bundle, import_, due, extend, late, feedback, report, export, gradescope, demo]
