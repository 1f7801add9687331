"""Points, inputs, hints and known mistakes for 01_logistic."""

import numpy as np
from _linear import CAPPED, LARGE, NOT_FINITE, ROUNDED, edge_cases, every_step
from _own_logistic import OWN_PROBLEM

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


def moderate_scores(rng: Rng) -> Inputs:
    for count in (2, 3, 5, 8):
        yield (numbers(rng, count, scale=4) * np.resize([1, 0.25], count),)
    yield (np.abs(numbers(rng, 4, scale=4)) * [-1, 1, 0, -0.5],)


def other_shapes(rng: Rng) -> Inputs:
    yield (float(numbers(rng, 1)[0]),)
    yield (numbers(rng, 2, 3),)
    yield (numbers(rng, 3, 1, 2),)
    yield (rng.permutation([-2, -1, 1, 3]),)


def extreme_scores(rng: Rng) -> Inputs:
    for _ in range(3):
        yield (np.round(rng.uniform(0.8, 1, 4), 2) * [-1000, -40, 40, 1000],)


SIGMOID = Exercise(
    "sigmoid",
    points=2,
    aspects=[
        Aspect("values", 0.6, moderate_scores),
        Aspect(
            "any shape",
            0.2,
            other_shapes,
            "It is right on flat arrays of floats, but z may be a number, a matrix or integers.",
        ),
        Aspect("large scores", 0.2, extreme_scores, LARGE),
    ],
    hints=[
        "`np.exp` takes the exponential of every entry of an array, and arithmetic works entry "
        "by entry too.",
        "Division comes before addition, so the whole denominator needs brackets.",
        "Divide 1 by $(1 + e^{-z})$. A warning about overflow at $z = -1000$ is harmless: "
        "$1/\\infty$ is 0, which is right.",
    ],
    mistakes=[
        Mistake(
            "Your curve falls where it should rise: it is g(-z).", "return 1 / (1 + np.exp(z))"
        ),
        Mistake(
            "At a large positive z your result is NaN, where it should be 1. A float cannot hold exp(z) there.",
            "return np.exp(z) / (1 + np.exp(z))",
            keeps=0.8,
        ),
    ],
    right=[
        "return 0.5 * (1 + np.tanh(np.asarray(z) / 2))",
        "return np.exp(-np.logaddexp(0, -z))",
        """
        z = np.asarray(z, dtype=float)
        out = np.empty(z.shape)
        for index in np.ndindex(z.shape):
            out[index] = 1 / (1 + np.e ** -z[index])
        print("done")
        return out
        """,
    ],
)


def samples_near_the_boundary(rng: Rng) -> Inputs:
    """Scores on both sides of 0, of 0.5 and of 1, and none on a threshold."""
    for m, n in sizes(rng):
        theta, X = numbers(rng, n), design(rng, m, n)
        scores = rng.permutation(np.resize([0.1, -0.1, 2.0, -2.0, 0.35, -0.7, 0.75], m))
        X[:, 1] = np.round(X[:, 1] + (scores - X @ theta) / theta[1], 2)
        yield theta, X


PREDICT = Exercise(
    "predict",
    points=2,
    aspects=[Aspect("values", 1.0, samples_near_the_boundary)],
    hints=[
        "First compute all m scores. Then compare them with a threshold.",
        "`X @ theta` holds the scores. Comparing an array with a number gives an array of "
        "True and False, which count as 1 and 0.",
        "Predict 1 where $z > 0$, or equally where $g(z) > 0.5$. Do not mix the two thresholds.",
    ],
    mistakes=[
        Mistake(
            "Your labels change at a score of 0.5. It is the probability that is 0.5 on the boundary.",
            swap={"> 0": "> 0.5"},
        ),
        Mistake("Your labels are -1 and +1. Here they are 0 and 1.", "return np.sign(X @ theta)"),
        Mistake(
            "Your labels are those of scores without the bias.", "return X[:, 1:] @ theta[1:] > 0"
        ),
    ],
    right=[
        "return sigmoid(X.dot(theta)) >= 0.5",
        "return np.round(sigmoid(X @ theta))",
        "return [1 if sum(t * v for t, v in zip(theta, x)) > 0 else 0 for x in X]",
    ],
)


def labelled_samples(rng: Rng) -> Inputs:
    for m, n in sizes(rng):
        yield numbers(rng, n), design(rng, m, n), labels(rng, m)


def one_class_or_one_sample(rng: Rng) -> Inputs:
    yield numbers(rng, 3), design(rng, 4, 3), np.zeros(4, dtype=int)
    yield numbers(rng, 3), design(rng, 5, 3), np.ones(5, dtype=int)
    yield numbers(rng, 4), design(rng, 1, 4), np.array([1])
    yield numbers(rng, 6), design(rng, 3, 6), labels(rng, 3)


def confident_samples(rng: Rng) -> Inputs:
    """Huge scores of both signs, each with the right label and with the wrong one."""
    for _ in range(3):
        feature = np.round(rng.uniform(800, 1000, 4)) * [1, 1, -1, -1]
        theta = np.array([numbers(rng, 1)[0], np.round(rng.uniform(1, 1.5), 2)])
        yield theta, np.column_stack([np.ones(4), feature]), np.array([0, 1, 0, 1])


LOSS_ASPECTS = [
    Aspect("values", 0.7, labelled_samples),
    edge_cases(0.1, one_class_or_one_sample, "one class, one sample, or m < n"),
    Aspect("large scores", 0.2, confident_samples, LARGE),
]
NAIVE_LOSS = "p = sigmoid(X @ theta)\nreturn -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))"

LOGISTIC_LOSS = Exercise(
    "logistic_loss",
    points=4,
    rough_tolerance=ROUNDED,
    aspects=LOSS_ASPECTS,
    hints=[
        "Work in three steps: the m scores, the m costs, their mean.",
        "Multiplying by `y` keeps a term only for the samples of class 1, and multiplying by "
        "`1 - y` only for those of class 0. For their cost, show that $1 - g(z) = g(-z)$.",
        "The cost of a sample is $y \\log(1 + e^{-z}) + (1 - y) \\log(1 + e^{z})$, and "
        "$\\log(1 + e^{a})$ is `np.logaddexp(0, a)`.",
    ],
    mistakes=[
        Mistake(
            "Samples of class 0 cost nothing in your loss. Both classes have a cost.",
            "return -np.mean(y * np.log(sigmoid(X @ theta)))",
        ),
        Mistake(
            "Your result is what comes of the formula for labels -1 and +1. Here they are 0 and 1.",
            "return np.mean(np.logaddexp(0, -y * (X @ theta)))",
        ),
        Mistake(NOT_FINITE, NAIVE_LOSS, keeps=0.8),
        Mistake(
            CAPPED,
            NAIVE_LOSS,
            swap={"sigmoid(X @ theta)": "np.clip(sigmoid(X @ theta), 1e-15, 1 - 1e-15)"},
            keeps=0.8,
        ),
    ],
    right=[
        "z = X.dot(theta)\nreturn float((np.logaddexp(0, z) - y * z).sum() / X.shape[0])",
        """
        total = 0
        for x, label in zip(X, y):
            z = x @ theta if label == 0 else -(x @ theta)
            total += max(z, 0) + np.log1p(np.exp(-abs(z)))
        return total / len(y)
        """,
        "from scipy.special import log_expit\nreturn -log_expit((2 * y - 1) * (X @ theta)).mean()",
    ],
)

LOGISTIC_GRADIENT = Exercise(
    "logistic_gradient",
    points=4,
    gradient_of="logistic_loss",
    aspects=LOSS_ASPECTS,
    hints=[
        "Start with the m errors, $p_i - y_i$. Entry $j$ of the gradient is the mean over the "
        "samples of error times $x_{ij}$.",
        "You need n sums, each over the m samples. X is (m, n) and the errors are (m,). Which "
        "matrix product gives (n,)?",
        "$\\nabla J = \\frac{1}{m} X^\\top (p - y)$, where $p = g(X\\theta)$.",
    ],
    probes=[
        Term(
            "the part that comes from the labels",
            "the part that comes from the probabilities",
            lambda args: {"y": np.zeros_like(args["y"])},
        )
    ],
    mistakes=[
        Mistake(
            "Your result is what comes of the 0/1 predictions. The loss depends on how sure the "
            "model is, and they do not say.",
            swap={"sigmoid(X @ theta)": "predict(theta, X)"},
        ),
        Mistake(
            "Each sample's term has an extra factor p(1 - p). It belongs to the squared error; in "
            "the log loss it cancels.",
            "p = sigmoid(X @ theta)\nreturn X.T @ ((p - y) * p * (1 - p)) / len(y)",
        ),
        Mistake(
            "Your result is what comes of the formula for labels -1 and +1. Here they are 0 and 1.",
            "return -X.T @ (y * sigmoid(-y * (X @ theta))) / len(y)",
        ),
    ],
    right=[
        "return np.mean((sigmoid(X @ theta) - y)[:, None] * X, axis=0)",
        """
        gradient = [0.0] * len(theta)
        for x, label in zip(X, y):
            p = 1 / (1 + np.exp(-np.dot(x, theta)))
            for j in range(len(theta)):
                gradient[j] += (p - label) * x[j] / len(y)
        return gradient
        """,
        "s = 2 * y - 1\nreturn -(s * sigmoid(-s * (X @ theta))) @ X / X.shape[0]",
    ],
)


def bowl(theta: np.ndarray, *, curvature: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """the gradient of a bowl-shaped loss"""
    return curvature @ (theta - lowest)


def descents(rng: Rng, counts: tuple[int, ...] = (2, 3, 4, 7, 12)) -> Inputs:
    for iterations in counts:
        n = 2 + iterations % 3
        curvature = np.diag(rng.uniform(0.3, 0.9, n)) + 0.15
        # The longest run starts on a steep slope, so that clipping the gradient shows.
        lowest = numbers(rng, n) + (40 if iterations > 10 else 4)
        gradient = portable(bowl, curvature=curvature, lowest=lowest)
        yield gradient, numbers(rng, n), round(rng.uniform(0.1, 0.3), 2), iterations


def tempting_to_stop(rng: Rng) -> Inputs:
    """Tiny gradients, a long run that is still far from the bottom, and steps that overshoot."""
    gradient, theta0, step, _ = next(iter(descents(rng)))
    yield from tiny_gradients(gradient, theta0, step, 6)
    yield gradient, theta0, 0.004, 120
    yield gradient, theta0, 8.0, 4


GRADIENT_DESCENT = Exercise(
    "gradient_descent",
    points=3,
    aspects=[
        Aspect("values", 0.6, descents),
        Aspect(
            "no steps or one",
            0.2,
            lambda rng: descents(rng, (0, 1)),
            "It is right for several steps, but not for 0 or 1. With 0, theta does not move.",
        ),
        every_step(tempting_to_stop, "path", "the run is long, or the gradient is tiny or grows"),
    ],
    hints=[
        "Keep a variable for the current theta, and loop `iterations` times.",
        "In each round call `gradient` at the *current* theta, not at `theta0`.",
        "Each round replaces $\\theta$ by $\\theta - \\varepsilon \\nabla J(\\theta)$. Beware "
        "that `-=` changes an array in place, and that could be the caller's `theta0`.",
    ],
    mistakes=[
        Mistake(
            "You step uphill, the way in which the loss rises.",
            swap={"theta - step": "theta + step"},
        ),
        Mistake("Your result is that of one step too few.", swap={"range(": "range(1, "}),
    ],
    right=[
        """
        theta = np.array(theta0, dtype=float)
        done = 0
        while done < iterations:
            theta -= step * gradient(theta)
            done += 1
        return theta
        """,
        """
        path = [theta0]
        for i in range(iterations):
            path.append(path[i] - gradient(path[i]) * step)
        return list(path[-1])
        """,
        """
        if iterations == 0:
            return theta0
        return gradient_descent(gradient, theta0 - step * gradient(theta0), step, iterations - 1)
        """,
    ],
)

EXERCISES = [SIGMOID, PREDICT, LOGISTIC_LOSS, LOGISTIC_GRADIENT, GRADIENT_DESCENT, *OWN_PROBLEM]
