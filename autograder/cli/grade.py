"""`course grade`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.cli.options import course_option, json_option, printable
from autograder.course import Course
from autograder.results import write_json

if TYPE_CHECKING:
    from autograder.grading.batch import Report


@click.command()
@click.argument("assignment")
@click.option("--jobs", type=click.IntRange(min=1), help="How many at a time. Default: one a core.")
@click.option("--full", is_flag=True, help="Run every cell, demonstrations included.")
@click.option("--force", is_flag=True, help="Grade even what has not changed.")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--scheduler", default="", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--unconfined", is_flag=True, help="Run student code with your own rights.")
@click.option(
    "--as-user", "user", default="", metavar="NAME", help="As root: run student code as this user."
)
@json_option
@course_option
def grade(
    assignment: str, unconfined: bool, json_file: Path | None, root: Path, **options: Any
) -> None:
    """Grade what is in submitted/, with student code confined."""
    course = Course.open(root)
    assignment = course.require(assignment)
    if unconfined and options["user"]:
        raise click.UsageError(
            "--as-user is a kind of confinement, so it cannot go with --unconfined."
        )

    from autograder.grading.batch import Options, grade_class

    report = grade_class(course, assignment, Options(confined=not unconfined, **options))
    if json_file:
        write_json(json_file, assignment, report.results)
    for line in _summary(assignment, report):
        click.echo(printable(line))


def _summary(assignment: str, report: "Report") -> list[str]:
    results = report.results
    unchanged = len(results) - len(report.graded_now)
    lines = [f"{assignment}: graded {len(report.graded_now)}, unchanged {unchanged}."]
    if scores := [result.score for result in results.values() if result.score is not None]:
        out_of = max(result.max_score for result in results.values())
        repaired = sum(bool(result.repairs) for result in results.values())
        lines.append(
            f"Mean {sum(scores) / len(scores):.1f} of {out_of:g} automatic points. Repaired: {repaired}."
        )
    sections = {
        "Scores that moved": [
            f"{student}: {_shown(before.score)} -> {_shown(results[student].score)}"
            for student in report.graded_now
            if (before := report.previous.get(student)) and before.score != results[student].score
        ],
        "Not graded": [f"{student}: {r.failure}" for student, r in results.items() if r.failure],
        "Need a look": [
            f"{student} ({_shown(r.score)}): {' '.join(r.concerns)}"
            for student, r in results.items()
            if r.status == "needs_review"
        ],
    }
    for title, entries in sections.items():
        lines += ["", f"{title}:", *(f"  {entry}" for entry in entries)] if entries else []
    return lines


def _shown(score: float | None) -> str:
    return "not graded" if score is None else f"{score:g}"


COMMANDS = [grade]
