"""Commands that state when work is due, when it came, and which attempt is graded."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.options import course_option, opened, require_numbers, say, warn, zone_option
from autograder.errors import CourseError
from autograder.wording import counted

if TYPE_CHECKING:
    from autograder.records.facts import Attempt, Work

DAYS = click.FloatRange(0, 1000)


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
    require_numbers(days)
    with opened(root, assignment) as ledger:
        roster, facts, found = ledger.roster, ledger.facts, []
        for text in students:
            if text in facts.works:
                found.append(text)
            elif roster.matching(text):
                found.append(roster.require(text))
            else:
                found.append(text)
                hint = roster.suggestion(text)
                warn([f"{text} is not on the roster, so it waits for them. {hint}"])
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
    require_numbers(days)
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
        if any(ledger.standing(work_id).status == "waiting" for work_id in works):
            say(f"Now run `course grade {ledger.assignment}`.")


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


def _attempt(work: "Work", number: int | None) -> "Attempt":
    for attempt in work.attempts:
        if attempt.number == (number or work.number):
            return attempt
    raise CourseError(f"There is no attempt {number}. `course attempts` lists them.")
