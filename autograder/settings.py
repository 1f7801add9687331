"""`course.toml`: what an instructor can set beyond nbgrader's own configuration."""

import math
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from autograder.errors import CourseError

FORMAT = 1
MEGABYTE = 2**20


@dataclass(frozen=True)
class Limits:
    """Seconds are CPU time, so that a busy machine changes no grade."""

    exercise_seconds: float = 10  # for an exercise, and for a cell of the student's
    cell_seconds: float = 30  # for a demonstration, and for any cell of a plain nbgrader notebook
    memory_mb: float = 2048
    output_mb: float = 1
    scratch_mb: float = 100
    notebook_mb: float = 50


@dataclass(frozen=True)
class Late:
    percent_per_day: float = 0  # of the final score, for each day or part of one


@dataclass(frozen=True)
class Term:
    drop_lowest: int = 0
    weights: dict[str, float] = field(default_factory=dict)  # by assignment; all alike if empty


@dataclass(frozen=True)
class Settings:
    limits: Limits = Limits()
    late: Late = Late()
    term: Term = Term()


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise CourseError(f"{path} is not valid TOML: {error}") from error
    if tables.pop("format", FORMAT) != FORMAT:
        raise CourseError(f"{path} was made by a newer classifier-course. Upgrade to open it.")
    limits = Limits(**_numbers(path, "limits", Limits, tables.pop("limits", {})))
    late = Late(**_numbers(path, "late", Late, tables.pop("late", {})))
    term = _term(path, tables.pop("term", {}))
    if tables:
        raise CourseError(
            f"{path}: `{next(iter(tables))}` belongs under [limits], [late] or [term]."
        )
    return Settings(limits, late, term)


def _term(path: Path, table: Any) -> Term:
    if not isinstance(table, dict) or not isinstance(table.get("weights", {}), dict):
        raise CourseError(f"{path}: write [term] and [term.weights] on lines of their own.")
    if unknown := table.keys() - {"drop_lowest", "weights"}:
        raise CourseError(f"{path}: [term] has no `{min(unknown)}`. It has: drop_lowest, weights.")
    term = Term(**table)
    if type(term.drop_lowest) is not int or term.drop_lowest < 0:
        raise CourseError(f"{path}: `drop_lowest` must be a whole number, 0 or more.")
    for name, weight in term.weights.items():
        if type(weight) not in (int, float) or not 0 <= weight < math.inf:
            raise CourseError(f"{path}: the weight of {name} must be a number, 0 or more.")
    return term


def _numbers(path: Path, name: str, kind: type, table: Any) -> dict[str, float]:
    known = [setting.name for setting in fields(kind)]
    if not isinstance(table, dict):
        raise CourseError(f"{path}: write [{name}] on a line of its own, with its settings below.")
    for key, value in table.items():
        if key not in known:
            raise CourseError(f"{path}: [{name}] has no `{key}`. It has: {', '.join(known)}.")
        if type(value) not in (int, float) or not (value > 0 or (value == 0 and kind is Late)):
            raise CourseError(f"{path}: `{key}` must be a positive number, not {value!r}.")
    return table
