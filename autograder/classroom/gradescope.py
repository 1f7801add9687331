"""An autograder zip in Gradescope's layout: this package, and a course of one assignment."""

from pathlib import Path

from autograder.archives import write_zip
from autograder.authoring.assignment import find_assignments
from autograder.authoring.library import lessons_used
from autograder.classroom.packing import PYTHON, package_files, pinned_requirements
from autograder.course import CONFIG_FILE, SEED_FILE, TEMPLATES, Course
from autograder.files import files_under
from autograder.pages.templating import render


def write_gradescope_zip(course: Course, assignment: str, out: Path) -> None:
    """No student's work or marks go in: `setup.sh` makes an empty gradebook."""
    folders = {
        "package": package_files(),
        "course/solutions": files_under(course.solutions),
        f"course/source/{assignment}": files_under(course.source(assignment)),
    }
    files = {
        f"{place}/{name}": content
        for place, folder in folders.items()
        for name, content in folder.items()
    }
    code = [source for each in find_assignments(course.solutions) for source in each.code]
    for name, content in lessons_used(code, course.solutions).items():
        files.setdefault(f"course/solutions/lessons/{name}", content)
    files[f"course/{SEED_FILE}"] = course.seed.encode()
    # The course's own configuration may name folders and databases that Gradescope lacks.
    files[f"course/{CONFIG_FILE}"] = (TEMPLATES / "nbgrader_config.txt").read_bytes()
    if (settings := course.root / "course.toml").exists():
        files["course/course.toml"] = settings.read_bytes()
    files["requirements.txt"] = "".join(f"{line}\n" for line in pinned_requirements()).encode()
    for script in ("setup.sh", "run_autograder"):
        files[script] = render(script, assignment=assignment, python=PYTHON).encode()
    write_zip(out, files)
