"""A made-up class, as Canvas would hand it over: a download and a gradebook export."""

import csv
import io
import itertools
import json
import random
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from autograder.archives import write_zip
from autograder.authoring.assignment import find_assignments
from autograder.classroom.building import build_course, init_course
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.places import PACKAGED
from autograder.samples import filled_in, typical_answers, with_own_keys
from autograder.wording import slug

DOWNLOAD, GRADEBOOK = "demo-submissions.zip", "demo-gradebook.csv"
FIRST_NAMES = "Ada Bo Chloé Dev Emeka Farah Gus Hana Iñigo Jun Kofi Lena Mei Nils Olga"
LAST_NAMES = (
    "Example Sample Placeholder Madeup Pretend Fictional Nobody Imaginary Invented Standin Mock "
    "Specimen Unreal Notional Fabled Mythical Dummy Supposed Phantom Makebelieve Hypothetical "
    "Figment Storybook"
)
WRITTEN = (
    "This is a made-up answer. The slope of $\\log(1 + e^{-z})$ stays near $-1$ when $z \\ll 0$.",
    "This is a made-up answer. I think it has to do with the size of the gradient.",
    "",
)


def make_demo(folder: Path, size: int) -> tuple[Course, str]:
    """A course with the first assignment after the primer, and the class's two files in it."""
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty. Name a new folder for the made-up class.")
    packaged = find_assignments(PACKAGED / "solutions")
    assignment = next(each.id for each in packaged if not each.id.startswith("00"))
    course = init_course(folder, (assignment,))
    build_course(course, (assignment,))
    write_class(course, assignment, size)
    return course, assignment


def write_class(course: Course, assignment_id: str, size: int) -> None:
    [assignment] = find_assignments(course.solutions, (assignment_id,))
    name = f"{assignment_id}.ipynb"
    blank = nbformat.read(course.release(assignment_id) / name, as_version=4)
    rng = random.Random(0)
    people = zip(itertools.cycle(FIRST_NAMES.split()), itertools.cycle(LAST_NAMES.split()))
    files = {"notes-from-the-ta.txt": b"A file that belongs to no student.\n"}
    rows = [
        ["Student", "ID", "Section", f"{assignment_id} (1)"],
        ["Points Possible", "", "", "100.00"],
    ]
    for index, (first, last) in enumerate(itertools.islice(people, size + 1)):
        user = 1001 + index
        rows.append([f"{last}, {first}", str(user), "Demo", ""])
        if index == size:  # hands in nothing
            break
        answers = typical_answers(assignment, rng, skill=rng.uniform(0.45, 1))
        if index != 3:  # who copies the worked notebook's key and answer
            answers = with_own_keys(assignment, answers, str(user))
        notebook = filled_in(blank, assignment, answers, rng.choice(WRITTEN))
        prefix = f"{slug(last + first)}{'_LATE' * (index == 11)}_{user}"
        if index == 9:  # also hands in the blank notebook
            files[f"{prefix}_{50000 + index}_blank.ipynb"] = json.dumps(blank).encode()
        damage = DAMAGE.get(index % 30, lambda notebook: None)
        file, content = damage(notebook) or (name, json.dumps(notebook).encode())
        files[f"{prefix}_{60000 + index}_{file}"] = content
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_zip(course.root / DOWNLOAD, files)
    write_atomically(course.root / GRADEBOOK, text.getvalue())


def _first(notebook: NotebookNode, kind: str) -> int:
    return next(index for index, cell in enumerate(notebook.cells) if cell.id.startswith(kind))


def _duplicate_an_answer(notebook: NotebookNode) -> None:
    index = _first(notebook, "answer-")
    notebook.cells.insert(index, notebook.cells[index])


def _delete_a_test(notebook: NotebookNode) -> None:
    del notebook.cells[_first(notebook, "check-")]


def _strip_metadata(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        cell.metadata = {}


def _break_the_syntax(notebook: NotebookNode) -> None:
    notebook.cells[_first(notebook, "answer-")].source += " +"


# Each changes the notebook, or returns the name and content of a file to hand in for it.
DAMAGE: dict[int, Callable[[NotebookNode], tuple[str, bytes] | None]] = {
    2: _duplicate_an_answer,
    4: _delete_a_test,
    6: _strip_metadata,
    8: _break_the_syntax,
    10: lambda notebook: ("Copy of homework (1).ipynb", json.dumps(notebook).encode()),
    12: lambda notebook: ("homework.pdf", b"%PDF-1.7\n"),
    14: lambda notebook: ("homework.ipynb", json.dumps(notebook).encode()[:2000]),
}
