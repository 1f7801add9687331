"""One page on the whole class, in which every name leads to the work."""

import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.files import is_within, write_atomically
from autograder.pages.mistakes import find_mistakes
from autograder.pages.similar import similar_section
from autograder.pages.templating import render
from autograder.pages.work_pages import WorkLinks, write_work_pages
from autograder.records.ledger import Ledger
from autograder.records.overview import Overview
from autograder.records.reckoning import Line, days_late
from autograder.records.standing import Standing
from autograder.records.tasks import Task
from autograder.results import Measure

BINS = 10
MISTAKES_SHOWN = 15
STRUGGLING = 0.5  # a share of the automatic points


@dataclass
class TaskResults:
    task: Task
    mean: float | None  # once all are marked
    counts: Counter[str]
    unmarked: list[Standing]


@dataclass
class ModelResults:
    """The class's models on one kind of problem. Errors are those above the least possible."""

    task: Task
    kind: str
    models: int
    passed: int
    best: float
    median: float
    worst: float


def write_report(ledger: Ledger, overview: Overview, out: Path) -> None:
    _require_private(ledger, out)
    write_work_pages(ledger, overview)
    scored = overview.scored
    scores = [s.score for s in scored if s.score is not None]
    histogram = Counter(
        min(int(BINS * s / (overview.max_score or 1) + 1e-9), BINS - 1) for s in scores
    )
    mistakes = find_mistakes(scored)
    common = [mistake for mistake in mistakes if len(mistake.students) > 1][:MISTAKES_SHOWN]
    tasks = [task for task in overview.rules.tasks if task.points or task.written]
    work_url = WorkLinks(ledger, out).url
    page = render(
        "report.html",
        overview=overview,
        median=statistics.median(scores) if scores else None,
        mean=statistics.mean(scores) if scores else None,
        late={s.student for s in overview.handed_in if _is_late(ledger, s)},
        histogram=[histogram[index] for index in range(BINS)],
        results=[_task_results(task, scored) for task in tasks],
        models=[row for task in tasks for row in _model_results(task, scored)],
        common_mistakes=common,
        rare_mistakes=mistakes[len(common) :],
        work_url=work_url,
        similar=similar_section(ledger, work_url),
        struggling=[s for s in scored if _is_struggling(s)],
        missing=[s for s in overview.standings if s.status == "missing"],
    )
    write_atomically(out, page)


def _require_private(ledger: Ledger, out: Path) -> None:
    course, directory = ledger.course, ledger.course.directory
    for name in (directory.feedback_directory, directory.release_directory, "handouts"):
        if is_within(out, course.root / name):
            raise CourseError(f"Students get what is in {name}/. Put the report somewhere else.")


def _is_late(ledger: Ledger, standing: Standing) -> bool:
    """Also of work that has no score. The LMS's word counts where times cannot tell."""
    attempt, rules = ledger.facts.works[standing.work].current, ledger.rules
    if attempt.time and rules.due:
        return days_late(attempt, ledger.dossier(standing.work).extension, rules) > 0
    return bool(attempt.late)


def _task_results(task: Task, standings: list[Standing]) -> TaskResults:
    lines = [standing.lines[task.key] for standing in standings]
    counts = Counter("blank" if _is_blank(line) else line.state for line in lines)
    mean = (
        statistics.mean(line.score for line in lines) if lines and not counts["unmarked"] else None
    )
    return TaskResults(task, mean, counts, [s for s in standings if task in s.unmarked])


def _model_results(task: Task, standings: list[Standing]) -> list[ModelResults]:
    kinds: dict[str, list[Measure]] = {}
    for standing in standings:
        if exercise := standing.lines[task.key].exercise:
            for kind, measure in exercise.measures.items():
                kinds.setdefault(kind, []).append(measure)
    rows = []
    for kind, measures in kinds.items():
        errors = [measure.excess for measure in measures]
        spread = min(errors), statistics.median(errors), max(errors)
        rows.append(ModelResults(task, kind, len(errors), sum(m.passed for m in measures), *spread))
    return rows


def _is_blank(line: Line) -> bool:
    """A written answer gets an automatic 0 only if it was left blank."""
    if line.exercise:
        return line.state == "failed" and line.exercise.status == "unattempted"
    return line.state == "failed" and line.task.written and line.manual is None


def _is_struggling(standing: Standing) -> bool:
    lines = [line for line in standing.lines.values() if not line.task.written]
    return sum(line.score for line in lines) < STRUGGLING * sum(line.max_score for line in lines)
