"""An assignment's folder in `source/`, where built files lie among the instructor's own."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from autograder.authoring.assignment import Assignment
from autograder.authoring.build import plan_build
from autograder.authoring.library import library_files
from autograder.authoring.notebooks import instructor_notebook
from autograder.cells import code_in
from autograder.course import Course
from autograder.files import digest_of, files_under, remove_folder, write_atomically
from autograder.records.editions import source_notebooks


class SourceFolder:
    """It gets its part of `lecture_lib`, so that students need not install the solutions."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.name = course, assignment.id
        self.folder = folder = course.source(assignment.id)
        present, built = files_under(folder), _built_files(course, assignment.id)
        own = {name: data for name, data in present.items() if built.get(name) != digest_of(data)}
        notebook = instructor_notebook(assignment)
        self.build = plan_build(assignment, notebook, folder, folder / "lecture_lib", own)
        code = [*assignment.code, *self._own_code(own)]
        for name, content in library_files(code, course.solutions).items():
            self.build.files[folder / name] = content
        ours = (folder / name for name in present if name not in own)
        self.unwanted = [path for path in ours if path not in self.build.files]

    @property
    def is_stale(self) -> bool:
        return bool(self.unwanted or self.build.stale())

    def write(self) -> None:
        self.build.write()
        for path in self.unwanted:
            path.unlink()
            remove_folder(path.parent / "__pycache__")
            with suppress(OSError):  # at the first folder that is not empty
                for parent in path.parents:
                    parent.rmdir()
        note_as_built(self.course, self.name, self.build.files.keys() - {self.build.notebook})

    def _own_code(self, own: dict[str, bytes]) -> list[str]:
        """What the instructor wrote in this folder may use more of the library."""
        notebooks = source_notebooks(self.course, self.name) if own else {}
        if not self.build.keeps_edits:
            notebooks.pop(self.name, None)
        modules = [n for n in own if n.endswith(".py") and self.folder / n not in self.build.files]
        code = [own[name].decode(errors="replace") for name in modules]
        return code + [source for cells in notebooks.values() for source in code_in(cells)]


def built_list(course: Course, assignment: str) -> Path:
    return course.records / "built" / f"{assignment}.json"


def note_as_built(course: Course, assignment: str, paths: Iterable[Path]) -> None:
    """A later build may remove these files, as long as they stay as they are now."""
    folder = course.source(assignment)
    digests = {p.relative_to(folder).as_posix(): digest_of(p.read_bytes()) for p in sorted(paths)}
    write_atomically(built_list(course, assignment), json.dumps(digests, indent=1))


def _built_files(course: Course, assignment: str) -> dict[str, str]:
    try:
        return json.loads(built_list(course, assignment).read_bytes())
    except (FileNotFoundError, ValueError):  # then nothing is removed
        return {}
