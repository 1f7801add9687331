"""Under which id a download's work is filed, and whose it is as far as the download tells."""

import re
from collections import Counter, defaultdict

from autograder.lms.layouts import Download, Parcel
from autograder.lms.sheets import split_name
from autograder.records.facts import ANONYMOUS, BRIGHTSPACE, CANVAS, MOODLE, PLAIN, Work
from autograder.records.ledger import Ledger
from autograder.records.roster import NAMESAKES, Person, free_id, name_id, name_words

BLIND = "participant"
ONE_OR_TWO = (
    "Brightspace has this name under several numbers, so it may be several people's. `course "
    "roster ASSIGNMENT FILE` tells from the grade file, or `course credit` states it."
)


def has_lasting_key(lms: str, key: str) -> bool:
    """Moodle numbers students afresh each time, and a Brightspace folder may hold only a name."""
    return lms not in (MOODLE, PLAIN, ANONYMOUS) and not (
        lms == BRIGHTSPACE and re.fullmatch(r"\d+-\d+", key)
    )


class Filing:
    def __init__(self, ledger: Ledger, download: Download, force: bool) -> None:
        self.given_away = {w for w in ledger.facts.works if ledger.is_given_away(w)}
        self.handles, self.known_before = ledger.roster.by_handle(), ledger.roster.by_name()
        self.lms, self.works, self.people = download.lms, ledger.facts.works, ledger.roster.people
        self.by_name = ledger.roster.by_name()  # with those whom this download adds
        self.by_key = {
            (person.keys.get(self.lms) or person.lms_id).casefold(): student
            for student, person in ledger.roster.persons.items()
        }
        self.taken = {student.casefold() for student in self.people}
        self.filed: dict[str, list[str]] = defaultdict(list)
        for work_id, work in self.works.items():
            self.filed[work.key] += [work_id] * (work.lms == self.lms)
        senders = {(parcel.key, parcel.name) for parcel in download.parcels}
        if force and self.lms == MOODLE:
            self._renumber(senders)
        senders |= {(work.key, work.name) for work in self.works.values() if work.lms == self.lms}
        self.senders = Counter(name_words(name) for _, name in senders)
        # When names are revealed, the same files arrive again under another key or name.
        self.nameless = {
            (attempt.order, attempt.digest, work.key * (work.lms == MOODLE)): work_id
            for work_id, work in self.works.items()
            for attempt in work.attempts
            if work.lms == ANONYMOUS or not work.people
        }

    def work_id(self, parcel: Parcel, digest: str) -> str:
        """The work is made if it is new, and so is its person."""
        lasting = has_lasting_key(self.lms, parcel.key)
        for work_id in self.filed[parcel.key]:
            names = name_id(self.works[work_id].name), work_id.partition("_")[0]
            is_new = all(attempt.digest != digest for attempt in self.works[work_id].attempts)
            if is_new and work_id in self.given_away:
                continue
            if lasting or self.lms in (PLAIN, ANONYMOUS) or name_id(parcel.name) in names:
                return work_id
        work = Work([], self.lms, parcel.key, parcel.name)
        if self.lms == PLAIN:
            wanted = self._by_id(work)
        elif lasting:
            wanted = self._by_key(work)
        elif self.lms == ANONYMOUS or name_id(parcel.name) == BLIND:
            wanted = f"{name_id(parcel.name)}_{parcel.key}"
        else:
            wanted = self._by_name(work)
        revealed = self.nameless.get((parcel.order, digest, parcel.key * (self.lms == MOODLE)))
        if revealed and self.lms in (CANVAS, MOODLE):
            work_id = revealed
        elif wanted in self.given_away:
            work_id = self._new_id(wanted)
        elif wanted in self.works and self.works[wanted].lms in ("", PLAIN, *[self.lms] * lasting):
            work_id = wanted  # the LMS's own key finds the student's row more surely
        elif wanted in self.works and self.lms == PLAIN:
            return wanted
        elif wanted not in self.works and (wanted in work.people or self._is_placeholder(wanted)):
            work_id = wanted
        else:
            work_id = self._new_id(wanted)
        kept = self.works.setdefault(work_id, work)
        kept.lms, kept.key, kept.name = work.lms, work.key, work.name
        if not kept.stated:
            kept.people, kept.unsure, kept.by_name = work.people, work.unsure, work.by_name
        self.filed[parcel.key].append(work_id)
        return work_id

    def _renumber(self, senders: set[tuple[str, str]]) -> None:
        """After another assignment's download, the same people come with other numbers."""
        works = {w: work for w, work in self.works.items() if work.lms == MOODLE}
        here, there = Counter(work.name for work in works.values()), Counter(n for _, n in senders)
        keys = {name: key for key, name in senders if here[name] == there[name] == 1}
        for work_id, work in works.items():
            work.key = keys.get(work.name, work.key)
            self.filed[work.key].append(work_id)

    def _by_id(self, work: Work) -> str:
        known = [work.key] if work.key in self.people else self.handles[work.key.casefold()]
        work.people = (known or self.known_before[name_words(work.key)] * (" " in work.key))[:]
        if len(work.people) > 1:
            work.people, work.unsure = [], NAMESAKES
            return work.key
        work.people = work.people or [self._enrol(work.key, Person())]
        return work.people[0]

    def _by_key(self, work: Work) -> str:
        if not (student := self.by_key.get(work.key.casefold())):
            if self.lms == CANVAS:  # it runs the names together, and the id shows that much
                student = self._enrol(f"{name_id(work.name)}_{work.key}", Person())
            elif work.key in self.people and self.lms not in self.people[work.key].keys:
                student = work.key
            else:
                student = self._enrol(work.key, Person(*split_name(work.name)))
        self.people[student].set_key(self.lms, work.key)
        work.people = [student]
        return student

    def _by_name(self, work: Work) -> str:
        words, plain = name_words(work.name), name_id(work.name)
        known, numbered = self.known_before.get(words, []), f"{plain}_{work.key}"
        alone = self.senders[words] == 1
        if self.lms == BRIGHTSPACE and len(known) < 2:
            if not self.by_name.get(words):
                self.by_name[words] = [self._enrol(plain, Person(*split_name(work.name)))]
            work.people, work.by_name = self.by_name[words][:], True
            work.unsure = ONE_OR_TWO * (not alone and not self.people[work.people[0]].listed)
            return numbered if work.people[0] in self.works else work.people[0]
        if len(known) == 1 and alone:
            work.people, work.by_name = known[:], True
        elif self.lms == MOODLE and all(student in self.works for student in known):
            # Two participants of one assignment are two people.
            person = Person(*split_name(work.name))
            work.people = [self._enrol(plain if alone else numbered, person)]
            work.by_name = alone
            for student in known:
                self.works[student].by_name = False
        else:
            work.unsure = NAMESAKES
        return work.people[0] if work.people else numbered

    def _enrol(self, wanted: str, person: Person) -> str:
        """A group keeps its id from week to week, and is a person until a grade file says not."""
        reusable = self._is_placeholder(wanted) and wanted not in self.works
        student = wanted if reusable else self._new_id(wanted)
        self.people.setdefault(student, person)
        return student

    def _is_placeholder(self, student: str) -> bool:
        return student in self.people and self.people[student].placeholder

    def _new_id(self, wanted: str) -> str:
        student = free_id(wanted, self.taken)
        self.taken.add(student.casefold())
        return student
