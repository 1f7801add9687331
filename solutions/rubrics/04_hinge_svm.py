"""Points, inputs, hints and known mistakes for 04_hinge_svm."""

import numpy as np
from _linear import PENALTY, edge_cases, every_step
from _own_hinge import OWN_PROBLEM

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
    sizes,
    tiny_gradients,
)

# Pairs of a label and label times score: all three kinds of sample in both classes, none near
# 0 or 1, and active labels that never cancel.
KINDS = [(1, 0.45), (-1, 1.8), (1, -0.7), (1, 1.3), (-1, -1.5), (1, 0.8), (-1, 0.6), (1, 2.6)]


def placed(
    rng: Rng, n: int, kinds: list[tuple[int, float]]
) -> tuple[np.ndarray, float, np.ndarray, np.ndarray]:
    """w, b, X and y, with each sample moved to about the label times score that `kinds` gives."""
    y, agreement = rng.permutation(kinds).T
    w, b, X = numbers(rng, n, scale=2), float(numbers(rng, 1)[0]), numbers(rng, len(y), n)
    scores = y * (agreement + rng.uniform(-0.08, 0.08, len(y)))
    X[:, 0] = np.round(X[:, 0] + (scores - X @ w - b) / w[0], 2)
    return w, b, X, y.astype(int)


def labelled_samples(rng: Rng) -> Inputs:
    for index, (m, n) in enumerate(sizes(rng)):
        sign = (-1) ** index
        yield placed(rng, n, [(sign * y, yz) for y, yz in (KINDS * 3)[:m]])


def unusual_samples(rng: Rng) -> Inputs:
    yield placed(rng, 2, [(1, 1.6), (-1, 2.5), (-1, 1.3)])
    yield placed(rng, 3, [(-1, 0.4)])
    yield placed(rng, 1, KINDS[:4])
    yield placed(rng, 3, [(1, -0.5), (1, 0.3), (1, -2.0)])
    yield placed(rng, 5, KINDS[:3])


def unlabelled(inputs: Inputs) -> Inputs:
    return (args[:3] for args in inputs)


def priced(rng: Rng, inputs: Inputs) -> Inputs:
    for args, C in zip(inputs, (2.0, 0.3, 5.0, 0.6, 12.0, 3.0)):
        yield *args, round(C * rng.uniform(0.8, 1.2), 2)


SHAPES = "one sample, one feature, or as many features as samples or more"
HYPERPLANE_ASPECTS = [
    Aspect("values", 0.8, lambda rng: unlabelled(labelled_samples(rng))),
    edge_cases(0.2, lambda rng: unlabelled(unusual_samples(rng)), SHAPES),
]
UNUSUAL = f"no slack at all, one class, {SHAPES}"
PRICED_ASPECTS = [
    Aspect("values", 0.8, lambda rng: priced(rng, labelled_samples(rng))),
    edge_cases(0.2, lambda rng: priced(rng, unusual_samples(rng)), UNUSUAL),
]


NORM = "np.linalg.norm(w)"

SIGNED_DISTANCE = Exercise(
    "signed_distance",
    points=2,
    aspects=HYPERPLANE_ASPECTS,
    hints=[
        "Start with the m scores. A score is a distance measured in the wrong unit.",
        "Walking one unit along $w$ raises the score by the length of $w$, which "
        "`np.linalg.norm` computes. The bias is no part of that length.",
        "$d_i = (w^\\top x_i + b) / \\lVert w \\rVert$. Keep the sign.",
    ],
    mistakes=[
        Mistake(
            "You return the scores. They grow with w, and distances do not.", "return X @ w + b"
        ),
        Mistake(
            "Your result is what comes of counting the bias in the length of w. It only shifts the hyperplane.",
            swap={"norm(w)": "norm(np.append(w, b))"},
        ),
    ],
    right=[
        "length = np.sqrt(np.sum(w**2))\nreturn X.dot(w / length) + b / length",
        "import math\nreturn [(sum(x * w) + b) / math.hypot(*w) for x in X]",
        "foot = -b * w / (w @ w)\nprint(foot)\nreturn ((X - foot) * w).sum(axis=1) / (w @ w) ** 0.5",
    ],
)

CANONICAL_FORM = Exercise(
    "canonical_form",
    points=2,
    parts=["w", "b"],
    aspects=HYPERPLANE_ASPECTS,
    hints=[
        "If you divide both w and b by a positive number, what happens to every score?",
        "Find the score that is nearest to 0. It may be negative, and dividing by a negative "
        "number would swap the two classes.",
        "With $c = \\min_i |w^\\top x_i + b|$, the canonical form is $(w / c,\\ b / c)$.",
    ],
    mistakes=[
        Mistake(
            "The bias is not scaled with w, so the hyperplane moves.", swap={"b / nearest": "b"}
        ),
        Mistake(
            "Your w and b are divided by the smallest distance. Canonical form is about scores.",
            swap={"X @ w + b": "signed_distance(w, b, X)"},
        ),
        Mistake(
            "Your w has length 1. In canonical form it is the smallest absolute score that is 1.",
            f"return w / {NORM}, b / {NORM}",
        ),
    ],
    right=[
        "c = min(abs(np.dot(w, x) + b) for x in X)\nreturn [v / c for v in w], b / c",
        f"k = 1 / (np.abs(signed_distance(w, b, X)).min() * {NORM})\nreturn [k * w, k * b]",
        """
        theta = np.append(b, w)
        theta /= np.sqrt(np.sort((X @ w + b) ** 2)[0])
        return theta[1:], theta[0]
        """,
    ],
)


def weight_vectors(rng: Rng) -> Inputs:
    for n, scale in ((2, 4), (1, 8), (3, 0.125), (4, 2), (7, 1)):
        yield (np.abs(numbers(rng, n, scale=scale)) * np.resize([-1, 1], n),)


MARGIN_WIDTH = Exercise(
    "margin_width",
    points=1,
    aspects=[Aspect("values", 1.0, weight_vectors)],
    hints=[
        "How far from the boundary is a point whose score is 1?",
        "The band reaches that far on each side of the boundary.",
        "The width is $2 / \\lVert w \\rVert$, where $\\lVert w \\rVert = \\sqrt{\\sum_j w_j^2}$.",
    ],
    mistakes=[
        Mistake(
            "This is half the width: from the boundary to one edge. The band has two sides.",
            swap={"2 /": "1 /"},
        ),
        Mistake(
            "Your width ignores `w[0]`. Here it is a weight like the others: the bias is kept apart.",
            swap={"(w)": "(w[1:])"},
        ),
    ],
    right=[
        "return 2 * (w @ w) ** -0.5",
        "import math\nreturn 2 / math.sqrt(sum(v * v for v in w))",
        "edge = w / np.dot(w, w)\nreturn np.sqrt(np.sum((2 * edge) ** 2))",
    ],
)

SLACK = Exercise(
    "slack",
    points=2,
    aspects=[Aspect("values", 0.8, labelled_samples), edge_cases(0.2, unusual_samples, UNUSUAL)],
    hints=[
        "Multiply each score by its label. How far does the product fall short of 1?",
        "`np.maximum` compares entry by entry. `np.max` does something else: it finds the "
        "largest entry of one array.",
        "$\\xi_i = \\max(0,\\ 1 - y_i (w^\\top x_i + b))$. The label multiplies the bias too.",
    ],
    mistakes=[
        Mistake(
            "Only misclassified samples get slack, and 1 too little. Those inside the band have some too.",
            swap={"1 - y": "-y"},
        ),
        Mistake("Safe samples get a negative slack. They have none.", "return 1 - y * (X @ w + b)"),
        Mistake(
            "Your slack is measured with distances. It is defined on the scores.",
            swap={"(X @ w + b)": "signed_distance(w, b, X)"},
        ),
    ],
    right=[
        "return [max(0, 1 - label * (x @ w + b)) for x, label in zip(X, y)]",
        "z = X.dot(w) + b\nreturn np.where(y == 1, 1 - z, 1 + z).clip(min=0)",
        "short = 1 - y * (X @ w) - y * b\nshort[short < 0] = 0\nreturn short",
    ],
)

HINGE_LOSS = Exercise(
    "hinge_loss",
    points=2,
    aspects=PRICED_ASPECTS,
    hints=[
        "There are two terms: one for the width of the margin and one for the slack.",
        "The first term uses w alone, with no bias and no C. The second is a sum, not a mean.",
        "$J = \\frac12 \\sum_j w_j^2 + C \\sum_i \\xi_i$.",
    ],
    probes=[Term("the slack term", "the margin term", lambda _: {"C": 0.0})],
    mistakes=[
        Mistake(
            "Your slack term is a mean over the samples. In this loss it is a sum.",
            swap={"sum": "mean"},
        ),
        Mistake(
            "Your result is the slack term alone. The width of the margin counts too.",
            swap={"w @ w / 2 + ": ""},
        ),
        Mistake(
            "The margin term leaves out `w[0]`. Here that is a weight like the others: the bias is `b`.",
            swap={"w @ w": "w[1:] @ w[1:]"},
        ),
        Mistake(
            "The bias is penalised. It has no effect on the width of the margin.",
            swap={"w @ w": "(w @ w + b * b)"},
        ),
    ],
    right=[
        f"return float(0.5 * {NORM} ** 2 + C * np.clip(1 - y * (X @ w + b), 0, None).sum())",
        """
        total = sum(v**2 for v in w) / 2
        for x, label in zip(X, y):
            if label * (x @ w + b) < 1:
                total += C * (1 - label * (x @ w + b))
        return total
        """,
        "return 2 / margin_width(w) ** 2 + C * len(y) * np.mean(slack(w, b, X, y))",
    ],
)

HINGE_GRADIENT = Exercise(
    "hinge_gradient",
    points=3,
    gradient_of="hinge_loss",
    parts=["dw", "db"],
    aspects=PRICED_ASPECTS,
    hints=[
        "First find the active samples: those that have slack. The others play no part.",
        "A comparison gives an array of True and False. It can pick out rows, or multiply `y` to "
        "switch samples off. How much slack an active sample has does not matter.",
        "With $a_i = 1$ for an active sample and 0 otherwise, $\\nabla_w J = w - C \\sum_i a_i y_i "
        "x_i$ and $\\partial J / \\partial b = -C \\sum_i a_i y_i$.",
    ],
    probes=[Term("the slack term", "the margin term", lambda _: {"C": 0.0})],
    mistakes=[
        Mistake(
            "Only the misclassified samples count in your gradient. Those inside the band are active too.",
            swap={"> 0": "> 1"},
        ),
        Mistake("`dw` lacks the gradient of the margin term.", swap={"w - C": "-C"}),
        Mistake(
            "Each sample is weighted by its slack, as for a squared hinge. The hinge has one slope "
            "for all active samples.",
            "pull = C * y * slack(w, b, X, y)\nreturn w - pull @ X, -pull.sum()",
        ),
    ],
    right=[
        "alpha = C * (y * (X @ w + b) <= 1)\nreturn w - X.T @ (alpha * y), -(alpha @ y)",
        """
        dw, db = w.copy(), 0
        for x, label in zip(X, y):
            if label * (np.dot(w, x) + b) < 1:
                dw -= C * label * x
                db -= C * label
        return list(dw), db
        """,
        """
        rows = y[:, None] * np.column_stack([X, np.ones(len(y))])
        total = -C * rows[rows @ np.append(w, b) < 1].sum(axis=0)
        return [total[:-1] + w, float(total[-1])]
        """,
    ],
)


def creased_bowl(theta: np.ndarray, *, lowest: np.ndarray) -> np.ndarray:
    """a subgradient of a bowl with sharp creases"""
    return 0.6 * (theta - lowest) + np.sign(theta - lowest)


def descents(rng: Rng, shapes: list[tuple[int, ...]], counts: list[int]) -> Inputs:
    for shape, count in zip(shapes, counts):
        # Not rounded, so that no path lands on a crease.
        gradient = portable(creased_bowl, lowest=rng.uniform(2, 4, shape))
        step_sizes = np.round(rng.uniform(0.6, 0.8, count) / np.arange(1, count + 1), 3)
        yield gradient, numbers(rng, *shape), step_sizes


def ordinary_descents(rng: Rng) -> Inputs:
    yield from descents(rng, [(2,), (3,), (4,), (2,), (3,)], [4, 2, 6, 8, 24])
    for gradient, theta0, step_sizes in descents(rng, [(3,)], [4]):
        yield gradient, theta0, step_sizes[::-1].copy()  # step sizes need not shrink


SUBGRADIENT_DESCENT = Exercise(
    "subgradient_descent",
    points=3,
    aspects=[
        Aspect("values", 0.6, ordinary_descents),
        Aspect(
            "any shape",
            0.2,
            lambda rng: descents(rng, [(2, 3), (3, 3), (1,)], [4, 6, 8]),
            "It is right for ordinary vectors, but theta may be a matrix or have a single entry.",
        ),
        every_step(lambda rng: tiny_gradients(*next(iter(descents(rng, [(2,)], [8])))), "path"),
    ],
    hints=[
        "Loop over the step sizes, and remember each new point: in a list, or in a running total.",
        "With T = 6 you average the points after steps 4, 5 and 6. The start is never among them. "
        "Beware that `-=` changes an array in place, even one that is already in a list.",
        "$\\bar\\theta = \\frac{2}{T} \\sum_{t = T/2 + 1}^{T} \\theta_t$, where $\\theta_t$ is the "
        "point after $t$ steps. The mean runs over the points, and not over their entries.",
    ],
    mistakes=[
        Mistake(
            "Your result is the last point, not the mean of the last half of the path.",
            swap={"np.mean(path[len(path) // 2 :], axis=0)": "theta"},
        ),
        Mistake(
            "Your result is the mean of the points after all the steps. Only the last half counts.",
            swap={"[len(path) // 2 :]": ""},
        ),
        Mistake(
            "Your result is the mean of the points before the last steps, not after them.",
            swap={"theta0, []": "theta0, [theta0]", "// 2 :]": "// 2 : -1]"},
        ),
    ],
    right=[
        """
        theta, total, half = theta0.copy(), np.zeros_like(theta0), len(step_sizes) // 2
        for t, step in enumerate(step_sizes):
            theta -= step * gradient(theta)
            if t >= half:
                total += theta
        return total / half
        """,
        """
        path = [theta0]
        while len(path) <= len(step_sizes):
            path.append(path[-1] - step_sizes[len(path) - 1] * gradient(path[-1]))
        half = len(step_sizes) // 2
        return (sum(path[-half:]) / half).tolist()
        """,
        """
        early, late = np.split(step_sizes, 2)
        theta, mean = theta0, 0
        for step in early:
            theta = theta - step * gradient(theta)
        for count, step in enumerate(late, 1):
            theta = theta - step * gradient(theta)
            mean = mean + (theta - mean) / count
        return mean
        """,
    ],
)


def contest(rng: Rng, classes: int, n: int, y: np.ndarray, delta: float) -> tuple:
    """Arguments in which no rival is near a corner or a tie."""
    W, X = numbers(rng, classes, n), design(rng, len(y), n)
    delta = round(delta * rng.uniform(0.9, 1.1), 2)
    while True:
        scores = X @ W.T
        leads = scores[np.arange(len(y)), y, None] - scores
        near = (np.abs(leads - delta) < 0.005) | (np.abs(leads) < 0.005)
        if near.sum() == len(y):  # each true class ties with itself
            return W, X, y, round(rng.uniform(0.3, 0.9) * rng.choice([1, 4]), 2), delta
        W = numbers(rng, classes, n)


def contests(rng: Rng) -> Inputs:
    yield contest(rng, 3, 2, labels(rng, 4, range(3)), 2.0)
    for m, classes, n, delta in (
        (7, 3, 4, 0.5),
        (9, 4, 3, 1.5),
        (10, 5, 4, 0.7),
        (13, 4, 5, 3.0),
        (12, 3, 6, 1.6),
    ):
        yield contest(rng, classes, n, labels(rng, m, range(classes)), delta)


def unusual_contests(rng: Rng) -> Inputs:
    yield contest(rng, 4, 3, labels(rng, 5, (2, 0)), 2.0)
    yield contest(rng, 3, 4, np.array([1]), 1.5)
    yield contest(rng, 2, 3, labels(rng, 5), 0.6)
    yield contest(rng, 3, 3, labels(rng, 3, (0, 1)), 2.5)


CONTEST_ASPECTS = [
    Aspect("values", 0.8, contests),
    edge_cases(0.2, unusual_contests, "an absent class, one sample, two classes, or equal sizes"),
]


MULTICLASS_HINGE_LOSS = Exercise(
    "multiclass_hinge_loss",
    points=4,
    aspects=CONTEST_ASPECTS,
    hints=[
        "Build the (m, K) table of scores, and from it a table of shortfalls of the same shape.",
        "Indexing with two arrays, the row numbers and `y`, picks one entry from each row. Make "
        "those a column before you subtract them. What does the true class's own entry then hold?",
        "Take $\\max(0, s_{ik} - s_{iy_i} + \\Delta)$ everywhere, leave out $k = y_i$, add up and "
        "divide by $m$. Then add $\\lambda/2$ times the sum of squares of $W$ without column 0.",
    ],
    probes=[PENALTY],
    mistakes=[
        Mistake(
            "Your loss is too large by `delta`, as it is when the true class counts as its own rival.",
            swap={"shortfalls[rows, y] = 0\n": ""},
        ),
        Mistake(
            "Only the worst rival of each sample is charged. Here every rival that comes too close is.",
            swap={"np.sum(shortfalls)": "np.sum(shortfalls.max(axis=1))"},
        ),
        Mistake(
            "The penalty is divided by m, as in assignment 2. Here it does not depend on the batch.",
            swap={"lam / 2": "lam / 2 / len(y)"},
        ),
    ],
    right=[
        """
        total = 0.0
        for x, label in zip(X, y):
            s = W @ x
            total += sum(max(0, s[k] - s[label] + delta) for k in range(len(W)) if k != label)
        return total / len(X) + 0.5 * lam * sum(w[1:] @ w[1:] for w in W)
        """,
        """
        S = W @ X.T
        costs = np.clip(S - S[y, range(len(y))] + delta, 0, None).sum(axis=0) - delta
        return float(costs.mean() + lam * np.linalg.norm(W[:, 1:]) ** 2 / 2)
        """,
        """
        rival = 1 - np.eye(len(W))[y]
        leads = np.einsum("ikj,ij->ik", W[y][:, None] - W, X)
        penalty = np.sum(W * W) - W[:, 0] @ W[:, 0]
        return (rival * np.maximum(delta - leads, 0)).sum(1).mean() + lam * penalty / 2
        """,
    ],
)

MULTICLASS_HINGE_GRADIENT = Exercise(
    "multiclass_hinge_gradient",
    points=4,
    gradient_of="multiclass_hinge_loss",
    aspects=CONTEST_ASPECTS,
    hints=[
        "Start as in the loss, and build the (m, K) table G. For the worked example its row "
        "should be (-2, 1, 1).",
        "Mark the active rivals with 1, as numbers: an array of booleans cannot hold -2. Make sure "
        "that the true class is not marked before you count each row.",
        "The data term is $\\frac1m G^\\top X$, of shape (K, n), where K is the number of rows "
        "of W. Add $\\lambda W$ to every column but the first.",
    ],
    probes=[PENALTY],
    mistakes=[
        Mistake(
            "The true class is pulled once for every sample. Its active rivals may be none or several.",
            swap={"G.sum(axis=1)": "1"},
        ),
        Mistake(
            "Only the rivals have a slope. The true class's score is in every active term too.",
            swap={"G[rows, y] = -G.sum(axis=1)\n": ""},
        ),
        Mistake(
            "The true class gets +1 where it should get a negative count, as it does in an array of booleans.",
            swap={".astype(float)": ""},
        ),
    ],
    right=[
        """
        dW = np.zeros(W.shape)
        for x, label in zip(X, y):
            s = W @ x
            for k in range(len(W)):
                if k != label and s[k] + delta > s[label]:
                    dW[k] += x
                    dW[label] -= x
        penalty = lam * W
        penalty[:, 0] = 0
        return (dW / len(y) + penalty).tolist()
        """,
        """
        truth = np.eye(len(W))[y]
        S = X @ W.T
        active = (S + delta >= (S * truth).sum(1, keepdims=True)) * (1 - truth)
        G = active - truth * active.sum(1, keepdims=True)
        return (X.T @ G).T / len(X) + lam * np.c_[np.zeros(len(W)), W[:, 1:]]
        """,
        """
        S = W @ X.T
        close = S[y, np.arange(len(y))] - S < delta
        dW = close @ X
        np.subtract.at(dW, y, close.sum(axis=0)[:, None] * X)
        return dW / len(y) + lam * W * (np.arange(W.shape[1]) > 0)
        """,
    ],
)

EXERCISES = [
    SIGNED_DISTANCE,
    CANONICAL_FORM,
    MARGIN_WIDTH,
    SLACK,
    HINGE_LOSS,
    HINGE_GRADIENT,
    SUBGRADIENT_DESCENT,
    MULTICLASS_HINGE_LOSS,
    MULTICLASS_HINGE_GRADIENT,
    *OWN_PROBLEM,
]
