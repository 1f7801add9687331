"""An autograder zip in Gradescope's layout: this package, and a course of one assignment."""

import sys
from importlib import metadata
from pathlib import Path

from autograder.archives import write_zip
from autograder.authoring.assignment import find_assignments
from autograder.authoring.library import lessons_used
from autograder.classroom.requirements import DISTRIBUTION, declared
from autograder.course import CONFIG_FILE, SEED_FILE, TEMPLATES, Course
from autograder.files import files_under
from autograder.pages.templating import render
from autograder.places import IN_WHEEL, INSTALLED, LIBRARY


def write_gradescope_zip(course: Course, assignment: str, out: Path) -> None:
    """No student's work or marks go in: `setup.sh` makes an empty gradebook."""
    folders = {
        "package/autograder": INSTALLED / "autograder",
        "package/lecture_lib": LIBRARY,
        "course/solutions": course.solutions,
        f"course/source/{assignment}": course.source(assignment),
    }
    files = {
        f"{place}/{name}": content
        for place, folder in folders.items()
        for name, content in files_under(folder).items()
        # Student code can read the package, so the packaged assignments stay out of it.
        if not f"{place}/{name}".startswith(f"package/{IN_WHEEL.as_posix()}/")
    }
    code = [source for each in find_assignments(course.solutions) for source in each.code]
    for name, content in lessons_used(code, course.solutions).items():
        files.setdefault(f"course/solutions/lessons/{name}", content)
    # With this, the copied package counts as installed and knows its version.
    version = metadata.version(DISTRIBUTION)
    files[f"package/classifier_course-{version}.dist-info/METADATA"] = (
        f"Metadata-Version: 2.1\nName: {DISTRIBUTION}\nVersion: {version}\n".encode()
    )
    files[f"course/{SEED_FILE}"] = course.seed.encode()
    # The course's own configuration may name folders and databases that Gradescope lacks.
    files[f"course/{CONFIG_FILE}"] = (TEMPLATES / "nbgrader_config.txt").read_bytes()
    if (settings := course.root / "course.toml").exists():
        files["course/course.toml"] = settings.read_bytes()
    files["requirements.txt"] = "".join(f"{line}\n" for line in _requirements()).encode()
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    for script in ("setup.sh", "run_autograder"):
        files[script] = render(script, assignment=assignment, python=python).encode()
    write_zip(out, files)


def _requirements() -> list[str]:
    """Held to the versions installed here, so that both places grade alike."""
    lines = []
    for name, requirement in declared().items():
        installed = next(iter(metadata.distributions(name=name)), None)
        bound = f"=={installed.version}" if installed else requirement.specifier
        lines.append(f"{name}{bound};{requirement.marker or ''}".rstrip(";"))
    return lines
