"""Points, inputs, hints and known mistakes for 03_softmax_cifar."""

import math
from typing import Any

import numpy as np
from _linear import CAPPED, LARGE, NOT_FINITE, ROUNDED, edge_cases, every_step
from _own_softmax import OWN_PROBLEM

from autograder.rubric import (
    Aspect,
    Exercise,
    Inputs,
    Mistake,
    Rng,
    Term,
    design,
    labels,
    numbers,
    portable,
)


def pixels(rng: Rng, *shape: int) -> np.ndarray:
    """Bytes that all differ, so that any two out of place are noticed."""
    return rng.permutation(np.arange(2, 255, dtype=np.uint8))[: math.prod(shape)].reshape(shape)


def small_images(rng: Rng) -> Inputs:
    for shape in ((2, 2, 2), (3, 2, 4), (4, 3, 2), (2, 4, 4), (5, 2, 3), (1, 5, 2)):
        yield (pixels(rng, *shape, 3),)


FLATTEN_IMAGES = Exercise(
    "flatten_images",
    points=2,
    aspects=[Aspect("values", 1.0, small_images)],
    hints=[
        "There are three steps: put the axes in the right order, reshape, and join a column of "
        "ones on the left.",
        "The axes are (image, row, column, colour). In the result the colour changes slowest "
        "within an image, and the column fastest.",
        "Transpose to (image, colour, row, column), then reshape to m rows. A size of -1 lets "
        "`reshape` work out the rest, and `np.hstack` joins matrices side by side.",
    ],
    mistakes=[
        Mistake(
            "The bands are interleaved: red, green and blue of one pixel, then of the next. Each "
            "band should be in one piece.",
            swap={".transpose(0, 3, 1, 2)": ""},
        ),
        Mistake(
            "Each band is read column by column, where it should be row by row.",
            swap={"0, 3, 1, 2": "0, 3, 2, 1"},
        ),
        Mistake("Column 0 holds zeros. It should hold ones.", swap={"np.ones": "np.zeros"}),
    ],
    right=[
        """
        bands = [images[..., band].reshape(len(images), -1) for band in range(3)]
        return np.column_stack([np.ones(len(images)), *bands])
        """,
        "return np.insert(np.moveaxis(images, -1, 1).reshape(images.shape[0], -1), 0, 1, axis=1)",
        """
        print(images.shape)
        return [[1] + [p[c] for c in range(3) for row in image for p in row] for image in images]
        """,
    ],
)


def pixel_rows(rng: Rng, dtype: type = float) -> Inputs:
    for m, n in ((2, 3), (3, 5), (6, 4), (1, 7), (5, 3)):
        X: np.ndarray = np.column_stack([np.ones(m), pixels(rng, m, n - 1)]).astype(dtype)
        yield X, rng.integers(90, 160, n - 1) + rng.choice([0.25, 0.5, 0.75], n - 1)


CENTRE_PIXELS = Exercise(
    "centre_pixels",
    points=2,
    aspects=[
        Aspect("values", 0.75, pixel_rows),
        Aspect(
            "integer pixels",
            0.25,
            lambda rng: pixel_rows(rng, np.uint8),
            "It is right for floats, but not when X holds integers.",
        ),
    ],
    hints=[
        "Treat column 0 and the pixel columns separately.",
        "Subtracting an array of shape (n - 1,) from one of shape (m, n - 1) subtracts it from "
        "every row.",
        "Compute $(x_j - \\mu_j)/255$ for the columns from 1 on, and join column 0 back on. If "
        "you fill in a copy of X, make it a copy in floats.",
    ],
    mistakes=[
        Mistake(
            "Your pixels are centred on the mean of these rows, not on the training mean. A single "
            "new image would become all zeros.",
            swap={"- mean": "- X[:, 1:].mean(axis=0)"},
        ),
        Mistake("The pixels are centred, but still on their old scale.", swap={" / 255": ""}),
        Mistake(
            "With integer pixels your results are cut to whole numbers. Centred pixels are fractions.",
            "out = X.copy()\nout[:, 1:] = (X[:, 1:] - mean) / 255\nreturn out",
            keeps=0.75,
        ),
    ],
    right=[
        "out = X.astype(float)\nout[:, 1:] -= mean\nout[:, 1:] /= 255\nreturn out",
        "return (X - np.r_[0, mean]) / np.r_[1, np.full(len(mean), 255)]",
        "return [[1] + [v / 255 - mu / 255 for v, mu in zip(x[1:], mean)] for x in X]",
    ],
)

# (m, n, K). No two sizes of a case are equal, so a mixed-up axis cannot go unnoticed.
SHAPES = ((4, 2, 3), (7, 5, 4), (9, 4, 3), (6, 3, 2), (11, 3, 5), (8, 6, 4))


def weights_and_samples(rng: Rng) -> Inputs:
    for m, n, classes in SHAPES:
        yield numbers(rng, classes, n), design(rng, m, n)


CLASS_SCORES = Exercise(
    "class_scores",
    points=1,
    aspects=[Aspect("values", 1.0, weights_and_samples)],
    hints=[
        "Entry (i, k) is the dot product of row i of X with row k of W.",
        "A matrix product takes dot products of rows on its left with columns on its right. You "
        "have (m, n) and (K, n), and you want (m, K).",
        "The matrix of scores is $XW^\\top$.",
    ],
    mistakes=[
        Mistake("The biases are left out of the scores.", "return X[:, 1:] @ W[:, 1:].T"),
        Mistake(
            "The biases are counted twice. The column of ones in X already adds them.",
            "return X @ W.T + W[:, 0]",
        ),
    ],
    right=[
        "return W.dot(X.T).T",
        "return np.einsum('in,kn->ik', X, W)",
        "return [[sum(w * x) for w in W] for x in X]",
    ],
)


def clear_winners(rng: Rng) -> Inputs:
    """No ties, several winners, and in each case a sample that the biases decide."""
    for m, n, classes in SHAPES * 2:
        while True:
            W, X = numbers(rng, classes, n), design(rng, m, n)
            scores = X @ W.T
            winners, ranked = scores.argmax(axis=1), np.sort(scores)
            rivals = [(scores - W[:, 0]).argmax(axis=1), np.abs(scores).argmax(axis=1)]
            clear = (ranked[:, -1] - ranked[:, -2]).min() > 0.02
            if clear and np.ptp(winners) and all((winners != rival).any() for rival in rivals):
                yield W, X
                break


PREDICT_CLASS = Exercise(
    "predict_class",
    points=1,
    aspects=[Aspect("values", 1.0, clear_winners)],
    hints=[
        "Start from the (m, K) matrix of scores. You want one answer for each row.",
        "`np.max` gives the largest value, and `np.argmax` gives its position.",
        "Take $\\arg\\max_k s_{ik}$ along the axis of the classes, which is axis 1.",
    ],
    mistakes=[
        Mistake("You return the highest score, not the class that has it.", swap={"argmax": "max"}),
        Mistake(
            "Your classes are those of scores without the biases.",
            "return np.argmax(X[:, 1:] @ W[:, 1:].T, axis=1)",
        ),
    ],
    right=[
        "return (W @ X.T).argmax(0)",
        "return np.argsort(class_scores(W, X))[:, -1].astype(float)",
        "return [max(range(len(W)), key=lambda k: W[k] @ x) for x in X]",
    ],
)


def batch_labels(rng: Rng, m: int, classes: int) -> np.ndarray:
    """With four classes the last is absent, and with five the second, as in a small batch.

    This belongs to the ordinary inputs, because an answer that fails on it cannot train.
    """
    absent = {4: 3, 5: 1}.get(classes)
    return labels(rng, m, [k for k in range(classes) if k != absent])


def label_lists(rng: Rng) -> Inputs:
    for m, _, classes in (*SHAPES, (1, 0, 3), (12, 0, 10)):
        yield batch_labels(rng, m, classes), classes


ONE_VS_ALL_TARGETS = Exercise(
    "one_vs_all_targets",
    points=1,
    aspects=[Aspect("values", 1.0, label_lists)],
    hints=[
        "Either start from zeros and set one entry in each row, or build one column at a time.",
        "Column k answers the question 'is the label k?' for every sample.",
        "Compare y as a column, (m, 1), with the row $(0, 1, \\dots, K - 1)$. Broadcasting makes "
        "the result (m, K), and True and False count as 1 and 0.",
    ],
    mistakes=[
        Mistake(
            "Your columns stop at the largest label in y. A class that is absent from a batch still has one.",
            swap={"(classes)": "(y.max() + 1)"},
        ),
        Mistake(
            "Every row has a 1 for every label that occurs. A sample has only one class.",
            "T = np.zeros((len(y), classes))\nT[:, y] = 1\nreturn T",
        ),
    ],
    right=[
        "return np.eye(classes)[y]",
        "T = np.zeros((len(y), classes), int)\nT[range(len(y)), y] = 1\nreturn T",
        "return [[label == k for k in range(classes)] for label in y]",
    ],
)


def labelled_batches(rng: Rng) -> Inputs:
    for m, n, classes in SHAPES:
        yield numbers(rng, classes, n), design(rng, m, n), batch_labels(rng, m, classes)


ONE_VS_ALL_GRADIENT = Exercise(
    "one_vs_all_gradient",
    points=2,
    aspects=[Aspect("values", 1.0, labelled_batches)],
    hints=[
        "Start with the (m, K) errors: the sigmoid of every score, minus its target. K is the "
        "number of rows of W.",
        "The sums run over the samples. The errors are (m, K), X is (m, n), and you want (K, n).",
        "With $S$ the scores, the gradient is $\\frac{1}{m}\\,(g(S) - T)^\\top X$.",
    ],
    mistakes=[
        Mistake(
            "Your result is what comes of scores in place of probabilities.", swap={"expit": ""}
        ),
        Mistake(
            "Your result is what comes of the label itself as every class's target. A target is 0 or 1.",
            swap={"one_vs_all_targets(y, len(W))": "y[:, None]"},
        ),
    ],
    right=[
        "return np.array([X.T @ (expit(X @ w) - (y == k)) / len(X) for k, w in enumerate(W)])",
        "P = 1 / (1 + np.exp(-W @ X.T))\nP[y, np.arange(len(y))] -= 1\nreturn P.dot(X) / len(y)",
        """
        total = 0
        for x, label in zip(X, y):
            total = total + np.outer(expit(W @ x) - (np.arange(len(W)) == label), x)
        return (total / len(y)).tolist()
        """,
    ],
)


def pull(W: np.ndarray, X: np.ndarray, y: np.ndarray, *, strength: float) -> np.ndarray:
    """the gradient of a loss that pulls row y[i] of W towards X[i]"""
    W, X, y = np.asarray(W), np.asarray(X), np.asarray(y)
    if X.ndim != 2 or y.shape != X.shape[:1]:
        raise ValueError("a batch is a matrix of rows of X, with one label for each row")
    if not len(y):
        raise ValueError("a batch needs rows, and this one is empty")
    return np.eye(len(W))[y].T @ (W[y] - X) * (strength / len(y))


def training_run(
    rng: Rng, m: int, batch_size: int, epochs: int, tiny: bool = False
) -> tuple[Any, ...]:
    """Distinct rows, sorted by class. W stays far from them, so no gradient is small by chance."""
    X = np.column_stack([np.arange(m) / 100, numbers(rng, m)])
    y = np.arange(m) * 3 // m
    W0 = np.zeros((3, 2)) if tiny else numbers(rng, 3, 2) + 30
    gradient = portable(pull, strength=1e-20 if tiny else 1.0)
    step = round(rng.uniform(0.03, 0.06), 3)
    return gradient, W0, X, y, step, batch_size, epochs, np.random.default_rng(rng.integers(2**32))


def training_runs(rng: Rng) -> Inputs:
    yield training_run(rng, 6, 2, 2)
    yield training_run(rng, 11, 4, 3)  # a short last batch
    yield training_run(rng, 5, 5, 2)  # a single batch
    yield training_run(rng, 150, 3, 1)  # so many batches that no pattern in them is chance
    yield training_run(rng, 4, 2, 24)  # so many epochs that no row is missed by chance


MINIBATCH_SGD = Exercise(
    "minibatch_sgd",
    points=4,
    aspects=[
        Aspect("steps and batches", 0.6, training_runs, watch="batches"),
        Aspect(
            "new batches in each epoch",
            0.2,
            lambda rng: [training_run(rng, 120, 20, 3)],
            watch="new batches",
        ),
        every_step(lambda rng: [training_run(rng, 6, 2, 2, tiny=True)], "batches"),
    ],
    hints=[
        "You need two loops: one over the epochs, and inside it one over the batches.",
        "At the start of an epoch, draw a random order of the row numbers. A batch is a slice of "
        "that order, and the same row numbers must pick from both X and y.",
        "The slices start at $0, B, 2B, \\dots$ while that is below $m$. For each, "
        "$W \\leftarrow W - \\varepsilon\\,\\text{gradient}(W, X_\\text{batch}, y_\\text{batch})$. "
        "Beware that `-=` would change the caller's `W0`.",
    ],
    mistakes=[
        Mistake(
            "Your batches are made largely of rows that are neighbours in X. Data often come "
            "sorted, so batches must be random.",
            swap={"rng.permutation": "np.arange"},
            sign="neighbours in X",
        ),
        Mistake(
            "Your batches overlap: one shares far more rows with the next than chance would give.",
            swap={"range(0, len(y), batch_size)": "range(len(y) // batch_size)"},
            sign="shares far more rows",
        ),
        Mistake(
            "The very same batch comes up again. The exercise asks for a new random order in every epoch.",
            swap={"rng.permutation": "np.random.default_rng(0).permutation"},
            keeps=0.8,
            sign="very same batch",
        ),
    ],
    right=[
        """
        W = W0.copy()
        for _ in range(epochs * len(X) // batch_size):
            rows = rng.integers(len(X), size=batch_size)
            W -= step * gradient(W, X[rows], y[rows])
        return W
        """,
        """
        W = np.array(W0)
        for epoch in range(epochs):
            print("epoch", epoch)
            for rows in np.array_split(rng.permutation(len(y)), len(y) // batch_size):
                W = W - gradient(W, X[rows], y[rows]) * step
        return W.tolist()
        """,
        """
        order = list(range(len(y)))
        W = W0
        for _ in range(epochs):
            rng.shuffle(order)
            X, y = X[order], y[order]
            for b in range(len(y) // batch_size):
                part = slice(b * batch_size, (b + 1) * batch_size)
                W = W - step * gradient(W, X_batch=X[part], y_batch=y[part])
        return W
        """,
        """
        W = W0
        for _ in range(epochs * int(np.ceil(len(y) / batch_size))):
            rows = np.random.choice(len(y), batch_size, replace=False)
            W = W - step * gradient(W, X[rows], y[rows])
        return W
        """,
    ],
)


def moderate_scores(rng: Rng) -> Inputs:
    for m, classes in ((2, 3), (5, 2), (3, 4), (4, 4), (6, 5), (1, 3)):
        yield (numbers(rng, m, classes, scale=2),)


def extreme_scores(rng: Rng) -> Inputs:
    """Rows far above and below 0, and one whose own entries are far apart."""
    for classes in (3, 5):
        scores = numbers(rng, 4, classes) + np.array([[1000], [-1000], [0], [0]])
        scores[3, :2] += rng.permutation([2000, -2000])
        yield (scores,)


SOFTMAX = Exercise(
    "softmax",
    points=3,
    aspects=[
        Aspect("values", 0.7, moderate_scores),
        Aspect("large scores", 0.3, extreme_scores, LARGE),
    ],
    hints=[
        "There are three steps: shift each row, take exponentials, divide each row by its total.",
        "The maxima and the totals should both have shape (m, 1), which `keepdims=True` gives. "
        "With shape (m,) they would line up with the columns.",
        "$p_{ik} = e^{s_{ik} - c_i} / \\sum_l e^{s_{il} - c_i}$, where $c_i = \\max_l s_{il}$.",
    ],
    mistakes=[
        Mistake(
            "It is right until the scores get large. Then your result holds NaN. A float cannot "
            "hold exp(1000), or tell exp(-1000) from 0.",
            swap={" - scores.max(axis=1, keepdims=True)": ""},
            keeps=0.7,
        ),
        Mistake(
            "Rows far below the largest score of the whole matrix give NaN. A row's probabilities "
            "depend on that row alone.",
            swap={"max(axis=1, keepdims=True)": "max()"},
            keeps=0.7,
        ),
    ],
    right=[
        "return np.exp(scores - np.logaddexp.reduce(scores, axis=1)[:, None])",
        "return 1 / np.exp(scores[:, None, :] - scores[:, :, None]).sum(axis=2)",
        """
        rows = []
        for row in scores:
            powers = [np.exp(s - max(row)) for s in row]
            rows.append([power / sum(powers) for power in powers])
        return rows
        """,
    ],
)


def penalised_batches(rng: Rng) -> Inputs:
    for index, batch in enumerate(labelled_batches(rng)):
        yield *batch, round(0.3 + 0.4 * index + rng.uniform(0.01, 0.2), 2)


def unusual_batches(rng: Rng) -> Inputs:
    yield numbers(rng, 3, 4), design(rng, 1, 4), np.array([1]), 0.7
    yield numbers(rng, 3, 2), design(rng, 4, 2), np.full(4, 2), 1.3
    yield numbers(rng, 3, 3), design(rng, 3, 3), np.array([2, 0, 1]), 0.0


def confident_batches(rng: Rng) -> Inputs:
    """Scores a thousand apart, in rows of very different size, with right labels and wrong."""
    for _ in range(3):
        W = np.column_stack([numbers(rng, 3), [1.5, 0.5, -1] + numbers(rng, 3, scale=0.1)])
        feature = np.round(rng.uniform(1200, 1500, 5)) * [1, 1, -1, -1, 0.001]
        yield W, np.column_stack([np.ones(5), feature]), np.array([0, 1, 2, 0, 1]), 0.5


SOFTMAX_ASPECTS = [
    Aspect("values", 0.7, penalised_batches),
    edge_cases(0.1, unusual_batches, "one sample, one class in y, or lam = 0"),
    Aspect("large scores", 0.2, confident_batches, LARGE),
]
NAIVE_LOSS = """
P = softmax(class_scores(W, X))
return -np.mean(np.log(P[np.arange(len(y)), y])) + lam / 2 * np.sum(W[:, 1:] ** 2)
"""

SOFTMAX_LOSS = Exercise(
    "softmax_loss",
    points=4,
    rough_tolerance=ROUNDED,
    aspects=SOFTMAX_ASPECTS,
    hints=[
        "Find the m costs, take their mean, then add the penalty. At W = 0 you should get log K.",
        "Subtract from each row of scores its maximum. You then need two arrays of shape (m,): "
        "the log of each row's total of exponentials, and each row's entry for its true class.",
        "With $u_{ik} = s_{ik} - \\max_l s_{il}$, the cost is "
        "$L_i = \\log\\sum_l e^{u_{il}} - u_{i,y_i}$. The penalty is $\\lambda/2$ times the sum "
        "of the squares of all of W but column 0, and is not divided by m.",
    ],
    probes=[Term("the penalty", "the cross-entropy", lambda _: {"lam": 0.0})],
    mistakes=[
        Mistake("The biases are penalised. Only the weights should be.", swap={"W[:, 1:]": "W"}),
        Mistake(
            "Your penalty is divided by m, as in assignment 2. Here it does not depend on the batch.",
            swap={"lam / 2": "lam / (2 * len(y))"},
        ),
        Mistake(NOT_FINITE, NAIVE_LOSS, keeps=0.8),
        Mistake(CAPPED, NAIVE_LOSS, swap={", y])": ", y] + 1e-15)"}, keeps=0.8),
    ],
    right=[
        """
        from scipy.special import log_softmax
        T = one_vs_all_targets(y, len(W))
        penalty = np.linalg.norm(W[:, 1:]) ** 2
        return float(-(T * log_softmax(X @ W.T, axis=1)).sum() / len(X) + 0.5 * lam * penalty)
        """,
        """
        total = 0
        for x, label in zip(X, y):
            s = W @ x
            total += max(s) + np.log(sum(np.exp(s - max(s)))) - s[label]
        return total / len(y) + lam * sum(w[1:] @ w[1:] for w in W) / 2
        """,
        """
        margins = X @ W.T - np.sum(X * W[y], axis=1, keepdims=True)
        penalty = (W**2).sum() - (W[:, 0] ** 2).sum()
        return np.logaddexp.reduce(margins, axis=1).mean() + lam * penalty / 2
        """,
    ],
)

SOFTMAX_GRADIENT = Exercise(
    "softmax_gradient",
    points=4,
    gradient_of="softmax_loss",
    aspects=SOFTMAX_ASPECTS,
    hints=[
        "Start from your one-vs-all gradient. What has to change?",
        "The errors are the softmax probabilities minus the targets. Add the penalty's gradient "
        "after dividing by m, and only to the columns from 1 on.",
        "With $P$ the probabilities, the gradient is $\\frac{1}{m}(P - T)^\\top X + \\lambda "
        "\\tilde W$, where $\\tilde W$ is a copy of $W$ with column 0 set to zero.",
    ],
    probes=[Term("the penalty's gradient", "the cross-entropy's gradient", lambda _: {"lam": 0.0})],
    mistakes=[
        Mistake("The biases are penalised. Only the weights should be.", swap={"[:, 1:]": ""}),
        Mistake(
            "The targets play no part in your gradient, so it cannot tell which class is right.",
            swap={" - one_vs_all_targets(y, len(W))": ""},
        ),
        Mistake(
            "The penalty's gradient is divided by m, as in assignment 2. Here it does not depend on the batch.",
            swap={"lam *": "lam / len(y) *"},
        ),
    ],
    right=[
        """
        P = softmax(X @ W.T)
        P[range(len(y)), y] -= 1
        spared = W.copy()
        spared[:, 0] = 0
        return (X.T @ P).T / X.shape[0] + lam * spared
        """,
        """
        gradient = lam * W * (np.arange(W.shape[1]) > 0)
        for x, label in zip(X, y):
            powers = np.exp(W @ x - max(W @ x))
            gradient += np.outer(powers / powers.sum(), x) / len(y)
            gradient[label] -= x / len(y)
        return gradient
        """,
        """
        P = np.asarray(softmax(class_scores(W, X)))
        return [(P[:, k] - (y == k)) @ X / len(y) + lam * np.r_[0, w[1:]] for k, w in enumerate(W)]
        """,
    ],
)

EXERCISES = [
    FLATTEN_IMAGES,
    CENTRE_PIXELS,
    CLASS_SCORES,
    PREDICT_CLASS,
    ONE_VS_ALL_TARGETS,
    ONE_VS_ALL_GRADIENT,
    MINIBATCH_SGD,
    SOFTMAX,
    SOFTMAX_LOSS,
    SOFTMAX_GRADIENT,
    *OWN_PROBLEM,
]
