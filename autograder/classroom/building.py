"""Making a course, and bringing its `source/` and `release/` in line with its `solutions/`."""

import secrets
from pathlib import Path

import lecture_lib
from autograder.authoring.assignment import Assignment, find_assignments
from autograder.authoring.build import checks_text, require_distinct_names, stale_files
from autograder.authoring.notebooks import instructor_notebook, sealed_text, was_edited
from autograder.classroom.generating import (
    generate,
    keep_what_was_handed_out,
    release_fault,
    require_sound_release,
)
from autograder.course import CONFIG_FILE, PACKAGED, SEED_FILE, TEMPLATES, Course
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.records.editions import stored_edition
from autograder.records.office import Office, open_office

LIBRARY = Path(lecture_lib.__file__).parent
CONFIGURE = "from autograder.nbgrader_plugin import configure\n\nconfigure(c)\n"


def init_course(root: Path, only: tuple[str, ...] = ()) -> Course:
    """Add whatever the course lacks. Nothing that is there is replaced."""
    if (root / "lecture_lib" / "checking.py").exists():
        raise CourseError(
            "Give the course a folder of its own, for example `course init my-course`."
        )
    packaged = find_assignments(PACKAGED / "solutions", only)
    course = Course(root.resolve())
    copies = {
        course.root / "course.toml": TEMPLATES / "course.toml",
        course.root / CONFIG_FILE: TEMPLATES / "nbgrader_config.txt",
    }
    for assignment in packaged:
        copies[course.solutions / assignment.path.name] = assignment.path
        copies[course.solutions / "rubrics" / assignment.path.name] = assignment.rubric_path
    for target, original in copies.items():
        if not target.exists():
            write_atomically(target, original.read_bytes())
    config = (course.root / CONFIG_FILE).read_text(encoding="utf-8")
    if "autograder.nbgrader_plugin" not in config:
        write_atomically(course.root / CONFIG_FILE, f"{config}\nc = get_config()\n{CONFIGURE}")
    if not (seed := course.root / SEED_FILE).exists():
        write_atomically(seed, secrets.token_hex(16) + "\n")
        seed.chmod(0o600)
    return course


def build_course(
    course: Course, only: tuple[str, ...] = (), write: bool = True
) -> tuple[list[str], list[str]]:
    """The assignments that were out of date, and those left alone because `source/` was edited."""
    require_distinct_names(find_assignments(course.solutions))
    outdated, edited = [], []
    with open_office(course) as office:
        for assignment in find_assignments(course.solutions, only):
            keep_what_was_handed_out(office, assignment.id)
            stale, is_edited = _stale_sources(course, assignment)
            edited += [assignment.id] * is_edited
            edition = stored_edition(course, assignment.id)
            if stale or not edition or release_fault(course, assignment.id, edition):
                outdated.append(assignment.id)
                if write:
                    for path, text in stale.items():
                        write_atomically(path, text)
                    generate(office, assignment.id)
    return outdated, edited


def require_current(office: Office, name: str) -> dict[str, bytes]:
    """The files to hand out, unless the release is behind what the instructor has written."""
    authored = Assignment(office.course.solutions / f"{name}.py")
    if authored.path.exists() and _stale_sources(office.course, authored)[0]:
        raise CourseError(f"{name} has changed since it was built. Run `course build`.")
    return require_sound_release(office, name)


def _stale_sources(course: Course, assignment: Assignment) -> tuple[dict[Path, str], bool]:
    """And whether the notebook is left out of them because it was edited in `source/`."""
    notebook = course.source(assignment.id) / f"{assignment.id}.ipynb"
    stale = stale_files(_source_files(assignment, notebook))
    if is_edited := notebook in stale and was_edited(notebook):
        del stale[notebook]
    return stale, is_edited


def _source_files(assignment: Assignment, notebook: Path) -> dict[Path, str]:
    """The notebook and a copy of `lecture_lib`, so that students need not install the solutions."""
    library = notebook.with_name("lecture_lib")
    files = {
        library / path.relative_to(LIBRARY): path.read_text(encoding="utf-8")
        for path in LIBRARY.rglob("*.py")
    }
    checks = Path("checks", f"{assignment.id}.txt")
    known = library / checks if (library / checks).exists() else LIBRARY / checks
    files[library / checks] = checks_text(assignment, known)
    files[notebook] = sealed_text(instructor_notebook(assignment))
    return files
