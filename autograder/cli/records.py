"""Commands that state a fact: who is in the class, when work is due or came, what it earns."""

import math
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.options import EXISTING, course_option, opened, say, warn, zone_option
from autograder.course import Course
from autograder.errors import CourseError
from autograder.wording import counted, number

if TYPE_CHECKING:
    from autograder.records.facts import Attempt, Work
    from autograder.records.ledger import Ledger

DAYS = click.FloatRange(0, 1000)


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
            notes = enrol(office.roster, sheet, {})[1]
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


@click.command()
@click.argument("assignment")
@click.argument("when", required=False)
@zone_option
@course_option
def due(assignment: str, when: str | None, timezone: str | None, root: Path) -> None:
    """Show or set the due date.

    WHEN is 2027-03-01 (the end of that day), '2027-03-01 17:00', or none.
    """
    from autograder.records import times

    zone = times.find_zone(timezone)
    with opened(root, assignment) as ledger:
        if when:
            ledger.facts.due = None if when.lower() == "none" else times.parse_time(when, zone)
            ledger.commit()
    say(
        f"{ledger.assignment} is due at {times.show_time(ledger.facts.due, zone)}. Each day late "
        f"costs {ledger.rules.percent_per_day:g}% (see course.toml)."
        if ledger.facts.due
        else f"{ledger.assignment} has no due date."
    )


@click.command()
@click.argument("assignment")
@click.argument("students", nargs=-1, required=True)
@click.option("--days", type=DAYS, required=True, help="After the due date. 0 takes it back.")
@zone_option
@course_option
def extend(
    assignment: str, students: tuple[str, ...], days: float, timezone: str | None, root: Path
) -> None:
    """Give students an extension, before or after their work is in."""
    from autograder.records import times

    zone = times.find_zone(timezone)
    _require_numbers(days)
    with opened(root, assignment) as ledger:
        roster, facts, found = ledger.roster, ledger.facts, []
        for text in students:
            if text in facts.works:
                found.append(text)
            elif roster.matching(text):
                found.append(roster.require(text))
            else:
                found.append(text)
                warn(
                    [
                        f"{text} is not on the roster, so it waits for them. {roster.suggestion(text)}"
                    ]
                )
        extensions = facts.extensions | dict.fromkeys(found, round(days, 6))
        facts.extensions = {student: given for student, given in extensions.items() if given}
        ledger.commit()
    when = f"{counted(days, 'day')} after the due date, once there is one"
    if facts.due:
        when = f"at {times.show_time(facts.due + timedelta(days=days), zone)}"
    say(f"Due {when}: {' '.join(found)}")


@click.command()
@click.argument("assignment")
@click.argument("students", nargs=-1, required=True)
@click.option("--days", type=DAYS, help="After the class's due date. 0 is on time.")
@click.option("--at", metavar="WHEN", help="The time itself, such as '2027-03-02 09:15'.")
@click.option("--attempt", "which", type=int, metavar="N", help="Default: the current one.")
@zone_option
@course_option
def late(
    assignment: str,
    students: tuple[str, ...],
    days: float | None,
    at: str | None,
    which: int | None,
    timezone: str | None,
    root: Path,
) -> None:
    """State when work came in, if the LMS's files do not."""
    from autograder.records import times

    zone = times.find_zone(timezone)
    if (days is None) == (at is None):
        raise CourseError("Give either --days or --at.")
    _require_numbers(days)
    with opened(root, assignment) as ledger:
        if at is not None:
            moment = times.parse_time(at, zone)
        elif ledger.facts.due:
            moment = ledger.facts.due + timedelta(days=days or 0)
        else:
            raise CourseError(
                f"{assignment} has no due date. Set one: `course due {assignment} WHEN`."
            )
        works = [ledger.work_of(text) for text in students]
        for work_id in works:
            work = ledger.facts.works[work_id]
            for attempt in work.with_repairs(_attempt(work, which)):
                ledger.set_time(work_id, attempt, moment)
                attempt.stated = True
        ledger.commit()
        say(f"Handed in at {times.show_time(moment, zone)}: {' '.join(works)}")
        _say_if_waiting(ledger, works)


@click.command()
@click.argument("assignment")
@click.argument("student")
@click.option("--use", type=int, metavar="N", help="Make this attempt the one to grade.")
@zone_option
@course_option
def attempts(
    assignment: str, student: str, use: int | None, timezone: str | None, root: Path
) -> None:
    """List a student's attempts, or choose one."""
    from autograder.records import times

    zone = times.find_zone(timezone)
    with opened(root, assignment) as ledger:
        work_id = ledger.work_of(student)
        work, gradings = ledger.facts.works[work_id], ledger.gradings(work_id).by_attempt
        if use:
            work.number = _attempt(work, use).number
            ledger.commit()
        for attempt in work.attempts:
            when = times.show_time(attempt.time, zone) if attempt.time else "time unknown"
            found = "not graded yet"
            if grading := gradings.get(attempt.digest):
                found = grading.result.failure or f"{grading.result.score:g} automatic points"
            say(f"{'*' if attempt is work.current else ' '} {attempt.number}  {when:24} {found}")
        warn(ledger.standing(work_id).notes)


@click.command()
@click.argument("assignment")
@click.argument("student")
@click.argument("task")
@click.argument("points", type=click.FloatRange(min=0))
@click.option("--extra", type=float, help="Extra credit, on top of the points.")
@click.option("--comment", help="For the student's feedback.")
@course_option
def score(
    assignment: str,
    student: str,
    task: str,
    points: float,
    extra: float | None,
    comment: str | None,
    root: Path,
) -> None:
    """Mark one answer, or override a test. TASK is its name, or such as 'Question 1'."""
    _require_numbers(points, extra)
    with opened(root, assignment) as ledger:
        work_id = ledger.work_of(student)
        marked = ledger.give_mark(work_id, task, points, extra, comment)
        ledger.commit([work_id])
        standing = ledger.standing(work_id)
    total = "" if standing.score is None else f" In all: {number(standing.score)}."
    say(
        f"{work_id} has {number(points)} of {number(marked.points or 0)} for {marked.title}.{total}"
    )


@click.command()
@click.argument("assignment")
@click.argument("students", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Everyone who is flagged.")
@course_option
def settle(assignment: str, students: tuple[str, ...], everyone: bool, root: Path) -> None:
    """Say that you have looked at flagged work, and that its score stands."""
    from autograder.records import entered

    if bool(students) == everyone:
        raise CourseError("Name students, or give --all.")
    with opened(root, assignment) as ledger:
        works = [ledger.dossier(ledger.work_of(text)).head for text in students]
        standings = {s.work: s for s in ledger.overview().handed_in if everyone or s.work in works}
        for work_id, standing in standings.items():
            if standing.doubts and standing.status != "waiting":
                for work in ledger.dossier(work_id).works.values():
                    entered.settle(work, work.number, standing.doubts)
                say(f"Settled for {work_id}: {' '.join(standing.doubts)}")
            elif not (everyone or standing.problems):
                say(f"{work_id} is not flagged.")
            left = standing.problems if standing.status == "waiting" else standing.needs
            warn(f"{work_id} stays open: {problem}" for problem in left)
        ledger.commit()


def _attempt(work: "Work", number: int | None) -> "Attempt":
    for attempt in work.attempts:
        if attempt.number == (number or work.number):
            return attempt
    raise CourseError(f"There is no attempt {number}. `course attempts` lists them.")


def _say_if_waiting(ledger: "Ledger", works: list[str]) -> None:
    if any(ledger.standing(work_id).status == "waiting" for work_id in works):
        say(f"Now run `course grade {ledger.assignment}`.")


def _require_numbers(*values: float | None) -> None:
    if not all(math.isfinite(value or 0) for value in values):
        raise click.UsageError("Give an ordinary number.")


COMMANDS = [roster, drop, group, credit, due, extend, late, attempts, score, settle]
