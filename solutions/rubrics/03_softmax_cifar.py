"""Points, inputs, hints and known mistakes for 03_softmax_cifar."""

import math
from typing import Any

import numpy as np

from autograder.rubric import (
    Aspect,
    Clue,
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

Args = dict[str, Any]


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
            "The bands are interleaved: red, green and blue of one pixel, then of the next. Move "
            "the colour axis in front of the rows with `transpose`: `reshape` reorders nothing.",
            swap={".transpose(0, 3, 1, 2)": ""},
        ),
        Mistake(
            "Each band is read column by column. Read it row by row: the row axis must stay in "
            "front of the column axis.",
            swap={"0, 3, 1, 2": "0, 3, 2, 1"},
        ),
        Mistake(
            "Your rows mix pixels from different images. The image axis must stay first.",
            swap={"0, 3, 1, 2": "3, 0, 1, 2"},
        ),
        Mistake(
            "The leading column of ones is missing.",
            "return images.transpose(0, 3, 1, 2).reshape(len(images), -1)",
        ),
        Mistake(
            "The column of ones comes last. It belongs first.",
            "return np.c_[images.transpose(0, 3, 1, 2).reshape(len(images), -1), [1] * len(images)]",
        ),
        Mistake("Column 0 holds zeros. It should hold ones.", swap={"np.ones": "np.zeros"}),
        Mistake(
            "The pixels are divided by 255. Leave them as they are: scaling is the next exercise.",
            swap={"pixels])": "pixels / 255])"},
        ),
        Mistake(
            "Your result is for one size of image only. Take every size from `images.shape`.",
            swap={"-1)": "3072)"},
            sign=r"cannot reshape .*(3072|1024)",
        ),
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
            "It is right for floats, but not when X holds integers. A copy of an integer array "
            "cannot hold fractions or, if it is uint8, negative numbers.",
        ),
    ],
    hints=[
        "Treat column 0 and the pixel columns separately.",
        "Subtracting an array of shape (n - 1,) from one of shape (m, n - 1) subtracts it from "
        "every row.",
        "Compute $(x_j - \\mu_j)/255$ for the columns from 1 on, and join column 0 back on. If "
        "you fill in a copy of X, make it a copy in floats.",
    ],
    probes=[
        Clue(
            "It is right when the mean is 0, so the fault is in how the mean is subtracted.",
            lambda args: {"mean": 0 * args["mean"]},
        )
    ],
    mistakes=[
        Mistake(
            "Your pixels are rounded down to whole numbers, as `//` does. Divide with `/`.",
            swap={"/ 255": "// 255"},
        ),
        Mistake("The pixels are centred, but not divided by 255.", swap={" / 255": ""}),
        Mistake(
            "Only the mean is divided by 255. Put the whole difference in brackets.",
            swap={"(X[:, 1:] - mean)": "X[:, 1:] - mean"},
        ),
        Mistake(
            "You divide by 255 and then subtract the mean, which is still on the scale of 0 to "
            "255. Subtract first.",
            swap={"(X[:, 1:] - mean) / 255": "X[:, 1:] / 255 - mean"},
        ),
        Mistake(
            "You subtract the mean of these rows. Use the training mean, `mean`: a single new "
            "image minus its own mean would be all zeros.",
            swap={"- mean": "- X[:, 1:].mean(axis=0)"},
        ),
        Mistake(
            "Column 0 is divided by 255 too. It should stay all ones.",
            swap={"X[:, :1]": "X[:, :1] / 255"},
        ),
        Mistake("The column of ones is gone. Put it back.", "return (X[:, 1:] - mean) / 255"),
        Mistake(
            "`mean` has no entry for column 0. Subtract it from the pixel columns alone.",
            "return (X - mean) / 255",
            sign=r"could not be broadcast.* in .*\bX ?- ?mean",
        ),
        Mistake(
            "With integer pixels your results are cut to whole numbers, as they are when stored "
            "in a copy of X. Make the copy a float array.",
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


BIAS_CLUE = Clue(
    "It is right when the biases `W[:, 0]` are 0, so they are mishandled. X already has its "
    "column of ones, so in the scores they need no special treatment.",
    lambda args: {"W": args["W"] * (np.arange(args["W"].shape[1]) > 0)},
)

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
    probes=[BIAS_CLUE],
    mistakes=[
        Mistake(
            "Your result is (K, m), a column for each sample. It should have a row for each.",
            "return W @ X.T",
        ),
        Mistake("The biases are left out of the scores.", "return X[:, 1:] @ W[:, 1:].T"),
        Mistake(
            "The biases are counted twice. The column of ones in X already adds them.",
            "return X @ W.T + W[:, 0]",
        ),
        Mistake(
            "Your scores have passed through the sigmoid. Return the plain weighted sums.",
            "return expit(X @ W.T)",
        ),
        Mistake(
            "The shapes do not fit the product. X is (m, n) and W is (K, n), so one of them must "
            "be transposed for the two n's to meet.",
            "return W @ X",
            sign=r"(matmul|not aligned).* in .*(W ?@ ?X|X ?@ ?W|dot\([WX], ?[WX])(?!\.T)",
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
    probes=[BIAS_CLUE],
    mistakes=[
        Mistake(
            "You return the highest score. Return the class that has it: `argmax`, not `max`.",
            swap={"argmax": "max"},
        ),
        Mistake(
            "You find the best sample for each class. Find the best class for each sample: "
            "search along the other axis.",
            swap={"axis=1": "axis=0"},
        ),
        Mistake(
            "You return one position in the whole matrix of scores. Give `argmax` an `axis`.",
            swap={", axis=1": ""},
        ),
        Mistake("You pick the lowest score. The highest wins.", swap={"argmax": "argmin"}),
        Mistake("Your classes count from 1. They count from 0.", swap={"=1)": "=1) + 1"}),
        Mistake(
            "The biases are left out of the scores.",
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
            "Your columns stop at the largest label in y. A class may be absent from a batch, so "
            "make `classes` columns.",
            swap={"(classes)": "(y.max() + 1)"},
        ),
        Mistake(
            "You have a column only for the classes that occur in y. Make `classes` columns.",
            swap={"np.arange(classes)": "np.unique(y)"},
        ),
        Mistake(
            "Your result is (K, m). It should have a row for each sample.",
            swap={".astype": ".T.astype"},
        ),
        Mistake(
            "Every row has a 1 for every label that occurs, as `T[:, y] = 1` gives. Pair each "
            "row number with its own label.",
            "T = np.zeros((len(y), classes))\nT[:, y] = 1\nreturn T",
        ),
        Mistake(
            "Each 1 is one column too far left. The labels already count from 0.",
            "return np.eye(classes)[y - 1]",
        ),
        Mistake(
            "The other classes get -1. Logistic regression needs 0 there.",
            "return 2 * np.eye(classes)[y] - 1",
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


def one_sample(args: Args) -> Args:
    """One with the highest label, since class 0 would hide a label that is ignored."""
    row = [args["y"].argmax()]
    return {"X": args["X"][row], "y": args["y"][row]}


ONE_SAMPLE_CLUE = Clue(
    "It is right for a single sample, so look at where m enters, and at how the samples are "
    "combined: each `axis`, the pairing of rows with labels, or a column (m, 1) that meets a "
    "flat (m,).",
    one_sample,
)
ABSENT_CLASS = (
    "The shapes do not fit on a batch in which some class does not occur. Take the number of "
    "classes from W, not from y."
)
# Only the cases with an absent class give these two shapes.
ABSENT_CLASS_SIGN = r"broadcast together with shapes \((7|8),4\) \(\1,3\)"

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
    probes=[
        ONE_SAMPLE_CLUE,
        BIAS_CLUE,
        Clue(
            "It is right when W is 0, where every probability is 1/2. So look at how the "
            "probabilities are computed.",
            lambda args: {"W": np.zeros_like(args["W"])},
        ),
    ],
    mistakes=[
        Mistake(
            "The sign is flipped. The error is the probability minus the target.",
            swap={"return ": "return -"},
        ),
        Mistake(
            "Your gradient is m times too large. Divide the sums by m.", swap={" / len(y)": ""}
        ),
        Mistake(
            "You divide by the number of classes. Divide by the number of samples, m.",
            swap={"len(y)": "len(W)"},
        ),
        Mistake(
            "Your gradient is (n, K), the transpose of the right one. It should be shaped like W.",
            swap={"errors.T @ X": "X.T @ errors"},
        ),
        Mistake(
            "Your errors use the scores. Pass them through the sigmoid first.", swap={"expit": ""}
        ),
        Mistake(
            "You subtract the label itself from every class. Subtract the 0/1 targets.",
            swap={"one_vs_all_targets(y, len(W))": "y[:, None]"},
        ),
        Mistake(ABSENT_CLASS, swap={"len(W)": "y.max() + 1"}, sign=ABSENT_CLASS_SIGN),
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
        Aspect(
            "every step",
            0.2,
            lambda rng: [training_run(rng, 6, 2, 2, tiny=True)],
            "It is right until the gradient is tiny. Take every step, with no test for stopping "
            "early.",
            watch="batches",
        ),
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
            "sorted, so draw the rows of each batch at random.",
            swap={"rng.permutation": "np.arange"},
            sign="neighbours in X",
        ),
        Mistake(
            "Samples are parted from their labels. Pick from X and y with the same row numbers.",
            swap={"y[rows]": "y[start : start + batch_size]"},
            sign="labels are not those",
        ),
        Mistake(
            "Your first step goes uphill. Subtract the gradient.",
            swap={"W - step": "W + step"},
            sign="goes uphill",
        ),
        Mistake(
            "The W that you return comes from too few steps. Each of the `epochs` epochs needs a "
            "step for every full batch, each from the latest W. Look at the ranges of both loops, "
            "at what is indented, and at which W you return.",
            swap={"\nreturn W": "\n    return W"},
            sign="too few steps",
        ),
        Mistake(
            "You take too many steps. There are `epochs` epochs, each of about m / batch_size steps.",
            swap={"range(epochs)": "range(epochs + 1)"},
            sign="too many steps",
        ),
        Mistake(
            "You never take the gradient at `W0`. Start from there.",
            swap={"W = W0": "W = 0 * W0"},
            sign="never called at",
        ),
        Mistake(
            "Your first step is too long. Subtract `step` times the gradient, which is already a "
            "mean over the batch.",
            swap={"step * ": ""},
            sign="first move is more",
        ),
        Mistake(
            "Your first step is too short. Subtract `step` times the gradient, and do not divide "
            "it again: it is already a mean.",
            swap={"step * ": "step / batch_size * "},
            sign="first move is less",
        ),
        Mistake(
            "A step uses more than `batch_size` rows. Pass `gradient` the batch alone, and look at "
            "both ends of your slice.",
            swap={"X[rows], y[rows]": "X, y"},
            sign="more than `batch_size` rows",
        ),
        Mistake(
            "A batch that should be full has fewer than `batch_size` rows. A slice `a:b` holds "
            "b - a rows, since it stops before b.",
            swap={"start + batch_size": "start + batch_size - 1"},
            sign="fewer than `batch_size` rows",
        ),
        Mistake(
            "Your batches overlap: each shares rows with the next, far more than chance would "
            "have it. If you cut them from one order, batch number b starts at b * batch_size.",
            swap={"range(0, len(y), batch_size)": "range(len(y) // batch_size)"},
            sign="shares far more rows",
        ),
        Mistake(
            "The very same batches come up again. Draw a new random order in every epoch, from "
            "`rng` as it is.",
            swap={"rng.permutation": "np.random.default_rng(0).permutation"},
            keeps=0.8,
            sign="very same batch",
        ),
        Mistake(
            "One of your batches is empty. Is there one batch too many when `batch_size` divides "
            "m, or does a slice end at `batch_size` and not at its start plus `batch_size`?",
            swap={"start + batch_size": "batch_size"},
            sign="this one is empty",
        ),
        Mistake(
            "You take a slice of None. Did it come from `shuffle`? That works in place and "
            "returns None, while `permutation` returns the new order.",
            swap={"permutation(len(y))": "shuffle(np.arange(len(y)))"},
            sign="'NoneType' object is not subscriptable",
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
        Aspect(
            "large scores",
            0.3,
            extreme_scores,
            "It is right until the scores get large. Subtract from each row its own largest score.",
        ),
    ],
    hints=[
        "There are three steps: shift each row, take exponentials, divide each row by its total.",
        "The maxima and the totals should both have shape (m, 1). With shape (m,) they would line "
        "up with the columns.",
        "$p_{ik} = e^{s_{ik} - c_i} / \\sum_l e^{s_{il} - c_i}$, where $c_i = \\max_l s_{il}$.",
    ],
    probes=[
        Clue(
            "It is right for a single row, so the rows are getting mixed. Look at each `axis`.",
            lambda args: {"scores": args["scores"][:1]},
        ),
        Clue(
            "It is right when the largest score of each row is already 0, so look at how the "
            "scores are shifted.",
            lambda args: {"scores": args["scores"] - args["scores"].max(axis=1, keepdims=True)},
        ),
    ],
    mistakes=[
        Mistake(
            "The whole matrix adds up to 1. Each row should: sum with `axis=1`.",
            "return np.exp(scores) / np.exp(scores).sum()",
        ),
        Mistake(
            "You divide by the total of the whole matrix. Each row needs its own total.",
            swap={"sum(axis=1, keepdims=True)": "sum()"},
        ),
        Mistake(
            "Your columns add up to 1, so the samples compete. The classes should: work along "
            "axis 1.",
            swap={"axis=1": "axis=0"},
        ),
        Mistake(
            "A value for each row, of shape (m,), has been lined up with the columns. Keep it as "
            "a column, with `keepdims=True`.",
            swap={", keepdims=True": ""},
            sign=r"broadcast together with shapes \((\d+),\d+\) \(\1,\)",
        ),
        Mistake(
            "You divide the scores by their total, with no exponential.",
            "return scores / scores.sum(axis=1, keepdims=True)",
        ),
        Mistake(
            "The lowest score gets the highest probability. Check the sign in the exponent.",
            swap={"exp(scores -": "exp(-scores +"},
        ),
        Mistake(
            "The scores are shifted above the fraction line but not below it. Divide by the total "
            "of the shifted exponentials.",
            swap={"powers.sum": "np.exp(scores).sum"},
        ),
        Mistake(
            "It is right until the scores get large. Then exp overflows or vanishes, and you get "
            "NaN. Subtract each row's largest score first.",
            swap={" - scores.max(axis=1, keepdims=True)": ""},
            keeps=0.7,
        ),
        Mistake(
            "Rows far below the largest score of the whole matrix give 0/0. Subtract from each "
            "row its own largest score.",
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
    Aspect(
        "edge cases",
        0.1,
        unusual_batches,
        "It is right on ordinary data, but not with one sample, one class in y, or lam = 0.",
    ),
    Aspect("large scores", 0.2, confident_batches, "It is right until the scores get large."),
]
SOFTMAX_CLUES = [
    Clue(
        "It is right when the biases `W[:, 0]` are 0, so they are mishandled. They count in the "
        "scores, but not in the penalty.",
        BIAS_CLUE.simplify,
    ),
    ONE_SAMPLE_CLUE,
    Clue("It is right when `lam` is 1, so look at how `lam` enters.", lambda _: {"lam": 1.0}),
]
NAIVE_LOSS = """
P = softmax(class_scores(W, X))
return -np.mean(np.log(P[np.arange(len(y)), y])) + lam / 2 * np.sum(W[:, 1:] ** 2)
"""

SOFTMAX_LOSS = Exercise(
    "softmax_loss",
    points=4,
    aspects=SOFTMAX_ASPECTS,
    hints=[
        "Find the m costs, take their mean, then add the penalty. At W = 0 you should get log K.",
        "Subtract from each row of scores its maximum. You then need two arrays of shape (m,): "
        "the log of each row's total of exponentials, and each row's entry for its true class.",
        "With $u_{ik} = s_{ik} - \\max_l s_{il}$, the cost is "
        "$L_i = \\log\\sum_l e^{u_{il}} - u_{i,y_i}$. The penalty is $\\lambda/2$ times the sum "
        "of the squares of all of W but column 0, and is not divided by m.",
    ],
    probes=[Term("the penalty", "the cross-entropy", lambda _: {"lam": 0.0}), *SOFTMAX_CLUES],
    mistakes=[
        Mistake(
            "The cross-entropy is m times too large. Either the sum of the costs is not divided by "
            "m, or a column (m, 1) and a flat array (m,) have broadcast to (m, m) before the sum.",
            swap={"np.mean": "np.sum"},
        ),
        Mistake(
            "The cross-entropy has the wrong sign. The cost is minus the log of a probability.",
            swap={"np.mean": "-np.mean"},
        ),
        Mistake(
            "Every sample is charged for every sample's label, as when whole columns are picked "
            "with `[:, y]`. Pair each row number with its own label.",
            swap={"np.arange(len(y)), y]": ":, y].T"},
        ),
        Mistake(
            "The biases are penalised. Leave column 0 of W out of the penalty.",
            swap={"W[:, 1:]": "W"},
        ),
        Mistake(
            "Your penalty spares row 0, which is a whole class. The biases are column 0.",
            swap={"W[:, 1:]": "W[1:]"},
        ),
        Mistake(
            "Your penalty is divided by m, as in assignment 2. Here its factor is lam / 2.",
            swap={"lam / 2": "lam / (2 * len(y))"},
        ),
        Mistake("Your penalty is twice too large: its factor is lam / 2.", swap={" / 2": ""}),
        Mistake(
            "The scores are shifted inside the sum, but the true class's score is not. Shift both.",
            swap={"- shifted[": "- scores["},
        ),
        Mistake(
            "It is right until the scores get large. Then the loss is infinite, as it is when a "
            "probability rounds to 0 before the log or exp overflows. Use log-sum-exp on the "
            "shifted scores.",
            NAIVE_LOSS,
            keeps=0.8,
        ),
        Mistake(
            "It is right until the scores get large. Then the cost is capped, as it is when "
            "probabilities are clipped or padded. Use log-sum-exp on the shifted scores.",
            NAIVE_LOSS,
            swap={", y])": ", y] + 1e-15)"},
            keeps=0.8,
        ),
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
    probes=[
        Term("the penalty's gradient", "the cross-entropy's gradient", lambda _: {"lam": 0.0}),
        *SOFTMAX_CLUES,
    ],
    mistakes=[
        Mistake(
            "The targets are never subtracted. The error is p - 1 for the true class.",
            swap={" - one_vs_all_targets(y, len(W))": ""},
        ),
        Mistake(
            "The cross-entropy's gradient has the wrong sign. The error is p - t, not t - p.",
            swap={"= errors.T": "= -errors.T"},
        ),
        Mistake(
            "The cross-entropy's gradient is m times too large. Divide the sums by m.",
            swap={" / len(y)": ""},
        ),
        Mistake(
            "Your gradient is (n, K), the transpose of the right one. It should be shaped like W.",
            swap={"return gradient": "return gradient.T"},
        ),
        Mistake(
            "Your probabilities are sigmoids, as in one-vs-all. Use the softmax.",
            swap={"softmax(": "expit("},
        ),
        Mistake(
            "You subtract 1 from whole columns, as `P[:, y] -= 1` does. Pair each row number "
            "with its own label.",
            swap={" - one_vs_all_targets(y, len(W))": "\nerrors[:, y] -= 1"},
        ),
        Mistake(
            "The biases are penalised. Column 0 gets nothing from the penalty.",
            swap={"[:, 1:]": ""},
        ),
        Mistake(
            "Your penalty spares row 0, which is a whole class. The biases are column 0.",
            swap={"[:, 1:]": "[1:]"},
        ),
        Mistake(
            "The penalty's gradient is divided by m. Here it is lam times the weight, added after "
            "the mean has been taken.",
            swap={"lam *": "lam / len(y) *"},
        ),
        Mistake(ABSENT_CLASS, swap={"len(W)": "y.max() + 1"}, sign=ABSENT_CLASS_SIGN),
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
        P = softmax(class_scores(W, X))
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
]
