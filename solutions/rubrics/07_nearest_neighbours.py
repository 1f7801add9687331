"""Points, inputs, hints and known mistakes for 07_nearest_neighbours."""

from collections import deque
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from _own_neighbours import OWN_PROBLEM
from lecture_lib.lessons.neighbours import Node, kd_tree
from scipy.spatial.distance import cdist

from autograder.rubric import Aspect, Exercise, Inputs, Mistake, Rng, labels, numbers, portable
from lecture_lib.judge.records import Portable

Arguments = dict[str, Any]
CLEAR = 1e-3  # squared distances that decide anything differ by at least this


def pairs_of_sets(rng: Rng) -> Inputs:
    for q, m, n in ((2, 3, 2), (4, 6, 3), (5, 3, 4), (3, 7, 5), (4, 4, 3), (6, 5, 2)):
        # The extra 0.005 keeps every row of Z apart from every row of X.
        yield numbers(rng, q, n, scale=2), numbers(rng, m, n, scale=2) + 0.005


def pixel_rows(rng: Rng) -> Inputs:
    for q, m, n in ((1, 2, 2), (3, 4, 6), (4, 2, 12)):
        X, Z = (rng.integers(256, size=(rows, n), dtype=np.uint8) for rows in (q, m))
        X[0, 0], Z[0, 0] = rng.integers(20), rng.integers(230, 256)  # the square overflows int16
        yield X, Z
    # Each array in turn is the dark one, so that wrapping in the other is not all clipped to 0.
    yield X, Z // 4
    yield X // 4, Z


def equal_rows(rng: Rng) -> Inputs:
    """Rounding takes a row's distance to itself below 0 only now and then, so there are many."""
    for m, n in ((3, 3), *[(7, n) for n in range(9, 15)]):
        X = numbers(rng, m, n)
        yield X, X.copy()


def negatives_shown(D: Any) -> np.ndarray:
    """An entry just below 0 would pass for 0, so it is shown as -1."""
    D = np.asarray(D, dtype=float)
    return np.where((D < 0) & (D > -1e-4), -1.0, D)


SQUARED_DISTANCES = Exercise(
    "squared_distances",
    points=3,
    tolerance=1e-4,
    view=portable(negatives_shown),
    aspects=[
        Aspect("values", 0.65, pairs_of_sets),
        Aspect("uint8 pixels", 0.25, pixel_rows, "It is right on floats, but not on uint8 pixels."),
        Aspect(
            "equal rows",
            0.1,
            equal_rows,
            "It fails when X equals Z. An entry just below 0 is shown as -1.",
        ),
    ],
    hints=[
        "Convert both arrays to float first. The brackets multiply out like $(a - b)^2$, so you need "
        "the squared length of each row of X, the same for Z, and all the dot products.",
        "The dot products form a (q, m) table. X's squared lengths must be added down it as a "
        "column (q, 1), and Z's across it as a row (m,).",
        "$D_{ij} = \\max(0,\\ \\|x_i\\|^2 - 2 (XZ^\\top)_{ij} + \\|z_j\\|^2)$. `np.maximum` "
        "compares entry by entry.",
    ],
    mistakes=[
        Mistake(
            "On uint8 pixels, your result is what comes of squares that wrap round at 256.",
            "return ((X[:, None] - Z) ** 2).sum(axis=2)",
            keeps=0.75,
        ),
        Mistake(
            "On uint8 pixels, your result is what comes of differences that wrap round below 0.",
            "return ((X[:, None] - Z).astype(float) ** 2).sum(axis=2)",
            keeps=0.75,
        ),
        Mistake(
            "Between equal rows, entries fall just below 0 (shown as -1), so have no real root.",
            swap={"np.maximum(D, 0)": "D"},
            keeps=0.9,
        ),
    ],
    right=[
        "differences = X[:, None].astype(float) - Z\nreturn (differences**2).sum(axis=-1)",
        "return [[sum((float(a) - float(b)) ** 2 for a, b in zip(x, z)) for z in Z] for x in X]",
        "return np.array([np.linalg.norm(Z - x, axis=1) ** 2 for x in X.astype(float)])",
        """
        X, Z = X.astype(np.float32), Z.astype(np.float32)
        print(X.shape, Z.shape)
        return (np.add.outer((X * X).sum(1), (Z * Z).sum(1)) - 2 * X.dot(Z.T)).clip(min=0)
        """,
    ],
)


def distance_tables(rng: Rng) -> Inputs:
    for q, m, k in ((2, 5, 2), (3, 7, 3), (6, 9, 4), (5, 8, 2), (8, 6, 3), (4, 40, 7)):
        yield np.array([rng.choice(200, m, replace=False) / 10 for _ in range(q)]), k
    # NumPy may sort short rows of float64 outright, which would hide a partition at the wrong place.
    yield rng.permuted(np.tile(np.arange(40, dtype=np.float16) / 4, (12, 1)), axis=1), 15


def ties_and_extreme_k(rng: Rng) -> Inputs:
    yield rng.permutation(12).reshape(3, 4) / 2, 1
    yield rng.permutation(6).reshape(2, 3) / 2, 3
    yield rng.permutation(5).reshape(1, 5) / 2, 2
    for k in (2, 4):
        yield rng.permuted(np.tile([1.0, 1, 1, 2, 2, 5], (3, 1)), axis=1) + rng.integers(9), k


def in_order(indices: Any) -> np.ndarray:
    return np.sort(indices, axis=-1)


def are_nearest(answer: np.ndarray, *, must: np.ndarray, may: np.ndarray, k: int) -> str | None:
    if answer.shape != (len(must), k):
        return "Your result should have shape (q, k): a row for each row of D, also if q or k is 1."
    if not np.isin(answer, np.arange(must.shape[1])).all():
        return "Your result should hold positions in a row of D: whole numbers from 0 to m - 1."
    chosen = np.array([np.isin(np.arange(must.shape[1]), row) for row in answer])
    if (chosen.sum(axis=1) < k).any():
        return "A position appears twice in one row. The k positions must all differ."
    if (chosen & ~may).any() or (must & ~chosen).any():
        return "In some row, an entry that you chose is larger than one that you left out."
    return None


def any_k_nearest(args: Arguments, _: Any) -> Portable:
    D, k = args["D"], args["k"]
    last = np.sort(D, axis=1)[:, [k - 1]]
    return portable(are_nearest, must=last > D, may=last >= D, k=k)


NEAREST_INDICES = Exercise(
    "nearest_indices",
    points=2,
    view=portable(in_order),
    accept=any_k_nearest,
    aspects=[
        Aspect("values", 0.8, distance_tables),
        Aspect(
            "ties and extreme k",
            0.2,
            ties_and_extreme_k,
            "It fails on at least one of these: ties, one row, or k of 1 or m.",
        ),
    ],
    hints=[
        "`np.sort` gives the values in order. `np.argsort` gives the positions they came from.",
        "Each row is a query of its own, so work along axis 1.",
        "Order the positions in each row by distance, and keep the first k columns. The second "
        "argument of `np.argpartition` is a position, and the k-th smallest has position k - 1.",
    ],
    mistakes=[
        Mistake("These are distances, not their positions.", "return np.sort(D, axis=1)[:, :k]"),
        Mistake("These are the k farthest.", "return np.argsort(D, axis=1)[:, -k:]"),
    ],
    right=[
        "return D.argsort()[:, :k]",
        "return np.argsort(-D, axis=1, kind='stable')[:, -k:]",
        "return [sorted(range(len(row)), key=lambda j: row[j])[:k] for row in D]",
        """
        left, found = D.copy(), []
        for _ in range(k):
            found.append(left.argmin(axis=1))
            left[np.arange(len(D)), found[-1]] = np.inf
        return np.column_stack(found)
        """,
    ],
)


def ballots(rng: Rng, tallies: list[tuple[int, ...]], classes: int) -> np.ndarray:
    """A shuffled row for each tally, which says how many votes each of some classes gets."""
    rows = [np.repeat(rng.permutation(classes)[: len(tally)], tally) for tally in tallies]
    return rng.permuted(rows, axis=1)


def clear_votes(rng: Rng) -> Inputs:
    yield (ballots(rng, [(2, 1), (2, 1)], 3),)
    yield (ballots(rng, [(2, 1, 1), (3, 1), (4,)] * 2, 4),)
    yield (ballots(rng, [(2, 1, 1, 1), (3, 2), (3, 1, 1)] * 3, 5),)
    yield (ballots(rng, [(3, 2, 2), (4, 3)] * 4, 10),)
    yield (ballots(rng, [(3, 2), (4, 1)] * 3, 2),)
    yield (ballots(rng, [(4, 3, 2), (3, 2, 2, 2)] * 3, 6) + 9,)


def tied_votes(rng: Rng) -> Inputs:
    yield (ballots(rng, [(1, 1)] * 4, 5) * 2 + 1,)
    yield (ballots(rng, [(2, 2, 1)] * 8, 6),)
    yield (ballots(rng, [(1,)] * 4, 5),)
    yield (ballots(rng, [(2, 1)], 4),)
    yield (np.zeros((2, 3), dtype=int),)


def winners(votes: np.ndarray) -> np.ndarray:
    """(q, classes): whether each class has the most votes in each row, alone or in a tie."""
    counts = (votes[:, :, None] == np.arange(votes.max() + 1)).sum(axis=1)
    return counts == counts.max(axis=1, keepdims=True)


def are_winners(answer: np.ndarray, *, allowed: np.ndarray) -> str | None:
    if answer.shape != (len(allowed),):
        return "Your result should have shape (q,): one label for each row of `votes`."
    if not np.isin(answer, np.arange(allowed.shape[1])).all():
        return "Your result holds a value that is not one of the labels in `votes`."
    if not allowed[np.arange(len(allowed)), answer.astype(int)].all():
        return "In some row, another label has more votes than the one that you return."
    return None


MAJORITY_VOTE = Exercise(
    "majority_vote",
    points=2,
    accept=lambda args, _: portable(are_winners, allowed=winners(args["votes"])),
    aspects=[
        Aspect("values", 0.8, clear_votes),
        Aspect(
            "ties and edge cases",
            0.2,
            tied_votes,
            "It fails on at least one of these: a tie (any leading label will do), one voter, one"
            " row or one class.",
        ),
    ],
    hints=[
        "Solve it for one row: count how often each label occurs, then see which count is largest.",
        "`np.bincount` counts the 0s, the 1s, the 2s and so on, in one flat row at a time.",
        "The winner is $\\arg\\max_c k_c$, where $k_c$ counts the votes for $c$: you want the "
        "position of the largest count, not the count.",
    ],
    mistakes=[
        Mistake(
            "This is the mean, but labels are names, not amounts.", "return votes.mean(axis=1)"
        ),
        Mistake(
            "This is the winner's place among the row's distinct labels, not its label.",
            "return [np.unique(row, return_counts=True)[1].argmax() for row in votes]",
        ),
    ],
    right=[
        "return np.array([np.bincount(row).argmax() for row in votes])",
        "from collections import Counter\nreturn [Counter(r).most_common(1)[0][0] for r in votes]",
        "return [max(sorted(row, reverse=True), key=list(row).count) for row in votes]",
        """
        support = (votes[:, :, None] == votes[:, None, :]).sum(axis=2)
        luck = np.random.default_rng().random(votes.shape) / 2
        return votes[np.arange(len(votes)), (support + luck).argmax(axis=1)].astype(float)
        """,
    ],
)


def leaders(D: np.ndarray, y: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes that lead each row's vote, and whether it is clear who the voters are."""
    ordered = np.column_stack([np.sort(D, axis=1), np.full(len(D), np.inf)])
    return winners(y[np.argsort(D, axis=1)[:, :k]]), ordered[:, k] - ordered[:, k - 1] > CLEAR


def election(rng: Rng, m: int, n: int, q: int, k: int, classes: tuple[int, ...]) -> tuple[Any, ...]:
    """Queries with no tie in distance or in votes, so that every rule for ties passes."""
    while True:
        X_train, y, X = numbers(rng, m, n), labels(rng, m, classes), numbers(rng, 6 * q, n)
        leading, clear = leaders(cdist(X, X_train, "sqeuclidean"), y, k)
        X = X[clear & (leading.sum(axis=1) == 1)]
        if len(X) >= q:
            return X_train, y, X[:q], k


def elections(rng: Rng) -> Inputs:
    yield election(rng, 5, 2, 3, 3, (0, 1))
    for m, n, q, k, count in (
        (14, 2, 12, 3, 3),
        (19, 3, 14, 5, 2),
        (22, 4, 16, 4, 4),
        (25, 5, 18, 7, 3),
        (30, 3, 20, 5, 5),
        (24, 6, 20, 3, 2),
    ):
        yield election(rng, m, n, q, k, tuple(range(count)))


def odd_elections(rng: Rng) -> Inputs:
    yield election(rng, 6, 2, 5, 1, (0, 1, 2))
    yield election(rng, 4, 2, 3, 4, (2, 0, 1))
    yield election(rng, 9, 1, 1, 3, (1, 0))
    yield election(rng, 12, 3, 9, 3, (7, 2, 12))
    X_train, y, _, _ = election(rng, 7, 3, 1, 1, (0, 1, 2))
    X_train[:, 0] = rng.permutation(7)
    yield X_train, y, X_train.copy(), 1


KNN_PREDICT = Exercise(
    "knn_predict",
    points=3,
    aspects=[
        Aspect("values", 0.8, elections),
        Aspect(
            "edge cases",
            0.2,
            odd_elections,
            "It fails on at least one of these: k = 1, k = m, one query, labels that skip "
            "numbers, or a training sample.",
        ),
    ],
    hints=[
        "You have written all three steps. Follow the shapes: (q, m), then (q, k), then (q,).",
        "The table of distances needs a row for each query, so the queries are its first argument.",
        "Indexing an array of labels with a (q, k) array of positions gives the (q, k) labels at "
        "those positions. They are the votes.",
    ],
    mistakes=[
        Mistake("These are training rows, not their labels.", swap={"y_train[nearest]": "nearest"}),
        Mistake(
            "This is the rounded mean of the labels. With over two classes, it can lose the vote.",
            swap={"majority_vote(y_train[nearest])": "np.round(y_train[nearest].mean(axis=1))"},
        ),
    ],
    right=[
        "D = squared_distances(X, X_train)\norder = np.argsort(D, axis=1)\n"
        "return [np.bincount(y_train[row[:k]]).argmax() for row in order]",
        """
        predictions = np.zeros(len(X))
        for i, x in enumerate(X):
            ranked = sorted(zip(np.linalg.norm(X_train - x, axis=1), y_train))
            votes = [label for _, label in ranked[:k]]
            predictions[i] = max(votes, key=votes.count)
        return predictions
        """,
        """
        D = squared_distances(X, X_train)
        inside = D <= np.sort(D, axis=1)[:, [k - 1]]
        classes = np.unique(y_train)[::-1]
        return classes[(inside.astype(int) @ (y_train[:, None] == classes)).argmax(axis=1)]
        """,
    ],
)


def to_others(X: np.ndarray) -> np.ndarray:
    return cdist(X, X, "sqeuclidean") + np.diag(np.full(len(X), np.inf))


def verdicts(X: np.ndarray, y: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The samples that editing must keep, and those that it may keep under some rule for ties."""
    leading, _ = leaders(to_others(X), y, k)
    may = np.pad(leading, ((0, 0), (0, y.max() + 1)))[np.arange(len(y)), y]
    return may & (leading.sum(axis=1) == 1), may


def mixed_samples(rng: Rng, m: int, n: int, k: int, count: int) -> tuple[Any, ...]:
    """Some must go and some must stay. With many classes, one wins with under half the votes."""
    while True:
        X, y = numbers(rng, m, n, scale=4), labels(rng, m, range(count))
        D = to_others(X)
        must, may = verdicts(X, y, k)
        support = (y[np.argsort(D, axis=1)[:, :k]] == y[:, None]).sum(axis=1)
        telling = count < 4 or (must & (2 * support < k)).any()
        distinct = D.min() > CLEAR and leaders(D, y, k)[1].all()
        if distinct and telling and must.sum() > 1 and not may.all():
            return X, y, k


def two_classes(rng: Rng) -> Inputs:
    for m, n, k in ((6, 2, 3), (12, 2, 1), (17, 3, 3), (22, 2, 5), (26, 4, 3), (31, 3, 7)):
        yield mixed_samples(rng, m, n, k, 2)
    yield mixed_samples(rng, 36, 2, 5, 2)


def many_classes(rng: Rng) -> Inputs:
    for m, n, k, count in ((12, 2, 2, 3), (24, 3, 5, 4), (30, 2, 7, 4), (20, 2, 4, 3)):
        yield mixed_samples(rng, m, n, k, count)
    X, y, k = mixed_samples(rng, 14, 2, 3, 3)
    yield X, 6 * y, k


def are_kept(answer: np.ndarray, *, must: np.ndarray, may: np.ndarray) -> str | None:
    if answer.ndim != 1:
        return "Your result should be a flat array of indices."
    if len(answer) == len(must) and np.isin(answer, [0, 1]).all():
        return "Your result has a 0 or 1 for each row, like a mask. It should hold indices."
    if not np.isin(answer, np.arange(len(must))).all() or len(set(answer)) < len(answer):
        return "Your result should hold indices of rows of X, each at most once."
    kept = np.isin(np.arange(len(must)), answer)
    if (kept & ~may).any():
        return "You keep a sample that its k nearest others outvote."
    if (must & ~kept).any():
        return "You drop a sample whose label has the most votes among its k nearest others."
    return None


def any_edited_set(args: Arguments, _: Any) -> Portable:
    must, may = verdicts(args["X"], args["y"], args["k"])
    return portable(are_kept, must=must, may=may)


EDIT = Exercise(
    "edit",
    points=4,
    view=portable(in_order),
    accept=any_edited_set,
    aspects=[
        Aspect("two classes", 0.8, two_classes),
        Aspect(
            "many classes",
            0.2,
            many_classes,
            "It fails on at least one of these: over two classes or an even k.",
        ),
    ],
    hints=[
        "This is kNN with the training set as its own queries, and one change: no sample may be "
        "its own neighbour.",
        "In the table of distances from X to X, each sample meets itself on the diagonal. What "
        "value there would make sure that it is never among the nearest?",
        "Set $D_{ii} = \\infty$, find each row's vote $\\hat y_i$, and return the $i$ with "
        "$\\hat y_i = y_i$. `np.flatnonzero` turns a mask into indices.",
    ],
    mistakes=[
        Mistake(
            "Your result is what comes of each sample voting for itself. Only others may vote.",
            "return np.flatnonzero(knn_predict(X, y, X, k) == y)",
        ),
        Mistake(
            "Your result is what comes of dropping samples as you go. The whole set judges each.",
            """
            kept = list(range(len(y)))
            for i in range(len(y)):
                others = [j for j in kept if j != i]
                if knn_predict(X[others], y[others], X[[i]], min(k, len(others)))[0] != y[i]:
                    kept.remove(i)
            return kept
            """,
        ),
        Mistake(
            "You keep only those with over half of the votes. A label can win with fewer.",
            swap={"majority_vote(votes) == y": "(votes == y[:, None]).sum(axis=1) > k / 2"},
            keeps=0.8,
        ),
    ],
    right=[
        """
        return [
            i
            for i in range(len(y))
            if knn_predict(np.delete(X, i, 0), np.delete(y, i), X[i : i + 1], k)[0] == y[i]
        ]
        """,
        """
        others = np.argsort(squared_distances(X, X), axis=1)[:, 1 : k + 1]
        return np.where(majority_vote(y[others]) == y)[0][::-1]
        """,
        """
        kept = set()
        for i, x in enumerate(X):
            others = np.argsort(((X - x) ** 2).sum(1))[1 : k + 1]
            counts = np.bincount(y[others], minlength=y.max() + 1)
            if counts[y[i]] == counts.max():
                kept.add(i)
        return kept
        """,
        """
        votes = y[np.argsort(squared_distances(X, X))[:, 1 : k + 1]]
        counts = np.eye(y.max() + 1)[votes].sum(axis=1)
        own = np.eye(y.max() + 1, dtype=bool)[y]
        return np.arange(len(y))[counts[own] > np.where(own, 0, counts).max(axis=1)]
        """,
    ],
)


def most_that_hart_keeps(D: np.ndarray, y: np.ndarray) -> int:
    """A bound that holds for every start and every order.

    Two samples are companions if each is nearer to the other than to any other class. Once one is
    stored, the other is never wrong. So a group of mutual companions supplies at most one sample.
    """
    to_rival = np.where(y[:, None] != y, D, np.inf).min(axis=1)
    companions = np.minimum(to_rival[:, None], to_rival) > D
    free, groups = np.ones(len(y), dtype=bool), 0
    while free.any():
        candidates = free.copy()
        first = np.flatnonzero(free)[np.argmin(to_rival[free])]
        for i in np.argsort(D[first]):
            if candidates[i]:
                free[i] = False
                candidates &= companions[i]
        groups += 1
    return groups


def passes_that_add(D: np.ndarray, y: np.ndarray) -> int:
    """How many passes of Hart's rule add something, starting from row 0 and going in order."""
    distance, guess, passes = D[0].copy(), np.full(len(y), y[0]), 0
    while (guess != y).any():
        passes, i = passes + 1, 0
        while (wrong := np.flatnonzero(guess[i:] != y[i:])).size:
            i += wrong[0]
            guess[D[i] < distance] = y[i]
            distance = np.minimum(distance, D[i])
    return passes


def territories(rng: Rng, m: int, n: int, count: int, passes: int) -> tuple[np.ndarray, np.ndarray]:
    """Clumps of each class, which condense to under half and need at least `passes` passes."""
    while True:
        clumps = 2 * count + 2
        centres, clump = rng.uniform(0, 10, (clumps, n)), rng.integers(clumps, size=m)
        spread = rng.choice([0.3, 1.5], (m, 1), p=[0.65, 0.35])
        X = np.round(centres[clump] + spread * rng.normal(size=(m, n)), 2)
        y = cdist(X, centres).argmin(axis=1) % count
        D = cdist(X, X, "sqeuclidean")
        # A tie matters only between samples of different classes.
        order = np.argsort(D, axis=1)
        tied = np.diff(np.take_along_axis(D, order, axis=1)) < 1e-6
        if tied[:, 0].any() or (tied & (np.diff(y[order]) != 0)).any() or len(set(y)) < count:
            continue
        if passes_that_add(D, y) >= passes and most_that_hart_keeps(D, y) + count <= m / 2:
            return X, y


def ladder(rng: Rng, rungs: int) -> tuple[np.ndarray, np.ndarray]:
    """Two rails of alternating labels, all needed. Taken in order, each pass adds one lower sample.

    That sample is right, by the one above it, until its left neighbour is stored. The last row has
    none above it, and sets this off.
    """
    along = np.concatenate([np.arange(1, rungs + 1), np.arange(rungs, -1, -1)])
    height = np.where(np.arange(len(along)) < rungs, 1.3, 0)
    X = np.column_stack([along, height]) + rng.uniform(-0.05, 0.05, (len(along), 2))
    return np.round(X, 3), along % 2


def condensable_samples(rng: Rng) -> Inputs:
    yield territories(rng, 12, 1, 2, 2)
    for m, n, count in ((36, 2, 2), (44, 2, 3), (40, 3, 2), (56, 2, 4), (50, 3, 3), (52, 2, 2)):
        yield territories(rng, m, n, count, 2)
    X, y = ladder(rng, 7)
    yield X, y
    yield X[::-1].copy(), y[::-1].copy()


def all_or_one(rng: Rng) -> Inputs:
    yield numbers(rng, 8, 2) + np.arange(8)[:, None] * 4, np.full(8, rng.integers(3))
    line = np.cumsum(rng.permutation(6) / 7 + 1)[:, None]
    yield np.round(line + rng.uniform(0, 0.05, (6, 1)), 3), np.arange(6) % 2
    X, y = territories(rng, 30, 2, 2, 1)
    yield X[np.argsort(y)], np.sort(y) * 3 + 2


def is_condensed(answer: np.ndarray, *, rank: np.ndarray, y: np.ndarray, limit: int) -> str | None:
    if answer.ndim != 1 or not len(answer):
        return "Your result should be a flat array of indices, with at least one in it."
    if len(answer) == len(rank) and np.isin(answer, [0, 1]).all():
        return "Your result has a 0 or 1 for each row, like a mask. It should hold indices."
    if not np.isin(answer, np.arange(len(rank))).all():
        return "Your result should hold indices of rows of X."
    if len(set(answer)) < len(answer):
        return "An index appears twice. Each sample may be stored only once."
    kept = np.isin(np.arange(len(rank)), answer)
    friend = y[:, None] == y
    ranks = [np.where(kept & side, rank, np.inf).min(axis=1) for side in (friend, ~friend)]
    if (ranks[0] > ranks[1]).any():
        return "Your subset is not consistent: 1-NN on it gets some row of X wrong."
    if len(answer) > limit:
        return "Your subset is consistent, but larger than Hart's rule gives in any order."
    return None


def any_condensed_set(args: Arguments, _: Any) -> Portable:
    D, y = cdist(args["X"], args["X"], "sqeuclidean"), args["y"]
    rank = D.argsort(axis=1).argsort(axis=1).astype(np.uint8)
    limit = most_that_hart_keeps(D, y) + len(set(y))
    return portable(is_condensed, rank=rank, y=y, limit=limit)


CONDENSE = Exercise(
    "condense",
    points=4,
    view=portable(in_order),
    accept=any_condensed_set,
    aspects=[
        Aspect("consistent and small", 0.85, condensable_samples),
        Aspect(
            "edge cases",
            0.15,
            all_or_one,
            "It fails on at least one of these: one class, samples that are all needed, or sorted"
            " labels with gaps.",
        ),
    ],
    hints=[
        "Keep the store as a list of indices. You need two loops: an inner one over the samples, "
        "and an outer one that repeats while the last pass added something.",
        "The distances never change, so you can compute the whole table once. For sample i, look "
        "only at the columns that are in the store at that moment. It starts with one sample.",
        "With $S$ the store, add $i$ when $y_j \\ne y_i$ for $j = \\arg\\min_{j \\in S} D_{ij}$. "
        "Beware that `np.argmin` over the store's columns gives a place in the store, not a row of X.",
    ],
    mistakes=[
        Mistake(
            "Your store is what one pass gives. A later addition can spoil an earlier sample.",
            swap={"            growing = True": ""},
        ),
        Mistake(
            "Your store is what comes of adding a pass's wrong samples all together. It is too "
            "large, as one addition may put the next ones right.",
            """
            store = [0]
            while (wrong := np.flatnonzero(knn_predict(X[store], y[store], X, 1) != y)).size:
                store += list(wrong)
            return store
            """,
        ),
    ],
    right=[
        """
        order = np.random.default_rng().permutation(len(y))
        store, size = {order[0]}, 0
        while size < len(store):
            size = len(store)
            for i in order:
                if y[min(store, key=lambda j: np.sum((X[i] - X[j]) ** 2))] != y[i]:
                    store.add(i)
        return store
        """,
        """
        store = list(np.unique(y, return_index=True)[1])
        while True:
            wrong = np.flatnonzero(knn_predict(X[store], y[store], X, 1) != y)
            if not len(wrong):
                return sorted(store)
            store.append(wrong[-1])
        """,
        """
        D = squared_distances(X, X)
        depth = np.where(y[:, None] != y, D, 1e9).min(axis=1)
        kept = np.arange(len(y)) == depth.argmax()
        while (wrong := y[np.where(kept, D, np.inf).argmin(axis=1)] != y).any():
            kept[np.where(wrong, depth, -1).argmax()] = True
        print(kept.sum(), "kept")
        return np.flatnonzero(kept)
        """,
    ],
)

NOTHING_YET = (np.inf, -1)


def sides(node: Node, x: np.ndarray) -> tuple[Node, Node, float]:
    """A branch's near side, its far side, and the squared gap."""
    gap = x[node["axis"]] - node["cut"]
    near, far = ("left", "right") if gap < 0 else ("right", "left")
    return node[near], node[far], gap**2


def leaves(node: Node, x: np.ndarray, bound: float = 0) -> Iterator[tuple[np.ndarray, float]]:
    """Each leaf's rows, nearest side first, with the largest squared gap on the way to it."""
    if "rows" in node:
        yield node["rows"], bound
    else:
        near, far, gap = sides(node, x)
        yield from leaves(near, x, bound)
        yield from leaves(far, x, max(bound, gap))


def opened(tree: Node, D: np.ndarray, x: np.ndarray, first: str, manner: str) -> set[int]:
    """The rows that one honest search reads. `first` is the side that it prefers.

    "depth" and "breadth" test a gap when its node's turn comes, and "early" when it is queued.
    """
    best, rows, waiting = np.inf, set[int](), deque([(tree, 0.0)])
    while waiting:
        node, gap = waiting.popleft()
        if manner != "early" and gap > best + CLEAR:
            continue
        if "rows" in node:
            rows.update(node["rows"])
            best = min(best, D[node["rows"]].min())
            continue
        near, far, gap = sides(node, x)
        children = [(near, 0.0), (far, gap)] if gap <= best + CLEAR else [(near, 0.0)]
        if first == "far" or node.get(first) is far:
            children.reverse()
        if manner == "breadth":
            waiting.extend(children)
        else:
            waiting.extendleft(reversed(children))
    return rows


def opened_afresh(node: Node, D: np.ndarray, x: np.ndarray) -> set[int]:
    """The rows read by a search that hands no `best` down, and only compares what comes back."""
    if "rows" in node:
        return set(node["rows"])
    near, far, gap = sides(node, x)
    rows = opened_afresh(near, D, x)
    return rows if gap > D[list(rows)].min() + CLEAR else rows | opened_afresh(far, D, x)


def planted(rng: Rng, m: int, n: int, scale: float) -> tuple[Node, np.ndarray]:
    X = np.round(rng.uniform(0, 10, (m, n)), 2) * scale
    return kd_tree(X, 3), X


def query(rng: Rng, X: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """A point with one clear nearest neighbour, and its squared distances."""
    while True:
        x = (np.round(rng.uniform(0, 10, X.shape[1]), 2) + 0.003) * scale
        D = ((X - x) ** 2).sum(axis=1)
        if np.diff(np.sort(D)[:2]).item() > 0.02 * scale**2:
            return x, D


def across_the_root(rng: Rng, m: int, scale: float, side: int) -> tuple[Any, ...]:
    """The nearest point is just over the first cut, which is so far off that a wrong test skips it."""
    while True:
        tree, X = planted(rng, m, 2, scale)
        for _ in range(10):
            x, D = query(rng, X, scale)
            near, far, gap = sides(tree, x)
            if side * (x[tree["axis"]] - tree["cut"]) < 0:
                continue
            at_home = min(D[rows].min() for rows, _ in leaves(near, x))
            if at_home < 3 * gap and D.argmin() in next(leaves(far, x))[0]:
                return tree, X, x, NOTHING_YET


def searches(rng: Rng) -> Inputs:
    for m, scale, side in ((4, 1, 1), (6, 0.05, 1), (7, 0.05, -1), (8, 20, 1), (5, 20, -1)):
        yield across_the_root(rng, m, scale, side)
    for m, n, place in ((12, 2, 0), (22, 4, 0), (20, 3, 1), (24, 2, 2), (18, 3, 3)):
        # The nearest point is in the leaf that comes at `place`, counting from the query's own.
        while True:
            tree, X = planted(rng, m, n, 1)
            x, D = query(rng, X, 1)
            if D.argmin() in list(leaves(tree, x))[place][0]:
                break
        yield tree, X, x, NOTHING_YET
    for m, place in ((3, 0), (10, 0), (13, 1), (15, 2)):
        # The best so far is a row outside the tree, and `place` rows inside it are nearer.
        X = planted(rng, m, 2, 1)[1]
        x, D = query(rng, X, 1)
        outside = int(np.argsort(D)[place])
        yield kd_tree(X, 3, np.delete(np.arange(m), outside)), X, x, (float(D[outside]), outside)


def with_decoy(X: np.ndarray, x: np.ndarray, rows: Any) -> np.ndarray:
    """These rows move onto the query, but stay filed where they were."""
    X = X.copy()
    X[rows] = x
    return X


def ruled_out_from_the_start(rng: Rng) -> Inputs:
    """Decoys behind gaps wider than the `best` that is passed in, which any order skips."""
    # With a `side`, the query is on that side of the first cut and the whole other side is ruled out.
    for m, n, scale, side in (
        (7, 2, 1, 0),
        (13, 2, 0.05, 1),
        (13, 2, 0.05, -1),
        (19, 3, 20, 0),
        (25, 2, 20, 1),
        (25, 2, 1, 0),
    ):
        while True:
            X = planted(rng, m, n, scale)[1]
            x, D = query(rng, X, scale)
            outside = int(np.argsort(D)[1])
            tree = kd_tree(X, 3, np.delete(np.arange(m), outside))
            behind = {i for rows, gap in leaves(tree, x) if gap > 1.05 * D[outside] for i in rows}
            decoys = sorted(behind - opened_afresh(tree, D, x))
            beyond = side * (x[tree["axis"]] - tree["cut"]) > 1.1 * np.sqrt(D[outside]) + 0.04
            if decoys and (beyond or not side):
                break
        yield tree, with_decoy(X, x, decoys), x, (float(D[outside]), outside)


def ruled_out_on_the_way(rng: Rng) -> Inputs:
    """Decoys in leaves that every systematic order skips, by what it has found before then."""
    orders = list(product(("near", "far", "left", "right"), ("depth", "early", "breadth")))
    for m in (36, 40, 44):
        while True:
            tree, X = planted(rng, m, 2, 1)
            x = np.round(rng.uniform(0, 10, 2), 2) + 0.003
            x[tree["axis"]] = tree["cut"] + rng.choice([-0.013, 0.013])
            D = ((X - x) ** 2).sum(axis=1)
            # An answer may test a far leaf against the near leaf beside it, and nothing else.
            decoys = {
                i
                for near, far, gap in twigs(tree, x)
                if gap > D[near["rows"]].min() + CLEAR
                for i in far["rows"]
            }
            for first, manner in orders:
                decoys = decoys and decoys - opened(tree, D, x, first, manner)
            if decoys and np.diff(np.sort(D)[:2]).item() > 0.02:
                break
        yield tree, with_decoy(X, x, sorted(decoys)), x, NOTHING_YET


def twigs(node: Node, x: np.ndarray) -> Iterator[tuple[Node, Node, float]]:
    """`sides` of each branch whose two sides are leaves."""
    if "rows" not in node:
        near, far, gap = sides(node, x)
        if "rows" in near and "rows" in far:
            yield near, far, gap
        yield from twigs(near, x)
        yield from twigs(far, x)


SCAN_LEAF = """
if "rows" in node:
    return min([best, *((np.sum((X[i] - x) ** 2), i) for i in node["rows"])])
gap = x[node["axis"]] - node["cut"]
"""
WORK_LIST = """
waiting = [(0, 0, node)]
while waiting:
    bound, _, node = waiting.pop(NEXT)
    if bound >= best[0]:
        continue
    if "rows" in node:
        for i in node["rows"]:
            best = min(tuple(best), (float((X[i] - x) @ (X[i] - x)), int(i)))
        continue
    gap = x[node["axis"]] - node["cut"]
    waiting.append((max(gap, 0) ** 2, id(node["left"]), node["left"]))
    waiting.append((min(gap, 0) ** 2, id(node["right"]), node["right"]))
return list(best)
"""

KD_SEARCH = Exercise(
    "kd_search",
    points=5,
    parts=["squared distance", "row"],
    aspects=[
        Aspect("finds the nearest", 0.4, searches),
        Aspect(
            "prunes",
            0.3,
            ruled_out_from_the_start,
            "It fails on trees with a decoy at distance 0, behind a cut whose squared gap exceeds "
            "`best[0]`. A search should never get there.",
        ),
        Aspect(
            "prunes by what it finds",
            0.3,
            ruled_out_on_the_way,
            "It prunes by the `best` that it is given, but fails on trees with a decoy at distance "
            "0 that only a point found on the way rules out.",
        ),
    ],
    hints=[
        "Write the leaf first: the nearest of its rows, or `best` if that is nearer still. For a "
        "branch, trust that `kd_search` already works on each side.",
        "The sign of `x[axis] - cut` says which side is near. Each call returns a new `best`: "
        "keep it, and pass it on to the next call.",
        "Search the near side. Then, with the squared distance $d$ that comes back, search the far "
        "side only if $(x_a - t)^2 < d$. Both sides of that test are squares.",
    ],
    mistakes=[
        Mistake(
            "Your result is what the query's own leaf gives. A nearer point can lie across a cut.",
            swap={"gap**2 < best[0]": "False"},
        ),
        Mistake(
            "Your result is what comes of comparing a plain gap with a squared distance.",
            swap={"gap**2": "abs(gap)"},
        ),
        Mistake(
            "Your result is what a search of every leaf gives: a decoy that the gaps rule out.",
            swap={"gap**2 < best[0]": "True"},
            keeps=0.4,
        ),
        Mistake(
            "Your result is what comes of pruning by the first `best` alone: it is a decoy that a "
            "point found on the way rules out.",
            SCAN_LEAF
            + 'reach = {"left": max(gap, 0), "right": min(gap, 0)}\n'
            + "return min(kd_search(node[s], X, x, best) for s in reach if reach[s] ** 2 < best[0])",
            keeps=0.7,
        ),
    ],
    right=[
        # Left first, right first, far first, breadth first and smallest gap first.
        SCAN_LEAF
        + """
if gap <= 0 or gap**2 <= best[0]:
    best = kd_search(node["left"], X, x, best)
if gap >= 0 or gap**2 <= best[0]:
    best = kd_search(node["right"], X, x, best)
return best
""",
        WORK_LIST.replace("NEXT", "-1"),
        SCAN_LEAF
        + """
if abs(gap) < np.sqrt(best[0]):
    best = kd_search(node["left" if gap > 0 else "right"], X, x, best)
return kd_search(node["right" if gap > 0 else "left"], X, x, best)
""",
        WORK_LIST.replace("NEXT", "0"),
        WORK_LIST.replace("NEXT", "waiting.index(min(waiting))"),
        # Each side is searched afresh, and the results are compared afterwards.
        SCAN_LEAF
        + """
near, far = (node["right"], node["left"]) if gap > 0 else (node["left"], node["right"])
best = min(best, kd_search(near, X, x))
return min(best, kd_search(far, X, x)) if gap * gap < best[0] else best
""",
        # The gap is tested before the near side has been searched.
        SCAN_LEAF
        + """
order = ["right", "left"] if gap > 0 else ["left", "right"]
for side in order if gap**2 < best[0] else order[:1]:
    best = kd_search(node[side], X, x, best)
return best
""",
    ],
)

EXERCISES = [
    SQUARED_DISTANCES,
    NEAREST_INDICES,
    MAJORITY_VOTE,
    KNN_PREDICT,
    EDIT,
    CONDENSE,
    KD_SEARCH,
    *OWN_PROBLEM,
]
