"""Carrying out a plan, one student at a time."""

from collections.abc import Iterator
from typing import Any

from autograder.lms.canvas.api import Canvas
from autograder.lms.canvas.connection import Failure
from autograder.lms.canvas.planning import Change

MAX_FAILURES_IN_A_ROW = 3


def post(canvas: Canvas, changes: list[Change]) -> Iterator[tuple[Change, Failure | None]]:
    """One student's failure holds up nobody else, but several in a row end the run."""
    failures = 0
    for change in changes:
        try:
            canvas.update(change.user, _fields(canvas, change))
        except Failure as failure:
            yield change, failure
            failures += 1
            if failures == MAX_FAILURES_IN_A_ROW or failure.status == 401:
                return
        else:
            failures = 0
            yield change, None


def _fields(canvas: Canvas, change: Change) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if change.grade:
        fields |= {"submission[posted_grade]": change.grade, "prefer_points_over_scheme": "true"}
    if change.comment:
        files = [canvas.upload_page(change.user, *page) for page in change.pages.items()]
        fields["comment[text_comment]"], fields["comment[file_ids][]"] = change.comment, files
        fields["comment[attempt]"] = change.attempt
    return fields
