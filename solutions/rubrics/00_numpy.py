"""Points, inputs, hints and known mistakes for 00_numpy."""

import numpy as np

from autograder.rubric import Aspect, Exercise, Inputs, Mistake, Rng, labels, numbers, sizes


def pixels(rng: Rng, *shape: int) -> np.ndarray:
    """None is 0, so that a blanked pixel shows."""
    return np.abs(numbers(rng, *shape))


def stacks(rng: Rng) -> Inputs:
    for shape in ((2, 2, 3), (4, 3, 2), (5, 4, 4), (1, 2, 5)):
        yield (pixels(rng, *shape),)


AS_ROWS = Exercise(
    "as_rows",
    points=1,
    aspects=[Aspect("values", 1.0, stacks)],
    hints=[
        "The numbers and their order stay as they are. Only the shape changes.",
        "`images.shape` holds three sizes, which you can unpack into three variables.",
        "Give `images.reshape` two sizes: the number of images, and the pixels in one of them.",
    ],
    mistakes=[
        Mistake("All the images are run together along one axis.", "return images.ravel()"),
        Mistake(
            "Your rows go down each column of the image. Reading order goes along each row.",
            "return images.transpose(0, 2, 1).reshape(len(images), -1)",
        ),
        Mistake(
            "Your result has a row for each pixel of one image, and not for each image.",
            swap={"(m, h * w)": "(h * w, m)"},
        ),
    ],
    right=[
        "return images.reshape(len(images), -1)",
        "return np.array([image.flatten() for image in images])",
        "return [[pixel for line in image for pixel in line] for image in images]",
    ],
)


def tables(rng: Rng) -> Inputs:
    for m, n in sizes(rng, 4):
        yield (pixels(rng, m, n),)


INK_PER_IMAGE = Exercise(
    "ink_per_image",
    points=1,
    aspects=[Aspect("values", 1.0, tables)],
    hints=[
        "You start from (m, n) and want (m,). Which axis has to go?",
        "The axis that you name in `sum` is the one that disappears.",
        "The pixels of one image lie along axis 1, so sum with `axis=1`.",
    ],
    mistakes=[
        Mistake(
            "You have a total for each pixel, taken over all the images.", swap={"axis=1": "axis=0"}
        ),
        Mistake("You have one total for all the images together.", swap={"axis=1": ""}),
    ],
    right=[
        "return np.sum(X, axis=-1)",
        "return [sum(row) for row in X]",
        "return X @ np.ones(X.shape[1])",
    ],
)


def labelled_tables(rng: Rng) -> Inputs:
    yield pixels(rng, 4, 3), rng.permutation([0, 1, 1, 2]), 1
    for label, (m, n) in enumerate(((7, 2), (9, 4), (12, 5))):
        yield pixels(rng, m, n), labels(rng, m, (0, 1, 2)), label
    yield pixels(rng, 3, 4), rng.permutation([3, 7, 3]), 7


CLASS_MEAN = Exercise(
    "class_mean",
    points=1,
    aspects=[Aspect("values", 1.0, labelled_tables)],
    hints=[
        "Work in two steps: pick the rows, and then average them.",
        "`y == label` is a mask with an entry for each row of `X`. Use it as an index.",
        "The chosen rows have the shape (count, n), and you want (n,): take the mean along axis 0.",
    ],
    mistakes=[
        Mistake(
            "You have a mean for each chosen image. A template has one for each pixel.",
            swap={"axis=0": "axis=1"},
        ),
        Mistake(
            "The rows of the other classes count as zeros in your mean, so it is too faint.",
            "return (X * (y == label)[:, None]).mean(axis=0)",
        ),
        Mistake("You have one mean for all the pixels together.", swap={"axis=0": ""}),
    ],
    right=[
        "mask = y == label\nreturn mask @ X / mask.sum()",
        "return np.mean([x for x, own in zip(X, y) if own == label], axis=0)",
        "rows = X[np.where(y == label)[0], :]\nreturn sum(rows) / len(rows)",
    ],
)


def signed_tables(rng: Rng) -> Inputs:
    for m, n in (*sizes(rng, 4), (3, 3)):
        yield (numbers(rng, m, n),)


UNIT_ROWS = Exercise(
    "unit_rows",
    points=1,
    aspects=[Aspect("values", 1.0, signed_tables)],
    hints=[
        "The lengths are right. Write down their shape under that of `X`, lined up from the right.",
        "Which line of the table above lets each row meet its own number?",
        "The lengths must be a column, (m, 1). Index them with `[:, None]`, or sum with `keepdims`.",
    ],
    mistakes=[
        Mistake(
            "Your columns have length 1, and your rows do not.",
            "return X / np.linalg.norm(X, axis=0)",
        ),
        Mistake(
            "Every row is divided by the same number, the length of the whole table.",
            "return X / np.linalg.norm(X)",
        ),
    ],
    right=[
        "return X / np.linalg.norm(X, axis=1, keepdims=True)",
        "return (X.T / np.sqrt((X * X).sum(axis=1))).T",
        "return [row / np.sqrt(row @ row) for row in X]",
    ],
)


def images_and_templates(rng: Rng) -> Inputs:
    for m, n, classes in ((2, 4, 3), (5, 3, 2), (4, 4, 4), (3, 6, 5)):
        yield pixels(rng, m, n), numbers(rng, classes, n)


MATCH_SCORES = Exercise(
    "match_scores",
    points=1,
    aspects=[Aspect("values", 1.0, images_and_templates)],
    hints=[
        "The sum is over $j$. Which axis is that in `X`, and which in `T`?",
        "To get (m, K) from (m, n), the right-hand side of `@` must be (n, K).",
        "$S = X T^\\top$, where $T^\\top$ is the transpose of $T$.",
    ],
    mistakes=[
        Mistake("Your rows are templates, and your columns are images.", "return T @ X.T"),
        Mistake(
            "Your entries are products of two totals. A score pairs each pixel with the same pixel.",
            "return np.outer(X.sum(axis=1), T.sum(axis=1))",
        ),
    ],
    right=[
        "return np.einsum('ij,kj->ik', X, T)",
        "return (X[:, None, :] * T).sum(axis=2)",
        "return [[np.dot(x, t) for t in T] for x in X]",
    ],
)


def flat_predictions(rng: Rng) -> Inputs:
    """More than half are right, and at least one is wrong."""
    for m in (4, 7, 10, 13, 19):
        y = labels(rng, m, (0, 1, 2))
        is_wrong = rng.permutation(m) < rng.integers(1, m // 2)
        yield (y + is_wrong) % 3, y


def columns_of_predictions(rng: Rng) -> Inputs:
    for predicted, y in flat_predictions(rng):
        yield predicted[:, None], y


SHARE_CORRECT = Exercise(
    "share_correct",
    points=1,
    aspects=[
        Aspect("a column", 0.5, columns_of_predictions),
        Aspect(
            "a flat array",
            0.5,
            flat_predictions,
            "It is right for a column of predictions, but they may also be flat.",
        ),
    ],
    hints=[
        "Print `matches.shape`. How many comparisons should there be?",
        "Both sides of `==` need the same shape, whichever shape `predicted` comes in.",
        "`ravel()` gives the shape (m,), from a column and from a flat array alike.",
    ],
    mistakes=[
        Mistake(
            "Each prediction is compared with every label, and not only with its own.",
            swap={".ravel()": ""},
        ),
        Mistake("Your result is a count, and not a share.", swap={"np.mean": "np.sum"}),
    ],
    right=[
        "return np.mean(predicted.reshape(-1, 1) == y[:, None])",
        "return np.count_nonzero(np.squeeze(predicted) == y) / len(y)",
        "return sum(p == label for p, label in zip(predicted.flat, y)) / len(y)",
    ],
)


def cuts(rng: Rng) -> Inputs:
    for shape, row in (((1, 3, 2), 1), ((2, 4, 3), 3), ((3, 5, 4), 2)):
        yield pixels(rng, *shape), row


TOP_AND_BOTTOM = Exercise(
    "top_and_bottom",
    points=1,
    parts=["top", "bottom"],
    aspects=[Aspect("values", 1.0, cuts)],
    hints=[
        "The right rows are blanked. But how many separate blocks of numbers are there?",
        "`images[:]` is a slice, so writing to it writes to `images`.",
        "Each of the two results needs numbers of its own, which `copy()` gives.",
    ],
    mistakes=[
        Mistake(
            "Both results are wholly blank, as when two names share the same numbers.",
            swap={".copy()": "[:]"},
        ),
        Mistake(
            "Your top is right, but your bottom is wholly blank, as if it were made from the top.",
            swap={
                "bottom = images.copy()\n": "",
                "bottom[:, :row]": "bottom = top.copy()\nbottom[:, :row]",
            },
        ),
    ],
    right=[
        "top = np.array(images)\ntop[:, row:, :] = 0\nreturn top, images - top",
        "above = (np.arange(images.shape[1]) < row)[:, None]\nreturn images * above, images * ~above",
        """
        top, bottom = np.zeros_like(images), np.zeros_like(images)
        top[:, :row] = images[:, :row]
        bottom[:, row:] = images[:, row:]
        return top, bottom
        """,
    ],
)


def byte_images(rng: Rng) -> Inputs:
    """The first row is far darker than x in one pixel, and far lighter in another."""
    for m, n in sizes(rng, 4):
        X, x = rng.integers(0, 256, (m, n)), rng.integers(0, 256, n)
        X[0, 0], x[1] = rng.integers(0, 40, 2)
        X[0, 1], x[0] = rng.integers(210, 256, 2)
        yield X.astype(np.uint8), x.astype(np.uint8)


PIXEL_DISTANCES = Exercise(
    "pixel_distances",
    points=1,
    aspects=[Aspect("values", 1.0, byte_images)],
    hints=[
        "Print `differences` and its `dtype`. Is any entry negative?",
        "Once a number has wrapped round, converting it does not bring it back.",
        "Convert `X` with `astype(float)` *before* you subtract.",
    ],
    mistakes=[
        Mistake(
            "Differences that should be negative have wrapped round to positive numbers.",
            swap={".astype(float)": ""},
        ),
        Mistake(
            "Differences beyond 127 have wrapped round, as they do in a signed byte.",
            swap={"X.astype(float) - x": "(X - x).astype(np.int8).astype(int)"},
        ),
        Mistake("Positive and negative differences cancel in your sums.", swap={"np.abs": ""}),
    ],
    right=[
        "return np.sum(np.maximum(X, x) - np.minimum(X, x), axis=1)",
        "return np.linalg.norm(X.astype(int) - x.astype(int), ord=1, axis=1)",
        "return [sum(abs(int(a) - int(b)) for a, b in zip(row, x)) for row in X]",
    ],
)

EXERCISES = [
    AS_ROWS,
    INK_PER_IMAGE,
    CLASS_MEAN,
    UNIT_ROWS,
    MATCH_SCORES,
    SHARE_CORRECT,
    TOP_AND_BOTTOM,
    PIXEL_DISTANCES,
]
