"""The instructor's copies of students' pages, to which the report links.

They stay in the course's reports/, wherever the report goes: feedback/ is handed to students.
"""

import os
from pathlib import Path
from urllib.parse import quote

from autograder.files import remove_folder, write_atomically
from autograder.pages.feedback import StudentPages
from autograder.records.ledger import Ledger
from autograder.records.overview import Overview
from autograder.records.tasks import Task


class WorkLinks:
    def __init__(self, ledger: Ledger, report: Path) -> None:
        folder = _folder(ledger).resolve()
        self._first_notebook = ledger.edition.templates[0].name
        if report.resolve().is_relative_to(ledger.course.root.resolve()):  # the two move together
            self._base = quote(Path(os.path.relpath(folder, report.resolve().parent)).as_posix())
        else:
            self._base = folder.as_uri()

    def url(self, student: str, task: Task | None = None) -> str:
        """Of the work that this student handed in or shares, as seen from the report."""
        notebook = task.notebook if task else self._first_notebook
        place = f"#task-{quote(task.name)}" if task else ""
        return f"{self._base}/{quote(student)}/{quote(notebook)}.html{place}"


def write_work_pages(ledger: Ledger, overview: Overview) -> None:
    folder, pages = _folder(ledger), StudentPages(ledger, overview, for_instructor=True)
    remove_folder(folder)
    for standing in overview.handed_in:
        for name, page in pages.of(standing):
            write_atomically(folder / standing.student / name, page)


def _folder(ledger: Ledger) -> Path:
    return ledger.course.root / "reports" / "work" / ledger.assignment
