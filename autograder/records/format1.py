"""Reading what release 0.1.0 stored: `attempts/<assignment>.json` and its `results/`."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime

from nbgrader import api

from autograder import stored
from autograder.authoring.assignment import Assignment
from autograder.cells import read_cells
from autograder.course import SECRET, Course
from autograder.files import files_under, read_text, write_atomically
from autograder.grading.intake import read_upload
from autograder.records.facts import ANONYMOUS, CANVAS, MOODLE, PLAIN, Attempt, Facts, Work
from autograder.records.roster import Person, Roster
from autograder.records.shelf import Shelf, folder_digest
from autograder.results import StudentResult

CHANGED = " has changed since it was marked by hand."


@dataclass
class _Attempt:
    number: int
    order: float = 0
    time: str = ""
    late: bool = False


@dataclass
class _Imported:
    lms: str
    key: str
    attempts: list[_Attempt]
    number: int


@dataclass
class _Imports:
    title: str = ""
    students: dict[str, _Imported] = field(default_factory=dict)


@dataclass
class OldResult(StudentResult):
    fingerprint: str = ""


def read_facts(course: Course, assignment: str, roster: Roster) -> Facts:
    path = course.root / "attempts" / f"{assignment}.json"
    imports = stored.read(path, _Imports, version=1) or _Imports()
    facts = Facts(imports.title)
    for student, old in imports.students.items():
        person = roster.people.setdefault(student, Person())
        work = Work([student], old.lms, old.key, person.name or student.rpartition("_")[0])
        if old.lms == CANVAS and student.startswith("anon_"):
            work.lms = ANONYMOUS
        elif old.lms not in (MOODLE, PLAIN):
            person.keys[old.lms] = old.key
        work.by_name = old.lms == MOODLE and "_" not in student
        shelf = Shelf(course, assignment, student, work)
        for was in old.attempts:
            time = datetime.fromisoformat(was.time) if was.time else None
            late = was.late if old.lms == CANVAS else None
            attempt = Attempt(was.number, "", int(was.order), time, late=late)
            if (folder := shelf.folder(attempt)).is_dir():
                attempt.digest = folder_digest(folder)
                work.attempts.append(attempt)
        if any(attempt.number == old.number for attempt in work.attempts):
            work.number = work.placed = old.number
            if (secret := shelf.submitted / SECRET).is_file():
                write_atomically(shelf.folder(work.current) / SECRET, secret.read_bytes())
            facts.works[student] = work
    return facts


def read_result(course: Course, assignment: str, student: str) -> OldResult | None:
    try:
        return stored.read(course.results(assignment) / f"{student}.json", OldResult, version=1)
    except stored.Damaged:
        return None


def is_of_submitted(result: OldResult, course: Course, assignment: str, student: str) -> bool:
    upload = read_upload(course.submitted(student, assignment), course.settings.limits)
    contents = [(name, hashlib.sha256(data).digest()) for name, data in upload.files.items()]
    return result.fingerprint[32:64] == _hash(repr((contents, upload.refused)))


def job_fingerprints(course: Course, assignment: str, gradebook: api.Gradebook) -> set[str]:
    """How a result begins if the assignment is as it was graded, with or without its check data."""
    templates = []
    for notebook in gradebook.find_assignment(assignment).notebooks:
        path = course.release(assignment) / f"{notebook.name}.ipynb"
        whole = {cell.name: cell for cell in notebook.source_cells}
        cells, hidden, checksums = [], dict[str, str](), {}
        for cell in read_cells(path.read_bytes()) if path.exists() else ():
            if found := whole.get(cell.grade_id):
                checksums[cell.grade_id] = found.checksum
                hidden |= {} if cell.is_answer else {cell.grade_id: found.source}
            source = found.source if found and cell.is_answer else cell.source
            cells.append(
                f"Cell(kind={cell.kind!r}, source={source!r}, id={cell.id!r}, "
                f"metadata={cell.metadata}, outputs={cell.outputs}, attachments={cell.attachments})"
            )
        templates.append(
            f"Template(name={notebook.name!r}, cells=[{', '.join(cells)}], hidden={hidden}, "
            f"checksums={checksums})"
        )
    authored, judged_by = Assignment(course.solution(assignment)), ()
    if "hidden_check(" in json.dumps(templates) and authored.rubric_path.exists():
        texts = [read_text(authored.rubric_path), *authored.reference_cells]
        judged_by = (hashlib.sha256("\0".join(texts).encode()).hexdigest(), course.seed)  # type: ignore[assignment]
    given = files_under(course.source(assignment), [*course.directory.ignore, "*.ipynb"])
    editable = course.config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
    fingerprints = set()
    for kept in ((), (".txt",)):
        files = [
            (name, hashlib.sha256(content).hexdigest())
            for name, content in sorted(given.items())
            if not name.startswith("lecture_lib/") or name.endswith(kept)
        ]
        rest = f"{files}, {editable}, {judged_by}, {course.settings.limits}"
        fingerprints.add(_hash(f"('0.1.0', [{', '.join(templates)}], {rest})"))
    return fingerprints


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
