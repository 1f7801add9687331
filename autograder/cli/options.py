"""What several commands share."""

from pathlib import Path

import click

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)

course_option = click.option(
    "--course", "root", type=FOLDER, default=".", help="The course's folder. Default: this one."
)
json_option = click.option("--json", "json_file", type=FILE, help="Also write the results as JSON.")


def printable(text: str) -> str:
    """Students choose file names and error texts, which must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
