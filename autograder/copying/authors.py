"""What each student or team wrote, read from the files as they were handed in."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from autograder.cells import Cell, joined, read_cells
from autograder.copying.material import Material
from autograder.copying.passages import Passage, read_passages
from autograder.grading.intake import MAX_CELLS, read_upload, take_in
from autograder.records.dossier import pools
from autograder.records.ledger import Ledger
from autograder.records.roster import Person
from autograder.records.tasks import answers_tested_by
from lecture_lib.judge.own_problems import as_key

STRING = r'"(?:[^"\\]|\\.)*+"'
CELL_FIELD = re.compile(
    rf'"cell_type":\s*"(\w+)"|"source":\s*\[?\s*((?:{STRING}\s*,\s*)*{STRING}(?!\s*:))'
)


@dataclass(eq=False)
class Author:
    """A student, or a team, whose members are never compared with each other."""

    students: list[str]
    passages: list[Passage] = field(default_factory=list)
    wrong: set[Passage] = field(default_factory=set)  # code that is known to have lost points
    keys: set[tuple[str, str]] = field(default_factory=set)  # each variable, with the key in it


def read_authors(ledger: Ledger, material: Material) -> list[Author]:
    @cache
    def passages(source: str, is_code: bool) -> list[Passage]:
        return read_passages(source, is_code, material.lines)

    tested = {
        f"{template.name}/{test.grade_id}": answers_tested_by(test, template)
        for template in ledger.edition.templates
        for test in template.tests
    }
    pooled, authors = pools(ledger.facts), dict[str, Author]()
    for work_id in ledger.active_works():
        work = ledger.facts.works[work_id]
        if not work.attempts:
            continue
        author = authors.setdefault(pooled[work_id][0], Author([]))
        team = {*author.students, *ledger.facts.team_of(work_id)}
        author.students = sorted(s for s in team if not ledger.roster.people.get(s, Person()).left)
        grading = ledger.gradings(work_id).by_attempt.get(work.current.digest)
        scores = grading.scores.items() if grading else ()
        failed = {a for task, (got, full) in scores if got < full for a in tested.get(task, ())}
        for cell in _cells(ledger, work_id):
            found = passages(cell.source, cell.kind == "code")
            author.passages += found
            if cell.kind == "code":
                author.keys.update(_keys_in(cell.source, material.key_names))
            if failed and cell.grade_id in failed:
                author.wrong.update(found)
        author.passages = list(dict.fromkeys(author.passages))
    return list(authors.values())


def _keys_in(source: str, names: frozenset[str]) -> Iterator[tuple[str, str]]:
    for name in (name for name in names if name in source):
        for typed in re.findall(rf"""^{name} *= *(?:["']([^"'\n]*)["']|(\d+))""", source, re.M):
            if key := as_key("".join(typed)):
                yield name, key


def _cells(ledger: Ledger, work_id: str) -> Iterator[Cell]:
    limits, shelf = ledger.course.settings.limits, ledger.shelf(work_id)
    upload = read_upload(shelf.folder(shelf.work.current), limits)
    for name, content in upload.files.items():
        try:
            yield from read_cells(content)[:MAX_CELLS]
        except ValueError:
            if name.lower().endswith(".ipynb"):
                yield from _salvaged(content)[:MAX_CELLS]
    if any(name.lower().endswith(".zip") for name in upload.files):
        for found in take_in(upload, ledger.edition.templates, limits).notebooks.values():
            yield from found.cells


def _salvaged(content: bytes) -> list[Cell]:
    """The cells that can still be read in a notebook that is cut short or holds a conflict."""
    cells, kind = [], "markdown"
    for named, strings in CELL_FIELD.findall(content.decode(errors="replace")):
        kind = named or kind
        if strings:
            with suppress(ValueError):
                cells.append(Cell(kind, joined(json.loads(f"[{strings}]"))))
    return cells
