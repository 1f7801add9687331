"""Whether a run's batches, as lists of row numbers, are sound for stochastic gradient descent.

Batches may be cut from a shuffled order or drawn afresh, with or without replacement. So a pattern
counts against them only if chance would all but never produce it.
"""

import math
from itertools import chain, pairwise

import numpy as np

NEVER = 1e-11  # a probability


def row_numbers(X: np.ndarray, batches: list[np.ndarray]) -> list[list[int]] | None:
    """Where each batch's rows are in X, whose rows all differ. None if one is not there."""
    if any(batch.shape[1:] != X.shape[1:] for batch in batches):
        return None
    numbers = {key: number for number, key in enumerate(_keys(X))}
    try:
        return [[numbers[key] for key in _keys(batch)] for batch in batches]
    except KeyError:
        return None


def _keys(rows: np.ndarray) -> list[tuple[float, ...]]:
    return list(map(tuple, rows.astype(np.float32).tolist()))


def complaint(
    batches: list[list[int]], m: int, batch_size: int, epochs: int, reshuffled: bool
) -> str:
    """Without `reshuffled`, every epoch may use the same batches."""
    if len(batches) < epochs * (m // batch_size):
        return "Your result comes from too few steps for `epochs` epochs."
    if len(batches) > epochs * math.ceil(m / batch_size):
        return "Your result comes from too many steps for `epochs` epochs."
    uses = np.bincount(np.fromiter(chain(*batches), int), minlength=m)
    # Rows that do not divide evenly may be shared out in any way that uses them all.
    if not (m % batch_size and (uses == epochs).all()):
        odd = [len(batch) for batch in batches if len(batch) != batch_size]
        if max(odd, default=0) > batch_size:
            return "A batch has more than `batch_size` rows."
        if len(odd) > epochs or set(odd) - {m % batch_size, m * epochs % batch_size}:
            return "A batch has fewer than `batch_size` rows, and is not just an epoch's remainder."
    sets = [frozenset(batch) for batch in batches]
    # One epoch is the evidence here, since later ones may repeat it.
    first = sets[: m // batch_size]
    neighbours = sum(row + 1 in batch for batch in first for row in batch)
    if _too_many(neighbours, expected=sum(len(batch) ** 2 for batch in first) / m):
        return "Your batches are made largely of rows that are neighbours in X."
    shared = sum(len(a & b) for a, b in pairwise(first))
    if _too_many(shared, expected=sum(len(a) * len(b) for a, b in pairwise(first)) / m):
        return "One batch shares far more rows with the next than chance would give."
    drawn = list(map(len, batches[: len(first)]))
    if _too_many(sum(drawn) - sum(map(len, first)), expected=sum(n**2 for n in drawn) / (2 * m)):
        return "Within a batch, the same row comes up far more often than chance would give."
    if not uses.all() and m * (1 - 1 / m) ** uses.sum() < NEVER:
        return "Some row of X is in no batch at all, even after many epochs."
    rare = [batch for batch in sets if len(sets) ** 2 * (len(batch) / m) ** len(batch) < NEVER]
    if reshuffled and len(set(rare)) < len(rare):
        return "The very same batch comes up again."
    return ""


def _too_many(count: int, expected: float) -> bool:
    """By Chernoff's bound on the chance of so large a count."""
    return count > expected and (
        count * (1 + math.log(expected / count)) - expected < math.log(NEVER)
    )
