"""Points, inputs, hints and known mistakes for 06_gaussian_vs_logistic."""

from collections.abc import Iterable

import numpy as np
from _own_gaussian import OWN_PROBLEM

from autograder.rubric import Aspect, Exercise, Inputs, Mistake, Rng, Term, numbers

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


# Priors of 1 are no distribution, but they make log P(k) vanish.
PRIOR_TERM = Term(
    "the term for the priors",
    "what is left when every log prior is 0",
    lambda args: {"priors": np.ones_like(args["priors"])},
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
    mistakes=[
        Mistake(
            "Your result is the posterior for equal priors. These priors are not equal.",
            swap={" + np.log(priors)": " + 0 * priors"},
        ),
        Mistake(
            "Your result holds NaN where the likelihoods are too small or large for a float.",
            swap={" - scores.max(axis=1, keepdims=True)": ""},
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
            "It fails on at least one of these: one sample, a square X, a constant feature or "
            "integers.",
        ),
    ],
    hints=[
        "First subtract from each column its own mean.",
        "The deviations are (m, n). You want (n, n), with the sum running over the m samples.",
        "If the rows of $R$ are the deviations $x_i - \\mu$, then $\\Sigma = \\frac{1}{m} R^\\top R$.",
    ],
    mistakes=[
        Mistake(
            "Your result has the divisor m - 1, the default of `np.cov`. Here it is m.",
            "return np.cov(X, rowvar=False)",
        ),
        Mistake(
            "Your matrix takes the rows for the features, not the columns.", "return np.cov(X)"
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


SQUARED_MAHALANOBIS = Exercise(
    "squared_mahalanobis",
    points=2,
    aspects=[
        Aspect("values", 0.8, one_gaussian),
        Aspect(
            "edge cases",
            0.2,
            lambda rng: one_gaussian(rng, [(1, 3, 0), (4, 1, 0), (3, 3, 0)]),
            "It is right on ordinary data, but fails with at least one of these: one sample, one "
            "feature or a square X.",
        ),
    ],
    hints=[
        "Start with the deviations from the mean, an (m, n) array. Then think about one row.",
        "Multiplying the deviations by the (n, n) inverse deals with all the rows at once, and "
        "leaves an (m, n) array. One dot product for each row remains.",
        "If the rows of $R$ are the deviations and $V = R\\,\\Sigma^{-1}$, then "
        "$D_i^2 = \\sum_a V_{ia} R_{ia}$.",
    ],
    mistakes=[
        Mistake(
            "In your result a wider cloud makes distances larger. It should make them smaller.",
            swap={"np.linalg.inv(covariance)": "covariance"},
        ),
        Mistake(
            "Your result is that of the variances alone, as if no features were correlated.",
            "return np.sum((X - mean) ** 2 / np.diag(covariance), axis=1)",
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


UNDERFLOW = "Your result is minus infinity where the density is too small for a float."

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
        )
    ],
    mistakes=[
        Mistake(
            UNDERFLOW, swap={"return -(": "return np.log(np.exp(-(", " / 2": " / 2))"}, keeps=0.85
        ),
        Mistake(
            "Your result is infinite where the determinant is too small for a float.",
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
            "It fails on at least one of these: a class of one sample, equal sizes, or integers "
            "in X.",
        ),
    ],
    hints=[
        "Take the classes in order from 0, and pick out the rows of each.",
        "From one class's rows you need three things: their share of all the rows, their mean "
        "row, and their `covariance_matrix`. Collect each in a list.",
        "$P(k) = m_k / m$, $\\mu_k = \\frac{1}{m_k}\\sum x_i$ and $\\Sigma_k = \\frac{1}{m_k}"
        "\\sum (x_i - \\mu_k)(x_i - \\mu_k)^\\top$, with the sums over class $k$ only.",
    ],
    mistakes=[
        Mistake(
            "Your covariances have the divisor m_k - 1, the default of `np.cov`. Here it is m_k.",
            swap={"covariance_matrix(group)": "np.cov(group.T)"},
        ),
        Mistake(
            "Your priors are all equal, though the classes differ in size.",
            swap={"len(group) / len(X)": "1 / len(groups)"},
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
            "It is right on ordinary data, but fails with at least one of these: a far sample, "
            "one sample or equal sizes.",
        ),
    ],
    hints=[
        "Loop over the classes. Each gives one column of the result.",
        "`gaussian_log_density` gives all of a column except for the prior. `np.column_stack` "
        "puts columns side by side. Stay in logarithms throughout.",
        "Entry $(i, k)$ is $\\log p(x_i \\mid k) + \\log P(k)$, where the density has mean "
        "$\\mu_k$ and covariance $\\Sigma_k$.",
    ],
    probes=[PRIOR_TERM],
    mistakes=[
        Mistake(
            "Your result is the posteriors. The scores are logarithms, and are not normalised.",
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
    mistakes=[
        Mistake("Your result is the matrices' plain mean.", "return covariances.mean(axis=0)"),
        Mistake("Your result is the matrices' plain sum.", "return covariances.sum(axis=0)"),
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


NO_LOG_PRIORS = Mistake(
    "The weights are right, but the biases lack the log priors.", swap={" + np.log(priors)": ""}
)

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
    probes=[PRIOR_TERM],
    mistakes=[
        NO_LOG_PRIORS,
        Mistake(
            "Your result is that of the variances alone, as if no features were correlated.",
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
    probes=[PRIOR_TERM],
    mistakes=[
        NO_LOG_PRIORS,
        Mistake(
            "Your result is what comes of squaring the variance. It is already sigma squared.",
            swap={"variance": "variance**2"},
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
            "It is right on ordinary inputs, but fails with at least one of these: an amount of 0"
            " or 1, or a singular matrix.",
        ),
    ],
    hints=[
        "First build the target: a round cloud with the same average variance.",
        "The variances are on the diagonal. The target has their mean all along its diagonal, "
        "and zeros elsewhere.",
        "$(1 - t)\\,\\Sigma + t\\,\\bar\\sigma^2 I$, where $\\bar\\sigma^2$ is the sum of the "
        "diagonal divided by $n$.",
    ],
    mistakes=[
        Mistake("Your target is the identity, whatever the variances.", swap={" * average": ""}),
        Mistake("Your result keeps the covariance at full weight.", swap={"(1 - amount) * ": ""}),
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
    *OWN_PROBLEM,
]
