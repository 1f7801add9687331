"""The zip that students get: released notebooks, `lecture_lib` and instructions."""

from pathlib import Path

from autograder.archives import write_zip
from autograder.classroom.building import require_current
from autograder.classroom.requirements import bundle_requirements
from autograder.errors import CourseError
from autograder.pages.templating import render
from autograder.records.office import Office


def write_bundle(office: Office, assignments: list[str], out: Path) -> None:
    files: dict[str, bytes] = {}
    for assignment in assignments:
        for name, content in require_current(office, assignment).items():
            if files.setdefault(name, content) != content:
                raise CourseError(
                    f"{assignment} and an earlier assignment hold different versions of {name}. "
                    "Run `course build`, or bundle them one at a time."
                )
    notebooks = sorted(name for name in files if name.endswith(".ipynb"))
    if not notebooks:
        raise CourseError("There is no released notebook to bundle. Run `course build`.")
    readme = render("bundle_readme.md", folder=out.stem, zip_name=out.name, notebooks=notebooks)
    requirements = "".join(f"{name}\n" for name in bundle_requirements(files))
    files = {"README.md": readme.encode(), "requirements.txt": requirements.encode()} | files
    write_zip(out, {f"{out.stem}/{name}": content for name, content in files.items()})
