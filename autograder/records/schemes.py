"""A question's criteria change in its source or in the marking page, and the marks follow."""

from dataclasses import replace

from autograder.authoring.criteria import ModelAnswer, read_model_answer
from autograder.course import Course
from autograder.files import digest_of
from autograder.records.editions import source_notebooks
from autograder.records.facts import Criterion, Facts, Scheme
from autograder.records.tasks import Task


def model_answers(course: Course, assignment: str, tasks: list[Task]) -> dict[str, ModelAnswer]:
    """Of each written task. Its criteria add up to 1."""
    notebooks = source_notebooks(course, assignment)
    cells = {f"{name}/{cell.grade_id}": cell for name in notebooks for cell in notebooks[name]}
    found = {}
    for task in (task for task in tasks if task.written):
        cell = cells.get(task.key)
        is_code, points = cell and cell.kind == "code", task.points or 1
        model = read_model_answer(cell.source if cell and not is_code else "", points)
        shares = tuple(replace(c, points=c.points / points) for c in model.criteria)
        text = f"````python\n{cell.source}\n````" if cell and is_code else model.text
        found[task.key] = ModelAnswer(text, shares, model.advice)
    return found


def follow_source(facts: Facts, models: dict[str, ModelAnswer]) -> None:
    """Only what has changed in the source overrides what a marker has changed."""
    for task, model in models.items():
        scheme = facts.schemes.setdefault(task, Scheme())
        written = _identified(model, scheme.written)
        if written == scheme.written:
            continue
        before, used = {c.id: c for c in scheme.written}, {c.id: c for c in scheme.criteria}
        criteria = [used.get(c.id, c) if c == before.get(c.id) else c for c in written]
        ticked = {
            criterion
            for work in facts.works.values()
            for mark in work.marks.get(task, {}).values()
            for criterion in mark.met or ()
        }
        # One that has left the source stays if an answer has it, or that answer would lose points.
        others = (c for c in scheme.criteria if c.id not in {kept.id for kept in criteria})
        scheme.written = written
        set_criteria(
            facts, task, criteria + [c for c in others if c.id in ticked or c.id not in before]
        )


def _identified(model: ModelAnswer, before: list[Criterion]) -> list[Criterion]:
    """A criterion is known by its words, or by its place if it has only been reworded."""
    by_text, texts = {c.text: c.id for c in before}, {c.text for c in model.criteria}
    found = []
    for place, criterion in enumerate(model.criteria):
        reworded = len(before) == len(model.criteria) and before[place].text not in texts
        new = before[place].id if reworded else digest_of(criterion.text, place)[:8]
        share = round(criterion.points, 9)
        found.append(Criterion(by_text.pop(criterion.text, new), criterion.text, share))
    return found


def set_criteria(facts: Facts, task: str, criteria: list[Criterion]) -> None:
    scheme = facts.schemes.setdefault(task, Scheme())
    scheme.criteria = criteria
    for work in facts.works.values():
        for mark in work.marks.get(task, {}).values():
            if mark.met is not None:
                mark.score = scheme.score(mark.met, mark.out_of)
