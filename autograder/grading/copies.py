"""Recognising a notebook as an assignment's, and choosing among several copies of it."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.cells import Cell, code_in
from autograder.grading.companions import earlier_names, is_named_in
from autograder.grading.rebuild import rebuild
from autograder.grading.template import Template
from autograder.names import names_in

LIKELY = 0.3  # the share of an assignment's text or functions by which it is recognised


@dataclass
class Found:
    name: str
    cells: list[Cell]
    likeness: float
    answers: frozenset[str]  # the cells that are not the instructor's


def compare(name: str, cells: list[Cell], template: Template) -> Found:
    given = {cell.text for cell in (*template.cells, *template.earlier)}
    telling = {cell.text for cell in template.cells if not cell.is_answer and len(cell.text) > 20}
    own = frozenset(cell.text for cell in cells if cell.text and cell.text not in given)
    defined = {name for source in code_in(cells) for name in names_in(source).functions}
    likeness = max(
        len(telling & {cell.text for cell in cells}) / max(len(telling), 1),
        len(template.answer_names & defined) / max(len(template.answer_names), 1),
    )
    ids = {cell.grade_id for cell in template.cells} & {cell.grade_id for cell in cells} - {""}
    # A faint likeness counts only with a function of the assignment's, or with its name and ids.
    if template.answer_names & defined or (ids and _has_name(name, template)):
        return Found(name, cells, likeness + 0.01 * (1 + _has_name(name, template)), own)
    return Found(name, cells, likeness if likeness >= LIKELY else 0, own)


def _has_name(name: str, template: Template) -> bool:
    file = PurePosixPath(name).name
    return f"{template.name}.ipynb" in (file, *earlier_names(file))


def choose(
    template: Template, candidates: list[Found], repairs: list[str], concerns: list[str]
) -> Found:
    """The copy with the most answers, and of those the one with the assignment's name."""
    candidates = _without_helpers(candidates)
    likely = [found for found in candidates if found.likeness >= LIKELY] or candidates
    work = {found.name: _work(found, template) for found in likely if len(likely) > 1}

    def rank(found: Found) -> tuple[int, bool, int, int, str]:
        answered, name = work[found.name][0], found.name
        return answered, _has_name(name, template), -name.count("/"), len(found.answers), name

    best = max(likely, key=rank) if work else likely[0]
    if best.name != f"{template.name}.ipynb":
        repairs.append(f"Graded {best.name} as {template.name}.ipynb.")
    if best.likeness < LIKELY:
        concerns.append(f"{best.name} has little in common with {template.name}.")
    for other in (found for found in likely if found is not best):
        if work[other.name][1] <= work[best.name][1]:
            repairs.append(f"Passed over {other.name}, which has no answer that {best.name} lacks.")
        else:
            concerns.append(f"{other.name} holds other answers than {best.name}, which was graded.")
    return best


def _without_helpers(candidates: list[Found]) -> list[Found]:
    """A notebook that another one runs is a part of that one, and no rival to it."""
    runs = {
        found.name: "\n".join(re.findall(r"^[ \t]*%run .*", "\n".join(found.answers), re.MULTILINE))
        for found in candidates
    }
    runs = {name: lines for name, lines in runs.items() if lines}
    rivals = [
        found
        for found in candidates
        if not any(is_named_in(lines, found.name) for n, lines in runs.items() if n != found.name)
    ]
    return rivals or candidates


def _work(found: Found, template: Template) -> tuple[int, set[str]]:
    """How many answers it has, and the cells that hold them or their helpers."""
    steps = rebuild(found.cells, template, judged=False).steps
    answered = [step for step in steps if step.is_answer and (step.is_own or not step.run)]
    used = template.answer_names.union(*(names_in(step.cell.source).reads for step in answered))
    helpers = [step for step in steps if names_in(step.cell.source).binds & used]
    texts = {step.cell.text for step in answered + helpers if step.is_own}
    return len(answered), texts
