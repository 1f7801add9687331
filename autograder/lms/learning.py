"""What a grade file tells of one assignment's work: whose it is, when it came, and who shared it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from autograder.errors import CourseError
from autograder.lms.enrolment import enrol
from autograder.lms.filing import has_lasting_key
from autograder.lms.sheets import LOGINS, Row, Sheet
from autograder.lms.tables import cell, read_tables
from autograder.records import times
from autograder.records.facts import ANONYMOUS, BRIGHTSPACE, CANVAS, MOODLE, Work
from autograder.records.ledger import Ledger
from autograder.records.roster import NAMESAKES, Roster, name_words
from autograder.wording import slug, some

ID_COLUMNS = {"id", "student", "canvas-user-id", "user-id", "login-id", "email", "email-address"}


@dataclass
class Learned:
    students: dict[Row, str]  # whose standing belongs in each row
    notes: list[str] = field(default_factory=list)


def learn(ledger: Ledger, sheet: Sheet, zone: tzinfo | None) -> Learned:
    """Nothing is committed, so a caller can still refuse the file."""
    works = {w: work for w, work in ledger.facts.works.items() if work.lms == sheet.lms}
    index = _Index(sheet)
    claims = {w: index.rows_of(work) for w, work in works.items()}
    strangers = [w for w, (rows, _) in claims.items() if not rows and works[w].key in index.by_key]
    if sheet.lms == MOODLE and len(strangers) > sum(bool(rows) for rows, _ in claims.values()):
        raise CourseError(
            f"The participant numbers in {sheet.table.path} are other people's than in the download "
            f"({some(strangers, 3)}). Give this assignment's own worksheet, with its Group column "
            "if the work was done in groups."
        )
    own = {w: rows for w, (rows, shared) in claims.items() if not (shared or works[w].stated)}
    senders = {
        row: works[w].people[0] for w, rows in own.items() for row in rows if works[w].people
    }
    learned = Learned(*enrol(ledger.roster, sheet.lms, sheet.students, senders))
    for work_id, (rows, shared) in claims.items():
        work = works[work_id]
        found = [learned.students[row] for row in rows if row in learned.students]
        if work.by_name and found and found != work.people and not shared:
            learned.notes.append(
                f"{work_id} has another address than {some(work.people)} had, so it counts for "
                f"{found[0]}. If they are one person, `course credit` says so."
            )
        if work.stated:
            learned.students = dict.fromkeys(rows[:1], work.people[0]) | learned.students
        elif found:
            work.people, work.unsure = list(dict.fromkeys(found)), ""
            work.by_name = sheet.lms == BRIGHTSPACE and not has_lasting_key(work.lms, work.key)
        elif rows:  # the rows are certain, though not who they are
            work.unsure, work.by_name = "", False
            learned.students |= dict.fromkeys(rows, (work.people or [work_id])[0])
        elif sheet.lms == BRIGHTSPACE and len(index.by_name[name_words(work.name)]) > 1:
            work.people, work.unsure = [], NAMESAKES
        if rows and sheet.lms == MOODLE:
            learned.notes += _take_status(ledger, work_id, rows[0], zone)
    for work_id in works:
        ledger.retire_id(work_id)
    if sheet.lms == MOODLE:
        others = {s: key for s, key in ledger.facts.participants.items() if key not in index.by_key}
        ledger.facts.participants = others | {s: row.key for row, s in learned.students.items()}
    learned.notes = list(dict.fromkeys(learned.notes + _likely_groups(ledger, sheet, claims)))
    return learned


class _Index:
    def __init__(self, sheet: Sheet) -> None:
        self.lms = sheet.lms
        self.by_key: dict[str, list[Row]] = defaultdict(list)
        self.by_name: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        self.by_group: dict[str, list[Row]] = defaultdict(list)
        for row in sheet.students:
            for key in {row.key.casefold(), *(row.logins if sheet.lms == BRIGHTSPACE else ())}:
                self.by_key[key].append(row)
            self.by_name[name_words(row.name)].append(row)
            # In a language that is not known, any cell may be the group's.
            for group in {row.group} if row.status else {*row.cells[2:]}:
                self.by_group[_letters(group)].append(row)

    def rows_of(self, work: Work) -> tuple[list[Row], bool]:
        """And whether they are a group's. A number alone may be someone else's, so names must fit."""
        keyed = self.by_key.get(work.key.casefold(), [])
        if self.lms == MOODLE:
            names = _letters(work.name)
            if own := [r for r in keyed if names == _letters(r.title) or _fits(work.name, r.name)]:
                return own, False
            return self.by_group.get(names, []) if names else [], True
        if self.lms != BRIGHTSPACE:
            return keyed, False
        if has_lasting_key(work.lms, work.key):
            return [row for row in keyed if not row.name or _fits(work.name, row.name)], False
        named = self.by_name[name_words(work.name)]
        return named if len(named) == 1 else [], False


def _letters(text: str) -> str:
    return slug(text).replace("-", "")


def _fits(name: str, other: str) -> bool:
    return not name or name_words(name) == name_words(other) or _letters(name) == _letters(other)


def _take_status(ledger: Ledger, work_id: str, row: Row, zone: tzinfo | None) -> list[str]:
    """Moodle's worksheet speaks of the newest work that Moodle had when it was downloaded."""
    work, words = ledger.facts.works[work_id], slug(row.status).split("-")
    newest = work.with_repairs([attempt for attempt in work.attempts if not attempt.mends][-1])
    time = times.read_lms_time(row.time, zone)
    if time and any(
        a.time and not a.stated and a.time >= time for a in work.attempts if a not in newest
    ):
        return []
    extended = row.status[row.status.casefold().find("extension") :] if "extension" in words else ""
    for attempt in newest:
        if time and attempt.seen and attempt.seen < time <= times.now():
            attempt.superseded = True
            continue
        was_draft = attempt.draft
        attempt.draft = "draft" in words if row.status else attempt.draft
        attempt.extended = extended
        attempt.late = True if "late" in words else False if "early" in words else attempt.late
        if time and not attempt.stated and (zone or was_draft or not attempt.time):
            ledger.set_time(work_id, attempt, time)
    if not row.status:
        return ["The worksheet is not in English, so its drafts and times cannot be read."]
    if not time and re.search(r"\d", row.time):
        return ["The worksheet's times cannot be read with certainty, and were not used."]
    return []


def _likely_groups(
    ledger: Ledger, sheet: Sheet, claims: dict[str, tuple[list[Row], bool]]
) -> list[str]:
    """Canvas files a group's work under the group's name and one member's id."""
    works, facts = ledger.facts.works, ledger.facts
    others = [
        work_id
        for work_id, (rows, _) in claims.items()
        if sheet.lms == CANVAS
        and rows
        and len(facts.team(works[work_id].people)) == 1
        and not any(word in _letters(works[work_id].name) for word in name_words(rows[0].name))
    ]
    cure = "If those are groups, `course group` names their members."
    return [f"Handed in under another name than their own: {some(others)}. {cure}"] * bool(others)


def require_known_senders(ledger: Ledger, sheet: Sheet, learned: Learned) -> None:
    works = ledger.facts.works
    senders = {student for work_id in works for student in ledger.facts.team_of(work_id)}
    if senders & {*learned.students.values()}:
        return
    if any(work.lms == ANONYMOUS for work in works.values()):
        raise CourseError(
            "The work was downloaded while Canvas hid the students' names, and its anonymous ids "
            "are in no grade file. End the anonymity in Canvas, download the submissions again and "
            "import them: all marks stay."
        )
    raise CourseError(
        f"No student in {sheet.table.path} matches one who handed in. Is it the {sheet.lms} file "
        "of this course and this assignment?"
    )


def read_groups(path: Path, roster: Roster) -> list[list[str]]:
    """From a CSV file with a column of groups and one of ids, such as Canvas's own."""
    tables, broken = read_tables(path)
    for table in tables:
        group = table.find("group-name", "group", "team", "pair")
        ids = [i for i, title in enumerate(table.header) if slug(title) in ID_COLUMNS | LOGINS]
        if group is None or not ids:
            continue
        table.require_aligned()
        groups = defaultdict(list)
        for row in (row for row in table.body if cell(row, group)):
            texts = [text for index in ids if (text := cell(row, index))] or ["An empty id"]
            known = next((text for text in texts if len(roster.matching(text)) == 1), texts[0])
            groups[slug(cell(row, group))].append(roster.require(known))
        return list(groups.values())
    raise CourseError(
        f"{path} needs a column Group, and one of ids such as Student, ID, Username or Email.{broken}"
    )
