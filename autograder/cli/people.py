"""Commands that state who is in the class, and whose work is whose."""

from pathlib import Path

import click

from autograder.cli.options import EXISTING, course_option, opened, say, warn, zone_option
from autograder.course import Course
from autograder.wording import counted


@click.command()
@click.argument("words", nargs=-1, metavar="[[ASSIGNMENT] FILE]")
@zone_option
@course_option
def roster(words: tuple[str, ...], timezone: str | None, root: Path) -> None:
    """List the class, or read it from the LMS's grade file.

    With an assignment, the file also tells whose its work is and, from Moodle, when it came.
    """
    from autograder.lms.enrolment import enrol
    from autograder.lms.learning import learn
    from autograder.lms.sheets import read_sheet
    from autograder.records.office import open_office
    from autograder.records.times import find_zone

    if len(words) > 2:
        raise click.UsageError("Give at most an assignment and a file.")
    course, sheet = Course.open(root), read_sheet(Path(words[-1])) if words else None
    with open_office(course) as office:
        before = set(office.roster.persons)
        if not sheet:
            for student, person in sorted(office.roster.persons.items()):
                say(
                    f"{student:28} {person.name:28} {person.email} {'(left)' * person.left}".rstrip()
                )
            return
        if len(words) == 2:
            ledger = office.ledger(course.require(words[0]))
            notes = learn(ledger, sheet, find_zone(timezone)).notes
            ledger.commit()
        else:
            notes = enrol(office.roster, sheet.lms, sheet.students, {})[1]
            office.commit()
        new = len(office.roster.persons.keys() - before)
    say(f"Read {counted(len(sheet.students), 'student')} from {sheet.lms}'s file: {new} new.")
    warn(notes)


@click.command()
@click.argument("students", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Take them back, with all their work and marks.")
@course_option
def drop(students: tuple[str, ...], undo: bool, root: Path) -> None:
    """Leave students out of all grading, pages and exports."""
    from autograder.records.office import open_office

    course = Course.open(root)
    with open_office(course) as office:
        for assignment in filter(course.students, course.assignments()):
            office.ledger(assignment)  # it enrols those whose work was put in submitted/
        found = [office.roster.require(text) for text in students]
        for student in found:
            office.roster.people[student].left = not undo
        office.commit()
    say(f"{'Back in the class' if undo else 'Dropped, with their work kept'}: {' '.join(found)}")


@click.command()
@click.argument("assignment")
@click.argument("students", nargs=-1)
@click.option("--from", "path", type=EXISTING, help="A CSV with a column Group and one of ids.")
@course_option
def group(assignment: str, students: tuple[str, ...], path: Path | None, root: Path) -> None:
    """Let students share one submission and its grade, or list the groups.

    One student alone leaves their group.
    """
    from autograder.lms.learning import read_groups

    with opened(root, assignment) as ledger:
        groups = read_groups(path, ledger.roster) if path else []
        warn(f"{members[0]} is alone in a group." for members in groups if len(members) == 1)
        for members in [*groups, [ledger.roster.require(text) for text in students]]:
            ledger.facts.form_group(members)
        ledger.commit()
    for members in ledger.facts.groups:
        say(" ".join(members))
    say(f"{ledger.assignment} has {counted(len(ledger.facts.groups), 'group')}.")


@click.command()
@click.argument("assignment")
@click.argument("work")
@click.argument("students", nargs=-1, required=True)
@course_option
def credit(assignment: str, work: str, students: tuple[str, ...], root: Path) -> None:
    """State whose work it is. WORK is its folder's name in submitted/."""
    with opened(root, assignment) as ledger:
        work = work if work in ledger.facts.works else ledger.work_of(work)
        people = [ledger.roster.require(text) for text in students]
        ledger.credit(work, people)
        ledger.commit()
    say(f"{work}'s work counts for {' '.join(people)}.")
