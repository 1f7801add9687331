"""Making a course, and bringing its `source/` and `release/` in line with its `solutions/`."""

import secrets
from collections.abc import Callable
from pathlib import Path

from autograder.authoring.assignment import Assignment, find_assignments
from autograder.authoring.build import require_distinct_names
from autograder.authoring.data_files import Passage, data_files
from autograder.authoring.library import lessons_used
from autograder.classroom.generating import (
    generate,
    keep_what_was_handed_out,
    release_fault,
    require_sound_release,
)
from autograder.classroom.migration import migrate, unmigrated
from autograder.classroom.source_folder import SourceFolder
from autograder.course import CONFIG_FILE, SEED_FILE, TEMPLATES, Course
from autograder.errors import CourseError
from autograder.files import read_text, write_atomically
from autograder.places import PACKAGED
from autograder.records.editions import stored_edition
from autograder.records.office import Office, open_office

CONFIGURE = "from autograder.nbgrader_plugin import configure\n\nconfigure(c)\n"


def init_course(root: Path, only: tuple[str, ...] = ()) -> Course:
    """Add whatever the course lacks. Nothing that is there is replaced."""
    if (root / "lecture_lib" / "checking.py").exists():
        raise CourseError(
            "Give the course a folder of its own, for example `course init my-course`."
        )
    packaged = find_assignments(PACKAGED / "solutions", only)
    course = Course(root.resolve())
    if not (course.root / SEED_FILE).exists():  # a new course: others may log in to this machine
        course.root.mkdir(parents=True, exist_ok=True)
        course.root.chmod(0o700)
    copies = {
        course.root / "course.toml": TEMPLATES / "course.toml",
        course.root / CONFIG_FILE: TEMPLATES / "nbgrader_config.txt",
    }
    # In a course from an earlier release, the build finds the lessons that were edited.
    awaited = {each.id for each in unmigrated(course, find_assignments(course.solutions))}
    for assignment in packaged:
        for original in [] if assignment.id in awaited else _parts(assignment):
            copies[course.solutions / original.relative_to(assignment.path.parent)] = original
    for target, original in copies.items():
        if not target.exists():
            write_atomically(target, original.read_bytes())
    config = read_text(course.root / CONFIG_FILE)
    if "autograder.nbgrader_plugin" not in config:
        write_atomically(course.root / CONFIG_FILE, f"{config}\nc = get_config()\n{CONFIGURE}")
    if not (seed := course.root / SEED_FILE).exists():
        write_atomically(seed, secrets.token_hex(16) + "\n")
        seed.chmod(0o600)
    return course


def build_course(
    course: Course,
    only: tuple[str, ...] = (),
    write: bool = True,
    say: Callable[[str], None] = lambda _: None,
) -> tuple[list[str], list[str]]:
    """The assignments that were out of date, and those left alone because `source/` was edited."""
    everything = find_assignments(course.solutions)
    chosen = find_assignments(course.solutions, only)
    require_distinct_names(everything)
    outdated, edited = [], []
    with open_office(course) as office:
        old = unmigrated(course, everything) if write else []
        for name in dict.fromkeys(assignment.id for assignment in (*old, *chosen)):
            keep_what_was_handed_out(office, name)
        for message in migrate(course, old):
            say(message)
        for assignment in chosen:
            folder = SourceFolder(course, assignment)
            edited += [assignment.id] * folder.build.keeps_edits
            edition = stored_edition(course, assignment.id)
            if folder.is_stale or not edition or release_fault(course, assignment.id, edition):
                outdated.append(assignment.id)
                if write:
                    folder.write()
                    generate(office, assignment.id)
    return outdated, edited


def require_current(office: Office, name: str) -> dict[str, bytes]:
    """The files to hand out, unless the release is behind what the instructor has written."""
    authored = Assignment(office.course.solution(name))
    if authored.path.exists() and SourceFolder(office.course, authored).is_stale:
        raise CourseError(f"{name} has changed since it was built. Run `course build`.")
    return require_sound_release(office, name)


def require_all_built(course: Course) -> None:
    """Before all of a course is handed out: one that failed to build must not just be missing."""
    for assignment in find_assignments(course.solutions):
        if assignment.id not in course.assignments():
            raise CourseError(
                f"{assignment.id} has not been built. Run `course build`, or name the assignments "
                "to bundle."
            )


def _parts(assignment: Assignment) -> list[Path]:
    """All the files that make it."""
    solutions = assignment.path.parent
    rubric = [assignment.rubric_path, *assignment.helpers.values()]
    code = [*assignment.code, *(read_text(path) for path in rubric)]
    lessons = lessons_used(code, solutions)
    passages = [Passage("", text) for text in (*code, *map(bytes.decode, lessons.values()))]
    passages += [Passage("", cell.source, is_code=False) for cell in assignment.cells]
    names = [*(f"lessons/{name}" for name in lessons), *data_files(passages, solutions)]
    return [assignment.path, *rubric, *(solutions / name for name in names)]
