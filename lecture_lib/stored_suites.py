"""Reading the visible suites: words and structure from `<id>.json`, numbers from `<id>.cases`."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from lecture_lib.judge import codec
from lecture_lib.judge.records import Suite


@cache
def outlines() -> dict[str, tuple[Path, Any]]:
    """Each exercise's file and its entry there. A course's own data, beside the notebook, wins."""
    found = {}
    for folder in (Path(__file__).parent / "checks", Path("lecture_lib", "checks").absolute()):
        for path in sorted(folder.glob("*.json")):
            for name, outline in json.loads(path.read_bytes())["exercises"].items():
                found[name] = path, outline
    return found


def read_lines(path: Path, exercise: str) -> dict[str, str]:
    """An exercise's lines in a `.cases` file, still encoded, by their keys."""
    rows = (line.split(" ", 2) for line in path.read_text(encoding="utf-8").splitlines())
    return {row[1]: row[2] for row in rows if len(row) == 3 and row[0] == exercise}


def read_suite(name: str) -> Suite:
    path, outline = outlines()[name]
    lines = read_lines(path.with_suffix(".cases"), name)
    builders = {**codec.TRUSTED, "line": lambda key: codec.loads(lines[key])}
    return codec.reader(builders)(json.dumps(outline))
