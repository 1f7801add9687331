"""`course demo`."""

from pathlib import Path

import click

from autograder.cli.classroom import import_
from autograder.cli.grade import grade
from autograder.cli.options import FOLDER, say
from autograder.cli.returning import export, feedback, report

STUDENTS = 30


@click.command()
@click.argument("folder", type=FOLDER, default="demo-course")
@click.pass_context
def demo(ctx: click.Context, folder: Path) -> None:
    """Import, grade and report on a made-up class."""
    from autograder.classroom.demo import DOWNLOAD, GRADEBOOK, make_demo
    from autograder.sandbox.launcher import can_confine

    _, assignment = make_demo(folder, STUDENTS)

    def step(command: click.Command, shown: str = "", **options: object) -> None:
        click.secho(f"\n$ course {command.name} {assignment} {shown}".rstrip(), bold=True)
        ctx.invoke(command, assignment=assignment, root=folder, **options)

    say(f"Made a course in {folder}, with a Canvas download from {STUDENTS} made-up students.")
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
