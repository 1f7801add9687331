"""`course grade`."""

from pathlib import Path
from typing import Any

import click

from autograder.cli.options import course_option, json_option, opened, say


@click.command()
@click.argument("assignment")
@click.option("--jobs", type=click.IntRange(min=1), help="How many at a time. Default: one a core.")
@click.option("--full", is_flag=True, help="Run every cell, demonstrations included.")
@click.option("--force", is_flag=True, help="Grade even what has not changed.")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--ssh", default="", metavar="HOST", help="Grade on this Linux machine, over ssh.")
@click.option("--scheduler", default="", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--unconfined", is_flag=True, help="Run student code with your own rights.")
@click.option(
    "--as-user", "user", default="", metavar="NAME", help="As root: run student code as this user."
)
@click.option("--skip-solutions", is_flag=True, help="Grade even if your solutions lose points.")
@json_option
@course_option
def grade(
    assignment: str, unconfined: bool, json_file: Path | None, root: Path, **options: Any
) -> None:
    """Grade what has been handed in, with student code confined."""
    if unconfined and options["user"]:
        raise click.UsageError(
            "--as-user is a kind of confinement, so it cannot go with --unconfined."
        )
    if options["ssh"] and (unconfined or options["user"] or options["scheduler"]):
        raise click.UsageError(
            "--ssh grades on one machine, confined, in your own account there. It cannot go with "
            "--scheduler, --unconfined or --as-user."
        )
    if options["ssh"].startswith("-"):
        raise click.UsageError(
            "--ssh takes a host, such as me@example.org. Put ports and keys in ssh's config file."
        )
    from autograder.classroom.batch import Options, grade_class
    from autograder.classroom.summary import results_of, summary
    from autograder.results import write_json

    with opened(root, assignment) as ledger:
        if json_file:
            ledger.course.require_not_ours(json_file)
        run = grade_class(ledger, Options(confined=not unconfined, **options))
    if json_file:
        write_json(json_file, ledger.assignment, results_of(run))
    for line in summary(ledger.assignment, run):
        say(line)
