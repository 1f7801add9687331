"""A failing input, written out with both results."""

from typing import Any

import numpy as np

from lecture_lib.judge.compare import as_numbers
from lecture_lib.judge.diagnosis import Tried
from lecture_lib.judge.records import DrawnAspect, Suite
from lecture_lib.judge.structures import Unordered


def example_text(suite: Suite, aspect: DrawnAspect, tried: Tried) -> str:
    rows = dict(tried.case.args)
    compared = " (as compared)" if suite.view else ""
    if tried.complaint and tried.seen:
        rows |= tried.seen
    else:
        if not tried.outcome.error:
            rows[f"yours{compared}"] = tried.value
        one_of_many = tried.case.accept or "batches" in aspect.watch
        rows["one right answer" if one_of_many else f"expected{compared}"] = tried.case.expected
    if tried.case.numeric is not None and not tried.outcome.error:
        rows["finite differences"] = tried.case.numeric
    texts = {name: (_as_python if suite.is_plain else _show)(value) for name, value in rows.items()}
    if tried.outcome.printed:
        texts["you printed"] = tried.outcome.printed.rstrip()
    width = max(map(len, texts))
    return "\n".join(
        f"{name:>{width}} = " + text.replace("\n", "\n" + " " * (width + 3))
        for name, text in texts.items()
    )


def excess_text(excess: dict[str, float]) -> str:
    """In place of an example, for an answer that is judged by results."""
    width = max(map(len, excess))
    rows = (f"{name:>{width}}: {100 * value:4.1f}" for name, value in excess.items())
    return "\n".join(["Your error above the least possible, in percentage points", *rows])


def _show(value: Any) -> str:
    if isinstance(value, tuple):
        return ",\n".join(_show(part) for part in value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_show(part)}" for key, part in value.items())[:400] + "}"
    if isinstance(value, Unordered):
        return "{" + ", ".join(sorted(_show(part).replace("\n", " ") for part in value))[:400] + "}"
    if isinstance(value, np.ndarray | float) or (
        isinstance(value, list) and as_numbers(value) is not None
    ):
        return np.array2string(np.asarray(value), precision=6, suppress_small=True, threshold=60)
    if isinstance(value, np.random.Generator):
        return "<a random generator>"
    return str(value)[:800]


def _as_python(value: Any) -> str:
    """As the learner would type it."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        text = ", ".join(f"{key!r}: {_as_python(part)}" for key, part in value.items())
        return "{" + text[:800] + "}"
    if isinstance(value, list | tuple):
        brackets = "{}" if isinstance(value, Unordered) else "[]" if type(value) is list else "()"
        parts = map(_as_python, value)
        return ", ".join(sorted(parts) if brackets == "{}" else parts)[:800].join(brackets)
    if isinstance(value, float):
        return repr(float(f"{value:.7g}"))
    return repr(value)[:800] if isinstance(value, str) else _show(value)
