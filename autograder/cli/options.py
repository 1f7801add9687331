"""What several commands share."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.course import Course

if TYPE_CHECKING:
    from autograder.records.ledger import Ledger

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)

zone_option = click.option(
    "--timezone",
    envvar="COURSE_TIMEZONE",
    metavar="ZONE",
    help="Such as Europe/Berlin. Default: $COURSE_TIMEZONE, else this computer's.",
)
course_option = click.option(
    "--course", "root", type=FOLDER, default=".", help="The course's folder. Default: this one."
)
json_option = click.option("--json", "json_file", type=FILE, help="Also write the results as JSON.")


@contextmanager
def opened(root: Path, assignment: str) -> Iterator["Ledger"]:
    course = Course.open(root)
    from autograder.records.office import open_office

    with open_office(course) as office:
        yield office.ledger(course.require(assignment))


def require_numbers(*values: float | None) -> None:
    if not all(math.isfinite(value or 0) for value in values):
        raise click.UsageError("Give an ordinary number.")


def say(line: str) -> None:
    click.echo(printable(line))


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(f"  ! {line}"), err=True)


def printable(text: str) -> str:
    """Students choose file names and error texts, which must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
