"""A learner's work folder. Nothing in it is ever overwritten."""

import json
from pathlib import Path

import nbformat

from autograder.cells import given_id, read_cells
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
            write_atomically(folder / notebook.name, nbformat.writes(study_copy(notebook)))
        _add_data(notebook.stem, folder)
    if not (folder / START_PAGE).exists():
        write_atomically(folder / START_PAGE, _start_page())


def study_copy(packaged: Path) -> nbformat.NotebookNode:
    """With links to its neighbours and the start page, which a class's bundle may not hold."""
    notebook, paths = nbformat.read(packaged, as_version=4), packaged_notebooks()
    at = paths.index(packaged)
    links = [f"[← {title_of(path)}]({path.name})" for path in paths[:at][-1:]]
    links.append(f"[Start page]({START_PAGE})")
    links += [f"[{title_of(path)} →]({path.name})" for path in paths[at + 1 :][:1]]
    text = " · ".join(links)
    name = given_id(text)
    top, bottom = (nbformat.v4.new_markdown_cell(text, id=each) for each in (name, f"{name}-"))
    notebook.cells = [top, *notebook.cells, bottom]
    return notebook


def write_worked_solution(assignment_id: str, folder: Path) -> Path:
    from autograder.authoring.assignment import find_assignments
    from autograder.authoring.notebooks import worked_notebook

    (assignment,) = find_assignments(PACKAGED / "solutions", (Path(assignment_id).stem,))
    path = folder / "worked" / f"{assignment.id}.ipynb"
    if not path.exists():
        worked = worked_notebook(assignment)
        banner = (
            f"> **This is the worked solution.** Your own work is in [{path.name}](../{path.name})."
        )
        worked.cells[0].source = f"{banner}\n\n{worked.cells[0].source}"
        write_atomically(path, nbformat.writes(worked))
    _add_data(assignment.id, path.parent)
    return path


def packaged_data(assignment_id: str) -> dict[str, bytes]:
    from autograder.authoring.handout import handed_data

    cells = read_cells((PACKAGED / "notebooks" / f"{assignment_id}.ipynb").read_bytes())
    return handed_data(assignment_id, cells, PACKAGED / "solutions")


def _add_data(assignment_id: str, folder: Path) -> None:
    for name, content in packaged_data(assignment_id).items():
        if not (folder / name).exists():
            write_atomically(folder / name, content)


def _start_page() -> str:
    import jupytext

    from autograder.authoring.notebooks import KERNEL

    page = jupytext.reads((TEMPLATES / "start.md").read_text(encoding="utf-8"), fmt="md")
    page.metadata = {"kernelspec": KERNEL}
    return jupytext.writes(page, fmt="ipynb")


def title_of(path: Path) -> str:
    heading = "".join(json.loads(path.read_bytes())["cells"][0]["source"]).splitlines()[0]
    return heading.lstrip("#.0123456789 ")
