"""The zip that students get: released notebooks, `lecture_lib` and instructions."""

from pathlib import Path

import nbformat
from nbgrader.utils import compute_checksum, is_solution

from autograder.classroom.archives import files_under, write_zip
from autograder.classroom.templating import render
from autograder.course import Course
from autograder.errors import CourseError

REQUIREMENTS = (
    "ipywidgets jupyterlab matplotlib numpy>=2 pillow platformdirs pooch pyarrow "
    "scikit-learn>=1.6,<1.10 scipy>=1.16 tqdm"
)


def write_bundle(course: Course, assignments: list[str], out: Path) -> None:
    files: dict[str, bytes] = {}
    for assignment in assignments:
        for name, content in files_under(course.release(assignment)).items():
            _require_no_secret(course, course.release(assignment) / name, content)
            if files.setdefault(name, content) != content:
                raise CourseError(
                    f"{assignment} and an earlier assignment hold different versions of {name}. "
                    "Run `course build`, or bundle them one at a time."
                )
    notebooks = sorted(name for name in files if name.endswith(".ipynb"))
    if not notebooks:
        raise CourseError("There is no released notebook to bundle. Run `course build`.")
    readme = render("bundle_readme.md", folder=out.stem, zip_name=out.name, notebooks=notebooks)
    requirements = "".join(f"{name}\n" for name in REQUIREMENTS.split())
    files = {"README.md": readme.encode(), "requirements.txt": requirements.encode()} | files
    write_zip(out, {f"{out.stem}/{name}": content for name, content in files.items()})


def _require_no_secret(course: Course, path: Path, content: bytes) -> None:
    """Trying an assignment out in `release/` is an easy way to hand out its answers."""
    if path.suffix != ".ipynb":
        return
    try:
        cells = nbformat.reads(content.decode(), as_version=4).cells
    except ValueError as error:
        raise CourseError(f"{path} is not a notebook. Generate the assignment again.") from error
    for cell in cells:
        blank = cell.metadata.get("nbgrader", {}).get("checksum")
        if "BEGIN HIDDEN TESTS" in cell.source or (
            is_solution(cell) and blank != compute_checksum(cell)
        ):
            raise CourseError(
                f"{path.relative_to(course.root)} holds answers or hidden tests. Move its folder "
                "away, then run `course build` (or `nbgrader generate_assignment`)."
            )
