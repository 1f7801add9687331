"""The two directions of a commit: from the gradebook into the facts, and back again."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from autograder.records import entered
from autograder.records.adoption import Adoption, first_view, outmoded_marks
from autograder.records.facts import Attempt, Grading
from autograder.records.gradebook import Mirror, View
from autograder.records.standing import FLAGGED, Standing, stand
from autograder.results import StudentResult

if TYPE_CHECKING:
    from autograder.records.ledger import Ledger

Views = Mapping[str, View]  # by work


class Sync:
    """`live` is what the gradebook holds now, and `shown` what was last written there."""

    def __init__(self, ledger: "Ledger") -> None:
        self.ledger, self._adoption = ledger, Adoption(ledger)

    def take_in(self, live: Views, shown: Views, work_ids: Collection[str]) -> dict[str, Grading]:
        """Returns what other graders have left."""
        ledger, facts, adopted = self.ledger, self.ledger.facts, {}
        for work_id in work_ids:
            work, view = facts.works[work_id], live.get(work_id)
            if grading := self._adoption.grading_of(work_id, view):
                adopted[work_id] = grading
            if not view:
                continue
            before, outmoded = shown.get(work_id), []
            if not before:  # also after a first commit that was cut short
                grading = grading or next(iter(ledger.gradings(work_id).by_attempt.values()), None)
                before = first_view(grading, view, work.number) if grading else View()
                outmoded = outmoded_marks(view)
            if grading and outmoded:
                known = {task: a for task, a in grading.answers.items() if task not in outmoded}
                grading = replace(grading, answers=known)
            entered.take_in_marks(facts, work, ledger.dossier(work_id).marks, view, before, grading)
            entered.take_in_flags(work, view, before)
            entered.take_in_lateness(facts, work, view, before, bool(ledger.course.late_plugin))
        return adopted

    def show(
        self, mirror: Mirror, live: Views, shown: Views, work_ids: Collection[str]
    ) -> dict[str, Grading]:
        """Returns the gradings whose notebooks now belong in `autograded/`."""
        displayed = {}
        for work_id in work_ids:
            before = shown.get(work_id)
            if not (found := self._view(work_id, before)):
                continue
            view, displayed[work_id] = found
            self.ledger.gradings(work_id).withdraw(displayed[work_id])
            if view != before or not _agree(view, live.get(work_id)):
                mirror.show(work_id, view, before)
        return displayed

    def _view(self, work_id: str, before: View | None) -> tuple[View, Grading] | None:
        """Until new work is graded, the gradebook goes on showing the old."""
        ledger = self.ledger
        dossier, work = ledger.dossier(work_id), ledger.facts.works[work_id]
        standing, gradings = stand(dossier), dossier.gradings[work_id]
        if standing.to_mark and standing.to_mark.work == work_id:
            reckoning = standing.to_mark
        elif grading := gradings.get(work.current.digest) or _last_shown(before, gradings):
            standing = Standing(work_id, doubts=(FLAGGED,) * work.flagged)
            reckoning = dossier.reckon(work_id, Attempt(0, ""), grading)
        else:
            return None
        view = entered.view_of(standing, reckoning)
        if work.current.digest in gradings:
            view.time, view.current = ledger.submitted_time(work_id), work.number
        elif before:
            view.time = before.time
        view.extension = dossier.extension if ledger.facts.due else 0  # nbgrader needs a due date
        return view, reckoning.grading


def _last_shown(view: View | None, gradings: Mapping[str, Grading]) -> Grading | None:
    """If its file in `results/` is lost, it is made from what the gradebook showed."""
    if not view:
        return next(iter(gradings.values()), None)
    answers = {task: entry.answer for task, entry in view.entries.items()}
    remade = Grading(view.attempt, "", "", StudentResult(0), view.scores, answers)
    return gradings.get(view.attempt, remade)


def _agree(view: View, live: View | None) -> bool:
    """Whether nbgrader's tables hold all of the view that they have a place for."""
    entries = {task: replace(entry, answer="") for task, entry in view.entries.items()}
    return live == replace(view, attempt="", entries=entries, doubts=[], current=0)
