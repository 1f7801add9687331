"""Commands that state what one student's work earns."""

from pathlib import Path

import click

from autograder.cli.options import course_option, opened, require_numbers, say, warn
from autograder.errors import CourseError
from autograder.wording import number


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
    require_numbers(points, extra)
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
