"""A digest of the code and the data from which an assignment's suites are drawn."""

from pathlib import Path

from autograder.authoring.data_files import Passage, data_files
from autograder.authoring.library import lessons_used
from autograder.files import digest_of, read_text
from autograder.names import imported_modules


def helpers_used(rubric: str, helpers: dict[str, Path]) -> dict[str, Path]:
    used, waiting = {}, imported_modules(rubric)
    while waiting:
        if (name := waiting.pop()) in helpers and name not in used:
            used[name] = helpers[name]
            waiting += imported_modules(read_text(helpers[name]))
    return dict(sorted(used.items()))


def fingerprint_of(code: list[str], solutions: Path) -> str:
    """Of the code, the lessons that it imports, and the files that any of them name."""
    code = [*code, *(lesson.decode() for lesson in lessons_used(code, solutions).values())]
    data = data_files([Passage("", source) for source in code], solutions)
    return digest_of(code, list(data), *(file.replace(b"\r\n", b"\n") for file in data.values()))
