"""What grading made of each attempt: a file in `results/`, and a folder of graded notebooks.

The folder of the attempt that formgrader shows is in `autograded/`. Any other waits in `results/`.
All of it can be made again by grading.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder import stored
from autograder.course import Course
from autograder.files import digest_of, move_folder, remove_folder, write_atomically, write_folder
from autograder.records.facts import Grading
from autograder.records.tasks import Task, notebook_of

LABEL = ".graded"  # says which grading a folder belongs to, and out of which points it is


@dataclass
class _File:
    gradings: dict[str, Grading] = field(default_factory=dict)


class Gradings:
    """Of one work."""

    def __init__(self, course: Course, assignment: str, work_id: str) -> None:
        self.path = course.results(assignment) / f"{work_id}.json"
        self.waiting = course.results(assignment) / work_id
        self.autograded = course.autograded(work_id, assignment)
        try:
            self.by_attempt = (stored.read(self.path, _File) or _File()).gradings
        except stored.Damaged:
            self.by_attempt = {}

    @property
    def made_by_another_grader(self) -> bool:
        return self.autograded.is_dir() and not (self.autograded / LABEL).exists()

    def add(self, grading: Grading, files: Mapping[str, bytes]) -> None:
        if files:
            write_folder(self.waiting / grading.attempt, {**files, LABEL: _label_text(grading)})
        self._save(grading)

    def adopt(self, grading: Grading) -> None:
        """Its notebooks are already in `autograded/`."""
        remove_folder(self.waiting / grading.attempt)
        if self.autograded.is_dir():
            write_atomically(self.autograded / LABEL, _label_text(grading))
        self._save(grading)

    def folder(self, grading: Grading) -> Path | None:
        notebooks = {f"{notebook_of(task)}.ipynb" for task in grading.answers}
        for folder in (self.waiting / grading.attempt, self.autograded):
            if _label(folder)[1] == _identity(grading):
                return folder if all((folder / name).exists() for name in notebooks) else None
        return None

    def withdraw(self, grading: Grading) -> None:
        """Empty `autograded/` unless it holds this grading, before the gradebook turns to it."""
        attempt = _label(self.autograded)[0]
        if not self.autograded.exists() or self.folder(grading) == self.autograded:
            return
        if attempt in ("", grading.attempt) or (self.waiting / attempt).exists():
            remove_folder(self.autograded)
        else:
            move_folder(self.autograded, self.waiting / attempt)

    def display(self, grading: Grading, tasks: list[Task]) -> None:
        """Formgrader takes the points that it shows from the notebook, so those are kept current."""
        if not (folder := self.folder(grading)):
            return
        points = {task.key: task.points for task in tasks}
        if _label(folder)[2] != digest_of(points):
            for notebook in {task.notebook for task in tasks}:
                _write_points(folder / f"{notebook}.ipynb", points)
            write_atomically(folder / LABEL, _label_text(grading, digest_of(points)))
        if folder != self.autograded:
            move_folder(folder, self.autograded)

    def _save(self, grading: Grading) -> None:
        self.by_attempt[grading.attempt] = grading
        stored.write(self.path, _File(self.by_attempt))


def _identity(grading: Grading) -> str:
    return digest_of(grading.attempt, sorted(grading.answers.items()))


def _label_text(grading: Grading, points: str = "") -> str:
    return json.dumps([grading.attempt, _identity(grading), points])


def _label(folder: Path) -> list[str]:
    try:
        attempt, identity, points = json.loads((folder / LABEL).read_bytes())
    except (FileNotFoundError, ValueError, TypeError):
        return ["", "", ""]
    return [attempt, identity, points]


def _write_points(path: Path, points: Mapping[str, float | None]) -> None:
    try:
        notebook = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return
    changed = False
    for cell in notebook["cells"]:
        roles = cell["metadata"].get("nbgrader", {})
        key = f"{path.stem}/{roles.get('grade_id')}"
        if "points" in roles and key not in points:
            del cell["metadata"]["nbgrader"]
        elif points.get(key) is not None and roles.get("points") != points[key]:
            roles["points"] = points[key]
        else:
            continue
        changed = True
    if changed:
        write_atomically(path, json.dumps(notebook))
