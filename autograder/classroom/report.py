"""One self-contained page on the whole class."""

import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.marks import ClassMarks, Standing
from autograder.classroom.tasks import Task, list_tasks, released_notebooks
from autograder.classroom.templating import render
from autograder.course import Course
from autograder.files import write_atomically

BINS = 10
MISTAKES_SHOWN = 15
STRUGGLING = 0.5  # a share of the automatic points


@dataclass
class TaskResults:
    task: Task
    max_score: float
    mean: float | None  # once all are marked
    counts: Counter[str]
    unmarked: list[Standing]


def write_report(course: Course, marks: ClassMarks, out: Path) -> None:
    tasks = list_tasks(released_notebooks(course, marks.assignment))
    scores = [s.score for s in marks.standings if s.score is not None]
    histogram = Counter(
        min(int(BINS * s / (marks.max_score or 1) + 1e-9), BINS - 1) for s in scores
    )
    mistakes = Counter(
        (name, exercise.cause)
        for standing in marks.scored
        if standing.result
        for name, exercise in standing.result.exercises.items()
        if exercise.cause and exercise.status not in ("passed", "unattempted")
    )
    page = render(
        "report.html",
        marks=marks,
        median=statistics.median(scores) if scores else None,
        mean=statistics.mean(scores) if scores else None,
        histogram=[histogram[index] for index in range(BINS)],
        results=[_task_results(task, marks.scored) for task in tasks],
        mistakes=mistakes.most_common(MISTAKES_SHOWN),
        struggling=[s for s in marks.scored if _is_struggling(s, tasks)],
        missing=[s for s in marks.standings if s.status == "missing"],
    )
    write_atomically(out, page)


def _task_results(task: Task, standings: list[Standing]) -> TaskResults:
    found = [(s, s.marks[task.cell]) for s in standings if task.cell in s.marks]
    counts: Counter[str] = Counter()
    for standing, mark in found:
        exercise = standing.result and standing.result.exercises.get(task.name)
        # A written answer gets an automatic 0 only if it was left blank.
        blank = exercise.status == "unattempted" if exercise else task.written and not mark.by_hand
        counts["blank" if blank and mark.state == "failed" else mark.state] += 1
    return TaskResults(
        task,
        max((mark.max_score for _, mark in found), default=0),
        statistics.mean(m.score for _, m in found) if found and not counts["unmarked"] else None,
        counts,
        [standing for standing, mark in found if mark.unmarked],
    )


def _is_struggling(standing: Standing, tasks: list[Task]) -> bool:
    marks = [standing.marks[t.cell] for t in tasks if not t.written and t.cell in standing.marks]
    return sum(mark.score for mark in marks) < STRUGGLING * sum(mark.max_score for mark in marks)
