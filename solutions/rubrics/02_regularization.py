"""Points, inputs, hints and known mistakes for 02_regularization."""

import itertools
from typing import Any

import numpy as np
from _linear import LARGE, NOT_FINITE, PENALTY, ROUNDED, edge_cases
from _own_regularization import OWN_PROBLEM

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
        if (distinct[missing] > 1).all():
            return "The powers of single features are right, but the cross terms are not."
        return "Some columns are not monomials of the allowed degrees."
    if missing.any():
        for name, kind in (
            ("the constant", degrees == 0),
            ("the features themselves", degrees == 1),
            ("the highest degree", degrees == degrees.max()),
            ("the cross terms", distinct > 1),
            ("those with a repeated factor", distinct < degrees),
        ):
            if np.array_equal(missing, kind):
                return f"On one input, exactly these columns are missing: {name}."
        return "Your columns are monomials, but some are missing."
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
        edge_cases(0.2, unusual_tables, "degree 0 or 1, one row or column, or integers and zeros"),
    ],
    hints=[
        "Collect the columns in a list, and join them at the end with `np.column_stack`.",
        "Use two loops: over the number of factors, from 0 to `degree` inclusive, and over the "
        "choices of that many columns, which `itertools.combinations_with_replacement` lists.",
        "The choice (0, 0, 2) stands for the column $x_0 \\cdot x_0 \\cdot x_2$, entry by entry. "
        "Start from a column of ones and multiply in each chosen column. The empty choice then "
        "gives the constant.",
    ],
    mistakes=[
        Mistake(
            "Some monomials appear more than once. The order of the factors does not make a new one.",
            swap={"combinations_with_replacement": "product", ", factors)": ", repeat=factors)"},
            sign="monomials appear more",
        ),
        Mistake(
            "Every monomial is there, and other columns too. A monomial's degree is the sum of its exponents.",
            """
            exponents = itertools.product(range(degree + 1), repeat=X.shape[1])
            return np.column_stack([np.prod(X ** np.array(e), axis=1) for e in exponents])
            """,
            sign="other columns too",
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


UNUSUAL = "lam = 0, a huge lam, one sample, more columns than samples, or only a bias"
RIDGE_ASPECTS = [
    Aspect("values", 0.85, regressions),
    edge_cases(0.15, unusual_regressions, UNUSUAL),
]
LOGISTIC_ASPECTS = [
    Aspect("values", 0.75, classifications),
    edge_cases(0.1, unusual_classifications, f"one class, {UNUSUAL}"),
    Aspect("large scores", 0.15, confident_classifications, LARGE),
]


PENALTY_MISTAKES = [
    Mistake(
        "Your penalty includes the bias. Only the weights are penalised.",
        swap={"theta[1:]": "theta"},
    )
]

PENALTY_GRADIENT_MISTAKES = [
    Mistake(
        "Entry 0 includes a penalty on the bias. Only the weights are penalised.", swap={"[1:]": ""}
    ),
    Mistake(
        "This is the gradient of the data term alone. The penalty has a slope too.",
        swap={"gradient[1:] += lam / m * theta[1:]\n": ""},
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
    probes=[PENALTY],
    mistakes=[
        *PENALTY_MISTAKES,
        Mistake(
            "Your data term is the mean squared error. This course's convention is half of that.",
            swap={"np.sum(errors**2) / (2 * m)": "np.mean(errors**2)"},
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
    probes=[PENALTY],
    mistakes=PENALTY_GRADIENT_MISTAKES,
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
        edge_cases(0.15, unusual_steps, "lam = 0, a zero gradient, or only a bias"),
    ],
    hints=[
        "Two things happen: the weights shrink, and every entry takes the ordinary step.",
        "The bias steps but does not shrink. If you change entries one by one, work on a copy.",
        "The new $\\theta_j$ is $f_j \\theta_j - \\varepsilon d_j$, where $f_0 = 1$ and every other "
        "$f_j$ is $1 - \\varepsilon\\lambda/m$.",
    ],
    probes=[Term("the decay", "the ordinary step", lambda args: {"lam": 0.0})],
    mistakes=[
        Mistake("Your bias decays too. Only the weights do.", swap={"factors[0] = 1\n": ""}),
        Mistake(
            "Your result is what comes of shrinking after the step, which shrinks the step too.",
            swap={"theta - step * data_gradient": "(theta - step * data_gradient)"},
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
    rough_tolerance=ROUNDED,
    aspects=LOGISTIC_ASPECTS,
    hints=[
        "It is the log loss of assignment 1 plus the penalty of `ridge_loss`.",
        "The data term is a plain mean, with no half. The penalty keeps its half, and leaves out "
        "`theta[0]`.",
        "With $z = X\\theta$, take the mean of $y \\log(1 + e^{-z}) + (1 - y) \\log(1 + e^{z})$, and "
        "add $\\frac{\\lambda}{2m} \\sum_{j \\ge 1} \\theta_j^2$. `np.logaddexp(0, a)` is "
        "$\\log(1 + e^{a})$ without overflow.",
    ],
    probes=[PENALTY],
    mistakes=[
        *PENALTY_MISTAKES,
        Mistake(
            NOT_FINITE,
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
    probes=[PENALTY],
    mistakes=PENALTY_GRADIENT_MISTAKES,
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
        return "Every sample has a different number, but there are only k folds."
    if answer.min() == 1 and answer.max() == k:
        return "The folds are numbered from 1 to k, not from 0 to k - 1."
    if answer.min() < 0 or answer.max() >= k:
        return "Some fold numbers lie outside 0 to k - 1."
    if np.ptp(np.bincount(answer.astype(int), minlength=k)) > 1:
        return "The sizes of the folds differ by more than 1."
    # On this many samples a true shuffle looks so regular less than once in a billion deals.
    if m >= 80 and np.mean(answer[1:] == answer[:-1]) > 0.85:
        return "The folds are blocks of neighbours."
    if m >= 80 and np.mean(answer[k:] == answer[:-k]) > 0.85:
        return "The folds repeat in a fixed cycle. They should be random."
    return None


ASSIGN_FOLDS = Exercise(
    "assign_folds",
    points=2,
    accept=lambda args, expected: portable(fair_deal, m=args["m"], k=args["k"]),
    aspects=[
        Aspect("values", 0.8, deals),
        edge_cases(0.2, even_deals, "a k that is 2, divides m, or equals m"),
    ],
    hints=[
        "Do two things in turn: get the sizes of the folds right, then make the order random.",
        "Deal as you would deal cards: 0, 1, ..., k - 1, 0, 1, ... until there are m numbers.",
        "Before shuffling, sample $i$ gets the remainder of $i$ divided by $k$. Mind that "
        "`rng.shuffle` works in place and returns None, unlike `rng.permutation`.",
    ],
    mistakes=[
        Mistake(
            "You return fewer than m fold numbers. Every sample needs a fold, even if k does not divide m.",
            "return rng.permutation(np.repeat(np.arange(k), m // k))",
            sign="fewer than m",
        ),
        Mistake(
            "Your folds are blocks of neighbours. Data often come sorted, so folds must be random.",
            "return np.arange(m) * k // m",
            sign="blocks of neighbours",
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
        edge_cases(0.15, unusual_validations, "folds of one sample, many folds, or lam = 0"),
    ],
    hints=[
        "Loop over the fold numbers, and keep one error from each round. `folds` tells you how "
        "many folds there are.",
        "In each round split both X and y in two: the rows where `folds` equals this fold, and "
        "the rows where it does not.",
        "For fold $f$, call `fit` on the rows outside $f$ to get $\\theta_f$, and `error` with "
        "$\\theta_f$ on the rows inside $f$ to get $E_f$. Return $\\frac{1}{k}\\sum_f E_f$.",
    ],
    mistakes=[
        Mistake(
            "Your result is that of training on all the samples. A model must not see the fold that tests it.",
            swap={"X[~held], y[~held]": "X, y"},
        ),
        Mistake(
            "Your result is the training error. It says little about samples that the model has not seen.",
            swap={"X[held], y[held]": "X[~held], y[~held]"},
        ),
        Mistake(
            "Larger folds count for more in your mean. Here every fold counts equally.",
            swap={"np.unique(folds)": "folds"},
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
    *OWN_PROBLEM,
]
