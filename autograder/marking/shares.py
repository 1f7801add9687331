"""Answers for a marker with no access to the course: one page goes out, one file comes back."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import stored
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.marking.page import marking_page
from autograder.marking.queues import FLAGS, Reader
from autograder.records import inbox
from autograder.records.facts import Mark
from autograder.records.inbox import Message
from autograder.records.ledger import Ledger
from autograder.wording import some

MAX_MEGABYTES = 20


@dataclass
class Returned:
    assignment: str
    share: str
    messages: list[Message] = field(default_factory=list)


@dataclass
class Taken:
    marked: int = 0
    marked_by_others: int = 0
    still_out: int = 0


def write_share(
    ledger: Ledger, name: str, out: Path, count: int | None, question: str | None
) -> int:
    """The unmarked answers that nobody has yet, with no names. Returns how many."""
    queues, shares = Reader().queues(ledger), ledger.facts.shares
    del queues[FLAGS]
    if question:
        queues = {
            key: queue for key, queue in queues.items() if key == ledger.find_task(question).key
        }
    away = {pair for other, pairs in shares.items() if other != name for pair in pairs}
    chosen = {}
    for key, queue in queues.items():
        waiting = [i for i in queue.items.values() if not i.is_done and (key, i.answer) not in away]
        waiting.sort(key=lambda item: (key, item.answer) not in shares.get(name, ()))
        chosen[key] = waiting[:count]
    if not any(chosen.values()):
        raise CourseError("There is no unmarked answer left to share.")
    content = {
        "name": name,
        "queues": [queues[key].heading for key in chosen if chosen[key]],
        "items": {
            key: [item.as_json() | {"works": [], "names": [], "earlier": ""} for item in items]
            for key, items in chosen.items()
        },
    }
    write_atomically(out, marking_page(ledger.assignment, content))
    shares[name] = [(key, item.answer) for key, items in chosen.items() for item in items]
    ledger.commit([])
    return len(shares[name])


def take_back(ledger: Ledger, path: Path) -> Taken:
    """A mark that someone else has given meanwhile stays."""
    try:
        small = path.stat().st_size < MAX_MEGABYTES * 2**20
        returned = stored.read(path, Returned) if small else None
    except stored.Damaged:
        returned = None
    if not returned:
        raise CourseError(f'{path} is not the file that a share\'s "Download marks" button saves.')
    if returned.assignment != ledger.assignment:
        raise CourseError(f"{path} holds marks for {returned.assignment}, not {ledger.assignment}.")
    facts, name, taken = ledger.facts, returned.share, Taken()
    authors: dict[tuple[str, str], list[str]] = {}
    for work_id in facts.works:
        for grading in ledger.gradings(work_id).by_attempt.values():
            for pair in grading.answers.items():
                authors.setdefault(pair, []).append(work_id)
    latest = {(m.task, m.answer): m for m in returned.messages if m.mark}
    for pair, message in latest.items():
        assert message.mark
        marks = {
            w: ledger.dossier(w).marks[pair[0]].get(pair[1], Mark()) for w in authors.get(pair, ())
        }
        is_theirs = pair in facts.shares.get(name, ()) or any(m.by == name for m in marks.values())
        works = [w for w, mark in marks.items() if mark.score is None or mark.by == name]
        if is_theirs and works:
            mark = replace(message.mark, by=name)
            inbox.deliver(facts, Message(works, *pair, mark))
        taken.marked += bool(is_theirs and works)
        taken.marked_by_others += not (is_theirs and works)
    if left := [pair for pair in facts.shares.pop(name, []) if pair not in latest]:
        facts.shares[name], taken.still_out = left, len(left)
    ledger.commit()
    return taken


def recall(ledger: Ledger, name: str) -> None:
    if name not in ledger.facts.shares:
        raise CourseError(
            f"No share is out for {name}. Out: {some([*ledger.facts.shares]) or 'none'}."
        )
    del ledger.facts.shares[name]
    ledger.commit([])
