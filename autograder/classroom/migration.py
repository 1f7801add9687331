"""Once, for a course that was built when the lessons were part of `lecture_lib`."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.assignment import Assignment
from autograder.authoring.library import lessons_used
from autograder.classroom.source_folder import built_list, note_as_built
from autograder.course import TEMPLATES, Course
from autograder.files import files_under, write_atomically
from autograder.places import LIBRARY, PACKAGED

# The files of solutions/ as release 0.1.0 shipped them, in the format of `sha256sum`.
FIRST_RELEASE = TEMPLATES / "first_release.sha256"


def unmigrated(course: Course, assignments: list[Assignment]) -> list[Assignment]:
    return [
        assignment
        for assignment in assignments
        if _old_checks(course, assignment).exists()
        and not built_list(course, assignment.id).exists()
    ]


def migrate(course: Course, assignments: list[Assignment]) -> Iterator[str]:
    """Says what it does."""
    yield from _adopt_lessons(course, assignments)
    for assignment in assignments:
        yield from _renew_rubric(course, assignment)
        library = course.source(assignment.id) / "lecture_lib"
        copies = [
            library / name
            for name in files_under(library)
            if (LIBRARY / name).exists() or _is_shipped_lesson(name)
        ]
        note_as_built(course, assignment.id, [*copies, _old_checks(course, assignment)])


def _old_checks(course: Course, assignment: Assignment) -> Path:
    return course.source(assignment.id) / "lecture_lib" / "checks" / f"{assignment.id}.txt"


def _is_shipped_lesson(name: str) -> bool:
    return name.startswith("lessons/") and (PACKAGED / "solutions" / name).exists()


def _is_first_release(name: str, content: bytes) -> bool:
    line = f"{hashlib.sha256(content).hexdigest()}  {name}"
    return line in FIRST_RELEASE.read_text(encoding="utf-8").splitlines()


def _adopt_lessons(course: Course, assignments: list[Assignment]) -> Iterator[str]:
    """Each assignment has a copy of every lesson. One that was edited wins, and none is lost."""
    packaged = files_under(PACKAGED / "solutions" / "lessons")
    for assignment in assignments:
        copies = course.source(assignment.id) / "lecture_lib" / "lessons"
        for name, content in files_under(copies, ["__init__.py"]).items():
            if content == packaged.get(name) or _is_first_release(f"lessons/{name}", content):
                continue
            target = course.solutions / "lessons" / name
            if target.exists() and target.read_bytes() != content:
                target = target.with_name(f"{target.name}.from-{assignment.id}")
            if not target.exists():
                write_atomically(target, content)
                yield (
                    f"Kept your edited {(copies / name).relative_to(course.root)} as "
                    f"{target.relative_to(course.root)}."
                )
    code = [source for assignment in assignments for source in assignment.code]
    for name, content in lessons_used(code, course.solutions).items():
        if not (target := course.solutions / "lessons" / name).exists():
            write_atomically(target, content)
            yield f"Added solutions/lessons/{name}, which is now yours to edit."


def _renew_rubric(course: Course, assignment: Assignment) -> Iterator[str]:
    rubric, name = assignment.rubric_path, assignment.path.name
    packaged = PACKAGED / "solutions" / "rubrics" / name
    if (
        rubric.exists()
        and packaged.exists()
        and _is_first_release(name, assignment.path.read_bytes())
        and _is_first_release(f"rubrics/{name}", rubric.read_bytes())
        and rubric.read_bytes() != packaged.read_bytes()
    ):
        kept = rubric.with_name(f"{name}.before-upgrade")
        write_atomically(kept, rubric.read_bytes())
        for helper in Assignment(PACKAGED / "solutions" / name).helpers.values():
            if not (target := rubric.with_name(helper.name)).exists():
                write_atomically(target, helper.read_bytes())
        write_atomically(rubric, packaged.read_bytes())
        yield (
            f"Replaced solutions/rubrics/{name}, which you had not edited, by the current one. "
            f"Scores may change at the next grading. The old one is {kept.relative_to(course.root)}."
        )
