"""Points, inputs, hints and known mistakes for 01_logistic."""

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
        Aspect("large scores", 0.2, extreme_scores, "It is right until the scores get large."),
    ],
    hints=[
        "`np.exp` takes the exponential of every entry of an array, and arithmetic works entry "
        "by entry too.",
        "Division comes before addition, so the whole denominator needs brackets.",
        "Divide 1 by $(1 + e^{-z})$. A warning about overflow at $z = -1000$ is harmless: "
        "$1/\\infty$ is 0, which is right.",
    ],
    probes=[
        Clue(
            "It is right when z is positive, so look at what happens to a negative z.",
            lambda args: {"z": abs(args["z"])},
        ),
        Clue(
            "It is right when z is negative, so look at what happens to a positive z.",
            lambda args: {"z": -abs(args["z"])},
        ),
    ],
    mistakes=[
        Mistake(
            "Your result is 1 + exp(-z), so sigmoid(0) is 2. The whole of that belongs in the "
            "denominator: are its brackets missing?",
            "return 1 / 1 + np.exp(-z)",
        ),
        Mistake(
            "Your curve falls where it should rise: it is g(-z). Check the sign in the exponent.",
            "return 1 / (1 + np.exp(z))",
        ),
        Mistake(
            "The denominator subtracts the exponential. It should add it to 1.",
            "return 1 / (1 - np.exp(-z))",
        ),
        Mistake("The 1 in the denominator is missing.", "return 1 / np.exp(-z)"),
        Mistake(
            "The 1 is inside the exponential. It is added after exp(-z) has been taken.",
            "return 1 / np.exp(1 - z)",
        ),
        Mistake(
            "`math.exp` takes one number at a time. `np.exp` takes a whole array.",
            "import math\nreturn 1 / (1 + math.exp(-z))",
            sign=r"TypeError.* in .*math\.exp",
        ),
        Mistake(
            "At a large positive z you get NaN, as exp(z) / (1 + exp(z)) does: infinity divided "
            "by infinity. The form with exp(-z) in the denominator alone does not have this fault.",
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


def without_bias(args: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {"theta": np.append(0.0, args["theta"][1:])}


BIAS_CLUE = Clue(
    "It is right when the bias `theta[0]` is 0, so the bias is mishandled. X already has its "
    "column of ones, so the bias needs no special treatment.",
    without_bias,
)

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
    probes=[BIAS_CLUE],
    mistakes=[
        Mistake(
            "You compare the score with 0.5. That is the threshold for the probability; for the "
            "score it is 0.",
            swap={"> 0": "> 0.5"},
        ),
        Mistake(
            "You predict 1 for everything. A probability is always above 0: its threshold is 0.5.",
            "return sigmoid(X @ theta) > 0",
        ),
        Mistake(
            "You predict 0 for everything. A probability never passes 1, and `int` rounds it "
            "down: compare it with 0.5.",
            "return sigmoid(X @ theta) > 1",
        ),
        Mistake("The classes are swapped: a positive score means class 1.", swap={">": "<"}),
        Mistake(
            "You return the probabilities. Turn each into a label, 0 or 1.",
            "return sigmoid(X @ theta)",
        ),
        Mistake("You return the scores. Turn each into a label, 0 or 1.", "return X @ theta"),
        Mistake("Your labels are -1 and +1. Here they are 0 and 1.", "return np.sign(X @ theta)"),
        Mistake(
            "The bias is left out of the score. Use every column of X and every entry of theta.",
            "return X[:, 1:] @ theta[1:] > 0",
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


ONE_SAMPLE_CLUE = Clue(
    "It is right for a single sample, so the fault is in how the samples are combined. Look at "
    "the loop or the sum, at the division by m, and for a column (m, 1) that meets a flat (m,).",
    # The label follows the number of columns, so that both classes are always tried.
    lambda args: {"X": args["X"][:1], "y": np.array([len(args["theta"]) % 2])},
)
LOSS_ASPECTS = [
    Aspect("values", 0.7, labelled_samples),
    Aspect(
        "edge cases",
        0.1,
        one_class_or_one_sample,
        "It is right on ordinary data, but not with one class, one sample, or more features "
        "than samples.",
    ),
    Aspect("large scores", 0.2, confident_samples, "It is right until the scores get large."),
]
NAIVE_LOSS = "p = sigmoid(X @ theta)\nreturn -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))"

LOGISTIC_LOSS = Exercise(
    "logistic_loss",
    points=4,
    aspects=LOSS_ASPECTS,
    hints=[
        "Work in three steps: the m scores, the m costs, their mean.",
        "Multiplying by `y` keeps a term only for the samples of class 1, and multiplying by "
        "`1 - y` only for those of class 0.",
        "The cost of a sample is $y \\log(1 + e^{-z}) + (1 - y) \\log(1 + e^{z})$, and "
        "$\\log(1 + e^{a})$ is `np.logaddexp(0, a)`.",
    ],
    probes=[
        ONE_SAMPLE_CLUE,
        Clue(
            "It is right when every label is 1, so the fault is in the term for class 0.",
            lambda args: {"y": np.ones_like(args["y"])},
        ),
        Clue(
            "It is right when every label is 0, so the fault is in the term for class 1.",
            lambda args: {"y": np.zeros_like(args["y"])},
        ),
        BIAS_CLUE,
        Clue(
            "It is right when theta is 0, where every sample costs log 2. So look at how the "
            "scores are computed, and at how they enter the cost of each class.",
            lambda args: {"theta": np.zeros_like(args["theta"])},
        ),
    ],
    mistakes=[
        Mistake(
            "Your loss is m times too large, as the sum of the costs is. Take their mean.",
            swap={"mean": "sum"},
        ),
        Mistake(
            "The sign is flipped. A cost is positive: the log of a probability needs a minus "
            "sign, and `np.logaddexp(0, ...)` needs none.",
            swap={"return ": "return -"},
        ),
        Mistake(
            "Your loss is half what it should be. The log loss has 1/m in front, not 1/(2m).",
            swap={"(costs)": "(costs) / 2"},
        ),
        Mistake(
            "You return one cost for each sample. The loss is one number, their mean.",
            swap={"np.mean(costs)": "costs"},
        ),
        Mistake(
            "Samples of class 0 cost nothing in your loss: the term with (1 - y) is missing.",
            "return -np.mean(y * np.log(sigmoid(X @ theta)))",
        ),
        Mistake(
            "The costs of the two classes are swapped. A sample of class 1 should cost little "
            "when its score is high.",
            "return np.mean(np.logaddexp(0, (2 * y - 1) * (X @ theta)))",
        ),
        Mistake(
            "log(1 + exp(-y z)) is the formula for labels -1 and +1. Here they are 0 and 1.",
            "return np.mean(np.logaddexp(0, -y * (X @ theta)))",
        ),
        Mistake(
            "The minus sign reaches only the term for class 1. It applies to both terms.",
            NAIVE_LOSS,
            swap={"-np.mean(y": "np.mean(-y"},
        ),
        Mistake(
            "Your logarithm is to base 10. Use the natural one, `np.log`.",
            NAIVE_LOSS,
            swap={"np.log": "np.log10"},
        ),
        Mistake(
            "This is the squared error. The exercise asks for the log loss.",
            "return np.mean((sigmoid(X @ theta) - y) ** 2)",
        ),
        Mistake(
            "Every label meets every sample's score: a column (m, 1) and a flat array (m,) have "
            "broadcast to (m, m). Keep both flat.",
            swap={"z = X @ theta": "z = (X @ theta).reshape(-1, 1)"},
        ),
        Mistake(
            "It is right until the scores get large. Then you get NaN: a probability rounds to 0 "
            "or 1 and meets log(0), or exp overflows. Work from the scores with `np.logaddexp`.",
            NAIVE_LOSS,
            keeps=0.8,
        ),
        Mistake(
            "It is right until the scores get large. Then the cost is capped, as it is when "
            "probabilities are clipped or padded. A score of -900 on class 1 should cost 900: "
            "work from the scores with `np.logaddexp`.",
            NAIVE_LOSS,
            swap={"sigmoid(X @ theta)": "np.clip(sigmoid(X @ theta), 1e-15, 1 - 1e-15)"},
            keeps=0.8,
        ),
        Mistake(
            "Your costs have e where the 1 belongs, as `np.logaddexp(1, a)` does. It takes the "
            "exponential of both arguments, and 1 is exp(0).",
            swap={"logaddexp(0,": "logaddexp(1,"},
        ),
        Mistake(
            "Probabilities stand where the scores belong. log(1 + exp(...)) takes the score "
            "itself, with no sigmoid.",
            swap={"z = X @ theta": "z = sigmoid(X @ theta)"},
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
        "Start with the m errors: each probability minus its label.",
        "You need n sums, each over the m samples. X is (m, n) and the errors are (m,). Which "
        "matrix product gives (n,)?",
        "$\\nabla J = \\frac{1}{m} X^\\top (p - y)$, where $p = g(X\\theta)$.",
    ],
    probes=[
        Term(
            "the part that comes from the labels",
            "the part that comes from the probabilities",
            lambda args: {"y": np.zeros_like(args["y"])},
        ),
        ONE_SAMPLE_CLUE,
        BIAS_CLUE,
    ],
    mistakes=[
        Mistake(
            "The sign is flipped, so your gradient points downhill. The error is p - y, not y - p.",
            swap={"sigmoid(X @ theta) - y": "y - sigmoid(X @ theta)"},
        ),
        Mistake(
            "Your gradient is m times too large. The loss is a mean, so divide the sum by m.",
            swap={" / len(y)": ""},
        ),
        Mistake(
            "You divide by the number of features. Divide by the number of samples, m.",
            swap={"len(y)": "len(theta)"},
        ),
        Mistake(
            "Your errors use the scores, as in linear regression. Pass them through the sigmoid first.",
            swap={"sigmoid(X @ theta)": "X @ theta"},
        ),
        Mistake(
            "Your errors use the 0/1 predictions. They need the probabilities.",
            swap={"sigmoid(X @ theta)": "predict(theta, X)"},
        ),
        Mistake(
            "There is an extra factor p(1 - p). It belongs to the squared error; in the log loss "
            "it cancels.",
            "p = sigmoid(X @ theta)\nreturn X.T @ ((p - y) * p * (1 - p)) / len(y)",
        ),
        Mistake(
            "The label is subtracted inside the sigmoid. Take the sigmoid first, then subtract y.",
            swap={"theta) - y": "theta - y)"},
        ),
        Mistake(
            "This is the gradient for labels -1 and +1. Here they are 0 and 1.",
            "return -X.T @ (y * sigmoid(-y * (X @ theta))) / len(y)",
        ),
        Mistake(
            "You return a term for each sample and feature. `*` multiplies entry by entry; the "
            "matrix product `@` also sums over the samples.",
            swap={"X.T @ errors": "X.T * errors"},
        ),
        Mistake(
            "A column (m, 1) minus the flat y (m,) has broadcast to (m, m). Keep both flat.",
            swap={"sigmoid(X @ theta)": "sigmoid(X @ theta)[:, None]"},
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
            "It is right for several steps, but not for 0 or 1. With 0 it should return theta0.",
        ),
        Aspect(
            "every step",
            0.2,
            tempting_to_stop,
            "It is right on short, ordinary runs, but not on a long one, or where the gradient is "
            "tiny or grows. Take exactly `iterations` steps, with no test for stopping early.",
            watch="path",
        ),
    ],
    hints=[
        "Keep a variable for the current theta, and loop `iterations` times.",
        "In each round call `gradient` at the *current* theta, not at `theta0`.",
        "Each round replaces $\\theta$ by $\\theta - \\varepsilon \\nabla J(\\theta)$. Beware "
        "that `-=` changes an array in place, and that could be the caller's `theta0`.",
    ],
    probes=[
        Clue(
            "A single step is right, so the fault is in how one round leads to the next.",
            lambda args: {"iterations": 1},
        ),
        Clue(
            "It is right when `step` is 1, so the step size is applied wrongly.",
            lambda args: {"step": 1.0},
        ),
    ],
    mistakes=[
        Mistake("You step uphill. Subtract the gradient.", swap={"theta - step": "theta + step"}),
        Mistake(
            "You use the gradient at `theta0` in every round. Compute it again at the current theta.",
            swap={"gradient(theta)": "gradient(theta0)"},
        ),
        Mistake(
            "Only one step takes effect. Is the `return` inside the loop, or does each round "
            "start again from `theta0`?",
            swap={"\nreturn theta": "\n    return theta"},
        ),
        Mistake("You take one step too few.", swap={"range(": "range(1, "}),
        Mistake("You take one step too many.", swap={"(iterations)": "(iterations + 1)"}),
        Mistake("You start from zeros. Start from `theta0`.", swap={"= theta0": "= 0 * theta0"}),
        Mistake(
            "The gradient is not multiplied by the step size.", swap={"step * gradient": "gradient"}
        ),
        Mistake(
            "You return `theta0` as it came. Keep each new theta, and return the last.",
            swap={"return theta": "return theta0"},
        ),
        Mistake(
            "`gradient` is a function. Call it, with theta as its only argument.",
            swap={"gradient(theta)": "gradient"},
            sign=r"unsupported operand.*'(Portable|function)'|bowl\(\) takes 1",
        ),
        Mistake(
            "Every step is taken from `theta0`. Take it from the current theta.",
            swap={"theta - step": "theta0 - step"},
        ),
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

EXERCISES = [SIGMOID, PREDICT, LOGISTIC_LOSS, LOGISTIC_GRADIENT, GRADIENT_DESCENT]
