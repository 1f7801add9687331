"""Refusing a source in which a slip of the pen would hand an answer to the students."""

import ast
import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from nbformat import NotebookNode, ValidationError

from autograder.authoring.answer_cells import STARTER, read_answer_cell
from autograder.cells import DEMO_TAG
from autograder.errors import CourseError
from autograder.files import read_text

HIDING_TAG = re.compile(
    "hid|remove|solution|answer|question|instructor|teacher|private|secret|mark|dem", re.I
)
BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
QUESTION_HEADER = '`# %% [markdown] question="name" points=2`'
# Jupytext and JupyterLab write these of their own accord.
EDITOR_KEYS = re.compile(
    r"lines_to_\w+|cell_marker|cell_depth|language|magic_args|title"
    r"|editable|deletable|slideshow|jupyter|collapsed|scrolled|jp-\w+"
)
HEADER = re.compile(r"\s*#\s*(%%+(\s|$)|(<codecell>|In\[[0-9 ]*\]:?)\s*$)")
BROKEN_HEADER = re.compile(
    r"[#%\s]*(\[(markdown|md|raw)\](?![(\[:])|(\[\w+\]\s*)?(\w+=\S+\s+)*(question|points)=)", re.I
)
TELLING_TITLE = re.compile(r"question|answer|solution|\d\s*points?|points?\W*\d|[=\[]", re.I)
MARKING_NOTES = re.compile(r"(^\W*|[*_])(?i:marking( \w+)?)[*_]*\s*:|\bMarking:|MARK SCHEME")
REGION_MARKER = re.compile(r"(BEGIN|END)[ _-]*SOLUTION|^\s*##+\s*(BEGIN|END)\b")
STARTER_MARKER = re.compile(r"^\s*#+\s*(BEGIN|END)[ _-]*STARTER\W*$", re.I)

Fault = tuple[int, str]  # a line's number, and what is wrong with it and how to mend it


@dataclass(frozen=True)
class PlacedCell:
    cell: NotebookNode
    header: int  # the number of its `# %%` line
    lines: list[tuple[int, str]]  # those that are not blank, with their numbers in the file

    @property
    def is_code(self) -> bool:
        return bool(self.cell.cell_type == "code")


def read_source(path: Path) -> list[NotebookNode]:
    """The cells of a source in the percent format. Its first fault is a `CourseError`."""
    text = read_text(path)
    lines = text.splitlines()

    def refuse(faults: Iterator[Fault]) -> None:
        for number, fault in faults:
            raise CourseError(f"{path}, line {number}: {fault}\n  {lines[number - 1].strip()}")

    try:
        cells = _cells(text)
    except ValidationError:
        refuse(_unreadable_headers(lines))
        raise
    refuse(_cell_faults(cells, lines))
    return cells


def _cells(text: str) -> list[NotebookNode]:
    import jupytext  # it brings a Jupyter server with it

    return jupytext.reads(text, fmt="py:percent").cells


def _unreadable_headers(lines: list[str]) -> Iterator[Fault]:
    for number, line in enumerate(lines, 1):
        try:
            _cells(line if HEADER.match(line) else "")
        except ValidationError as error:
            yield number, f'{error.message}. Remove that, or write tags as `tags=["{DEMO_TAG}"]`.'


def _cell_faults(cells: list[NotebookNode], lines: list[str]) -> Iterator[Fault]:
    questions: set[str] = set()
    for placed in _placed(cells, lines):
        yield from _header_faults(placed)
        yield from _question_faults(placed, questions)
        yield from _marker_faults(placed)
        yield from _starter_faults(placed)
        yield from _stray_note_faults(placed)


def _placed(cells: list[NotebookNode], lines: list[str]) -> Iterator[PlacedCell]:
    """Jupytext keeps no line numbers, so each cell's lines are found again in order."""
    passed = 0
    for position, cell in enumerate(cells):
        own = [line for line in cell.source.splitlines() if line.strip()]
        header = next((n for n in range(passed, len(lines)) if HEADER.match(lines[n])), len(lines))
        if position == 0 and own and any(own[0].strip() in line for line in lines[:header]):
            header = 0  # the first cell needs no header
        else:
            passed = header + 1
        numbered = []
        for line in own:
            later = (n + 1 for n in range(passed, len(lines)) if line.strip() in lines[n])
            passed = next(later, passed)
            numbered.append((min(passed, len(lines)), line))
        yield PlacedCell(cell, min(header + 1, len(lines)), numbered)


def _header_faults(placed: PlacedCell) -> Iterator[Fault]:
    metadata = placed.cell.metadata
    known = ("question", "points", "tags")
    unknown = [key for key in metadata if key not in known and not EDITOR_KEYS.fullmatch(key)]
    if unknown or ("question" not in metadata and TELLING_TITLE.search(metadata.get("title", ""))):
        yield (
            placed.header,
            "This header is not understood, so students would get the cell as it stands. A "
            f"written answer begins {QUESTION_HEADER}, quotes included, and a demonstration "
            f'`# %% tags=["{DEMO_TAG}"]`.',
        )
    if any(tag != DEMO_TAG and HIDING_TAG.search(tag) for tag in metadata.get("tags", [])):
        yield (
            placed.header,
            f'No tag hides a cell from students. Write `tags=["{DEMO_TAG}"]` for a demonstration '
            f"or {QUESTION_HEADER} for a written answer, or remove the tag.",
        )


def _question_faults(placed: PlacedCell, taken: set[str]) -> Iterator[Fault]:
    metadata = placed.cell.metadata
    if "question" not in metadata and "points" not in metadata:
        return
    name, points = metadata.get("question"), metadata.get("points")
    if placed.cell.cell_type != "markdown":
        need = f"to be a markdown cell, and this is a {placed.cell.cell_type} cell"
    elif not isinstance(name, str) or not re.fullmatch(r"\w+", name) or name in taken:
        need = "a one-word name of its own, in quotes"
    elif type(points) not in (int, float) or not 0 <= points < math.inf:
        need = "points, as a number without quotes"
    else:
        taken.add(name)
        return
    yield placed.header, f"A written answer needs {need}. Write {QUESTION_HEADER}."


def _marker_faults(placed: PlacedCell) -> Iterator[Fault]:
    markers = [(n, line) for n, line in placed.lines if _looks_like_marker(line, placed.is_code)]
    if not markers:
        return
    first = markers[0][0]
    if not placed.is_code:
        yield (
            first,
            "Solution markers work only in a code cell. Remove them. A written answer is a whole "
            f"cell that begins {QUESTION_HEADER}.",
        )
    if DEMO_TAG in placed.cell.metadata.get("tags", []):
        yield first, "A demonstration cannot hold a solution. Remove the markers or the tag."
    for (number, line), expected in zip(markers, itertools.cycle((BEGIN, END))):
        if line.lstrip(" ") != expected:
            yield number, f"Write exactly `{expected}` here, with nothing after it."
    if len(markers) % 2:
        yield (
            markers[-1][0],
            f"This solution is never closed. Add `{END}` below it, in the same cell.",
        )
    try:
        read_answer_cell(placed.cell.source)
    except SyntaxError as error:
        number = placed.header + (error.lineno or 1)
        yield min(number, placed.lines[-1][0]), f"Mend this answer's syntax: {error.msg}."
    except ValueError as error:
        yield first, str(error)


def _starter_faults(placed: PlacedCell) -> Iterator[Fault]:
    markers = [number for number, line in placed.lines if STARTER_MARKER.match(line)]
    if not markers:
        return
    source = placed.cell.source
    answer, region = read_answer_cell(source) if placed.is_code else None, STARTER.search(source)
    if not answer or answer.kind != "function":
        yield markers[0], "Only the answer cell of a function can hold a starter. Remove it."
    elif not (
        region
        and len(markers) == 2
        and answer.starter.strip()
        and source.startswith(region[1] + BEGIN, region.end())
    ):
        yield (
            markers[0],
            "Write one starter: `### BEGIN STARTER`, lines that each begin with `# `, and "
            f"`### END STARTER`, directly above `{BEGIN}` and indented as it is.",
        )
    else:
        try:
            ast.parse(answer.holding(answer.starter))
        except SyntaxError as error:
            yield markers[0], f"This starter would stop Run All. Mend its syntax: {error.msg}."


def _looks_like_marker(line: str, in_code: bool) -> bool:
    if STARTER_MARKER.match(line):
        return False
    if REGION_MARKER.search(line):
        return True
    words = re.findall(r"[a-z]+", line.lower())
    set_apart = line.lstrip().startswith("#") or (line.isupper() and not in_code)
    return (
        set_apart
        and len(words) == 2
        and any(_resembles(word, "solution") for word in words)
        and any(_resembles(word, verb) for word in words for verb in ("begin", "start", "end"))
    )


def _resembles(word: str, meant: str) -> bool:
    return abs(len(word) - len(meant)) <= 1 and SequenceMatcher(None, word, meant).ratio() > 0.65


def _stray_note_faults(placed: PlacedCell) -> Iterator[Fault]:
    hidden = "question" in placed.cell.metadata
    for number, line in placed.lines:
        if line.strip() in (BEGIN, END):
            hidden = line.strip() == BEGIN
        is_prose = not placed.is_code or line.lstrip().startswith("#")
        if is_prose and BROKEN_HEADER.match(line):
            yield (
                number,
                "This does not start a new cell. Begin it with `# %% `, spaces included, as in "
                f"{QUESTION_HEADER}.",
            )
        if not hidden and (is_prose or "*Marking" in line) and MARKING_NOTES.search(line):
            yield (
                number,
                "Students would get these marking notes. Keep them with the model answer, in one "
                f"cell that begins {QUESTION_HEADER}.",
            )
