"""One self-contained page on the whole class."""

import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from autograder.files import write_atomically
from autograder.pages.templating import render
from autograder.records.overview import Overview
from autograder.records.reckoning import Line
from autograder.records.standing import Standing
from autograder.records.tasks import Task

BINS = 10
MISTAKES_SHOWN = 15
STRUGGLING = 0.5  # a share of the automatic points


@dataclass
class TaskResults:
    task: Task
    mean: float | None  # once all are marked
    counts: Counter[str]
    unmarked: list[Standing]


def write_report(overview: Overview, out: Path) -> None:
    scored = overview.scored
    scores = [s.score for s in scored if s.score is not None]
    histogram = Counter(
        min(int(BINS * s / (overview.max_score or 1) + 1e-9), BINS - 1) for s in scores
    )
    mistakes = Counter(
        (line.task.title, line.exercise.cause)
        for standing in scored
        for line in _lines(standing).values()
        if line.exercise and line.exercise.cause
        if line.exercise.status not in ("passed", "unattempted")
    )
    tasks = [task for task in overview.rules.tasks if task.points is not None]
    page = render(
        "report.html",
        overview=overview,
        median=statistics.median(scores) if scores else None,
        mean=statistics.mean(scores) if scores else None,
        late=sum(standing.is_late for standing in scored),
        histogram=[histogram[index] for index in range(BINS)],
        results=[_task_results(task, scored) for task in tasks],
        mistakes=mistakes.most_common(MISTAKES_SHOWN),
        struggling=[s for s in scored if _is_struggling(s)],
        missing=[s for s in overview.standings if s.status == "missing"],
    )
    write_atomically(out, page)


def _lines(standing: Standing) -> dict[str, Line]:
    return standing.scored.lines if standing.scored else {}


def _task_results(task: Task, standings: list[Standing]) -> TaskResults:
    lines = [_lines(standing)[task.key] for standing in standings]
    counts = Counter("blank" if _is_blank(line) else line.state for line in lines)
    mean = (
        statistics.mean(line.score for line in lines) if lines and not counts["unmarked"] else None
    )
    return TaskResults(task, mean, counts, [s for s in standings if task in s.unmarked])


def _is_blank(line: Line) -> bool:
    """A written answer gets an automatic 0 only if it was left blank."""
    if line.exercise:
        return line.state == "failed" and line.exercise.status == "unattempted"
    return line.state == "failed" and line.task.written and line.manual is None


def _is_struggling(standing: Standing) -> bool:
    lines = [line for line in _lines(standing).values() if not line.task.written]
    return sum(line.score for line in lines) < STRUGGLING * sum(line.max_score for line in lines)
