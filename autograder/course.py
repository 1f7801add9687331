"""A course's folder: an ordinary nbgrader course, plus its sources, settings and seed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import CourseError
from autograder.settings import Settings, read_settings

if TYPE_CHECKING:
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

# Holds `solutions/` and `notebooks/`, in a checkout and in an installed wheel alike.
PACKAGED = Path(__file__).parents[1]
TEMPLATES = Path(__file__).with_name("templates")
SEED_FILE = "private_seed.txt"
CONFIG_FILE = "nbgrader_config.py"
TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
RECEIPTS = (TIMESTAMP, SECRET)  # beside a submission; `nbgrader release_feedback` needs both


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def open(cls, root: Path) -> "Course":
        if not any((root / name).exists() for name in (CONFIG_FILE, "gradebook.db")):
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
        if not path.exists() or not (seed := path.read_text(encoding="utf-8").strip()):
            raise CourseError(f"{path} is missing. Restore it, or run `course init` for a new one.")
        return seed

    @cached_property
    def config(self) -> "Config":
        from traitlets.config import Config, PyFileConfigLoader

        if not (self.root / CONFIG_FILE).exists():
            return Config()
        return PyFileConfigLoader(CONFIG_FILE, path=str(self.root)).load_config()

    @cached_property
    def directory(self) -> "CourseDirectory":
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config, root=str(self.root))

    def gradebook(self) -> "Gradebook":
        from nbgrader.api import Gradebook

        return Gradebook(self.directory.db_url, self.directory.course_id)

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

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
        return sorted(path.name for path in self.release("x").parent.glob("[!.]*") if path.is_dir())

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

    def _folder(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))
