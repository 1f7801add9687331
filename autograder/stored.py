"""A dataclass as a JSON file that states its format."""

import json
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from autograder.errors import CourseError
from autograder.files import write_atomically

FORMAT = 2
Kind = TypeVar("Kind")


class Damaged(CourseError):
    pass


def read(path: Path, kind: type[Kind], version: int = FORMAT) -> Kind | None:
    """None if there is no such file."""
    backup = _backup(path)
    cure = "Restore it."
    if backup.exists():
        cure = f"Copy {backup} in its place, which lacks only the last change."
    if not path.exists():
        if backup.exists():
            raise Damaged(f"{path} is missing. {cure}")
        return None
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise CourseError(f"{path} was made by a newer classifier-course. Upgrade to open it.")
        if fields["format"] != version:
            raise ValueError(f"format {fields['format']}")
        return msgspec.convert(fields, kind)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise Damaged(f"{path} is damaged ({error}). {cure}") from error


def write(path: Path, value: Any, backed_up: bool = False, durable: bool = False) -> None:
    """A file that would not change is not touched."""
    checked = msgspec.convert(msgspec.to_builtins(value), type(value))  # as `read` would give it
    content = json.dumps({"format": FORMAT, **msgspec.to_builtins(checked)}).encode()
    before = path.read_bytes() if path.exists() else None
    if content != before:
        write_atomically(path, content, durable)
        if backed_up:
            write_atomically(_backup(path), before or content)


def _backup(path: Path) -> Path:
    return path.with_name(f"{path.name}.backup")
