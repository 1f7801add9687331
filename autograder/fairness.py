"""One mistake costs once: judge a failing answer again, with right answers under it."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Protocol

from autograder.errors import Stopped
from lecture_lib.judge.answers import Answers
from lecture_lib.judge.records import Suite, Verdict
from lecture_lib.judge.scoring import judge


class Submission(Answers, Protocol):
    def borrowing(self, names: list[str]) -> AbstractContextManager[None]:
        """For a while, these names stand for the reference answers."""


def judge_fairly(suite: Suite, answers: Submission, hung: Collection[str] = ()) -> Verdict:
    """`hung` names the answers that are known never to return, so that no time is spent on them."""
    facts = answers.describe(suite.name)
    used = [name for name in suite.earlier if name in facts.functions + facts.variables]
    own = Verdict("timeout") if set(used) & set(hung) else _judge(suite, answers)
    if own.status in ("passed", "unattempted") or not used:
        return own
    with answers.borrowing(used):
        helped = _judge(suite, answers)
    if helped.share > own.share:
        names = " and ".join(f"`{name}`" for name in used)
        note = (
            f"It was judged with a right {names} in place of yours, so that a mistake costs once."
        )
        helped.message = f"{helped.message} {note}".strip()
    return own if own.share > helped.share else helped


def _judge(suite: Suite, answers: Answers) -> Verdict:
    try:
        return judge(suite, answers)
    except Stopped as stop:
        message = f"It {stop}."
        return Verdict("timeout" if stop.timed_out else "failed", message=message, cause=message)
