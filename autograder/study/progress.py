"""How far a learner is, for `course status` and the start page."""

import json
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat

from autograder.cells import read_cells
from autograder.files import digest_of, write_atomically
from autograder.settings import Limits
from autograder.study.editions import steps_of, written_answers
from autograder.study.nearby import files_near
from autograder.study.own_marks import own_mark
from autograder.study.workspace import START_PAGE, packaged_notebooks, title_of
from lecture_lib import messages
from lecture_lib.lab import PRIVATE

PROGRESS_CELL = "from autograder.study.progress import show_progress\n\nshow_progress()"
THE_END = "**You have reached the end of the course.**"
BAR = 10  # characters


@dataclass
class Tally:
    """What the grader makes of one notebook."""

    failure: str = ""
    started: bool = False
    score: float = 0
    max_score: float = 0
    statuses: dict[str, str] = field(default_factory=dict)  # of the exercises that carry points
    written: dict[str, str] = field(default_factory=dict)


@dataclass
class Progress:
    packaged: Path
    graded: Tally
    marks: dict[str, dict[str, float]]  # by question, of those that the learner has marked

    @property
    def to_do(self) -> list[str]:
        """Exercises first."""
        graded = self.graded
        exercises = [name for name, status in graded.statuses.items() if status != "passed"]
        return exercises + [name for name, text in graded.written.items() if not text]

    @property
    def to_review(self) -> list[str]:
        tried = ("partial", "failed", "timeout")
        exercises = [name for name, status in self.graded.statuses.items() if status in tried]
        return exercises + [name for name, m in self.marks.items() if m["points"] < m["out_of"]]

    @property
    def on_questions(self) -> str:
        written, marks = self.graded.written, self.marks.values()
        text = f"{sum(map(bool, written.values()))} of {len(written)} questions answered"
        points = f"{sum(m['points'] for m in marks):g} of {sum(m['out_of'] for m in marks):g}"
        return f"{text} (self-marked {points})" if marks else text


def progress_in(folder: Path) -> list[Progress]:
    found = []
    with ExitStack() as at_the_end:
        for packaged in packaged_notebooks():
            graded = _tally(folder / packaged.name, packaged, at_the_end)
            marks = {name: own_mark(folder, name, text) for name, text in graded.written.items()}
            found.append(Progress(packaged, graded, {name: m for name, m in marks.items() if m}))
    return found


class _NotGraded(Exception):
    """Never remembered, since the cause may lie outside the code, as in outputs too large."""


def _tally(path: Path, packaged: Path, at_the_end: ExitStack) -> Tally:
    """A notebook is run again only when its code, a file that it names or the course has changed."""
    if not path.exists():
        return Tally()
    edition = version("classifier-course"), packaged.read_bytes()
    try:
        digest, own_code, written = _remembered(
            path, "cells", (*edition, path.read_bytes()), lambda: _read(path, packaged)
        )
        files = files_near(path, own_code, Limits())
        state = (*edition, digest, list(files), *files.values())
        tally = Tally(**_remembered(path, "run", state, lambda: asdict(_run(path, at_the_end))))
    except _NotGraded as failure:
        return Tally(str(failure))
    return replace(tally, written=written) if tally.started else tally


def _remembered(path: Path, step: str, state: tuple[Any, ...], work: Callable[[], Any]) -> Any:
    stored, key = path.parent / PRIVATE / "progress" / f"{path.stem}.{step}.json", digest_of(*state)
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads(stored.read_bytes())[key]
    result = work()
    with suppress(OSError):
        write_atomically(stored, json.dumps({key: result}))
    return result


def _read(path: Path, packaged: Path) -> tuple[str, str, dict[str, str]]:
    """A digest of all that bears on a run, the learner's own code, and the written answers."""
    try:
        steps = steps_of(path, packaged)
    except ValueError as error:
        raise _NotGraded(f"{path.name} {error}.") from error
    code = [step for step in steps if step.cell.kind == "code"]
    is_started = any(step.is_own and step.cell.text for step in steps)
    digest = digest_of(is_started, [(s.slot, s.run, s.is_own, s.cell.source) for s in code])
    own_code = "\n".join(step.cell.source for step in code if step.is_own)
    return digest, own_code, written_answers(steps)


def _run(path: Path, at_the_end: ExitStack) -> Tally:
    # These take longer to import than all the rest of `course status`.
    from autograder.grading.submission import release_launcher
    from autograder.study.own_work import grade_own

    at_the_end.callback(release_launcher)
    work = grade_own(path, score_only=True)
    result = work.result
    if result.failure:
        raise _NotGraded(result.failure)
    if not work.started:
        return Tally()
    statuses = {name: e.status for name, e in result.exercises.items() if e.max_score}
    return Tally("", True, result.score or 0, result.max_score, statuses)


def progress_table(folder: Path) -> str:
    rows = ["| Assignment | Automatic points | Written | To review |", "|:--|:--|:--|:--|"]
    begun, to_begin = list[str](), list[str]()
    for each in progress_in(folder):
        graded, name = each.graded, each.packaged.name
        link, places = f"[{title_of(each.packaged)}]({name})", _places(each.packaged)
        if graded.started:
            full = round(BAR * graded.score / graded.max_score)
            bar = "█" * full + "░" * (BAR - full)
            points = f"{bar} {graded.score:g}&nbsp;of&nbsp;{graded.max_score:g}"
            review = ", ".join(places[task] for task in each.to_review)
            rows.append(f"| {link} | {points} | {each.on_questions} | {review} |")
            begun += [f"{places[task]} in {link}" for task in each.to_do[:1]]
            to_begin = []  # one that was skipped is not asked for
        else:
            rows.append(f"| {link} | {'cannot be read' if graded.failure else 'not started'} | | |")
            to_begin.append(f"[begin {title_of(each.packaged)}]({name})")
    next_step = next(iter(begun + to_begin), "")
    return "\n".join([f"**Next step:** {next_step}" if next_step else THE_END, "", *rows])


def _places(packaged: Path) -> dict[str, str]:
    """A link to each task. The notebook's points table has them, in the order of its cells."""
    cells = read_cells(packaged.read_bytes())
    links = re.findall(r"\| \[(.+?)\]\((#\S*)\) \|", cells[0].source)
    tasks = [cell.grade_id for cell in cells if cell.points]
    return {task: f"[{text}]({packaged.name}{at})" for task, (text, at) in zip(tasks, links)}


def show_progress() -> None:
    messages.show_markdown(progress_table(Path()))


def refresh_start_page(folder: Path) -> None:
    """Only its progress cell is touched, and is added if the page is from an earlier release."""
    path = folder / START_PAGE
    try:
        page = nbformat.read(path, as_version=4)
    except ValueError:
        return
    cell = next((cell for cell in page.cells if cell.source == PROGRESS_CELL), None)
    if cell is None:
        page.cells.insert(1, cell := nbformat.v4.new_code_cell(PROGRESS_CELL))
    shown = {"text/markdown": progress_table(folder)}
    cell.outputs = [nbformat.v4.new_output("display_data", data=shown)]
    write_atomically(path, nbformat.writes(page))
