"""Points, inputs, hints and known mistakes for 02_regularization."""

import itertools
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
    sizes,
)
from lecture_lib.judge.records import Portable


def plain_features(rng: Rng, m: int, d: int) -> np.ndarray:
    """Row 0 holds distinct primes over 10, so that no two monomials have the same column."""
    X = numbers(rng, m, d)
    X[0] = rng.permutation([7, 11, 13, 17, 19])[:d] / 10
    X[1:2] = -np.abs(X[1:2])
    return X


def feature_tables(rng: Rng) -> Inputs:
    for m, d, degree in ((3, 2, 2), (4, 2, 3), (5, 3, 2), (4, 3, 3), (7, 2, 5), (3, 4, 3)):
        yield plain_features(rng, m, d), degree


def unusual_tables(rng: Rng) -> Inputs:
    yield plain_features(rng, 3, 2), 0
    yield plain_features(rng, 4, 3), 1
    yield plain_features(rng, 5, 1), 9
    yield plain_features(rng, 1, 2), 2
    yield np.array([rng.permutation([2, 3, 5]), [0, 1, -2], [0, 0, 0], [1, 1, 1]]), 2


def same_columns(
    answer: np.ndarray, *, wanted: np.ndarray, degrees: np.ndarray, distinct: np.ndarray
) -> str | None:
    """the right columns, in any order after the first"""
    if answer.ndim != 2:
        return "The result should be a matrix, with a row for each sample."
    if answer.shape != wanted.shape and answer.shape == wanted.T.shape:
        return "The result is transposed."
    if len(answer) != len(wanted):
        return "The result should have one row for each row of X."
    matches = np.isclose(answer[:, :, None], wanted[:, None, :], rtol=1e-5, atol=1e-9).all(axis=0)
    counts = matches.sum(axis=0)
    missing, foreign = counts == 0, ~matches.any(axis=1)
    if foreign.any():
        if not missing.any():
            return "Every monomial is there, but there are other columns too."
        if np.array_equal(answer, np.round(answer)) and (wanted != np.round(wanted)).any():
            return "Every entry is a whole number."
        if not answer.any(axis=0).all() and wanted.any(axis=0).all():
            return "A column is all zeros. Start each column from ones, and multiply factors in."
        carried = np.roll(answer, 1, axis=1)[:, foreign, None] * wanted[:, None, :]
        if np.isclose(answer[:, foreign, None], carried).all(axis=0).any(axis=1).all():
            return (
                "Each wrong column is the column before it times further factors. Does the "
                "product start again from ones for every monomial?"
            )
        if (distinct[missing] > 1).all():
            return "The powers of single features are right, but the cross terms are not."
        return (
            "Some columns are not monomials of the allowed degrees. The lowest degree at which "
            f"a monomial is missing is {degrees[missing].min()}: follow that one through your code."
        )
    if missing.any():
        mixed = distinct > 1
        for name, kind in (
            ("the constant", degrees == 0),
            ("the features themselves", degrees == 1),
            ("the highest degree", degrees == degrees.max()),
            ("the cross terms", mixed),
            ("those with a repeated factor", distinct < degrees),
            ("all lower degrees", (degrees > 0) & (degrees < degrees.max())),
        ):
            if np.array_equal(missing, kind):
                return f"Exactly these columns are missing: {name}."
        if mixed[missing].all():
            return "Some cross terms are missing."
        return "Your columns are monomials, but some are missing, among them powers of one feature."
    if (counts[1:] > 1).any():
        return "Some monomials appear more than once."
    if counts[0] > 1:
        return "The column of ones appears more than once."
    return None if matches[0, 0] else "The column of ones is not the first."


def monomials_in_any_order(args: dict[str, Any], expected: np.ndarray) -> Portable:
    """The reference lists its monomials in this order; the complaints need to know their kinds."""
    chosen = [
        factors
        for count in range(args["degree"] + 1)
        for factors in itertools.combinations_with_replacement(range(args["X"].shape[1]), count)
    ]
    return portable(
        same_columns,
        wanted=expected,
        degrees=np.array([len(factors) for factors in chosen]),
        distinct=np.array([len(set(factors)) for factors in chosen]),
    )


POLYNOMIAL_FEATURES = Exercise(
    "polynomial_features",
    points=3,
    accept=monomials_in_any_order,
    aspects=[
        Aspect("values", 0.8, feature_tables),
        Aspect(
            "edge cases",
            0.2,
            unusual_tables,
            "It is right on ordinary tables, but not with degree 0 or 1, one feature, one sample, "
            "or integers and zeros.",
        ),
    ],
    hints=[
        "Collect the columns in a list, and join them at the end with `np.column_stack`.",
        "Use two loops: over the number of factors, from 0 to `degree` inclusive, and over the "
        "choices of that many columns.",
        "The choice (0, 0, 2) stands for the column $x_0 \\cdot x_0 \\cdot x_2$, entry by entry. "
        "Start from a column of ones and multiply in each chosen column. The empty choice then "
        "gives the constant.",
    ],
    mistakes=[
        Mistake(
            "The column of ones is missing. It is the monomial of degree 0, and comes first.",
            swap={"range(degree": "range(1, degree"},
            sign="missing: the constant",
        ),
        Mistake(
            "The monomials of the highest degree are missing. Does a `range` stop one short?",
            swap={"degree + 1": "degree"},
            sign="missing: the highest",
        ),
        Mistake(
            "You have the powers of each feature, but no cross terms such as x1 * x2.",
            "return np.column_stack([np.ones(len(X))] + [X**p for p in range(1, degree + 1)])",
            sign="missing: the cross",
        ),
        Mistake(
            "Apart from the constant you have only the highest degree. All the lower ones belong "
            "in the result too.",
            swap={"range(degree + 1)": "(0, degree)"},
            sign="missing: all lower",
        ),
        Mistake(
            "The monomials with a repeated factor, such as x1 * x1, are missing. A column may be "
            "chosen twice, which `combinations_with_replacement` allows and `combinations` does not.",
            swap={"_with_replacement": ""},
            sign="missing: those with a repeated",
        ),
        Mistake(
            "Some monomials appear more than once. x1 * x2 and x2 * x1 are the same one, and "
            "`itertools.product` or two full loops would list both.",
            swap={"combinations_with_replacement": "product", ", factors)": ", repeat=factors)"},
            sign="monomials appear more",
        ),
        Mistake(
            "The column of ones appears more than once. Degree 0 already gives it.",
            swap={"columns = []": "columns = [np.ones(len(X))]"},
            sign="ones appears more",
        ),
        Mistake(
            "Every monomial is there, and other columns too. Is their degree too high? The limit "
            "is on the sum of the exponents, not on each one.",
            """
            exponents = itertools.product(range(degree + 1), repeat=X.shape[1])
            return np.column_stack([np.prod(X ** np.array(e), axis=1) for e in exponents])
            """,
            sign="other columns too",
        ),
        Mistake(
            "The monomials are right, but the column of ones must come first: it belongs to the bias.",
            swap={"(columns)": "(columns[::-1])"},
            sign="not the first",
        ),
        Mistake(
            "Your rows and columns are exchanged. `np.array` makes each item of a list a row; "
            "`np.column_stack` makes it a column.",
            swap={"column_stack": "array"},
            sign="is transposed",
        ),
        Mistake(
            "Each wrong column is the column before it times further factors. Start the product "
            "again from ones for every monomial.",
            swap={"np.prod(": "(columns[-1] if columns else 1) * np.prod("},
            sign="the column before it",
        ),
    ],
    right=[
        """
        exponents = itertools.product(range(degree + 1), repeat=X.shape[1])
        return np.array([(X ** np.array(e)).prod(1) for e in exponents if sum(e) <= degree]).T
        """,
        """
        terms = [(np.ones(len(X)), 0)]
        for x in X.T:
            terms = [(c * x**p, used + p) for c, used in terms for p in range(degree - used + 1)]
        print(len(terms), "columns")
        return np.stack([column for column, _ in terms], axis=1)
        """,
        """
        import math
        choose = itertools.combinations_with_replacement
        return [[math.prod(factors) for factors in choose([1, *x], degree)] for x in X]
        """,
    ],
)


def strength(rng: Rng) -> float:
    """A large lam that is never a whole number, so it cannot be mistaken for a size."""
    return int(rng.integers(2, 12)) + float(rng.choice([0.25, 0.5, 0.75]))


def parameters(rng: Rng, n: int) -> np.ndarray:
    """The bias is larger than any weight, so that sparing the wrong entry always shows."""
    theta = numbers(rng, n)
    theta[0] += 1.5 * np.sign(theta[0])
    return np.round(theta, 2)


def regressions(rng: Rng) -> Inputs:
    for m, n in sizes(rng):
        yield parameters(rng, n), design(rng, m, n), numbers(rng, m, scale=2), strength(rng)


def unusual_regressions(rng: Rng) -> Inputs:
    for m, n, lam in ((5, 3, 0), (1, 3, 2), (3, 6, 1000), (4, 1, 3)):
        yield parameters(rng, n), design(rng, m, n), numbers(rng, m, scale=2), lam


def classifications(rng: Rng) -> Inputs:
    for m, n in sizes(rng):
        yield parameters(rng, n), design(rng, m, n), labels(rng, m), strength(rng)


def unusual_classifications(rng: Rng) -> Inputs:
    for theta, X, y, lam in unusual_regressions(rng):
        yield theta, X, labels(rng, len(y)), lam
    yield parameters(rng, 3), design(rng, 4, 3), np.ones(4, dtype=int), strength(rng)


def confident_classifications(rng: Rng) -> Inputs:
    """Huge scores of both signs, each with the right label and with the wrong one."""
    for _ in range(3):
        X = np.column_stack([np.ones(4), np.round(rng.uniform(80, 95, 4)) * [1, 1, -1, -1]])
        theta = np.array([numbers(rng, 1)[0], np.round(rng.uniform(9.5, 10.5), 1)])
        yield theta, X, np.array([0, 1, 0, 1]), strength(rng)


UNUSUAL = (
    "It is right on ordinary data, but not with lam = 0, a huge lam, one sample, more columns "
    "than samples, or a model that is only a bias."
)
RIDGE_ASPECTS = [
    Aspect("values", 0.85, regressions),
    Aspect("edge cases", 0.15, unusual_regressions, UNUSUAL),
]
LOGISTIC_ASPECTS = [
    Aspect("values", 0.75, classifications),
    Aspect("edge cases", 0.1, unusual_classifications, UNUSUAL[:-1] + ", or with one class."),
    Aspect(
        "large scores", 0.15, confident_classifications, "It is right until the scores get large."
    ),
]
BIAS_CLUE = Clue(
    "It is right when the bias `theta[0]` is 0, so the bias is mishandled. It counts in the "
    "scores, but not in the penalty.",
    lambda args: {"theta": np.append(0.0, args["theta"][1:])},
)
LAM_CLUE = Clue(
    "It is right when `lam` is 1, so `lam` enters wrongly. It multiplies the penalty, once.",
    lambda args: {"lam": 1.0},
)
PROBES: list[Clue | Term] = [
    Term("the penalty", "the data term", lambda args: {"lam": 0.0}),
    BIAS_CLUE,
    LAM_CLUE,
    Clue(
        "It is right when the last weight is 0. Does a slice or a `range` stop one short?",
        lambda args: {"theta": np.append(args["theta"][:-1], 0.0)},
    ),
    Clue(
        "It is right for a single sample, so look at where m enters, and at how the samples are "
        "combined: the loop or the sum, or a column (m, 1) that meets a flat (m,).",
        # The target follows the number of columns, so that both classes are always tried.
        lambda args: {"X": args["X"][:1], "y": np.sort(args["y"])[[-(len(args["theta"]) % 2)]]},
    ),
    Clue(
        "It is right when every entry of y is 0, so look at how y enters.",
        lambda args: {"y": np.zeros_like(args["y"])},
    ),
]
CLASS_0_CLUE = Clue(
    "It is right when every label is 1, so look at the samples of class 0.",
    lambda args: {"y": np.ones_like(args["y"])},
)
ALIAS = (
    "The bias is missing from the scores as well as from the penalty. The scores need all of "
    "theta: are they computed from an array whose entry 0 was cut off or set to 0?"
)

PENALTY_MISTAKES = [
    Mistake("Your penalty includes the bias. Leave out `theta[0]`.", swap={"theta[1:]": "theta"}),
    Mistake(
        "Your penalty spares `theta[1]` and includes the bias. Python counts from 0, so the bias "
        "is `theta[0]`.",
        swap={"theta[1:]": "np.delete(theta, 1)"},
    ),
    Mistake(
        "Your penalty is twice what it should be. Its factor is lam / (2m).",
        swap={"lam / (2 * m)": "lam / m"},
    ),
    Mistake(
        "Your penalty is m times too large. Its factor is lam / (2m).",
        swap={"lam / (2 * m)": "lam / 2"},
    ),
    Mistake(
        "Your penalty is multiplied by m where it should be divided. `lam / 2 * m` needs "
        "brackets round `2 * m`.",
        swap={"lam / (2 * m)": "lam / 2 * m"},
    ),
    Mistake(
        "Your penalty uses the length of the weights. It needs the squared length, the sum of squares.",
        swap={"np.sum(theta[1:] ** 2)": "np.linalg.norm(theta[1:])"},
    ),
    Mistake(
        "Your penalty sums the weights without squaring them, so negative ones are rewarded.",
        swap={"theta[1:] ** 2": "theta[1:]"},
    ),
    Mistake(
        "Your penalty is the square of the sum of the weights. Square each one first, then sum.",
        swap={"theta[1:] ** 2)": "theta[1:]) ** 2"},
    ),
    Mistake("This is the data term alone. Add the penalty.", swap={" + penalty": ""}),
    Mistake(ALIAS, swap={"m = len(y)": "m = len(y)\nw = theta\nw[0] = 0"}),
]

PENALTY_GRADIENT_MISTAKES = [
    Mistake(
        "Entry 0 includes a penalty on the bias. Only entries 1 onwards get the penalty's term.",
        swap={"[1:]": ""},
    ),
    Mistake(
        "Entry 1 is spared and entry 0 is penalised. Python counts from 0, so the bias is `theta[0]`.",
        swap={"[1:]": "[np.arange(len(theta)) != 1]"},
    ),
    Mistake(
        "The penalty's term is half what it should be. Differentiating the square cancels the 2, "
        "which leaves lam / m.",
        swap={"lam / m": "lam / (2 * m)"},
    ),
    Mistake(
        "The penalty's term is m times too large. Its factor is lam / m.", swap={"lam / m": "lam"}
    ),
    Mistake(
        "The penalty's term has the wrong sign, so descent would make the weights grow. Add it.",
        swap={"+=": "-="},
    ),
    Mistake(
        "You add the penalty itself, one number, to every weight's entry. Entry j needs the "
        "penalty's derivative with respect to theta[j].",
        swap={"lam / m * theta[1:]": "lam / (2 * m) * np.sum(theta[1:] ** 2)"},
    ),
    Mistake(
        "Every weight's entry gets the sum of all the weights. Entry j needs theta[j] alone.",
        swap={"* theta[1:]": "* np.sum(theta[1:])"},
    ),
    Mistake(
        "This is the gradient of the data term alone. Add that of the penalty.",
        swap={"gradient[1:] += lam / m * theta[1:]\n": ""},
    ),
    Mistake(
        "Entry 0 is zero. The bias escapes the penalty, but it still has a gradient from the data.",
        swap={"return": "gradient[0] = 0\nreturn"},
    ),
    Mistake(ALIAS, swap={"m = len(y)": "m = len(y)\nw = theta\nw[0] = 0"}),
    Mistake(
        "The data term is m times too large. Divide its sum over the samples by m.",
        swap={"y) / m": "y)"},
    ),
]

RIDGE_LOSS = Exercise(
    "ridge_loss",
    points=3,
    aspects=RIDGE_ASPECTS,
    hints=[
        "Compute the two terms separately. The first needs the m errors, prediction minus target.",
        "The predictions use all of theta. The penalty uses only the slice `theta[1:]`.",
        "With $e = X\\theta - y$, the loss is $(\\sum_i e_i^2 + \\lambda \\sum_{j \\ge 1} "
        "\\theta_j^2) / (2m)$. Put brackets round $2m$.",
    ],
    probes=PROBES,
    mistakes=[
        *PENALTY_MISTAKES,
        Mistake(
            "Your data term is the mean squared error. Here it is half of that: 1/(2m) times the sum.",
            swap={"np.sum(errors**2) / (2 * m)": "np.mean(errors**2)"},
        ),
        Mistake(
            "Both terms are m squared times too large. `/ 2 * m` multiplies by m: write `/ (2 * m)`.",
            swap={"(2 * m)": "2 * m"},
        ),
    ],
    right=[
        "e, w = y - X.dot(theta), theta[1:]\nreturn float(e @ e + lam * w @ w) / 2 / X.shape[0]",
        """
        total = 0
        for x, target in zip(X, y):
            total += (sum(a * b for a, b in zip(x, theta)) - target) ** 2
        for weight in theta[1:]:
            total += lam * weight * weight
        print(total)
        return total / (2 * len(X))
        """,
        """
        rows = np.vstack([X, np.sqrt(lam) * np.eye(len(theta))[1:]])
        targets = np.append(y, np.zeros(len(theta) - 1))
        return 0.5 * np.linalg.norm(rows @ theta - targets) ** 2 / len(y)
        """,
    ],
)

RIDGE_GRADIENT = Exercise(
    "ridge_gradient",
    points=3,
    gradient_of="ridge_loss",
    aspects=RIDGE_ASPECTS,
    hints=[
        "First compute the gradient of the data term for all n entries. Then add the penalty's.",
        "The data term is as in logistic regression, without the sigmoid. The penalty changes "
        "every entry but the first, and a slice can pick those.",
        "$\\nabla J = \\frac{1}{m} X^\\top (X\\theta - y) + \\frac{\\lambda}{m} (0, \\theta_1, "
        "\\dots, \\theta_{n-1})$.",
    ],
    probes=PROBES,
    mistakes=[
        *PENALTY_GRADIENT_MISTAKES,
        Mistake(
            "The data term has the wrong sign. The error is the prediction minus y.",
            swap={"X @ theta - y": "y - X @ theta"},
        ),
        Mistake(
            "Your errors pass through a sigmoid. In regression the prediction is the score itself.",
            swap={"X @ theta": "expit(X @ theta)"},
        ),
    ],
    right=[
        "return ((X @ theta - y) @ X + lam * np.r_[0, theta[1:]]) / len(y)",
        """
        m, n = X.shape
        result = []
        for j in range(n):
            total = sum((X[i] @ theta - y[i]) * X[i, j] for i in range(m))
            result.append((total + (lam * theta[j] if j else 0)) / m)
        return result
        """,
        """
        charged = np.eye(len(theta))
        charged[0, 0] = 0
        return ((X.T @ X + lam * charged) @ theta - X.T @ y) / X.shape[0]
        """,
    ],
)


def decay_steps(rng: Rng) -> Inputs:
    for m, n in sizes(rng):
        step = int(rng.integers(5, 25)) / 100
        yield parameters(rng, n), numbers(rng, n), step, strength(rng), m + 2


def unusual_steps(rng: Rng) -> Inputs:
    yield parameters(rng, 3), numbers(rng, 3), 0.3, 0, 8
    yield parameters(rng, 4), np.zeros(4), 0.5, 2, 10
    yield parameters(rng, 1), numbers(rng, 1), 0.2, 3, 5


WEIGHT_DECAY_STEP = Exercise(
    "weight_decay_step",
    points=2,
    aspects=[
        Aspect("values", 0.85, decay_steps),
        Aspect(
            "edge cases",
            0.15,
            unusual_steps,
            "It is right on ordinary inputs, but not with lam = 0, a zero gradient, or a model "
            "that is only a bias.",
        ),
    ],
    hints=[
        "Two things happen: the weights shrink, and every entry takes the ordinary step.",
        "The bias steps but does not shrink. If you change entries one by one, work on a copy.",
        "The new $\\theta_j$ is $f_j \\theta_j - \\varepsilon d_j$, where $f_0 = 1$ and every other "
        "$f_j$ is $1 - \\varepsilon\\lambda/m$.",
    ],
    probes=[
        Term("the decay", "the ordinary step", lambda args: {"lam": 0.0}),
        Clue(
            "It is right when `data_gradient` is zero, so the fault is in how that is used.",
            lambda args: {"data_gradient": np.zeros_like(args["data_gradient"])},
        ),
        Clue(
            "It is right when `step` is 1. The step size multiplies both the gradient and the decay.",
            lambda args: {"step": 1.0},
        ),
        Clue(
            "It is right when the bias `theta[0]` is 0. The bias takes the step, but does not shrink.",
            lambda args: {"theta": np.append(0.0, args["theta"][1:])},
        ),
        Clue("It is right when `m` is 1. It divides the decay alone, once.", lambda _: {"m": 1}),
    ],
    mistakes=[
        Mistake("Your bias decays too. Its factor is 1.", swap={"factors[0] = 1\n": ""}),
        Mistake(
            "`theta[1]` is spared and the bias decays. Python counts from 0, so the bias is `theta[0]`.",
            swap={"factors[0]": "factors[1]"},
        ),
        Mistake(
            "Your bias does not move. It is spared the decay, but still takes the ordinary step.",
            swap={"step * data_gradient": "step * np.append(0, data_gradient[1:])"},
        ),
        Mistake(
            "Your weights grow by lam / m of themselves. That term belongs inside the bracket "
            "that -step multiplies.",
            swap={"1 - step * lam": "1 + lam"},
        ),
        Mistake(
            "Your factor is above 1, so the weights grow. Subtract step * lam / m from 1.",
            swap={"1 - step": "1 + step"},
        ),
        Mistake(
            "The decay is not multiplied by the step size. The factor is 1 - step * lam / m.",
            swap={"step * lam": "lam"},
        ),
        Mistake(
            "The decay is m times too strong. The factor is 1 - step * lam / m.",
            swap={"lam / m": "lam"},
        ),
        Mistake(
            "The decay is half what it should be. The 2 of lam / (2m) cancels in the derivative.",
            swap={"lam / m": "lam / (2 * m)"},
        ),
        Mistake(
            "You step first and shrink afterwards, which shrinks the step too. Shrink the old theta.",
            swap={"theta - step * data_gradient": "(theta - step * data_gradient)"},
        ),
        Mistake(
            "You divide `data_gradient` by m. It is already a mean.",
            swap={"data_gradient": "data_gradient / m"},
        ),
    ],
    right=[
        "return theta - step * (data_gradient + lam / m * np.append(0, theta[1:]))",
        """
        new = theta.copy()
        new[1:] *= 1 - step * lam / m
        new -= step * data_gradient
        return new
        """,
        """
        new = [theta[0] - step * data_gradient[0]]
        for t, d in zip(theta[1:], data_gradient[1:]):
            new.append((m - step * lam) * t / m - step * d)
        return new
        """,
    ],
)

STABLE_COSTS = "y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)"

REGULARIZED_LOGISTIC_LOSS = Exercise(
    "regularized_logistic_loss",
    points=2,
    aspects=LOGISTIC_ASPECTS,
    hints=[
        "It is the log loss of assignment 1 plus the penalty of `ridge_loss`.",
        "The data term is a plain mean, with no half. The penalty keeps its half, and leaves out "
        "`theta[0]`.",
        "With $z = X\\theta$, take the mean of $y \\log(1 + e^{-z}) + (1 - y) \\log(1 + e^{z})$, and "
        "add $\\frac{\\lambda}{2m} \\sum_{j \\ge 1} \\theta_j^2$.",
    ],
    probes=[*PROBES, CLASS_0_CLUE],
    mistakes=[
        *PENALTY_MISTAKES,
        Mistake(
            "Your data term is half what it should be. The log loss has 1/m in front, not 1/(2m).",
            swap={"np.mean(costs)": "np.mean(costs) / 2"},
        ),
        Mistake(
            "Your data term is the sum of the costs. It should be their mean.",
            swap={"np.mean": "np.sum"},
        ),
        Mistake(
            "The penalty is subtracted. Does a minus sign in front of the log loss reach it too?",
            swap={"+ penalty": "- penalty"},
        ),
        Mistake(
            "It is right until the scores get large. Then you get NaN: a probability rounds to 0 "
            "or 1 and meets log(0), or exp overflows. Work from the scores with `np.logaddexp`.",
            swap={STABLE_COSTS: "-y * np.log(expit(z)) - (1 - y) * np.log(1 - expit(z))"},
            keeps=0.85,
        ),
    ],
    right=[
        """
        z, w = X.dot(theta), theta[1:]
        return float(((np.logaddexp(0, z) - y * z).sum() + 0.5 * lam * w.dot(w)) / len(X))
        """,
        """
        total = sum(lam * weight**2 / 2 for weight in theta[1:])
        for x, label in zip(X, y):
            z = -(x @ theta) if label else x @ theta
            total += max(z, 0) + np.log1p(np.exp(-abs(z)))
        return total / len(y)
        """,
        """
        from scipy.special import log_expit
        penalty = ridge_loss(theta, X, X @ theta, lam)
        return penalty - log_expit((2 * y - 1) * (X @ theta)).mean()
        """,
    ],
)

REGULARIZED_LOGISTIC_GRADIENT = Exercise(
    "regularized_logistic_gradient",
    points=2,
    gradient_of="regularized_logistic_loss",
    aspects=LOGISTIC_ASPECTS,
    hints=[
        "Start from your `ridge_gradient`. Only the errors differ.",
        "The error of a sample is now its probability minus its label.",
        "$\\nabla J = \\frac{1}{m} X^\\top (g(X\\theta) - y) + \\frac{\\lambda}{m} (0, \\theta_1, "
        "\\dots, \\theta_{n-1})$, and $g$ is `expit`.",
    ],
    probes=[*PROBES, CLASS_0_CLUE],
    mistakes=[
        *PENALTY_GRADIENT_MISTAKES,
        Mistake(
            "The data term has the wrong sign. The error is p - y, not y - p.",
            swap={"expit(X @ theta) - y": "y - expit(X @ theta)"},
        ),
        Mistake(
            "This is the gradient of ridge regression. Pass the scores through `expit` before you "
            "subtract the labels.",
            swap={"expit(X @ theta)": "X @ theta"},
        ),
    ],
    right=[
        """
        weights = theta.copy()
        weights[0] = 0
        return np.mean((expit(X @ theta) - y)[:, None] * X, axis=0) + lam * weights / len(y)
        """,
        """
        result = [0.0] + [lam * weight / len(y) for weight in theta[1:]]
        for x, label in zip(X, y):
            p = 1 / (1 + np.exp(-np.dot(x, theta)))
            for j in range(len(theta)):
                result[j] += (p - label) * x[j] / len(y)
        return result
        """,
        "z = X @ theta\nreturn ridge_gradient(theta, X, z - expit(z) + y, lam)",
    ],
)


def deals(rng: Rng) -> Inputs:
    """k never divides m. The long deals are there to show whether the samples are shuffled."""
    for k, least in ((3, 2), (4, 2), (5, 3), (3, 30), (5, 20), (10, 20)):
        m = k * (least + int(rng.integers(4))) + int(rng.integers(2, k))
        yield m, k, np.random.default_rng(rng.integers(2**32))


def even_deals(rng: Rng) -> Inputs:
    m = int(rng.integers(4, 9))
    for count, k in ((m, m), (4 * m, 4), (2 * m + 1, 2)):
        yield count, k, np.random.default_rng(rng.integers(2**32))


def fair_deal(answer: np.ndarray, *, m: int, k: int) -> str | None:
    """folds of nearly equal size, in no regular order"""
    if answer.ndim != 1:
        return "The result should be a flat array that holds the fold of each sample."
    if len(answer) != m:
        return f"The result has {'fewer' if len(answer) < m else 'more'} than m entries."
    if (answer != np.round(answer)).any():
        return "The fold numbers are not whole numbers."
    if m > k + 1 and len(np.unique(answer)) == m:
        return "Every sample has a different number."
    if answer.min() == 1 and answer.max() == k:
        return "The folds are numbered from 1 to k."
    if answer.min() < 0 or answer.max() >= k:
        return "Some fold numbers lie outside 0 to k - 1."
    if np.ptp(np.bincount(answer.astype(int), minlength=k)) > 1:
        return "The sizes of the folds differ by more than 1."
    # On this many samples a true shuffle looks so regular less than once in a billion deals.
    if m >= 80 and np.mean(answer[1:] == answer[:-1]) > 0.85:
        return "The folds are blocks of neighbours."
    if m >= 80 and np.mean(answer[k:] == answer[:-k]) > 0.85:
        return "The folds repeat in a fixed cycle."
    return None


ASSIGN_FOLDS = Exercise(
    "assign_folds",
    points=2,
    accept=lambda args, expected: portable(fair_deal, m=args["m"], k=args["k"]),
    aspects=[
        Aspect("values", 0.8, deals),
        Aspect(
            "edge cases",
            0.2,
            even_deals,
            "It is right on ordinary sizes, but not when k is 2, divides m, or equals m.",
        ),
    ],
    hints=[
        "Do two things in turn: get the sizes of the folds right, then make the order random.",
        "Deal as you would deal cards: 0, 1, ..., k - 1, 0, 1, ... until there are m numbers.",
        "Before shuffling, sample $i$ gets the remainder of $i$ divided by $k$. Mind that "
        "`rng.shuffle` works in place and returns None, unlike `rng.permutation`.",
    ],
    mistakes=[
        Mistake(
            "You return fewer than m fold numbers. When k does not divide m, the samples left "
            "over need folds too.",
            "return rng.permutation(np.repeat(np.arange(k), m // k))",
            sign="fewer than m",
        ),
        Mistake(
            "Every sample has a different number, as in a shuffled list of indices. Return each "
            "sample's fold, from 0 to k - 1.",
            "return rng.permutation(m)",
            sign="different number",
        ),
        Mistake(
            "Your folds are numbered from 1 to k. Number them from 0 to k - 1.",
            swap={"% k": "% k + 1"},
            sign="from 1 to k",
        ),
        Mistake(
            "Some fold numbers lie outside 0 to k - 1. Do the samples left over start a fold of "
            "their own, or is there a `//` where the remainder `%` is needed?",
            swap={"% k": "// (m // k)"},
            sign="lie outside",
        ),
        Mistake(
            "The sizes of your folds differ by more than 1. That happens when each sample draws "
            "its fold independently, or when one fold takes all the samples left over.",
            "return rng.integers(k, size=m)",
            sign="differ by more",
        ),
        Mistake(
            "Your folds are blocks of neighbouring samples. Shuffle the fold numbers with `rng`.",
            "return np.arange(m) * k // m",
            sign="blocks of neighbours",
        ),
        Mistake(
            "Your folds repeat in a fixed cycle. Shuffle them, and mind that `rng.permutation` "
            "returns a shuffled copy and leaves its argument as it was.",
            "folds = np.arange(m) % k\nrng.permutation(folds)\nreturn folds",
            sign="fixed cycle",
        ),
    ],
    right=[
        "return rng.permutation(m) * k // m",
        """
        folds = np.zeros(m)
        for fold, members in enumerate(np.array_split(rng.permutation(m), k)):
            folds[members] = fold
        return folds
        """,
        "folds = [i % k for i in range(m)]\nrng.shuffle(folds)\nreturn folds",
    ],
)


def rough_fit(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """a crude model, X.T @ y / (len(y) + lam)"""
    return np.transpose(X) @ np.asarray(y) / (len(y) + lam)


def absolute_error(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """the mean of abs(X @ theta - y)"""
    return np.mean(np.abs(np.asarray(X) @ theta - y))


def blind_fit(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """a model that ignores its data"""
    return np.ones(np.shape(X)[1])


def blind_error(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """an error that ignores its data"""
    return np.sum(np.abs(theta))


def validation(rng: Rng, m: int, n: int, k: int, lam: float) -> tuple[Any, ...]:
    folds = rng.permutation(np.arange(m) % k)
    X, y = design(rng, m, n), numbers(rng, m, scale=2)
    return portable(rough_fit), portable(absolute_error), X, y, folds, lam


def validations(rng: Rng) -> Inputs:
    """The folds differ in size, so that a mean over samples differs from a mean over folds."""
    for m, n, k in ((4, 2, 3), (7, 3, 2), (10, 2, 4), (11, 4, 3), (13, 3, 5), (15, 2, 6)):
        yield validation(rng, m, n, k, strength(rng))


def unusual_validations(rng: Rng) -> Inputs:
    yield validation(rng, 5, 2, 5, strength(rng))
    yield validation(rng, 12, 3, 12, strength(rng))
    yield validation(rng, 6, 3, 2, 0.0)


CROSS_VALIDATE = Exercise(
    "cross_validate",
    points=4,
    aspects=[
        Aspect("values", 0.85, validations),
        Aspect(
            "edge cases",
            0.15,
            unusual_validations,
            "It is right on ordinary folds, but not with one sample in every fold, many folds, or "
            "lam = 0.",
        ),
    ],
    hints=[
        "Loop over the fold numbers, and keep one error from each round. `folds` tells you how "
        "many folds there are.",
        "In each round split both X and y in two: the rows where `folds` equals this fold, and "
        "the rows where it does not.",
        "For fold $f$, call `fit` on the rows outside $f$ to get $\\theta_f$, and `error` with "
        "$\\theta_f$ on the rows inside $f$ to get $E_f$. Return $\\frac{1}{k}\\sum_f E_f$.",
    ],
    probes=[
        Clue(
            "It is right when `lam` is 0. Pass `lam` to `fit` as it is, and add no penalty to the error.",
            lambda args: {"lam": 0.0},
        ),
        Clue(
            "It is right when each fold is a block of neighbouring rows. Use `folds` to pick the "
            "rows, wherever they are.",
            lambda args: {"folds": np.sort(args["folds"])},
        ),
        Clue(
            "It is right with two folds, so look at how many folds you visit, and at which rows "
            "you train on.",
            lambda args: {"folds": args["folds"] % 2},
        ),
        Clue(
            "It is right with a `fit` that ignores its data, so look at what you pass to `fit`.",
            lambda _: {"fit": portable(blind_fit)},
        ),
        Clue(
            "It is right with an `error` that ignores its data, so look at the rows that you pass "
            "to `error`.",
            lambda _: {"error": portable(blind_error)},
        ),
        Clue(
            "It is right when every sample is a fold of its own, so look at whether you count "
            "samples where you should count folds.",
            lambda args: {"folds": np.arange(len(args["y"]))},
        ),
    ],
    mistakes=[
        Mistake(
            "You train on all the samples, so the model has seen the fold that tests it. Leave "
            "that fold out.",
            swap={"X[~held], y[~held]": "X, y"},
        ),
        Mistake(
            "You measure the error on the samples that you trained on. Measure it on the fold "
            "that was held out.",
            swap={"X[held], y[held]": "X[~held], y[~held]"},
        ),
        Mistake(
            "You measure the error on all the samples. Use only the fold that was held out.",
            swap={"X[held], y[held]": "X, y"},
        ),
        Mistake(
            "You train on one fold and measure on all the others. It is the other way round.",
            swap={"==": "!="},
        ),
        Mistake("You sum the folds' errors. Take their mean.", swap={"np.mean": "np.sum"}),
        Mistake(
            "You return each fold's error. Return one number, their mean.",
            swap={"np.mean(errors)": "errors"},
        ),
        Mistake(
            "Only fold 0 counts. Is the `return` inside the loop?",
            swap={"\nreturn": "\n    return"},
        ),
        Mistake(
            "Only the last fold counts. Keep the error of every round.",
            swap={"np.mean(errors)": "errors[-1]"},
        ),
        Mistake(
            "The last fold is never held out. The largest fold number is k - 1, so there is one "
            "fold more than `folds.max()`.",
            swap={"np.unique(folds)": "range(folds.max())"},
        ),
        Mistake(
            "Larger folds count for more in your mean. Here every fold counts equally: visit "
            "each fold number once, and take the plain mean.",
            swap={"np.unique(folds)": "folds"},
        ),
        Mistake(
            "The sum of the k errors is divided by k - 1. There is one fold more than `folds.max()`.",
            swap={"np.mean(errors)": "np.sum(errors) / folds.max()"},
        ),
    ],
    right=[
        """
        k, total = max(folds) + 1, 0
        for f in range(k):
            train = [i for i in range(len(y)) if folds[i] != f]
            test = [i for i in range(len(y)) if folds[i] == f]
            total += error(fit(X[train], y[train], lam), X[test], y[test]) / k
            print("fold", f)
        return total
        """,
        """
        scores = [
            error(fit(X[folds != f], y[folds != f], lam=lam), X[folds == f], y[folds == f])
            for f in set(folds)
        ]
        return float(sum(scores) / len(scores))
        """,
        """
        groups = [np.flatnonzero(folds == f) for f in range(folds.max() + 1)]
        scores = np.zeros(len(groups))
        for f, group in enumerate(groups):
            rest = np.concatenate(groups[:f] + groups[f + 1 :])
            scores[f] = error(fit(X[rest], y[rest], lam), X[group], y[group])
        return scores.mean()
        """,
    ],
)

EXERCISES = [
    POLYNOMIAL_FEATURES,
    RIDGE_LOSS,
    RIDGE_GRADIENT,
    WEIGHT_DECAY_STEP,
    REGULARIZED_LOGISTIC_LOSS,
    REGULARIZED_LOGISTIC_GRADIENT,
    ASSIGN_FOLDS,
    CROSS_VALIDATE,
]
