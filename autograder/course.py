"""A course's folder: an ordinary nbgrader course, plus its sources, settings and seed."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from autograder.errors import CourseError
from autograder.files import is_within, read_text
from autograder.settings import Settings, read_settings

if TYPE_CHECKING:
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

TEMPLATES = Path(__file__).with_name("templates")
SEED_FILE = "private_seed.txt"
CONFIG_FILE = "nbgrader_config.py"
TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
RECEIPTS = (TIMESTAMP, SECRET)  # beside a submission; `nbgrader release_feedback` needs both
OWN_FILES = (SEED_FILE, CONFIG_FILE, "course.toml", "gradebook.db")


def gradebook_url(root: Path | str) -> str:
    """nbgrader's own default takes a `?` in the folder's name for the start of options."""
    return "sqlite:///" + quote(Path(root, "gradebook.db").absolute().as_posix(), safe="/: ")


@dataclass(frozen=True)
class Course:
    root: Path
    given: "Config | None" = field(default=None, compare=False)  # as nbgrader has loaded it

    @classmethod
    def open(cls, root: Path) -> "Course":
        if not any((root / name).exists() for name in (CONFIG_FILE, "gradebook.db", "records")):
            raise CourseError(
                f"{root.resolve()} is not a course. Go to one, name one with --course, or make "
                "one with `course init DIR`."
            )
        return cls(root.resolve())

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root / "course.toml")

    @cached_property
    def seed(self) -> str:
        path = self.root / SEED_FILE
        if not path.exists() or not (seed := read_text(path).strip()):
            raise CourseError(f"{path} is missing. Restore it, or run `course init` for a new one.")
        return seed

    @cached_property
    def config(self) -> "Config":
        from traitlets.config import Config, PyFileConfigLoader

        if self.given is not None or not (self.root / CONFIG_FILE).exists():
            return self.given or Config()
        return PyFileConfigLoader(CONFIG_FILE, path=str(self.root)).load_config()

    @cached_property
    def directory(self) -> "CourseDirectory":
        from nbgrader.coursedir import CourseDirectory

        directory = CourseDirectory(config=self.config, root=str(self.root))
        if "db_url" not in self.config.CourseDirectory:
            directory.db_url = gradebook_url(self.root)
        return directory

    @property
    def is_managed(self) -> bool:
        """Whether nbgrader's own commands and buttons lead to ours."""
        return bool(self.config.ConfinedGrading.get("enabled"))

    @cached_property
    def late_plugin(self) -> Callable[[str, float, float], float | None] | None:
        """nbgrader's own late penalty, for a course that has configured one."""
        from nbgrader.preprocessors import AssignLatePenalties

        if not any(self.config.get(key) for key in ("LateSubmissionPlugin", "AssignLatePenalties")):
            return None
        step = AssignLatePenalties(config=self.config, log=logging.Logger("late", logging.ERROR))
        step.init_plugin()
        return step.plugin_inst.late_submission_penalty

    def gradebook(self) -> "Gradebook":
        from nbgrader.api import Gradebook

        return Gradebook(self.directory.db_url, self.directory.course_id)

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def records(self) -> Path:
        return self.root / "records"

    def solution(self, assignment: str) -> Path:
        return self.solutions / f"{assignment}.py"

    def source(self, assignment: str) -> Path:
        return self._folder(self.directory.source_directory, ".", assignment)

    def release(self, assignment: str) -> Path:
        return self._folder(self.directory.release_directory, ".", assignment)

    def submitted(self, student: str, assignment: str) -> Path:
        return self._folder(self.directory.submitted_directory, student, assignment)

    def autograded(self, student: str, assignment: str) -> Path:
        return self._folder(self.directory.autograded_directory, student, assignment)

    def feedback(self, student: str, assignment: str) -> Path:
        return self._folder(self.directory.feedback_directory, student, assignment)

    def results(self, assignment: str) -> Path:
        return self.root / "results" / assignment

    def assignments(self) -> list[str]:
        """The assignments that have been generated."""
        released = (path.name for path in self.release("x").parent.glob("[!.]*") if path.is_dir())
        recorded = (path.stem for path in (self.records / "editions").glob("[!.]*.json"))
        return sorted({*released, *(name for name in recorded if self.source(name).is_dir())})

    def require(self, assignment: str) -> str:
        """The assignment's id, which a shell's completion may have left with a slash or suffix."""
        name = Path(assignment).name.removesuffix(".ipynb")
        if name not in self.assignments():
            raise CourseError(
                f"There is no generated assignment {assignment}. There are: "
                f"{', '.join(self.assignments()) or 'none'}. `course build` generates those in "
                "solutions/, and `nbgrader generate_assignment` your own."
            )
        return name

    def students(self, assignment: str) -> list[str]:
        """Those who have handed something in."""
        everyone = (self.root / self.directory.submitted_directory).glob("[!.]*")
        return sorted(p.name for p in everyone if self.submitted(p.name, assignment).is_dir())

    def require_not_ours(self, out: Path) -> None:
        """A file that a command is told to write must not replace one of the course's own."""
        steps = (self.directory.source_directory, self.directory.submitted_directory)
        names = ("records", "results", "attempts", "solutions", *steps, *OWN_FILES)
        if any(is_within(out, self.root / name) for name in names):
            raise CourseError(f"{out} is among the course's own files. Name another place.")

    def _folder(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))
