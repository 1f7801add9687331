"""Who the rows of a grade file are on the roster."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from autograder.lms.sheets import Row
from autograder.records.facts import CANVAS, MOODLE
from autograder.records.roster import Person, Roster, free_id, name_id, name_words


def enrol(
    roster: Roster, lms: str, rows: list[Row], senders: Mapping[Row, str]
) -> tuple[dict[Row, str], list[str]]:
    """The person of each row, added if they are new, and what could not be told.

    `senders` holds the person under whom a row's own work was filed.
    """
    rows = [row for row in rows if row.name or row.logins or lms != MOODLE]
    found: dict[Row, str] = {}
    unclear: dict[Row, str] = {}
    by_name = roster.by_name()
    names = Counter(name_words(row.name) for row in rows)
    surely, loosely = _indexes(roster, lms)

    def known_as(row: Row) -> set[str]:
        return surely[f"key {row.key.casefold()}"] or set().union(*(surely[n] for n in row.logins))

    def loosely_known_as(row: Row) -> set[str]:
        texts = {*row.logins, *(login.partition("@")[0] for login in row.logins)}
        texts |= set() if lms == MOODLE else {row.key.casefold()}
        return set().union(*(loosely[text] for text in texts))

    def only_one_so_called(row: Row) -> set[str]:
        """For those whom an earlier download knew by name alone."""
        same = by_name.get(name_words(row.name), []) if names[name_words(row.name)] == 1 else []
        nameless = (s for s in same if not (roster.people[s].handles and row.logins))
        return set(nameless) if len(same) == 1 and lms != CANVAS else set()

    def sender(row: Row) -> set[str]:
        return {senders[row]} & roster.people.keys() if row in senders else set()

    for way in (known_as, sender, loosely_known_as, only_one_so_called):
        taken = set(found.values())
        claims = {
            row: {s for s in way(row) - taken if _could_be(roster.people[s], row, lms)}
            for row in rows
            if row not in found and row not in unclear
        }
        rivals = defaultdict(set)
        for row, students in claims.items():
            for student in students:
                rivals[student].add(row.key)
        for row, students in claims.items():
            if len(students) > 1:
                unclear[row] = f"{' and '.join(sorted(students))} all match the row of {row.label}."
            elif students and len(rivals[min(students)]) > 1:
                unclear[row] = f"{min(students)} matches several rows of the file."
            elif students:
                found[row] = min(students)

    taken, new = {student.casefold() for student in roster.people}, dict[str, str]()
    for row in (row for row in rows if row not in unclear):
        if row not in found:
            # With nothing but a name that others have, a new person could be any of them.
            if not row.logins and lms == MOODLE and name_words(row.name) in by_name:
                continue
            found[row] = new.setdefault(row.key, free_id(_id_for(row, lms), taken))
            taken.add(found[row].casefold())
        _describe(roster.people.setdefault(found[row], Person()), row, lms)
    return found, list(dict.fromkeys(unclear.values()))


def _indexes(roster: Roster, lms: str) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    surely: dict[str, set[str]] = defaultdict(set)
    loosely: dict[str, set[str]] = defaultdict(set)
    for student, person in roster.persons.items():
        if lms in person.keys:
            surely[f"key {person.keys[lms].casefold()}"].add(student)
        for login in filter(None, (person.email, *person.logins)):
            surely[login.casefold()].add(student)
        for text in filter(None, (student, person.lms_id)):
            loosely[text.casefold()].add(student)
    return surely, loosely


def _could_be(person: Person, row: Row, lms: str) -> bool:
    """Not if the LMS has already known them as someone else."""
    if lms in person.keys:
        return person.keys[lms].casefold() in {row.key.casefold(), *row.logins}
    return not (person.logins and row.logins) or bool(row.logins & {*person.logins})


def _id_for(row: Row, lms: str) -> str:
    if lms == CANVAS:
        return f"{name_id(row.last + row.first).replace('-', '')}_{row.key}"
    if lms == MOODLE or (row.name and row.key.isdigit()):
        return name_id(row.name or row.key)
    return row.key


def _describe(person: Person, row: Row, lms: str) -> None:
    if row.name:
        person.first, person.last = row.first, row.last
    person.email = row.email or person.email
    person.logins = sorted({*person.logins, *row.logins})
    person.listed, person.placeholder = True, False
    if lms != MOODLE:
        person.set_key(lms, row.key)
