"""Giving each student an id that is a safe folder name, and the same from week to week."""

import hashlib
import re
import unicodedata
from collections import Counter

from nbgrader.api import Student

from autograder.classroom.attempts import Record, load_record
from autograder.classroom.layouts import CANVAS, MOODLE, PLAIN, Download, Upload
from autograder.course import Course

SAFE_ID = re.compile(r"\w([\w.@-]{0,58}\w)?")


def slug(text: str) -> str:
    """Lower-case words without accents, joined by dashes."""
    letters = [c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)]
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", "".join(letters)).casefold())
    return "-".join(words)


def assign_ids(course: Course, record: Record, download: Download) -> dict[str, str]:
    """The student's id for each of the LMS's keys."""
    lms = download.lms
    people = {upload.key: upload for upload in download.uploads}
    known = {found.key: student for student, found in record.students.items() if found.lms == lms}
    with course.gradebook() as gradebook:
        enrolled = dict(gradebook.db.query(Student.lms_user_id, Student.id).all())
    namesakes = _namesakes(course, list(people.values())) if lms == MOODLE else set()
    # Some file systems take `Ada` and `ada` for one folder.
    taken = {student.casefold() for student in known.values()}
    for key in sorted(people.keys() - known.keys()):
        name = _stem(people[key].name)
        if lms not in (MOODLE, PLAIN) and SAFE_ID.fullmatch(enrolled.get(key, "")):
            student = enrolled[key]
        elif lms == MOODLE and name not in namesakes and name not in taken:
            student = name  # Moodle's number changes with each assignment
        elif lms in (CANVAS, MOODLE):
            student = f"{name}_{key}"
        else:
            student = key if SAFE_ID.fullmatch(key) else _stem(key)
        if student.casefold() in taken:
            student += "_" + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:6]
        taken.add(student.casefold())
        known[key] = student
    return known


def _stem(name: str) -> str:
    return slug(name)[:40].rstrip("-") or "student"


def _namesakes(course: Course, people: list[Upload]) -> set[str]:
    """Names that do not tell one student from another, now or in an earlier assignment."""
    counts = Counter(_stem(person.name) for person in people)
    earlier = {
        student.partition("_")[0]
        for assignment in course.assignments()
        for student, found in load_record(course, assignment).students.items()
        if found.lms == MOODLE and "_" in student
    }
    return {"participant", "student", *earlier, *(name for name in counts if counts[name] > 1)}


def enrol(course: Course, download: Download, ids: dict[str, str]) -> None:
    """Add students to the gradebook in one transaction. What it already says of them stays."""
    with course.gradebook() as gradebook:
        students = {student.id: student for student in gradebook.db.query(Student)}
        for upload in download.uploads:
            student = students.setdefault(ids[upload.key], Student(id=ids[upload.key]))
            gradebook.db.add(student)
            # Canvas runs the names together, and the id already shows that much.
            if download.lms != CANVAS and not (student.first_name or student.last_name):
                first, _, last = upload.name.rpartition(" ")
                student.first_name, student.last_name = first or None, last or None
            if download.lms not in (MOODLE, PLAIN):
                student.lms_user_id = student.lms_user_id or upload.key
        gradebook.db.commit()
