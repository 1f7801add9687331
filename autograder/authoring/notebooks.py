"""The three notebooks made from one source: the instructor's, the student's and the worked one."""

import copy
import hashlib
import re
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from autograder.authoring.answer_cells import STARTER
from autograder.authoring.assignment import Assignment, answered_name, checked_name
from autograder.authoring.folding import REVEAL_TAG, folded_explanation, with_folded_options
from autograder.cells import given_id

POINTS_TABLE = "<!-- points -->"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
# Rebinding `check` leaves the cell with a single result, and undoes any tampering with the name.
HIDDEN_TEST = """\
### BEGIN HIDDEN TESTS
from autograder.hidden import hidden_check
check = hidden_check({assignment!r}, {exercise!r})
### END HIDDEN TESTS
{call}"""


def hidden_test(assignment: Assignment, name: str) -> str:
    return HIDDEN_TEST.format(
        assignment=assignment.id, exercise=name, call=assignment.check_call(name)
    )


def instructor_notebook(assignment: Assignment) -> NotebookNode:
    """nbgrader's source version: answers, starters, hidden tests and its cell metadata."""
    notebook = worked_notebook(assignment)
    for cell, authored in zip(notebook.cells, assignment.cells):
        if name := answered_name(cell):
            _give_role(cell, f"{name}_answer", solution=True)
            cell.source = authored.source
            if assignment.answers[name].kind == "variable":
                cell.metadata["course"] = {"variable": name}
        elif name := checked_name(cell):
            _give_role(cell, name, points=assignment.exercises[name].points)
            cell.source = hidden_test(assignment, name)
        elif name := authored.metadata.get("question"):
            _give_role(cell, name, solution=True, points=authored.metadata["points"])
    return notebook


def student_notebook(assignment: Assignment) -> NotebookNode:
    from traitlets.config import Config

    from autograder.authoring.releasing import release

    return nbformat.reads(release(instructor_notebook(assignment), Config())[0], as_version=4)


def worked_notebook(assignment: Assignment) -> NotebookNode:
    """The answers with the visible checks only."""
    cells = copy.deepcopy(assignment.cells)
    taken: set[str] = set()
    for cell in cells:
        if cell.cell_type == "markdown" and "question" not in cell.metadata:
            cell.source = with_folded_options(cell.source)
            if REVEAL_TAG in cell.metadata.get("tags", []):
                cell.source = folded_explanation(cell.source)
        cell.id = _cell_id(cell, taken)
        if POINTS_TABLE in cell.source:
            cell.source = cell.source.replace(POINTS_TABLE, _points_table(assignment))
        elif name := checked_name(cell):
            cell.source = assignment.check_call(name)
        elif answered_name(cell):
            cell.source = STARTER.sub("", cell.source)
        cell.metadata = {"tags": cell.metadata["tags"]} if "tags" in cell.metadata else {}
    metadata = {
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
        "course": {"assignment": assignment.id},
    }
    return nbformat.v4.new_notebook(cells=cells, metadata=nbformat.from_dict(metadata))


def _cell_id(cell: NotebookNode, taken: set[str]) -> str:
    """Stable from build to build, because graders find answers by it."""
    if name := answered_name(cell):
        cell_id = f"answer-{name}"
    elif name := checked_name(cell):
        cell_id = f"check-{name}"
    elif name := cell.metadata.get("question"):
        cell_id = f"question-{name}"
    else:
        cell_id = given_id(cell.source)
    while cell_id in taken:
        cell_id += "-"
    taken.add(cell_id)
    return cell_id


def _give_role(
    cell: NotebookNode, grade_id: str, solution: bool = False, points: float | None = None
) -> None:
    cell.metadata["nbgrader"] = {
        "schema_version": 3,
        "grade_id": grade_id,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
    } | ({} if points is None else {"points": points})


def _points_table(assignment: Assignment) -> str:
    rows, section, heading, questions = [], "", "", 0
    for cell in assignment.cells:
        if cell.cell_type == "markdown" and "question" not in cell.metadata:
            for level, heading in re.findall(r"^(##+) (.+)", cell.source, re.MULTILINE):
                section = heading if level == "##" else section
        if (name := checked_name(cell)) and assignment.exercises[name].points:
            rows.append((section, _linked(name, heading), assignment.exercises[name].points))
        elif "question" in cell.metadata:
            questions += 1
            task = _linked(f"Question {questions} (written)", heading)
            rows.append((section, task, cell.metadata.get("points", 0)))
    lines = ["| Section | Task | Points |", "|:--|:--|--:|"]
    lines += [f"| {section} | {task} | {points:g} |" for section, task, points in rows]
    return "\n".join([*lines, f"| | **Total** | **{sum(row[2] for row in rows):g}** |"])


def _linked(text: str, heading: str) -> str:
    """Jupyter names a heading after its words."""
    anchor = quote(heading.replace("`", "").strip().replace(" ", "-"), safe=":,")
    return f"[{text}](#{anchor})" if heading else text


def sealed_text(notebook: NotebookNode) -> str:
    """The notebook as a file, with a digest of its cells by which later edits are noticed."""
    notebook.metadata.course["digest"] = _digest(notebook)
    return nbformat.writes(notebook) + "\n"


def was_edited(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        notebook = nbformat.read(path, as_version=4)
    except ValueError:
        return True
    return notebook.metadata.get("course", {}).get("digest") != _digest(notebook)


def _digest(notebook: NotebookNode) -> str:
    cells = [
        (cell.source, cell.metadata.get("nbgrader", {}).get("points")) for cell in notebook.cells
    ]
    filled = [(source, points) for source, points in cells if source.strip()]
    return hashlib.sha256(repr(filled).encode()).hexdigest()[:16]
