"""Writing the visible suites so that a change to a rubric is a small, readable change to them.

`<id>.json` holds the words and the structure. It refers by key to the lines of `<id>.cases`, which
hold the numbers: a line for each aspect's cases, for its right values, and for each mistake.
"""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from autograder.authoring.assignment import Assignment
from autograder.authoring.suites import VISIBLE_SEED, draw_suites
from autograder.files import digest_of
from autograder.places import LIBRARY
from lecture_lib.judge import codec
from lecture_lib.stored_suites import read_lines

FORMAT = 8  # raise it when the judge's records change, and every build draws the suites again
# The fields that go on lines of their own.
NUMBERS = [("aspects", "cases"), ("aspects", "right_values"), ("mistakes", "values")]
ROUNDING = 1e-8  # relative; the last digits differ between machines


def check_files(assignment: Assignment, folder: Path) -> dict[Path, bytes]:
    """The two files as they should be in `folder`."""
    paths = [folder / f"{assignment.id}{suffix}" for suffix in (".json", ".cases")]
    known = paths if paths[1].exists() else [LIBRARY / "checks" / path.name for path in paths]
    texts = _current(assignment, *known) or _drawn(assignment, known[1])
    return {path: text.encode() for path, text in zip(paths, texts)}


def _heading(assignment: Assignment, cases: str) -> dict[str, Any]:
    return {"format": FORMAT, "fingerprint": assignment.fingerprint, "cases": digest_of(cases)}


def _current(assignment: Assignment, *paths: Path) -> tuple[str, str] | None:
    with suppress(FileNotFoundError, ValueError):
        outline, cases = (path.read_text(encoding="utf-8") for path in paths)
        if _heading(assignment, cases).items() <= json.loads(outline).items():
            return outline, cases
    return None


def _drawn(assignment: Assignment, stored: Path) -> tuple[str, str]:
    outlines, lines = {}, []
    for name, suite in draw_suites(assignment, VISIBLE_SEED).items():
        outlines[name] = outline = json.loads(codec.dumps(suite))
        earlier = _intact_lines(stored, name)
        for entry, field in [(e, field) for listed, field in NUMBERS for e in outline[listed]]:
            text = _as_stored(entry[field], earlier)
            entry[field] = {"$": "line", "key": _key(text)}
            lines.append(f"{name} {_key(text)} {text}\n")
    cases = "".join(sorted(set(lines)))
    whole = _heading(assignment, cases) | {"exercises": outlines}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n", cases


def _key(text: str) -> str:
    return digest_of(text)[:12]


def _intact_lines(stored: Path, exercise: str) -> dict[str, Any]:
    lines = read_lines(stored, exercise) if stored.exists() else {}
    return {text: json.loads(text) for key, text in lines.items() if key == _key(text)}


def _as_stored(drawn: Any, earlier: dict[str, Any]) -> str:
    text = json.dumps(drawn, separators=(",", ":"))
    if text in earlier:
        return text
    return next((line for line, stored in earlier.items() if _agree(drawn, stored)), text)


def _agree(new: Any, old: Any) -> bool:
    """Whether two encoded values differ by rounding at most."""
    if type(new) is not type(old):
        return False
    if isinstance(new, list):
        return len(new) == len(old) and all(map(_agree, new, old))
    if isinstance(new, float):
        return math.isclose(new, old, rel_tol=ROUNDING) or (math.isnan(new) and math.isnan(old))
    if not isinstance(new, dict):
        return new == old
    if new.get("$") == "array" and new | {"data": ""} == old | {"data": ""}:
        ours, theirs = (codec.loads(json.dumps(array)) for array in (new, old))
        if ours.dtype.kind == "f":
            floor = ROUNDING * np.abs(ours[np.isfinite(ours)]).max(initial=0) / 100
            return np.allclose(ours, theirs, rtol=ROUNDING, atol=floor, equal_nan=True)
    return new.keys() == old.keys() and all(_agree(new[key], old[key]) for key in new)
