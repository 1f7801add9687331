"""Judging a training loop by its calls to the gradient, which is its first argument.

Calls that lead nowhere, such as those made to print progress, are overlooked.
"""

from typing import Any

import numpy as np

from lecture_lib.judge import batches
from lecture_lib.judge.call_log import Call, read_calls
from lecture_lib.judge.compare import as_numbers
from lecture_lib.judge.records import Case, Outcome, Watch

ROUNDING = 1e-6  # of a point's size; enough for single precision
STEP_TOLERANCE = 1e-4  # of a move's size
Objection = tuple[str, dict[str, Any]]  # a complaint or "", and what to show beside the inputs


def judge_calls(watch: Watch, case: Case, outcome: Outcome) -> Objection:
    gradient = next(iter(case.args))
    calls = read_calls(outcome.calls, arguments=1 if watch == "path" else 3)
    if calls is None:
        return f"`{gradient}` is called far more often, or on far more data, than is needed.", {}
    if watch == "path":
        return _along_the_path(gradient, case.path, calls)
    if not calls:
        return f"Your function never calls `{gradient}`.", {}
    return _in_batches(case.args, outcome.value, calls, reshuffled=watch == "new batches")


def _size(array: np.ndarray) -> float:
    return float(abs(array).max(initial=0))


def _near(point: np.ndarray, wanted: np.ndarray, slack: float = 0.0) -> bool:
    return point.size == wanted.size and (
        _size(point.ravel() - wanted.ravel()) <= ROUNDING * _size(wanted) + slack
    )


def _along_the_path(gradient: str, path: np.ndarray, calls: list[Call]) -> Objection:
    remaining = iter(calls)
    for found, wanted in enumerate(path):
        slack = STEP_TOLERANCE * _size(wanted)
        if not any(_near(point, wanted, slack) for point, _ in remaining):
            return (
                f"`{gradient}` is not called at every point from which a step is due.",
                {"steps due": len(path), "called rightly for": f"the first {found}"},
            )
    return "", {}


def _in_batches(args: dict[str, Any], value: Any, calls: list[Call], reshuffled: bool) -> Objection:
    _, start, X, y, step, batch_size, epochs, *_ = args.values()
    end = as_numbers(value)
    if end is None or end.squeeze().shape != start.squeeze().shape:
        return f"Your result should be the last point, with the shape of `{list(args)[1]}`.", {}
    end = end.reshape(start.shape)
    calls = [call for call in calls if call[0].shape == call[-1].shape == start.shape]
    steps = _steps_between(start, end, step, calls)
    if steps is None:
        return _why_no_steps(list(args), start, end, step, calls), {}
    rows = batches.row_numbers(X, [X_batch for _, X_batch, _, _ in steps])
    if rows is None:
        return "A batch holds something other than rows of X.", {}
    shown = {"steps taken": len(rows)} | {
        f"rows of batch {number}": batch for number, batch in enumerate(rows[:3], 1)
    }
    labels = [y_batch.tolist() for _, _, y_batch, _ in steps]
    if labels != [y[batch].tolist() for batch in rows]:
        return "In a batch, the labels are not those of the rows of X beside them.", shown
    return batches.complaint(rows, len(X), batch_size, epochs, reshuffled), shown


def _steps_between(
    start: np.ndarray, end: np.ndarray, step: float, calls: list[Call]
) -> list[Call] | None:
    """The calls whose results lead from `start` to `end`, traced backwards. None if none do."""
    points = np.reshape([call[0] for call in calls], (len(calls), start.size))
    moves = step * np.reshape([call[-1] for call in calls], points.shape)
    arrivals = points - moves
    slack = STEP_TOLERANCE * abs(moves).max(axis=1) + ROUNDING * abs(points).max(axis=1)
    steps, reached = [], end.ravel()
    for index in reversed(range(len(calls))):
        if abs(arrivals[index] - reached).max() <= slack[index]:
            steps.append(calls[index])
            reached = points[index]
    return steps[::-1] if _near(reached, start) else None


def _why_no_steps(
    names: list[str], start: np.ndarray, end: np.ndarray, step: float, calls: list[Call]
) -> str:
    gradient, origin = names[:2]
    slopes = [call[-1] for call in calls if _near(call[0], start)]
    if not slopes:
        return f"`{gradient}` is never called at `{origin}`, where the first step begins."
    second = next((call[0] for call in calls if not _near(call[0], start)), end)
    move = start - second
    for slope in slopes:
        factor = np.vdot(move, slope) / np.vdot(slope, slope)
        if _near(factor * slope, move, STEP_TOLERANCE * _size(move)):
            if factor < 0:
                return "The first move goes uphill."
            if not np.isclose(factor, step, rtol=1e-3):
                size = "more" if factor > step else "less"
                return f"The first move is {size} than `{names[4]}` times the gradient."
    return (
        f"Your result is not reached from `{origin}` by steps that each subtract `{names[4]}` times "
        f"what one call of `{gradient}` gave at the latest point."
    )
