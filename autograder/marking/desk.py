"""Handing answers to markers, each to one at a time, and keeping what they send back."""

import math
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from autograder.course import Course
from autograder.errors import CourseError
from autograder.marking.queues import FLAGS, Json, Queue, Reader, criteria_as_json
from autograder.records import inbox
from autograder.records.inbox import Message
from autograder.records.ledger import facts_path
from autograder.records.office import open_office, roster_path

IN_HAND = 12  # answers that a page holds, so that the next is always there
LEASE_SECONDS = 180  # a browser wakes a hidden page only once a minute
COMMENTS_OFFERED = 12


@dataclass
class Request:
    marker: str
    queue: str = ""
    review: bool = False  # ask for marked answers
    holding: list[str] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)


class Desk:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.hand_out_from = 0.0
        self._reader, self._lock = Reader(), threading.Lock()
        self._queues: dict[str, Queue] = {}
        self._shared: set[tuple[str, str]] = set()
        self._holders: dict[str, tuple[float, set[str]]] = {}
        self._unfiled: list[Message] = []
        self._stamps: list[int] = []
        self._load(wait=True)

    def answer(self, request: Request) -> Json:
        """The messages are on the disk when this returns."""
        with self._lock:
            for message in request.messages:
                _require_sound(message)
            for message in request.messages:
                inbox.post(self.course, self.assignment, message)
                self._unfiled.append(message)
                self._note(message)
            queue = self._queues.get(request.queue) or Queue({})
            kept, new = self._lease(request, queue)
            return {
                "kept": kept,
                "items": [queue.items[key].as_json() for key in new],
                "queues": [self._progress(key, each) for key, each in self._queues.items()],
            }

    def file_away(self) -> None:
        """Move the messages into the records, and see what others have changed, if nobody has them."""
        with suppress(CourseError):
            if self._stamps != self._read_stamps():
                self._load(wait=False)
        with suppress(CourseError):
            if self._unfiled:
                self._file()

    def _file(self) -> None:
        with open_office(self.course, wait=False) as office:
            count, unchanged = len(self._unfiled), self._stamps == self._read_stamps()
            office.take_in(self.assignment, [])
            with self._lock:
                del self._unfiled[:count]
            self._stamps = self._read_stamps() if unchanged else []

    def _load(self, wait: bool) -> None:
        # The course is opened afresh, as its settings may have changed too.
        with open_office(Course(self.course.root), wait) as office:
            # Read before too, so that a load that fails waits for the next change.
            count, self._stamps = len(self._unfiled), self._read_stamps()
            ledger = office.ledger(self.assignment)
            queues = self._reader.queues(ledger)
            self._stamps = self._read_stamps()
        with self._lock:
            del self._unfiled[:count]
            self._queues = queues
            self._shared = {pair for share in ledger.facts.shares.values() for pair in share}
            for message in self._unfiled:
                self._note(message)

    def _read_stamps(self) -> list[int]:
        course, name = self.course, self.assignment
        places = (
            facts_path(course, name),
            roster_path(course),
            course.root / "gradebook.db",
            course.results(name),
        )
        return [place.stat().st_mtime_ns if place.exists() else 0 for place in places]

    def _note(self, message: Message) -> None:
        queue, works = self._queues.get(message.task), {*message.works}
        if queue and message.criteria is not None:
            queue.heading["criteria"] = criteria_as_json(message.criteria)
        for item in queue.items.values() if queue and message.mark else ():
            if item.answer == message.answer and works >= {*item.works}:
                item.mark, item.is_done = message.mark, True
        for item in self._queues[FLAGS].items.values() if message.settled is not None else ():
            item.is_done |= works == {*item.works}

    def _lease(self, request: Request, queue: Queue) -> tuple[list[str], list[str]]:
        now = time.monotonic()
        self._holders.pop(request.marker, None)
        taken = {key for until, keys in self._holders.values() if until > now for key in keys}

        def is_free(key: str) -> bool:
            item = queue.items.get(key)
            if not item or key in taken or item.is_done != request.review:
                return False
            return (request.queue, item.answer) not in self._shared

        kept, new = list(filter(is_free, request.holding)), []
        # They go out in runs, to keep alike ones together.
        if len(kept) <= IN_HAND // 2 and now >= self.hand_out_from:
            seen = {*request.passed, *request.holding}
            free = (key for key in queue.items if key not in seen and is_free(key))
            new = list(islice(free, IN_HAND - len(kept)))
        self._holders[request.marker] = now + LEASE_SECONDS, {*kept, *new}
        return kept, new

    def _progress(self, key: str, queue: Queue) -> Json:
        items = queue.items.values()
        used = Counter(
            part for item in items if item.mark for part in item.mark.comment.split("\n\n") if part
        )
        sizes = [1 if key == FLAGS else len(item.works) for item in items]
        return queue.heading | {
            "left": sum(size for size, item in zip(sizes, items) if not item.is_done),
            "total": sum(sizes),
            "comments": [comment for comment, _ in used.most_common(COMMENTS_OFFERED)],
        }


def _require_sound(message: Message) -> None:
    mark, criteria = message.mark, message.criteria or []
    if mark and mark.met is None and not 0 <= (mark.score or 0) <= mark.out_of < math.inf:
        raise CourseError(f"A mark must be from 0 to {mark.out_of:g}.")
    if not all(-1 <= criterion.share <= 1 for criterion in criteria):
        raise CourseError("A criterion cannot be worth more than its question.")
