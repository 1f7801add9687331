"""Points, inputs, hints and known mistakes for 06_gaussian_vs_logistic."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from autograder.rubric import Aspect, Clue, Exercise, Inputs, Mistake, Rng, Term, numbers

Args = dict[str, Any]

# (m, n, K), never equal within a case, so that a wrong axis shows.
SHAPES = ((4, 2, 3), (5, 3, 2), (6, 2, 4), (7, 4, 3), (8, 3, 5), (3, 5, 2))


def unequal_priors(rng: Rng, classes: int) -> np.ndarray:
    counts = 2 + 3 * np.arange(classes) + rng.integers(2, size=classes)
    priors = np.round(counts / counts.sum(), 3)
    priors[-1] = np.round(1 - priors[:-1].sum(), 3)
    return rng.permutation(priors)


def tilted(rng: Rng, n: int) -> np.ndarray:
    """A well-conditioned covariance with no zero entry, unequal variances and a determinant over 1."""
    lean = numbers(rng, n)
    variances = rng.permutation(1.3 + 0.6 * np.arange(n)) + rng.uniform(0, 0.3, n)
    return np.round(np.outer(lean, lean) + np.diag(variances), 2)


def several_tilted(rng: Rng, classes: int, n: int) -> np.ndarray:
    return np.array([tilted(rng, n) * (1 + k) for k in rng.permutation(classes)])


def off_centre(rng: Rng, m: int, n: int) -> np.ndarray:
    return np.round(numbers(rng, m, n) + 2 + np.arange(n), 2)


def equal_priors(args: Args) -> Args:
    return {"priors": np.full(len(args["priors"]), 1 / len(args["priors"]))}


def identity_covariance(args: Args) -> Args:
    return {"covariance": np.eye(len(args["covariance"]))}


def diagonal_covariance(args: Args) -> Args:
    return {"covariance": np.diag(np.diag(args["covariance"]))}


# Priors of 1 are no distribution, but they make log P(k) vanish.
PRIOR_TERM = Term(
    "the term for the priors",
    "what is left when every log prior is 0",
    lambda args: {"priors": np.ones_like(args["priors"])},
)
DIAGONAL_CLUE = Clue(
    "It is right for a diagonal covariance, so the entries off the diagonal are mishandled.",
    diagonal_covariance,
)
ONE_CLASS_CLUE = Clue(
    "It is right for a single class, so the classes are being mixed. Check each `axis` and index.",
    lambda args: {
        name: args[name][:1] for name in ("priors", "means", "covariances") if name in args
    },
)
IDENTITY_CLUE = Clue(
    "It is right when the covariance is the identity, so the fault is in how the covariance is used.",
    identity_covariance,
)


def moderate_likelihoods(rng: Rng) -> Inputs:
    for m, _, classes in SHAPES:
        yield np.round(numbers(rng, m, classes) - 2, 2), unequal_priors(rng, classes)


def extreme_likelihoods(rng: Rng) -> Inputs:
    """Rows at very different levels, and one row whose own entries are far apart."""
    for classes in (2, 3, 5):
        logs = numbers(rng, 4, classes) + np.array([[-3000], [-900], [1000], [0]])
        logs[3, rng.integers(classes)] = -2000
        yield np.round(logs, 2), unequal_priors(rng, classes)


POSTERIOR = Exercise(
    "posterior",
    points=3,
    aspects=[
        Aspect("values", 0.75, moderate_likelihoods),
        Aspect(
            "extreme likelihoods",
            0.25,
            extreme_likelihoods,
            "It is right until the log-likelihoods get far from 0.",
        ),
    ],
    hints=[
        "The likelihoods arrive as logarithms and the priors do not. Bring them to the same form.",
        "Form the (m, K) scores, and treat each row by itself. `axis=1, keepdims=True` gives a "
        "column that broadcasts along the rows.",
        "With $s_k = \\log p(x \\mid k) + \\log P(k)$ and $c$ the largest score in the row, "
        "$P(k \\mid x) = e^{s_k - c} / \\sum_l e^{s_l - c}$.",
    ],
    probes=[
        Clue("It is right when the priors are equal, so they enter wrongly.", equal_priors),
        Clue(
            "It is right for a single sample, so the rows are being mixed. Check each `axis`.",
            lambda args: {"log_likelihoods": args["log_likelihoods"][:1]},
        ),
    ],
    mistakes=[
        Mistake(
            "The priors have no effect on your result. Each likelihood must be weighted by its prior.",
            swap={" + np.log(priors)": " + 0 * priors"},
        ),
        Mistake(
            "The priors themselves are added to the log-likelihoods. Add their logarithms.",
            swap={"np.log(priors)": "priors"},
        ),
        Mistake(
            "The priors multiply the log-likelihoods. They should multiply the likelihoods, which "
            "in logarithms means adding log P(k).",
            swap={"+ np.log(priors)": "* priors"},
        ),
        Mistake(
            "The likelihoods are divided by the priors, which favours rare classes. Multiply.",
            swap={"+ np.log": "- np.log"},
        ),
        Mistake(
            "You treat the first argument as likelihoods. It holds their logarithms.",
            "joint = log_likelihoods * priors\nreturn joint / joint.sum(axis=1, keepdims=True)",
        ),
        Mistake(
            "This is likelihood times prior. Divide each row by its sum, p(x).",
            "return np.exp(log_likelihoods) * priors",
        ),
        Mistake(
            "Your columns add up to 1. It is each row, one sample's classes, that should.",
            "joint = np.exp(log_likelihoods) * priors\nreturn joint / joint.sum(axis=0)",
        ),
        Mistake(
            "Your whole matrix adds up to 1. Each row should: sum along `axis=1`.",
            "joint = np.exp(log_likelihoods) * priors\nreturn joint / joint.sum()",
        ),
        Mistake(
            "Your denominator is the sum of the likelihoods alone. It needs the priors too.",
            "p = np.exp(log_likelihoods)\nreturn p * priors / p.sum(axis=1, keepdims=True)",
        ),
        Mistake(
            "It is right until the log-likelihoods get far from 0. Then exp gives 0 or infinity, "
            "and the division NaN. Subtract each row's largest score first.",
            swap={" - scores.max(axis=1, keepdims=True)": ""},
            keeps=0.75,
        ),
        Mistake(
            "It is right until the rows are at very different levels. Then all but the highest "
            "give NaN, as when one maximum is subtracted from the whole matrix. Use each row's own.",
            swap={"max(axis=1, keepdims=True)": "max()"},
            keeps=0.75,
        ),
    ],
    right=[
        """
        z = log_likelihoods + np.log(priors)
        return np.exp(z - np.logaddexp.reduce(z, axis=1)[:, None])
        """,
        """
        rows = []
        for logs in log_likelihoods:
            joint = [prior * np.exp(log - max(logs)) for log, prior in zip(logs, priors)]
            rows.append([value / sum(joint) for value in joint])
        return rows
        """,
        "from scipy.special import softmax\nreturn softmax(log_likelihoods + np.log(priors), axis=1)",
    ],
)


def clouds(rng: Rng) -> Inputs:
    for m, n, _ in SHAPES:
        yield (off_centre(rng, m, n),)


def unusual_clouds(rng: Rng) -> Inputs:
    yield (off_centre(rng, 1, 3),)
    yield (off_centre(rng, 3, 3),)
    yield (np.column_stack([off_centre(rng, 4, 1), np.full(4, 2.0)]),)
    yield (rng.permutation(12).reshape(4, 3),)


COVARIANCE_MATRIX = Exercise(
    "covariance_matrix",
    points=2,
    aspects=[
        Aspect("values", 0.8, clouds),
        Aspect(
            "edge cases",
            0.2,
            unusual_clouds,
            "It is right on ordinary data, but not with one sample, a square X, a constant "
            "feature or integers.",
        ),
    ],
    hints=[
        "First subtract from each column its own mean.",
        "The deviations are (m, n). You want (n, n), with the sum running over the m samples.",
        "If the rows of $R$ are the deviations $x_i - \\mu$, then $\\Sigma = \\frac{1}{m} R^\\top R$.",
    ],
    probes=[
        Clue(
            "It is right when every column already has mean 0, so the fault is in subtracting the mean.",
            lambda args: {"X": args["X"] - args["X"].mean(axis=0)},
        ),
        Clue(
            "It is right for a single feature, so look at how different features are paired, and "
            "at each `axis`.",
            lambda args: {"X": args["X"][:, :1]},
        ),
    ],
    mistakes=[
        Mistake(
            "You divide by m - 1, as `np.cov` does by default. Here the divisor is m.",
            "return np.cov(X, rowvar=False)",
        ),
        Mistake(
            "Your matrix is (m, m), as from `np.cov(X)`, which takes each row to be a feature. "
            "Here the features are the columns, and the divisor is m.",
            "return np.cov(X)",
        ),
        Mistake(
            "Your matrix is (m, m): it pairs samples. To pair features, transpose the first "
            "factor, not the second.",
            swap={"deviations.T @ deviations": "deviations @ deviations.T"},
        ),
        Mistake("The mean is not subtracted before multiplying.", "return X.T @ X / len(X)"),
        Mistake(
            "One mean of all the entries is subtracted. Each column has its own: use `axis=0`.",
            swap={"axis=0": ""},
        ),
        Mistake("The products are summed but not divided by m.", swap={" / len(X)": ""}),
        Mistake(
            "You divide by the number of features. Divide by the number of samples.",
            swap={"len(X)": "X.shape[1]"},
        ),
        Mistake(
            "The variances are right, but the entries off the diagonal are 0. They should hold "
            "the covariances of the pairs.",
            "return np.diag(X.var(axis=0))",
        ),
        Mistake(
            "These are the correlations. Do not divide by the standard deviations.",
            "return np.corrcoef(X.T)",
        ),
    ],
    right=[
        "return np.cov(X, rowvar=False, bias=True)",
        "mu = X.mean(axis=0)\nreturn X.T @ X / len(X) - np.outer(mu, mu)",
        "mu = X.mean(axis=0)\nreturn sum(np.outer(x - mu, x - mu) for x in X) / len(X)",
        """
        columns = [column - column.mean() for column in X.T]
        return [[np.mean(a * b) for b in columns] for a in columns]
        """,
    ],
)


def one_gaussian(rng: Rng, shapes: Iterable[tuple[int, int, int]] = SHAPES) -> Inputs:
    for m, n, _ in shapes:
        yield numbers(rng, m, n, scale=2), numbers(rng, n), tilted(rng, n)


ZERO_MEAN_CLUE = Clue(
    "It is right when the mean is 0, so the fault is in how the mean is subtracted.",
    lambda args: {"mean": np.zeros_like(args["mean"])},
)

SQUARED_MAHALANOBIS = Exercise(
    "squared_mahalanobis",
    points=2,
    aspects=[
        Aspect("values", 0.8, one_gaussian),
        Aspect(
            "edge cases",
            0.2,
            lambda rng: one_gaussian(rng, [(1, 3, 0), (4, 1, 0), (3, 3, 0)]),
            "It is right on ordinary data, but not with one sample, one feature or a square X.",
        ),
    ],
    hints=[
        "Start with the deviations from the mean, an (m, n) array. Then think about one row.",
        "Multiplying the deviations by the (n, n) inverse deals with all the rows at once, and "
        "leaves an (m, n) array. One dot product for each row remains.",
        "If the rows of $R$ are the deviations and $V = R\\,\\Sigma^{-1}$, then "
        "$D_i^2 = \\sum_a V_{ia} R_{ia}$.",
    ],
    probes=[
        ZERO_MEAN_CLUE,
        DIAGONAL_CLUE,
        IDENTITY_CLUE,
        Clue(
            "It is right for a single sample, so the rows are being mixed. Check each `axis`.",
            lambda args: {"X": args["X"][:1]},
        ),
    ],
    mistakes=[
        Mistake(
            "You multiply by the covariance. It should be its inverse: a wide cloud makes "
            "distances smaller.",
            swap={"np.linalg.inv(covariance)": "covariance"},
        ),
        Mistake(
            "You use the reciprocal of each entry, as `1 / covariance` and `covariance ** -1` "
            "give. The inverse of a matrix is `np.linalg.inv`.",
            swap={"np.linalg.inv(covariance)": "(1 / covariance)"},
        ),
        Mistake(
            "This is the distance D. Return its square.",
            swap={"np.sum(": "np.sqrt(np.sum(", "axis=1)": "axis=1))"},
        ),
        Mistake(
            "You return an (m, m) matrix that pairs every sample with every other. Only its "
            "diagonal is wanted: multiply entry by entry and sum each row.",
            "R = X - mean\nreturn R @ np.linalg.inv(covariance) @ R.T",
        ),
        Mistake(
            "Only the variances are used. The entries off the diagonal matter too.",
            "return np.sum((X - mean) ** 2 / np.diag(covariance), axis=1)",
        ),
        Mistake(
            "The inverse is applied twice, as when the product of it and a deviation is squared. "
            "Take the dot product of that product with the deviation itself.",
            swap={") * deviations": ") ** 2"},
        ),
        Mistake(
            "You sum over the samples. Sum over the features, to get one number for each sample.",
            swap={"axis=1": "axis=0"},
        ),
        Mistake(
            "Your deviations are from the mean of X. Use the argument `mean`.",
            swap={"X - mean": "X - X.mean(axis=0)"},
        ),
    ],
    right=[
        "return [(x - mean) @ np.linalg.solve(covariance, x - mean) for x in X]",
        "U = np.linalg.solve(np.linalg.cholesky(covariance), (X - mean).T)\nreturn (U**2).sum(axis=0)",
        "return np.einsum('ia,ab,ib->i', X - mean, np.linalg.pinv(covariance), X - mean)",
    ],
)


def far_samples(rng: Rng) -> Inputs:
    for n in (2, 3):
        yield (
            numbers(rng, 4, n) + np.array([[0], [200], [-300], [1]]),
            numbers(rng, n),
            tilted(rng, n),
        )


def tiny_determinants(rng: Rng) -> Inputs:
    """Small units stand in for many features, which would make the stored inputs large."""
    for n in (18, 20):
        yield numbers(rng, 2, n) * 1e-10, numbers(rng, n) * 1e-10, tilted(rng, n) * 1e-20


UNDERFLOW = (
    "It is right until a sample is far from a mean. Then you get minus infinity, as when the "
    "density rounds to 0 before its logarithm is taken. Add up the logarithms of its factors."
)

GAUSSIAN_LOG_DENSITY = Exercise(
    "gaussian_log_density",
    points=3,
    aspects=[
        Aspect("values", 0.7, one_gaussian),
        Aspect(
            "far samples", 0.15, far_samples, "It is right until a sample is far from the mean."
        ),
        Aspect(
            "tiny determinant",
            0.15,
            tiny_determinants,
            "It is right until the variances are tiny and the determinant too small for a float.",
        ),
    ],
    hints=[
        "There are three terms. Only the first depends on the sample, and you have a function for it.",
        "The second of the two values that `np.linalg.slogdet` returns is already a logarithm. "
        "The n in the constant is the number of features.",
        "$\\log p(x) = -\\frac{1}{2}\\left[D^2 + \\log\\det\\Sigma + n \\log(2\\pi)\\right]$.",
    ],
    probes=[
        Term(
            "the term for the distance",
            "the log density at the mean (the determinant's term and the constant)",
            lambda args: {"X": np.tile(args["mean"], (len(args["X"]), 1))},
        ),
        ZERO_MEAN_CLUE,
        DIAGONAL_CLUE,
        IDENTITY_CLUE,
    ],
    mistakes=[
        Mistake(
            "The term for the determinant is missing. Without it a wide cloud is never at a "
            "disadvantage.",
            swap={" + log_det": ""},
        ),
        Mistake(
            "The log determinant has the wrong sign. A wider cloud has a lower peak.",
            swap={"+ log_det": "- log_det"},
        ),
        Mistake(
            "The log determinant counts twice as much as it should. It has a factor 1/2 too.",
            swap={"+ log_det": "+ 2 * log_det"},
        ),
        Mistake(
            "You use the determinant itself. The formula has its logarithm.",
            swap={"slogdet(covariance)[1]": "det(covariance)"},
        ),
        Mistake(
            "You use 1 for the log determinant. That is its sign, the first value that "
            "`slogdet` returns. Take the second.",
            swap={"[1]": "[0]"},
        ),
        Mistake("The constant, n/2 times log(2 pi), is missing.", swap={" + constant": ""}),
        Mistake(
            "The constant is that of a single feature. Each of the n features brings one.",
            swap={"len(mean) * ": ""},
        ),
        Mistake(
            "The constant uses the number of samples. Its n is the number of features.",
            swap={"len(mean)": "len(X)"},
        ),
        Mistake(
            "The squared distance is squared again. `squared_mahalanobis` already returns D².",
            swap={"covariance) + log_det": "covariance) ** 2 + log_det"},
        ),
        Mistake(
            "This is the density. Return its logarithm.",
            swap={"return -(": "return np.exp(-(", " / 2": " / 2)"},
        ),
        Mistake(
            UNDERFLOW,
            swap={"return -(": "return np.log(np.exp(-(", " / 2": " / 2))"},
            keeps=0.85,
        ),
        Mistake(
            "It is right until the determinant is too small for a float. Then you get infinity, "
            "as when `det` rounds to 0 before its logarithm is taken. Use `np.linalg.slogdet`.",
            swap={"np.linalg.slogdet(covariance)[1]": "np.log(np.linalg.det(covariance))"},
            keeps=0.85,
        ),
    ],
    right=[
        """
        A = np.linalg.cholesky(covariance)
        U = np.linalg.solve(A, (X - mean).T)
        return np.sum(-(U**2) / 2 - np.log(2 * np.pi) / 2, axis=0) - np.log(np.diag(A)).sum()
        """,
        """
        sign, log_volume = np.linalg.slogdet(2 * np.pi * covariance)
        print(sign)
        return [-0.5 * (x - mean) @ np.linalg.inv(covariance) @ (x - mean) - 0.5 * log_volume for x in X]
        """,
        """
        variances, axes = np.linalg.eigh(covariance)
        terms = ((X - mean) @ axes) ** 2 / variances + np.log(2 * np.pi * variances)
        return -0.5 * terms.sum(axis=1)
        """,
    ],
)


def labelled(rng: Rng, counts: Iterable[int], n: int) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled samples of classes of these sizes. The first sample is never of class 0."""
    sizes = list(counts)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    y = np.roll(y, -np.flatnonzero(y)[0])
    return np.round(off_centre(rng, len(y), n) + y[:, None], 2), y


def unbalanced_classes(rng: Rng) -> Inputs:
    for counts, n in (((2, 3), 3), ((5, 3, 4), 2), ((6, 4), 3), ((3, 6, 4, 5), 2), ((4, 7, 3), 5)):
        yield labelled(rng, counts, n)


def unusual_classes(rng: Rng) -> Inputs:
    yield labelled(rng, (4, 1, 3), 2)
    yield labelled(rng, (3, 3, 3), 3)
    yield rng.permutation(14).reshape(7, 2), labelled(rng, (3, 4), 2)[1]


FIT_GAUSSIANS = Exercise(
    "fit_gaussians",
    points=3,
    parts=["priors", "means", "covariances"],
    aspects=[
        Aspect("values", 0.8, unbalanced_classes),
        Aspect(
            "edge cases",
            0.2,
            unusual_classes,
            "It is right on ordinary data, but not with a class of one sample, equal sizes, or "
            "integers in X.",
        ),
    ],
    hints=[
        "Take the classes in order from 0, and pick out the rows of each.",
        "From one class's rows you need three things: their share of all the rows, their mean "
        "row, and their `covariance_matrix`. Collect each in a list.",
        "$P(k) = m_k / m$, $\\mu_k = \\frac{1}{m_k}\\sum x_i$ and $\\Sigma_k = \\frac{1}{m_k}"
        "\\sum (x_i - \\mu_k)(x_i - \\mu_k)^\\top$, with the sums over class $k$ only.",
    ],
    probes=[
        Clue(
            "It is right when there is only one class, so check that each class uses its own "
            "samples and its own count.",
            lambda args: {"y": np.zeros_like(args["y"])},
        )
    ],
    mistakes=[
        Mistake(
            "Your priors are the counts. Divide them by m, so that they add up to 1.",
            swap={" / len(X)": ""},
        ),
        Mistake(
            "Your priors are all equal. Each should be its class's share of the samples.",
            swap={"len(group) / len(X)": "1 / len(groups)"},
        ),
        Mistake(
            "Each mean is one number. It should have an entry for each feature: use `axis=0`.",
            swap={"axis=0": ""},
        ),
        Mistake(
            "Your covariances divide by the class's size minus 1, as `np.cov` does by default. "
            "Maximum likelihood divides by the size itself.",
            swap={"covariance_matrix(group)": "np.cov(group.T)"},
        ),
        Mistake(
            "Every class gets the covariance of the whole data set. Use its own samples only.",
            swap={"covariance_matrix(group)": "covariance_matrix(X)"},
        ),
        Mistake(
            "Your covariances divide by the number of all samples. Divide by the size of the class.",
            swap={"covariance_matrix(group)": "covariance_matrix(group) * len(group) / len(X)"},
        ),
        Mistake(
            "Your covariances use deviations from the mean of all the samples. Use the class's own mean.",
            swap={
                "covariance_matrix(group)": "(group - X.mean(0)).T @ (group - X.mean(0)) / len(group)"
            },
        ),
        Mistake(
            "The last class is missing. The labels start at 0, so there are `y.max() + 1` classes.",
            swap={"np.unique(y)": "range(y.max())"},
        ),
        Mistake(
            "The classes come in the order in which they first appear in y. Put class 0 first.",
            swap={"np.unique(y)": "dict.fromkeys(y)"},
        ),
        Mistake(
            "You always fit two classes. Take their number from y.",
            swap={"np.unique(y)": "(0, 1)"},
        ),
    ],
    right=[
        """
        priors, means, covariances = [], [], []
        for k in range(max(y) + 1):
            rows = np.array([x for x, label in zip(X, y) if label == k])
            priors.append(np.mean(y == k))
            means.append(sum(rows) / len(rows))
            covariances.append(np.cov(rows.T, ddof=0))
        return priors, means, covariances
        """,
        """
        member = np.eye(y.max() + 1)[y]
        counts = member.sum(axis=0)
        means = member.T @ X / counts[:, None]
        R = X - means[y]
        return counts / len(y), means, np.einsum("ik,ia,ib->kab", member / counts, R, R)
        """,
        """
        K, n = len(set(y)), X.shape[1]
        means, covariances = np.zeros((K, n)), np.zeros((K, n, n))
        for k in range(K):
            means[k], covariances[k] = X[y == k].mean(0), covariance_matrix(X[y == k])
        return [np.bincount(y) / y.size, means, covariances]
        """,
    ],
)


def several_gaussians(
    rng: Rng, shapes: Iterable[tuple[int, int, int]] = SHAPES, away: float = 0
) -> Inputs:
    for m, n, classes in shapes:
        X = numbers(rng, m, n, scale=2)
        X[0] += away
        yield (
            X,
            unequal_priors(rng, classes),
            numbers(rng, classes, n),
            several_tilted(rng, classes, n),
        )


GAUSSIAN_DISCRIMINANT = Exercise(
    "gaussian_discriminant",
    points=2,
    aspects=[
        Aspect("values", 0.8, several_gaussians),
        Aspect(
            "far samples",
            0.2,
            lambda rng: several_gaussians(rng, [(1, 2, 3), (3, 3, 3), (4, 2, 2)], away=300),
            "It is right on ordinary data, but not with a sample far from every mean, a single "
            "sample, or equal sizes.",
        ),
    ],
    hints=[
        "Loop over the classes. Each gives one column of the result.",
        "`gaussian_log_density` gives all of a column except for the prior. `np.column_stack` "
        "puts columns side by side.",
        "Entry $(i, k)$ is $\\log p(x_i \\mid k) + \\log P(k)$, where the density has mean "
        "$\\mu_k$ and covariance $\\Sigma_k$.",
    ],
    probes=[
        PRIOR_TERM,
        Clue(
            "It is right when all classes have the same covariance, so check that each uses its own.",
            lambda args: {"covariances": args["covariances"][[0] * len(args["priors"])]},
        ),
        Clue(
            "It is right when all classes have the same mean, so check that each uses its own.",
            lambda args: {"means": args["means"][[0] * len(args["priors"])]},
        ),
    ],
    mistakes=[
        Mistake(
            "The log densities are multiplied by the log priors. In logarithms, a product becomes "
            "a sum: add them.",
            swap={"+ np.log(priors)": "* np.log(priors)"},
        ),
        Mistake(
            "These are the log densities alone. Add the logarithm of each class's prior.",
            swap={" + np.log(priors)": ""},
        ),
        Mistake(
            "The priors themselves are added. Add their logarithms.",
            swap={"np.log(priors)": "priors"},
        ),
        Mistake(
            "The log densities are multiplied by the priors. In logarithms, a product becomes a "
            "sum: add log P(k).",
            swap={"+ np.log(priors)": "* priors"},
        ),
        Mistake(
            "The log priors are subtracted, which favours rare classes. Add them.",
            swap={"+ np.log": "- np.log"},
        ),
        Mistake(
            "Your result is (K, m). It should have a row for each sample and a column for each class.",
            swap={"return np": "return (np", "(priors)": "(priors)).T"},
        ),
        Mistake(
            "Every class uses the covariance of class 0. Each has its own.",
            swap={"mean, covariance)": "mean, covariances[0])"},
        ),
        Mistake(
            "The log determinant is missing. It differs from class to class, so it cannot be dropped.",
            swap={"(priors)": "(priors) + np.linalg.slogdet(covariances)[1] / 2"},
        ),
        Mistake(
            "The constant, n/2 times log(2 pi), is missing. It changes no decision, but the "
            "exercise asks for the full log density.",
            swap={"(priors)": "(priors) + X.shape[1] * np.log(2 * np.pi) / 2"},
        ),
        Mistake(
            "These are the posteriors. Return the scores, before any exponential or normalising.",
            swap={
                "np.column_stack(columns) + np.log(priors)": "posterior(np.column_stack(columns), priors)"
            },
        ),
        Mistake(
            UNDERFLOW,
            swap={
                "np.column_stack(columns) + np.log(": "np.log(np.exp(np.column_stack(columns)) * "
            },
            keeps=0.8,
        ),
    ],
    right=[
        """
        scores = np.empty((len(X), len(priors)))
        for k, prior in enumerate(priors):
            scores[:, k] = np.log(prior) + gaussian_log_density(X, means[k], covariances[k])
        return scores
        """,
        """
        R = X[:, None, :] - means
        squared = np.einsum("ika,kab,ikb->ik", R, np.linalg.inv(covariances), R)
        return np.log(priors) - (squared + np.linalg.slogdet(2 * np.pi * covariances)[1]) / 2
        """,
        """
        classes = list(zip(priors, means, covariances))
        return [[gaussian_log_density(x[None], mu, S)[0] + np.log(p) for p, mu, S in classes] for x in X]
        """,
    ],
)


def class_covariances(rng: Rng) -> Inputs:
    for n, classes in ((2, 2), (3, 2), (2, 3), (3, 3), (3, 4), (4, 5)):
        yield unequal_priors(rng, classes), several_tilted(rng, classes, n)


POOLED_COVARIANCE = Exercise(
    "pooled_covariance",
    points=1,
    aspects=[Aspect("values", 1.0, class_covariances)],
    hints=[
        "Each class's whole matrix is multiplied by one number, and the K matrices are added.",
        "A loop over the classes is fine. To broadcast, the priors need the shape (K, 1, 1), "
        "because NumPy lines up the last axes.",
        "$\\Sigma_{ab} = \\sum_k P(k)\\,(\\Sigma_k)_{ab}$. The priors add up to 1, so there is "
        "nothing to divide by.",
    ],
    probes=[
        Clue("It is right when the priors are equal, so the weighting is wrong.", equal_priors)
    ],
    mistakes=[
        Mistake(
            "This is the plain mean of the matrices. Weight each by its prior, so that a large "
            "class counts for more.",
            "return covariances.mean(axis=0)",
        ),
        Mistake(
            "This is the plain sum of the matrices. Weight each by its prior.",
            "return covariances.sum(axis=0)",
        ),
        Mistake(
            "Your result is K times too small. The priors already add up to 1, so take the sum "
            "of the weighted matrices, not their mean.",
            swap={"np.sum": "np.mean"},
        ),
        Mistake(
            "You return the K weighted matrices. Add them up.",
            "return priors[:, None, None] * covariances",
        ),
        Mistake(
            "All the entries are summed into one number. Sum over the classes only: `axis=0`.",
            swap={", axis=0": ""},
        ),
        Mistake(
            "The priors are lined up with the last axis, the columns. They belong to the first "
            "axis, the classes: give them the shape (K, 1, 1).",
            swap={"[:, None, None]": ""},
        ),
    ],
    right=[
        "return np.average(covariances, axis=0, weights=priors)",
        "return np.tensordot(priors, covariances, 1)",
        """
        total = 0
        for prior, covariance in zip(priors, covariances):
            total = total + prior * covariance
        return total.tolist()
        """,
    ],
)


def shared_gaussians(rng: Rng) -> Inputs:
    for n, classes in ((2, 2), (3, 2), (2, 4), (4, 3), (3, 5), (1, 3)):
        yield unequal_priors(rng, classes), numbers(rng, classes, n, scale=2), tilted(rng, n)


BIAS_MISTAKES = [
    Mistake(
        "The weights are right, but the biases lack the log priors.",
        swap={" + np.log(priors)": ""},
    ),
    Mistake(
        "The biases have the priors themselves added. Add their logarithms.",
        swap={"np.log(priors)": "priors"},
    ),
    Mistake(
        "In the biases, the term with the means has the wrong sign. It is subtracted.",
        swap={"-np.sum": "np.sum"},
    ),
]

LINEAR_DISCRIMINANT = Exercise(
    "linear_discriminant",
    points=3,
    aspects=[Aspect("values", 1.0, shared_gaussians)],
    hints=[
        "Find the weights first: a row of n numbers for each class. The biases can reuse them.",
        "The inverse is symmetric, so it may multiply the (K, n) means from the right. Each bias "
        "needs one dot product, of a class's weights with that same class's mean.",
        "$w_k = \\Sigma^{-1}\\mu_k$ and $b_k = -\\frac{1}{2} w_k^\\top \\mu_k + \\log P(k)$. Row "
        "$k$ of $W$ is $b_k$ followed by $w_k$.",
    ],
    probes=[PRIOR_TERM, DIAGONAL_CLUE, IDENTITY_CLUE, ONE_CLASS_CLUE],
    mistakes=[
        *BIAS_MISTAKES,
        Mistake("In the biases, the term with the means lacks its factor 1/2.", swap={" / 2": ""}),
        Mistake(
            "You multiply by the covariance. The formulas have its inverse.",
            swap={"np.linalg.inv(covariance)": "covariance"},
        ),
        Mistake(
            "You use the reciprocal of each entry of the covariance. The inverse of a matrix is "
            "`np.linalg.inv`.",
            swap={"np.linalg.inv(covariance)": "(1 / covariance)"},
        ),
        Mistake(
            "The weights are right, but the biases use each mean's plain squared length. The "
            "inverse covariance belongs between the two means.",
            swap={"weights * means": "means * means"},
        ),
        Mistake(
            "The biases are in the last column. They belong in column 0.",
            swap={"[biases, weights]": "[weights, biases]"},
        ),
        Mistake(
            "You return only the weights. Put the biases in front of them, as column 0.",
            swap={"np.column_stack([biases, weights])": "weights"},
        ),
        Mistake(
            "Only the variances are used. The entries off the diagonal matter too.",
            swap={"@ np.linalg.inv(covariance)": "/ np.diag(covariance)"},
        ),
    ],
    right=[
        """
        rows = []
        for prior, mean in zip(priors, means):
            w = np.linalg.solve(covariance, mean)
            rows.append([np.log(prior) - 0.5 * mean @ w, *w])
        return rows
        """,
        """
        W = np.zeros((len(means), means.shape[1] + 1))
        W[:, 1:] = np.linalg.solve(covariance, means.T).T
        W[:, 0] = np.log(priors) - np.diag(W[:, 1:] @ means.T) / 2
        return W
        """,
        """
        b = np.log(priors) - 0.5 * np.array(squared_mahalanobis(means, 0 * means[0], covariance))
        return np.hstack([b[:, None], means.dot(np.linalg.pinv(covariance))])
        """,
    ],
)


def round_gaussians(rng: Rng) -> Inputs:
    for (priors, means, _), level in zip(shared_gaussians(rng), (0.3, 2.5, 0.6, 4.2, 1.5, 3.1)):
        yield priors, means, round(level + rng.uniform(0, 0.2), 2)


SPHERICAL_DISCRIMINANT = Exercise(
    "spherical_discriminant",
    points=2,
    aspects=[Aspect("values", 1.0, round_gaussians)],
    hints=[
        "This is the previous exercise with a simpler covariance. No inverse is needed.",
        "The argument is already the square of sigma. Each bias needs the sum of the squares of "
        "one row of `means`.",
        "$w_k = \\mu_k / \\sigma^2$ and $b_k = -\\sum_a \\mu_{ka}^2 / (2\\sigma^2) + \\log P(k)$.",
    ],
    probes=[
        PRIOR_TERM,
        Clue(
            "It is right when the variance is 1, so the fault is in how the variance is used.",
            lambda args: {"variance": 1.0},
        ),
        ONE_CLASS_CLUE,
    ],
    mistakes=[
        *BIAS_MISTAKES,
        Mistake(
            "In the biases, the term with the means lacks its factor 1/2.",
            swap={"(2 * variance)": "variance"},
        ),
        Mistake(
            "The variance is squared. The argument is already sigma squared.",
            swap={"variance": "variance**2"},
        ),
        Mistake(
            "In the biases you multiply by the variance, as `/ 2 * variance` does. The whole "
            "denominator needs brackets.",
            swap={"(2 * variance)": "2 * variance"},
        ),
        Mistake(
            "The biases are right, but the weights are not divided by the variance.",
            swap={"means / variance": "means"},
        ),
        Mistake(
            "The biases use the length of each mean. They need its squared length.",
            swap={"np.sum(means**2, axis=1)": "np.linalg.norm(means, axis=1)"},
        ),
        Mistake(
            "Every bias uses the squares of all the means. Sum each class's row by itself: `axis=1`.",
            swap={", axis=1": ""},
        ),
        Mistake(
            "The biases are in the last column. They belong in column 0.",
            swap={"[biases, means / variance]": "[means / variance, biases]"},
        ),
    ],
    right=[
        "return linear_discriminant(priors, means, variance * np.eye(means.shape[1]))",
        "return [[np.log(p) - mu @ mu / variance / 2, *(mu / variance)] for p, mu in zip(priors, means)]",
        """
        W = np.insert(means, 0, -0.5 * np.linalg.norm(means, axis=1) ** 2, axis=1) / variance
        W[:, 0] += np.log(priors)
        return W
        """,
    ],
)


def partial_shrinkage(rng: Rng) -> Inputs:
    for n, level in ((2, 0.2), (3, 0.7), (4, 0.05), (2, 0.8), (5, 0.3)):
        yield tilted(rng, n), round(level + rng.uniform(0, 0.1), 2)


def extreme_shrinkage(rng: Rng) -> Inputs:
    yield tilted(rng, 3), 0.0
    yield tilted(rng, 2), 1.0
    line = np.append(numbers(rng, 2), 0)
    yield np.outer(line, line), 0.25


SHRINK_COVARIANCE = Exercise(
    "shrink_covariance",
    points=2,
    aspects=[
        Aspect("values", 0.8, partial_shrinkage),
        Aspect(
            "edge cases",
            0.2,
            extreme_shrinkage,
            "It is right on ordinary inputs, but not for an amount of 0 or 1, or a singular matrix.",
        ),
    ],
    hints=[
        "First build the target: a round cloud with the same average variance.",
        "The variances are on the diagonal. The target has their mean all along its diagonal, "
        "and zeros elsewhere.",
        "$(1 - t)\\,\\Sigma + t\\,\\bar\\sigma^2 I$, where $\\bar\\sigma^2$ is the sum of the "
        "diagonal divided by $n$.",
    ],
    probes=[
        Clue(
            "It is right when the amount is 1, so the target is right. Check the share that is "
            "left to the covariance, and how the two are blended.",
            lambda args: {"amount": 1.0},
        ),
        Clue(
            "It is right when the amount is 0, so check the spherical target and its share.",
            lambda args: {"amount": 0.0},
        ),
    ],
    mistakes=[
        Mistake(
            "The two shares are swapped. An amount near 0 should leave the covariance almost as it is.",
            "n = len(covariance)\n"
            "return amount * covariance + (1 - amount) * np.trace(covariance) / n * np.eye(n)",
        ),
        Mistake(
            "Your target is the identity itself. Scale it by the average variance.",
            swap={" * average": ""},
        ),
        Mistake(
            "Your target uses the sum of the variances. It needs their mean: divide by n.",
            swap={" / n": ""},
        ),
        Mistake(
            "Your target uses the mean of all the entries. The variances are only the diagonal.",
            swap={"np.trace(covariance) / n": "covariance.mean()"},
        ),
        Mistake(
            "The covariance keeps its full weight, so the cloud grows. Multiply it by 1 - amount.",
            swap={"(1 - amount) * ": ""},
        ),
        Mistake(
            "The average variance is added to every entry. It belongs on the diagonal only.",
            swap={" * np.eye(n)": ""},
        ),
        Mistake(
            "Your target keeps each feature's own variance. Here it has the average of them all "
            "along its diagonal.",
            swap={"* average": "* np.diag(covariance)"},
        ),
        Mistake(
            "The average variance is squared. The diagonal already holds squares.",
            swap={"* average": "* average**2"},
        ),
    ],
    right=[
        """
        target = np.diag(covariance).mean() * np.identity(covariance.shape[0])
        return covariance + amount * (target - covariance)
        """,
        """
        result = covariance * (1 - amount)
        result[np.diag_indices_from(result)] += amount * np.linalg.eigvalsh(covariance).mean()
        return result
        """,
        """
        n = len(covariance)
        v = sum(covariance[a][a] for a in range(n)) / n
        return [[(1 - amount) * covariance[a][b] + amount * v * (a == b) for b in range(n)] for a in range(n)]
        """,
    ],
)

EXERCISES = [
    POSTERIOR,
    COVARIANCE_MATRIX,
    SQUARED_MAHALANOBIS,
    GAUSSIAN_LOG_DENSITY,
    FIT_GAUSSIANS,
    GAUSSIAN_DISCRIMINANT,
    POOLED_COVARIANCE,
    LINEAR_DISCRIMINANT,
    SPHERICAL_DISCRIMINANT,
    SHRINK_COVARIANCE,
]
