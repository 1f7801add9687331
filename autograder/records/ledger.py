"""The records of one assignment. Change its facts, then `commit`."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autograder import stored
from autograder.authoring.assignment import Assignment
from autograder.course import Course
from autograder.errors import CourseError
from autograder.grading.job import Job
from autograder.records import format1, inbox, versions
from autograder.records.dossier import Dossier, pools
from autograder.records.editions import Edition
from autograder.records.facts import CANVAS, Attempt, Facts, Grading, Mark, Work
from autograder.records.gradebook import Mirror, View, transaction
from autograder.records.gradings import Gradings
from autograder.records.overview import Overview
from autograder.records.reckoning import Rules
from autograder.records.roster import NAMESAKES, Person, name_words
from autograder.records.shelf import Shelf
from autograder.records.shown_cells import show_cells
from autograder.records.standing import WAITING, Standing, stand
from autograder.records.sync import Sync
from autograder.records.tasks import Task
from autograder.wording import slug, some

if TYPE_CHECKING:
    from autograder.records.office import Office


def facts_path(course: Course, assignment: str) -> Path:
    return course.records / "assignments" / f"{assignment}.json"


class Ledger:
    def __init__(self, office: "Office", assignment: str, edition: Edition) -> None:
        self.office, self.assignment, self.edition = office, assignment, edition
        self.course, self.roster, self.gradebook = office.course, office.roster, office.gradebook
        self.tasks = edition.tasks
        self._path = facts_path(self.course, assignment)
        self._gradings: dict[str, Gradings] = {}
        self._pools: dict[str, list[str]] = {}
        self._sync = Sync(self)
        self.facts = stored.read(self._path, Facts) or format1.read_facts(
            self.course, assignment, self.roster
        )

    def catch_up(self) -> None:
        """Take in what has changed in `submitted/` and in the gradebook since the last command."""
        works, handles = self.facts.works, self.roster.by_handle()
        for work_id in self.course.students(self.assignment):
            owners = [work_id] if work_id in self.roster.people else handles[work_id.casefold()]
            works.setdefault(work_id, Work(owners if len(owners) == 1 else [work_id]))
        for work_id, work in works.items():
            number = work.number
            self.shelf(work_id).notice_changes()
            if work.number > number and not work.current.mends and self.is_given_away(work_id):
                who = some(work.people)
                work.unsure = f"An earlier attempt was {who}'s. `course credit` says whose this is."
        by_name = self.roster.by_name()
        for work in (work for work in works.values() if work.by_name):
            if len(by_name.get(name_words(work.name), ())) > 1:
                work.unsure = NAMESAKES
        self.commit()

    def shelf(self, work_id: str) -> Shelf:
        return Shelf(self.course, self.assignment, work_id, self.facts.works[work_id])

    def gradings(self, work_id: str) -> Gradings:
        if work_id not in self._gradings:
            self._gradings[work_id] = Gradings(self.course, self.assignment, work_id)
        return self._gradings[work_id]

    @cached_property
    def job(self) -> tuple[Job, Assignment | None]:
        return versions.read_job(self.course, self.assignment, self.edition)

    @cached_property
    def version(self) -> str:
        return versions.score_version(self.course, self.job[0])

    @property
    def rules(self) -> Rules:
        rate = self.course.settings.late.percent_per_day
        return Rules(self.tasks, self.facts.due, rate, self.course.late_plugin, self.facts.schemes)

    def dossier(self, work_id: str) -> Dossier:
        """As of the last commit. A group has the longest of its members' extensions."""
        works = {other: self.facts.works[other] for other in self._pools[work_id]}
        holders = [*works, *self.facts.team([s for work in works.values() for s in work.people])]
        extension = max(self.facts.extensions.get(holder, 0) for holder in holders)
        return Dossier(
            works, {w: self.gradings(w).by_attempt for w in works}, extension, self.rules
        )

    def submitted_time(self, work_id: str) -> datetime | None:
        return self.shelf(work_id).stamped_time() or self.facts.works[work_id].current.time

    def set_time(self, work_id: str, attempt: Attempt, time: datetime) -> None:
        work = self.facts.works[work_id]
        if attempt.time != time and attempt.number == work.number:
            work.placed = 0  # so that its timestamp.txt is written again
        attempt.time = time

    def has_left(self, work_id: str) -> bool:
        team = self.facts.team_of(work_id)
        excluded = self.course.directory.student_id_exclude.split(",")
        return all(s in excluded or self.roster.people.get(s, Person()).left for s in team)

    def active_works(self) -> list[str]:
        return [work_id for work_id in sorted(self.facts.works) if not self.has_left(work_id)]

    def credit(self, work_id: str, people: list[str]) -> None:
        """Of several works that count for one person, the last one credited is chosen."""
        work, team = self.facts.works[work_id], {*self.facts.team(people)}
        for other in self.facts.works.values():
            other.stated &= not team & {*other.people}
        work.people, work.stated, work.unsure, work.by_name = people, True, "", False
        self.retire_id(work_id)

    def is_given_away(self, work_id: str) -> bool:
        """Whether it was credited to others than the person who sent it."""
        work = self.facts.works[work_id]
        is_person = not self.roster.people.get(work_id, Person(placeholder=True)).placeholder
        return work.stated and is_person and work_id not in self.facts.team(work.people)

    def retire_id(self, work_id: str) -> None:
        """An id that only ever stood for this work is no person."""
        person = self.roster.people[work_id]
        is_known = person.listed or person.keys.get(CANVAS)
        if not is_known and work_id not in self.facts.works[work_id].people:
            person.placeholder = True

    def find_task(self, name: str) -> Task:
        tasks = [task for task in self.tasks if task.points is not None]
        found = [
            task for task in tasks if slug(name) in map(slug, (task.key, task.name, task.title))
        ]
        if len(found) != 1:
            names = ", ".join(task.key if found else task.name for task in found or tasks)
            raise CourseError(f"Name one of these tasks: {names}.")
        return found[0]

    def give_mark(
        self, work_id: str, name: str, score: float, extra: float | None, comment: str | None
    ) -> Task:
        """For the answer that `autograded/` and formgrader show."""
        task, standing = self.find_task(name), self.standing(work_id)
        if standing.status == "waiting" or not standing.to_mark:
            raise CourseError(f"{work_id}: {WAITING}")
        if score > (task.points or 0):
            raise CourseError(f"{task.title} has {task.points:g} points. --extra gives more.")
        line = standing.to_mark.lines[task.key]
        extra = (line.extra if extra is None else extra) or None
        comment = line.comment if comment is None else comment
        if line.out_of_range or (score, extra, comment) != (line.manual, line.extra, line.comment):
            work = self.facts.works[standing.to_mark.work]
            mark = Mark(score, line.max_score, extra, comment)
            self.facts.add_mark(work, task.key, line.answer, mark)
        return task

    def to_grade(self, work_id: str) -> list[tuple[str, Attempt]]:
        """Its current attempt, and all that may count."""
        return [(work_id, self.facts.works[work_id].current), *self.dossier(work_id).contenders()]

    def current_grading(self, work_id: str, attempt: Attempt) -> Grading | None:
        gradings = self.gradings(work_id)
        found = gradings.by_attempt.get(attempt.digest)
        whole = found and (found.result.failure or gradings.folder(found))
        return found if found and whole and found.version == self.version else None

    def standing(self, work_id: str) -> Standing:
        dossier = self.dossier(work_id)
        outdated = [
            (w, a.digest) for w, a in dossier.contenders() if not self.current_grading(w, a)
        ]
        return stand(dossier, outdated)

    def overview(self) -> Overview:
        """A standing for each person on the roster, and for work that is nobody's as yet."""
        versions.require_built(self.course, self.assignment, self.edition)
        found: dict[str, Standing] = {}
        for work_id in self.active_works():
            found |= dict.fromkeys(self.facts.team_of(work_id), self.standing(work_id))
        standings = []
        for student, person in sorted(self.roster.people.items()):
            if student in found and not person.left:
                standings.append(replace(found[student], student=student, person=person))
            elif not (person.left or person.placeholder):
                standings.append(Standing(student, person=person))
        left = {student for student, person in self.roster.people.items() if person.left}
        return Overview(self.assignment, self.rules, standings, left, self._notices(standings))

    def graded_overview(self) -> Overview:
        """For a command that has nothing to do until some work is graded."""
        overview = self.overview()
        overview.require_grades()
        return overview

    def work_of(self, text: str) -> str:
        """The work that this student handed in or shares, or that has this id."""
        works = self.facts.works
        if text in works and not self.is_given_away(text):
            return text
        student = self.roster.require(text)
        theirs = (w for w in works if student in self.facts.team(works[w].people))
        if found := next(theirs, None):
            return student if student in self._pools[found] else self.dossier(found).head
        if text in works:
            return text
        raise CourseError(f"{student} has not handed in {self.assignment}.")

    def commit(self, only: Collection[str] | None = None) -> None:
        """Take in what people have entered in the gradebook, save, and show the outcome there.

        Each step leaves something that the next `commit` can finish, so it may be cut short.
        """
        works, self._pools = self.facts.works, pools(self.facts)
        messages = inbox.waiting(self.course, self.assignment)
        if only is not None:
            sent = {w for m in messages.values() for w in m.works if w in works}
            everyone = any(message.criteria is not None for message in messages.values())
            only = None if everyone else {*only, *sent}
        only = only and {other for work_id in only for other in self._pools[work_id]}
        work_ids = works if only is None else only
        with transaction(self.gradebook):
            mirror = Mirror(self.gradebook, self.assignment)
            live, shown = mirror.live(only), mirror.shown(only)
            due = shown.pop("", None)
            if mirror.assignment.duedate != (due.time if due else None):
                self.facts.due = mirror.assignment.duedate
            adopted = self._sync.take_in(live, shown, work_ids)
            for message in messages.values():
                inbox.deliver(self.facts, message)
            self._save()
            for path in messages:
                path.unlink()
            for work_id, grading in adopted.items():
                self.gradings(work_id).adopt(grading)
            if only is None:
                show_cells(mirror, self.edition)
            if due != View(time=self.facts.due) or mirror.assignment.duedate != self.facts.due:
                mirror.show_due_date(self.facts.due)
            displayed = self._sync.show(mirror, live, shown, work_ids)
        for work_id, grading in displayed.items():
            self.gradings(work_id).display(grading, self.tasks)

    def _save(self) -> None:
        facts = self.facts
        for work_id, work in facts.works.items():
            self.roster.people.setdefault(work_id, Person(placeholder=work_id not in work.people))
        for text in facts.extensions.keys() - self.roster.people.keys():
            if len(found := self.roster.matching(text)) == 1:
                facts.extensions[found[0]] = facts.extensions.pop(text)
        self.office.save_roster()
        stored.write(self._path, facts, backed_up=True)
        if unplaced := [w for w, work in facts.works.items() if work.placed != work.number]:
            for work_id in unplaced:
                self.shelf(work_id).place()
            stored.write(self._path, facts)

    def _notices(self, standings: list[Standing]) -> list[str]:
        notices = []
        if strangers := sorted(self.facts.extensions.keys() - self.roster.people.keys()):
            notices.append(f"An extension is stored for nobody on the roster: {some(strangers)}.")
        if any(s.scored and not s.scored.grading.details for s in standings):
            notices.append(
                "Some automatic points are from nbgrader or an earlier release. `course grade` "
                "grades that work again, and keeps its marks."
            )
        return notices
