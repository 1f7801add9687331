"""Running a whole notebook, demonstrations too, as students would: solved, and blank."""

import io
import tempfile
import warnings
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from nbformat import NotebookNode

from autograder.authoring.assignment import Assignment, checked_name, define
from autograder.authoring.blame import blaming
from autograder.authoring.build import student_cells
from autograder.authoring.handout import handed_data
from autograder.authoring.kinds import own_loss
from autograder.authoring.notebooks import student_notebook
from autograder.files import write_atomically
from autograder.names import parse
from lecture_lib.judge.own_problems import WORKED_KEY, parts_for


def rehearse(assignment: Assignment) -> None:
    """In a folder with only the files that are handed out. A failing cell is a `CourseError`."""
    plt.switch_backend("agg")
    files = handed_data(assignment.id, student_cells(assignment), assignment.path.parent)
    blank = student_notebook(assignment).cells
    with tempfile.TemporaryDirectory() as folder, assignment.surroundings.entered(), chdir(folder):
        for name, content in files.items():
            write_atomically(Path(name), content)
        with blaming(assignment.path, f"The solved {assignment.id} stops", "Mend that line."):
            _run(assignment, assignment.cells, solved=True)
        cure = "If it needs an answer `f`, tag the cell `demo` and begin it with `if ready(f):`."
        with blaming(assignment.path, f"The blank {assignment.id} stops", cure):
            _run(assignment, blank, solved=False)


def _run(assignment: Assignment, cells: list[NotebookNode], solved: bool) -> None:
    def worked_loss(key: str) -> Callable[..., float]:
        own = own_loss(assignment, key)
        return partial(own.loss, parts_for(own, WORKED_KEY))

    namespace: dict[str, Any] = {"__name__": "__main__", "display": print}
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        for cell in cells:
            # A cell with IPython's magics is no Python, and needs a kernel.
            if cell.cell_type == "code" and not checked_name(cell) and parse(cell.source):
                define([cell.source], namespace)
                # The checks' data may not be built yet.
                namespace |= {
                    "ready": lambda *_: solved,
                    "hint": lambda *_: None,
                    "own_loss": worked_loss,
                }
                plt.close("all")
