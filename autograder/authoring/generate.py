"""Making a course, and bringing its `source/` and `release/` in line with its `solutions/`."""

import logging
import secrets
import shutil
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

import lecture_lib
from autograder.authoring.assignment import Assignment, find_assignments
from autograder.authoring.build import checks_text, require_distinct_names, stale_files
from autograder.authoring.notebooks import instructor_notebook, sealed_text, was_edited
from autograder.course import CONFIG_FILE, PACKAGED, SEED_FILE, TEMPLATES, Course
from autograder.errors import CourseError
from autograder.files import write_atomically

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
    for assignment in find_assignments(course.solutions, only):
        notebook = course.source(assignment.id) / f"{assignment.id}.ipynb"
        stale = stale_files(_source_files(assignment, notebook))
        if notebook in stale and was_edited(notebook):
            edited.append(assignment.id)
            del stale[notebook]
        if stale or not course.release(assignment.id).exists():
            outdated.append(assignment.id)
            if write:
                _regenerate(course, assignment.id, stale)
    return outdated, edited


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


def _regenerate(course: Course, assignment: str, files: dict[Path, str]) -> None:
    """nbgrader deletes the release when it fails, so both folders are put back in that case."""
    folders = [f for f in (course.source(assignment), course.release(assignment)) if f.exists()]
    before = {path: path.read_bytes() for f in folders for path in f.rglob("*") if path.is_file()}
    for path, text in files.items():
        write_atomically(path, text)
    directory = CourseDirectory(
        config=course.config, root=str(course.root), assignment_id=assignment
    )
    problems = _Problems()
    log = logging.Logger("nbgrader", logging.ERROR)
    log.addHandler(problems)
    try:
        GenerateAssignment(coursedir=directory, config=course.config, force=True, log=log).start()
    except NbGraderException as error:
        shutil.rmtree(course.source(assignment))
        for path, content in before.items():
            write_atomically(path, content)
        raise CourseError(
            f"nbgrader could not generate {assignment}, so it is left as it was. One cause is "
            "adding, removing or renaming a graded cell after work has been graded. It said:\n"
            + "\n".join(problems.lines[1:2])
        ) from error


class _Problems(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage().strip().splitlines()[-1])
