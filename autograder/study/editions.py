"""Carrying a learner's work from the edition in which they began a notebook into today's."""

import json
import re
from dataclasses import replace
from itertools import count
from pathlib import Path

import nbformat

from autograder.cells import Cell, given_id, read_cells
from autograder.files import write_atomically
from autograder.grading.rebuild import rebuild
from autograder.grading.steps import Step
from autograder.grading.template import Template
from autograder.study.workspace import packaged_notebooks, study_copy

OUR_ID = re.compile(r"([0-9a-f]{10})-*")
EARLIER = "earlier"  # the folder in which the old files are kept
FEWEST_WORDS = 10  # different ones, in a written answer


def with_its_edition(template: Template, cells: list[Cell]) -> Template:
    """So that the text and demonstrations of an earlier edition are not taken for the learner's."""
    current = {cell.text for cell in template.cells}
    return replace(template, earlier=[c for c in cells if _is_ours(c) and c.text not in current])


def _is_ours(cell: Cell) -> bool:
    """A given cell's id is the digest of its text, apart from the one with the points table."""
    found = OUR_ID.fullmatch(cell.id)
    is_intact = found and found[1] == given_id(cell.source)
    return bool(is_intact or (found and "| Section | Task | Points |" in cell.source))


def steps_of(path: Path, packaged: Path) -> list[Step]:
    """The learner's cells, each with the cell of today's edition that it stands for."""
    cells = read_cells(path.read_bytes())
    template = Template(packaged.stem, read_cells(packaged.read_bytes()))
    return rebuild(cells, with_its_edition(template, cells), judged=False).steps


def written_answers(steps: list[Step]) -> dict[str, str]:
    """For each question, or "" if there is nothing yet that could answer it."""
    questions = (s for s in steps if s.is_answer and s.cell.kind != "code")
    return {s.grade_id: s.cell.text * (s.is_own and _is_an_answer(s.cell.text)) for s in questions}


def _is_an_answer(text: str) -> bool:
    return len(set(re.findall(r"\w+", text.casefold()))) >= FEWEST_WORDS


def outdated(folder: Path) -> list[Path]:
    def edition(path: Path) -> str | None:
        try:
            return str(json.loads(path.read_bytes())["metadata"]["course"]["digest"])
        except (OSError, ValueError, LookupError, TypeError):
            return None

    pairs = ((folder / packaged.name, edition(packaged)) for packaged in packaged_notebooks())
    return [path for path, today in pairs if edition(path) not in (None, today)]


def carry_over(path: Path) -> Path:
    """Returns where the old file is kept."""
    packaged = next(notebook for notebook in packaged_notebooks() if notebook.name == path.name)
    new = study_copy(packaged)
    by_id = {cell.id: cell for cell in new.cells}
    anchor = next(cell for cell in new.cells if cell.cell_type == "code")
    for step in steps_of(path, packaged):
        if step.given and (step.is_answer or step.is_test):
            anchor = by_id[step.given.id]
            if step.is_answer:
                anchor.source = step.cell.source
                anchor |= {"attachments": step.cell.attachments} if step.cell.attachments else {}
        elif step.is_own and step.cell.text and not _is_ours(step.cell):
            own = getattr(nbformat.v4, f"new_{step.cell.kind}_cell")(step.cell.source)
            own |= {"attachments": step.cell.attachments} if step.cell.attachments else {}
            new.cells.insert([cell is anchor for cell in new.cells].index(True) + 1, own)
            anchor = own
    names = (path.parent / EARLIER / f"{path.stem} ({number}).ipynb" for number in count(1))
    kept = next(name for name in names if not name.exists())
    write_atomically(kept, path.read_bytes())
    write_atomically(path, nbformat.writes(new))
    return kept
