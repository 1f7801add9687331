"""One mistake costs once: judge a failing answer again, with right answers under it."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Protocol

from autograder.errors import Stopped
from lecture_lib.judge.answers import Answers
from lecture_lib.judge.records import Suite, Verdict
from lecture_lib.judge.scoring import judge


class BorrowingAnswers(Answers, Protocol):
    def borrowing(self, names: list[str]) -> AbstractContextManager[None]:
        """For a while, these names stand for the reference answers."""


def judge_fairly(suite: Suite, answers: BorrowingAnswers, earlier: Mapping[str, str]) -> Verdict:
    """`earlier` holds the statuses of the answers that have been judged so far."""
    described = answers.describe(suite.name)
    used = [name for name in suite.earlier if name in described.functions + described.variables]
    statuses = {earlier.get(name, "passed") for name in used}
    # A right loop can run for ever on a wrong helper, so that is not the first thing to try.
    own = _judge(suite, answers) if statuses <= {"passed", "partial"} else None
    if own and (own.status in ("passed", "unattempted") or not used):
        return own
    # Each call of a lent answer goes through the grader, so the sound ones are left in at first.
    faulty = [name for name in used if earlier.get(name, "passed") != "passed"]
    for lent in [faulty, used] if 0 < len(faulty) < len(used) else [used]:
        with answers.borrowing(lent):
            helped = _judge(suite, answers)
        if helped.status in ("passed", "unattempted"):
            break
    if not (own or helped.share or "timeout" in {*statuses, helped.status}):
        own = _judge(suite, answers)  # it may have been made to fit the student's own helper
    if own and own.share > helped.share:
        return own
    if helped.share > (own.share if own else 0):
        names = " and ".join(f"`{name}`" for name in lent)
        note = f"It was judged with a right {names} in place of yours, so a mistake costs once."
        helped.message = f"{helped.message} {note}".strip()
    return helped


def _judge(suite: Suite, answers: Answers) -> Verdict:
    try:
        return judge(suite, answers)
    except Stopped as stop:
        message = f"It {stop}."
        return Verdict("timeout" if stop.timed_out else "failed", message=message, cause=message)
