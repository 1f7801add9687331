"""`solutions/` to student notebooks and the visible checks' data."""

from collections import Counter
from pathlib import Path

from autograder.authoring.assignment import Assignment, find_assignments
from autograder.authoring.notebooks import sealed_text, student_notebook, was_edited
from autograder.authoring.suites import VISIBLE_SEED, draw_suites
from autograder.errors import CourseError
from autograder.files import write_atomically
from lecture_lib.judge import codec

FORMAT = 3  # raise it when the judge's records change, and every build draws the suites again


def checks_text(assignment: Assignment, stored: Path) -> str:
    """A heading, then a line an exercise: its name and its suite.

    The last digits of the values vary between machines, so `stored` is kept if it is current.
    """
    heading = f"format {FORMAT} {assignment.fingerprint}"
    if stored.exists() and (text := stored.read_text(encoding="utf-8")).startswith(heading):
        return text
    suites = draw_suites(assignment, VISIBLE_SEED)
    lines = [f"{name} {codec.dumps(suite)}" for name, suite in suites.items()]
    return "\n".join([heading, *lines, ""])


def require_distinct_names(assignments: list[Assignment]) -> None:
    names = Counter(name for assignment in assignments for name in assignment.answers)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise CourseError(
            f"Two assignments have an exercise called {repeated[0]}. `check` finds an exercise by "
            "its name, so rename one of them."
        )


def stale_files(wanted: dict[Path, str]) -> dict[Path, str]:
    return {
        p: text
        for p, text in wanted.items()
        if not p.exists() or p.read_text(encoding="utf-8") != text
    }


def build_checkout(root: Path, only: tuple[str, ...] = (), write: bool = True) -> list[Path]:
    """Bring `notebooks/` and `lecture_lib/checks/` up to date. Returns the files that were not."""
    assignments = find_assignments(root / "solutions", only)
    require_distinct_names(assignments)
    wanted = {}
    for assignment in assignments:
        checks = root / "lecture_lib" / "checks" / f"{assignment.id}.txt"
        wanted[checks] = checks_text(assignment, checks)
        wanted[root / "notebooks" / f"{assignment.id}.ipynb"] = sealed_text(
            student_notebook(assignment)
        )
    stale = stale_files(wanted)
    if write:
        for path in stale:
            if path.suffix == ".ipynb" and was_edited(path):
                raise CourseError(
                    f"{path} has been edited and may hold someone's answers. Nothing was built. "
                    "Move it elsewhere, then build again."
                )
        for path, text in stale.items():
            write_atomically(path, text)
    return list(stale)
