"""The people of a course. Each has one id, which is a safe folder name and lasts all term."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import chain, count

from autograder.errors import CourseError
from autograder.files import DEVICE_NAME
from autograder.wording import slug, some

SAFE_ID = re.compile(r"\w([\w.@-]{0,58}\w)?")
NAMESAKES = (
    "Several people have this name. `course roster ASSIGNMENT FILE` tells whose it is from this "
    "assignment's grade file, or `course credit` states it."
)


@dataclass
class Person:
    first: str = ""
    last: str = ""
    email: str = ""
    lms_id: str = ""
    keys: dict[str, str] = field(default_factory=dict)  # by LMS, where its key lasts
    logins: list[str] = field(default_factory=list)  # the other ids in its grade files
    listed: bool = False  # a grade file has them
    left: bool = False
    placeholder: bool = False  # only the id of some work, such as a group's

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()

    @property
    def handles(self) -> set[str]:
        """All that can stand for them, apart from their id and name."""
        known = (self.email, self.lms_id, *self.keys.values(), *self.logins)
        return {text.casefold() for text in known if text}

    def set_key(self, lms: str, key: str) -> None:
        """The first key that they get is also their id in exports."""
        self.keys[lms], self.lms_id = key, self.lms_id or key


@dataclass
class Roster:
    people: dict[str, Person] = field(default_factory=dict)

    @property
    def persons(self) -> dict[str, Person]:
        return {student: p for student, p in self.people.items() if not p.placeholder}

    def by_name(self) -> dict[tuple[str, ...], list[str]]:
        found = defaultdict(list)
        for student, person in self.persons.items():
            if person.name:
                found[name_words(person.name)].append(student)
        return found

    def by_handle(self) -> dict[str, list[str]]:
        """By each id, address and login, in lower case."""
        found = defaultdict(list)
        for student, person in self.persons.items():
            for handle in {student.casefold(), *person.handles}:
                found[handle].append(student)
        return found

    def matching(self, text: str) -> list[str]:
        """Those who have this id, address, login or full name."""
        if text in self.persons:
            return [text]
        return self.by_handle()[text.casefold()] or self.by_name()[name_words(text)]

    def require(self, text: str) -> str:
        found = self.matching(text)
        if len(found) > 1:
            raise CourseError(f"{text} could be {some(found)}. Give one of these ids.")
        if not found:
            raise CourseError(f"{text} is not on the roster. {self.suggestion(text)}")
        return found[0]

    def suggestion(self, text: str) -> str:
        similar = [s for s, p in self.persons.items() if slug(text) in slug(f"{s} {p.name}")]
        return f"Similar: {some(similar, 5)}." if similar else "`course roster` lists it."


def name_words(name: str) -> tuple[str, ...]:
    """The same whichever name comes first."""
    return tuple(sorted(slug(name).split("-")))


def name_id(name: str) -> str:
    return slug(name)[:40].rstrip("-") or "student"


def free_id(wanted: str, taken: Collection[str]) -> str:
    """`taken` is in lower case: some file systems take `Ada` and `ada` for one folder."""
    wanted = wanted if SAFE_ID.fullmatch(wanted) else name_id(wanted)
    if DEVICE_NAME.fullmatch(wanted):
        wanted = f"student-{wanted}"
    numbered = (f"{wanted}-{n}" for n in count(2))
    return next(student for student in chain([wanted], numbered) if student.casefold() not in taken)
