"""Runs as a sparse matrix, so that one product compares a whole class."""

import numpy as np
from scipy import sparse

ROWS_AT_ONCE = 500  # of a product, which bounds its memory


def incidence(rows: list[frozenset[str]]) -> sparse.csr_array:
    """A row for each set, with a 1 in the column of each of its runs."""
    columns: dict[str, int] = {}
    indices = [columns.setdefault(run, len(columns)) for runs in rows for run in runs]
    starts = np.cumsum([0, *map(len, rows)])
    shape = len(rows), len(columns)
    return sparse.csr_array((np.ones(len(indices)), np.array(indices, dtype=int), starts), shape)
