"""Carrying out a plan, a few students at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from autograder.lms.canvas.api import Canvas
from autograder.lms.canvas.connection import AT_ONCE, CanvasError
from autograder.lms.canvas.planning import Change

MAX_FAILURES_IN_A_ROW = 3


def post(canvas: Canvas, changes: list[Change]) -> Iterator[tuple[Change, CanvasError | None]]:
    """One student's failure holds up nobody else, but several in a row end the run."""
    failures = 0
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for start in range(0, len(changes), AT_ONCE):
            batch, is_hopeless = changes[start : start + AT_ONCE], False
            for change, failure in zip(batch, pool.map(partial(_send, canvas), batch)):
                yield change, failure
                failures = failures + 1 if failure else 0
                is_hopeless |= failures >= MAX_FAILURES_IN_A_ROW
                is_hopeless |= failure is not None and failure.status == 401
            if is_hopeless:
                return


def _send(canvas: Canvas, change: Change) -> CanvasError | None:
    try:
        canvas.update(change.user, _fields(canvas, change))
    except CanvasError as failure:
        return failure
    return None


def _fields(canvas: Canvas, change: Change) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if change.grade:
        fields |= {"submission[posted_grade]": change.grade, "prefer_points_over_scheme": "true"}
    if change.comment:
        files = [canvas.upload_page(change.user, *page) for page in change.pages.items()]
        fields["comment[text_comment]"], fields["comment[file_ids][]"] = change.comment, files
        fields["comment[attempt]"] = change.attempt
    return fields
