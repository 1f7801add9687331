"""What markers send. Each message is a file, so it is safe while another command has the records."""

import itertools
import time
import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import stored
from autograder.course import Course
from autograder.records import entered
from autograder.records.facts import Criterion, Facts, Mark, Scheme
from autograder.records.schemes import set_criteria

_sent = itertools.count()  # Windows' clock moves only every 16 ms


@dataclass
class Message:
    """A mark for one answer in all these works, a question's criteria, or doubts settled."""

    works: list[str] = field(default_factory=list)
    task: str = ""
    answer: str = ""
    mark: Mark | None = None
    criteria: list[Criterion] | None = None
    settled: list[str] | None = None
    attempts: dict[str, int] = field(default_factory=dict)  # those that the doubts were about


def post(course: Course, assignment: str, message: Message) -> None:
    name = f"{time.time_ns():020}-{next(_sent):09}-{uuid.uuid4().hex[:8]}.json"
    stored.write(_folder(course, assignment) / name, message, durable=True)


def waiting(course: Course, assignment: str) -> dict[Path, Message]:
    """In the order in which they were sent."""
    paths = sorted(_folder(course, assignment).glob("[!.]*.json"))
    return {path: message for path in paths if (message := stored.read(path, Message))}


def deliver(facts: Facts, message: Message) -> None:
    """Delivering it twice does no harm."""
    if message.criteria is not None:
        set_criteria(facts, message.task, message.criteria)
    for work_id in (work_id for work_id in message.works if work_id in facts.works):
        work = facts.works[work_id]
        if mark := message.mark:
            if mark.met is not None:
                score = facts.schemes.get(message.task, Scheme()).score(mark.met, mark.out_of)
                mark = replace(mark, score=score)
            before = work.marks.get(message.task, {}).get(message.answer, Mark())
            facts.add_mark(work, message.task, message.answer, replace(mark, extra=before.extra))
        if message.settled is not None:
            entered.settle(work, message.attempts.get(work_id, 0), message.settled)


def _folder(course: Course, assignment: str) -> Path:
    return course.records / "inbox" / assignment
