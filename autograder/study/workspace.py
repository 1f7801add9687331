"""A learner's work folder. Nothing in it is ever overwritten."""

import json
import shutil
from pathlib import Path

from autograder.course import TEMPLATES
from autograder.files import write_atomically
from autograder.places import PACKAGED

START_PAGE = "start.ipynb"


def packaged_notebooks() -> list[Path]:
    return sorted((PACKAGED / "notebooks").glob("*.ipynb"))


def fill_workspace(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in packaged_notebooks():
        if not (folder / notebook.name).exists():
            shutil.copyfile(notebook, folder / notebook.name)
        _add_data(notebook.stem, folder)
    if not (folder / START_PAGE).exists():
        write_atomically(folder / START_PAGE, _start_page())


def write_worked_solution(assignment_id: str, folder: Path) -> Path:
    import nbformat

    from autograder.authoring.assignment import find_assignments
    from autograder.authoring.notebooks import worked_notebook

    (assignment,) = find_assignments(PACKAGED / "solutions", (Path(assignment_id).stem,))
    path = folder / "worked" / f"{assignment.id}.ipynb"
    if not path.exists():
        write_atomically(path, nbformat.writes(worked_notebook(assignment)))
    _add_data(assignment.id, path.parent)
    return path


def packaged_data(assignment_id: str) -> dict[str, bytes]:
    from autograder.authoring.handout import handed_data
    from autograder.cells import read_cells

    cells = read_cells((PACKAGED / "notebooks" / f"{assignment_id}.ipynb").read_bytes())
    return handed_data(assignment_id, cells, PACKAGED / "solutions")


def _add_data(assignment_id: str, folder: Path) -> None:
    for name, content in packaged_data(assignment_id).items():
        if not (folder / name).exists():
            write_atomically(folder / name, content)


def _start_page() -> str:
    import jupytext

    from autograder.authoring.notebooks import KERNEL

    links = [
        f"{n}. [{_title(path)}]({path.name})" for n, path in enumerate(packaged_notebooks(), 1)
    ]
    text = (TEMPLATES / "start.md").read_text(encoding="utf-8")
    page = jupytext.reads(text.replace("<!-- assignments -->", "\n".join(links)), fmt="md")
    page.metadata = {"kernelspec": KERNEL}
    return jupytext.writes(page, fmt="ipynb")


def _title(path: Path) -> str:
    heading = "".join(json.loads(path.read_bytes())["cells"][0]["source"]).splitlines()[0]
    return heading.lstrip("#.0123456789 ")
