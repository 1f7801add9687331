"""Taking over work that was graded by nbgrader itself, or by release 0.1.0."""

from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING

from autograder.files import files_under
from autograder.records import format1
from autograder.records.entered import UNKNOWN_ANSWER
from autograder.records.facts import Grading
from autograder.records.gradebook import View
from autograder.records.tasks import answer_digests, notebook_of
from autograder.results import StudentResult

if TYPE_CHECKING:
    from autograder.records.ledger import Ledger


class Adoption:
    def __init__(self, ledger: "Ledger") -> None:
        self.ledger, self.course, self.assignment = ledger, ledger.course, ledger.assignment

    @cached_property
    def _fingerprints(self) -> set[str]:
        return format1.job_fingerprints(self.course, self.assignment, self.ledger.gradebook)

    def grading_of(self, work_id: str, live: View | None) -> Grading | None:
        """None if no other grader has left anything."""
        ledger, gradings = self.ledger, self.ledger.gradings(work_id)
        where = self.course, self.assignment, work_id
        old = None if gradings.by_attempt else format1.read_result(*where)
        if not (live and gradings.made_by_another_grader or old and old.failure):
            return None
        current, live = ledger.facts.works[work_id].current, live or View()
        if old:
            is_current = format1.is_of_submitted(old, *where)
            result = StudentResult(*(getattr(old, f.name) for f in fields(StudentResult)))
            result.concerns = [c for c in result.concerns if not c.endswith(format1.CHANGED)]
        else:
            is_current = ledger.submitted_time(work_id) in (None, live.time)
            result = StudentResult(sum(t.points or 0 for t in ledger.tasks if not t.written))
        stands = is_current and (not old or old.fingerprint[:32] in self._fingerprints)
        return Grading(
            current.digest if is_current else UNKNOWN_ANSWER,
            ledger.version if stands else "",
            "",
            result,
            live.scores,
            answer_digests(ledger.edition.templates, files_under(gradings.autograded)),
        )


def first_view(grading: Grading, live: View, current: int) -> View:
    """What the other grader had shown, so that all else counts as entered by a person."""
    doubts = grading.result.concerns
    flagged = bool(doubts or grading.result.failure or outmoded_marks(live))
    return View(flags=dict.fromkeys(live.flags, flagged), doubts=doubts, current=current)


def outmoded_marks(live: View) -> list[str]:
    """Release 0.1.0 left a mark on an answer that had changed, and raised both of these flags."""
    return [
        task
        for task, entry in live.entries.items()
        if entry.manual is not None and entry.unmarked and live.flags[notebook_of(task)]
    ]
