"""Running a notebook's cells in one process, and saving what can be saved of one that is stopped."""

from contextlib import suppress
from dataclasses import dataclass, field

from autograder.errors import Stopped
from autograder.grading.sanitize import Outputs, note
from autograder.grading.session import Session
from autograder.grading.steps import Step
from autograder.names import is_assignment, is_definition, makes_a_call, statements, unwrapped

NOTEBOOK_BUDGET = 10  # in multiples of `cell_seconds`; past it, only answers and tests are run
ASSIGNMENT_SHARE = 0.1  # of a stopped cell's time, for each of its assignments
MAX_STOPS = 3  # after so many in one cell, nothing more of it that makes a call is tried


@dataclass
class Stop:
    """Why a cell did not finish, and which of its statements can be run all the same."""

    reason: str
    kept: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)


class Run:
    """The runs of a notebook share `stops`, so that an endless cell is waited for only once."""

    def __init__(self, session: Session, judged: bool, stops: dict[Step, Stop]) -> None:
        self.session, self.judged, self.stops = session, judged, stops
        self.outputs: dict[Step, Outputs] = {}

    def has_time_for(self, step: Step) -> bool:
        budget = NOTEBOOK_BUDGET * self.session.limits.cell_seconds
        return bool(step.grade_id) or self.session.seconds_used < budget

    def execute(self, step: Step) -> None:
        limits = self.session.limits
        original = step.given or step.former
        is_demo = original is not None and original.is_demo
        seconds = limits.exercise_seconds if self.judged and not is_demo else limits.cell_seconds
        source = unwrapped(step.cell.source) if step.is_own else step.cell.source
        if stop := self.stops.get(step):
            outputs = []
            with suppress(Stopped):
                outputs = self.session.run(seconds, "run", "\n".join(stop.kept), True)
        else:
            try:
                self.outputs[step] = self.session.run(seconds, "run", source, step.is_own)
                return
            except Stopped as stopped:
                stop = self.stops[step] = Stop(str(stopped))
            outputs = self._salvage(source, seconds, stop)
        remark = note(f"This cell {stop.reason}. Only its definitions were kept.")
        self.outputs[step] = [remark, *outputs]

    def _salvage(self, source: str, seconds: float, stop: Stop) -> Outputs:
        outputs: Outputs = []
        stops = 0
        for statement in statements(source):
            defines = is_definition(statement)
            is_risky = stops >= MAX_STOPS and makes_a_call(statement)
            if not (defines or is_assignment(statement)) or is_risky or stops >= 2 * MAX_STOPS:
                stop.dropped.append(statement)
                continue
            allowed = seconds if defines else seconds * ASSIGNMENT_SHARE
            try:
                outputs += self.session.run(allowed, "run", statement, True)
                stop.kept.append(statement)
            except Stopped:
                stop.dropped.append(statement)
                stops += 1
        return outputs
