"""What there is to mark: each question's different answers, and the flagged work."""

from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markupsafe import Markup

from autograder.cells import Cell
from autograder.files import digest_of, files_under
from autograder.marking.likeness import alike_in_a_row
from autograder.pages import rendering
from autograder.records.facts import Criterion, Mark
from autograder.records.ledger import Ledger
from autograder.records.reckoning import Line, Reckoning
from autograder.records.schemes import follow_source, model_answers
from autograder.records.standing import Standing
from autograder.records.tasks import Task, answer_cells
from autograder.wording import number
from lecture_lib.messages import inline_html

FLAGS = "flags"
Json = dict[str, Any]


@dataclass
class Item:
    """One answer, with all who gave it; or one flagged work."""

    id: str
    works: list[str]
    names: list[str]
    shown: Json  # all that the page needs, but for the mark
    text: str = ""
    mark: Mark | None = None
    is_done: bool = False

    @property
    def answer(self) -> str:
        """Its digest. Flagged work has none."""
        return self.shown.get("answer", "")

    def as_json(self) -> Json:
        mark = self.mark and {
            "met": self.mark.met,
            "score": self.mark.score,
            "comment": self.mark.comment,
        }
        return {"id": self.id, "works": self.works, "names": self.names, "mark": mark, **self.shown}


@dataclass
class Queue:
    heading: Json  # the question, its model answer and its criteria
    items: dict[str, Item] = field(default_factory=dict)


class Reader:
    """Reads each different answer once, however often the queues are made again."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, str], tuple[str, Markup]] = {}

    def queues(self, ledger: Ledger) -> dict[str, Queue]:
        models = model_answers(ledger.course, ledger.assignment, ledger.tasks)
        before = deepcopy(ledger.facts.schemes)
        follow_source(ledger.facts, models)
        if ledger.facts.schemes != before:
            ledger.commit(None if before else [])
        overview = ledger.graded_overview()
        names: dict[str, list[str]] = {}
        for standing in overview.handed_in:
            names.setdefault(standing.work, []).append(standing.label)
        standings = [*{s.work: s for s in overview.handed_in if s.status != "waiting"}.values()]
        queues = {}
        for task in (task for task in ledger.tasks if task.written):
            heading = _heading(ledger, task, models[task.key].text, models[task.key].advice)
            queues[task.key] = Queue(heading)
        for standing in (standing for standing in standings if standing.to_mark):
            self._add_answers(ledger, standing, names[standing.work], queues)
        for queue in queues.values():
            items = list(queue.items.values())
            order = alike_in_a_row([item.text for item in items])
            queue.items = {items[position].id: items[position] for position in order}
        flagged = (self._flagged(ledger, s, names[s.work]) for s in standings if _needs_a_look(s))
        queues[FLAGS] = Queue(
            {"key": FLAGS, "title": "Flagged"}, {item.id: item for item in flagged}
        )
        return queues

    def _add_answers(
        self, ledger: Ledger, standing: Standing, names: list[str], queues: dict[str, Queue]
    ) -> None:
        reckoning = standing.to_mark
        assert reckoning
        lines = [reckoning.lines[key] for key in queues if not reckoning.grading.result.failure]
        lines = [line for line in lines if line.automatic is None]  # a blank one has its 0
        for line, (text, html) in zip(lines, self._read(ledger, reckoning, lines)):
            met = [criterion.id for criterion, is_met in line.criteria if is_met]
            mark = Mark(
                line.manual, line.max_score, None, line.comment, met if line.criteria else None
            )
            # Identical answers stay together unless they have been given different marks.
            key = digest_of(
                line.task.key, line.answer, mark if line.manual is not None else line.comment
            )
            shown = {"answer": line.answer, "html": html, "earlier": _earlier(line)}
            item = Item(key, [], [], shown, text, mark, not line.unmarked)
            item = queues[line.task.key].items.setdefault(key, item)
            item.works.append(reckoning.work)
            item.names += names

    def _flagged(self, ledger: Ledger, standing: Standing, names: list[str]) -> Item:
        reckoning = standing.to_mark
        assert reckoning
        told, failure = " ".join(standing.problems), reckoning.grading.result.failure
        lines = [
            line
            for line in reckoning.lines.values()
            if line.max_score
            and (failure or not line.task.written)
            and (line.score < line.max_score or line.task.name in told)
        ]
        rows = [
            {
                "task": line.task.key,
                "title": line.task.title,
                "answer": line.answer,
                "score": None if line.unmarked else line.score - (line.extra or 0),
                "points": line.max_score,
                "comment": line.comment,
                "message": inline_html(line.exercise.message if line.exercise else ""),
                "html": html,
            }
            for line, (_, html) in zip(lines, self._read(ledger, reckoning, lines))
        ]
        works = ledger.dossier(standing.work).works
        shown = {
            "reasons": [inline_html(problem) for problem in standing.notes],
            "doubts": standing.doubts,
            "attempts": {work_id: work.number for work_id, work in works.items()},
            "marked_in": reckoning.work,
            "rows": rows,
        }
        return Item(digest_of(standing.work, standing.problems), [*works], names, shown)

    def _read(
        self, ledger: Ledger, reckoning: Reckoning, lines: list[Line]
    ) -> list[tuple[str, Markup]]:
        keys = [(line.task.key, line.answer) for line in lines]
        if not self._answers.keys() >= {*keys}:
            folder = ledger.gradings(reckoning.work).folder(reckoning.grading)
            cells = answer_cells(ledger.edition.templates, files_under(folder)) if folder else {}
            for task, answer in keys:
                self._answers[task, answer] = _rendered(cells.get(task, []), folder)
        return [self._answers[key] for key in keys]


def _rendered(cells: list[Cell], folder: Path | None) -> tuple[str, Markup]:
    html = Markup().join(rendering.answer(cell, folder) for cell in cells if folder)
    return "\n".join(cell.source for cell in cells), html


def _needs_a_look(standing: Standing) -> bool:
    """An answer that has only to be marked again is in its question's queue."""
    return bool(standing.doubts or standing.unsure or standing.status == "not_graded")


def _earlier(line: Line) -> str:
    if not (old := line.displaced):
        return ""
    return f"An earlier answer had {number(old.score or 0)} of {number(old.out_of)}. {old.comment}"


def _heading(ledger: Ledger, task: Task, model: str, advice: str) -> Json:
    cells = next(t.cells for t in ledger.edition.templates if t.name == task.notebook)
    place = next(n for n, cell in enumerate(cells) if cell.grade_id == task.name)
    asked = cells[place] if cells[place].roles.get("task") else cells[max(place - 1, 0)]
    # The question is the end of the text above its answer.
    text = asked.source[max(asked.source.rfind("\n#"), 0) :] if asked.kind == "markdown" else ""
    return {
        "key": task.key,
        "title": task.title,
        "points": task.points,
        "question": rendering.markdown(text, authored=True),
        "model": rendering.markdown(model, authored=True),
        "advice": rendering.markdown(advice, authored=True),
        "criteria": criteria_as_json(ledger.facts.schemes[task.key].criteria),
    }


def criteria_as_json(criteria: list[Criterion]) -> list[Json]:
    return [vars(c) | {"html": rendering.markdown(c.text)} for c in criteria]
