"""The marks that a learner has given their own written answers."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.files import digest_of, write_atomically
from lecture_lib.lab import PRIVATE


def own_mark(folder: Path, question: str, answer: str) -> dict[str, Any]:
    """Its `points` and the criteria `met`. Empty unless this very answer has been marked."""
    with suppress(OSError, ValueError):
        return dict(json.loads(_mark_file(folder, question, answer).read_bytes()))
    return {}


def keep_mark(folder: Path, question: str, answer: str, mark: dict[str, Any]) -> None:
    write_atomically(_mark_file(folder, question, answer), json.dumps(mark))


def _mark_file(folder: Path, question: str, answer: str) -> Path:
    return folder / PRIVATE / "marks" / f"{question}-{digest_of(answer)[:12]}.json"
