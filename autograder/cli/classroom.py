"""Commands that hand an assignment out, and take the work in."""

from pathlib import Path

import click

from autograder.cli.options import EXISTING, FILE, course_option, opened, say, warn, zone_option
from autograder.course import Course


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
    say(f"Imported {ledger.assignment} ({done.lms}): {done.counts}.")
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
