"""The `course` command. Each command imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import os
import sys
import sysconfig
from typing import Any

import click

from autograder.cli import (
    author,
    canvas,
    classroom,
    demo,
    grade,
    lateness,
    mark,
    people,
    returning,
    scores,
    similar,
    study,
)
from autograder.errors import CourseError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order below, not that of the alphabet."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (CourseError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=Commands,
    commands=[
        *(study.lab, study.check, study.status, study.solution, study.update),
        *(author.init, author.build, author.audit),
        *(grade.grade, mark.mark, classroom.bundle, classroom.import_),
        *(returning.feedback, returning.report, returning.export),
        *(classroom.gradescope, demo.demo, similar.similar, canvas.canvas, returning.term),
        *(people.roster, people.drop, people.group, people.credit),
        *(lateness.due, lateness.extend, lateness.late, lateness.attempts),
        *(scores.score, scores.settle),
    ],
)
@click.version_option(package_name="classifier-course")
def main() -> None:
    """Study, teach and grade the course on linear and kernel classifiers."""
    # Searching the imports for rubbish would take a tenth of the start-up, and as long at the end.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # into a pipe, Windows writes a legacy code page
        sys.stdout.reconfigure(errors="backslashreplace")
    # nbgrader runs `alembic` by name, and the start page `course`, even if no venv is activated.
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep)[:1]:
        os.environ["PATH"] = scripts + os.pathsep + path
