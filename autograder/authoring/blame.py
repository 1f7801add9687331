"""Turning an exception in an author's code into an error that names the place."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.authoring.library import LESSONS
from autograder.errors import CourseError
from autograder.files import read_text

CELL_FILE = "<cell {}>"
STUB = "raise NotImplementedError()"  # nbgrader wrote it, and the fault is with its caller


@contextmanager
def blaming(source: Path, doing: str, cure: str) -> Iterator[None]:
    try:
        yield
    except (CourseError, FileNotFoundError):  # a missing data file has an error of its own
        raise
    except Exception as error:
        said = error.msg if isinstance(error, SyntaxError) else str(error)
        place = _place(source, error)
        if isinstance(error, ImportError) and LESSONS.rstrip(".") in said:
            said = said.partition(" (")[0]
            cure = "A lesson is a file in solutions/lessons/. Add it, or correct the name."
        raise CourseError(f"{doing}: {type(error).__name__}: {said}\n{place}{cure}") from error


def _place(source: Path, error: Exception) -> str:
    """The innermost line that the author wrote."""
    frames = [(f.filename, f.lineno, f.line) for f in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno, (error.text or "").strip()))
    lines = [line.strip() for line in read_text(source).splitlines()]
    for file, number, line in reversed(frames):
        if line == STUB:
            continue
        if file.startswith(CELL_FILE[:6]):
            where = f"{source}, line {lines.index(line) + 1}: " if line in lines else ""
            return f"  {where}{line}\n"
        if Path(file).is_absolute() and Path(file).is_relative_to(source.resolve().parent):
            return f"  {file}, line {number}: {line}\n"
    return ""
