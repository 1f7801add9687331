"""Points, inputs, hints and known mistakes for 08_risk_and_capacity."""

from collections.abc import Callable
from typing import Any

import numpy as np
from _own_risk import OWN_PROBLEM

from autograder.rubric import (
    Aspect,
    Exercise,
    Inputs,
    Mistake,
    Rng,
    labels,
    numbers,
    portable,
    sizes,
)
from lecture_lib.judge.records import Portable

Labelled = tuple[np.ndarray, np.ndarray]


def some_eta(rng: Rng) -> float:
    return round(rng.uniform(0.01, 0.2), 3)


def predictions_and_truth(rng: Rng) -> Inputs:
    for index, (m, _) in enumerate(sizes(rng)):
        classes = np.array([(-1, 1), (0, 1), (0, 2, 5)][index % 3])
        truth = labels(rng, m, range(len(classes)))
        wrong = rng.permutation(m) <= rng.integers((m - 1) // 2)  # some, but under half
        yield classes[(truth + wrong) % len(classes)], classes[truth], "zero_one"
        y = numbers(rng, m, scale=2)
        misses = np.abs(numbers(rng, m, scale=2)) * np.resize([2, -1], m)
        yield np.round(y + misses, 2), y, "squared"


def perfect_hopeless_or_single(rng: Rng) -> Inputs:
    y = labels(rng, 5, (-1, 1))
    for loss in ("zero_one", "squared"):
        yield y.copy(), y, loss
        yield -y, y, loss
        yield y[:1] + 3, y[:1], loss


EMPIRICAL_RISK = Exercise(
    "empirical_risk",
    points=2,
    aspects=[
        Aspect("values", 0.8, predictions_and_truth),
        Aspect(
            "edge cases",
            0.2,
            perfect_hopeless_or_single,
            "It fails when all the predictions are right, all are wrong, or there is only one.",
        ),
    ],
    hints=[
        "Choose the formula with an `if` on `loss`. Find the m losses, then take their mean.",
        "Comparing two arrays gives True and False, which count as 1 and 0.",
        "The 0/1 risk is the share of samples with $f(x_i) \\ne y_i$. The squared risk is "
        "$\\frac{1}{m}\\sum_i (f(x_i) - y_i)^2$, with no factor of 1/2.",
    ],
    mistakes=[
        Mistake("This is the sum of the losses. A risk is their mean.", swap={"mean": "sum"}),
        Mistake("Under 0/1 loss this is the accuracy, not the risk.", swap={"!=": "=="}),
        Mistake(
            "Your 0/1 risk counts only opposite signs. The labels need not be -1 and +1.",
            swap={"predictions != y": "predictions * y < 0"},
        ),
    ],
    right=[
        """
        total = 0
        for guess, truth in zip(predictions, y):
            total += (guess - truth) ** 2 if loss == "squared" else int(guess != truth)
        return total / len(y)
        """,
        """
        d = predictions - y
        return float({"squared": d @ d, "zero_one": np.count_nonzero(d)}[loss]) / d.size
        """,
        """
        print(loss)
        if loss == "squared":
            return np.linalg.norm(y - predictions) ** 2 / len(y)
        return 1 - (predictions == y).mean()
        """,
    ],
)


def lists_of_classifiers(rng: Rng) -> Inputs:
    for most in (9, 30, 100, 1000, 5000, 10**6):
        yield int(rng.integers(most // 3, most)), int(rng.integers(50, 2000)), some_eta(rng)


def one_classifier_or_few_samples(rng: Rng) -> Inputs:
    yield 1, int(rng.integers(50, 2000)), some_eta(rng)
    yield 1, 1, some_eta(rng)
    yield int(rng.integers(10**8, 10**9)), int(rng.integers(2, 6)), some_eta(rng)


HOEFFDING_CONFIDENCE = Exercise(
    "hoeffding_confidence",
    points=2,
    aspects=[
        Aspect("values", 0.8, lists_of_classifiers),
        Aspect(
            "edge cases",
            0.2,
            one_classifier_or_few_samples,
            "It fails on at least one of these: one classifier or very few samples. The term may "
            "exceed 1.",
        ),
    ],
    hints=[
        "Take the logarithm of both sides of $\\eta = N e^{-2mt^2}$. Return only $t$, not the whole "
        "bound. `np.log` is the natural logarithm.",
        "Since eta is below 1, its logarithm is negative, and subtracting it makes the term larger.",
        "$t = \\sqrt{\\log(N/\\eta) / (2m)}$. The whole of $2m$ divides, so it needs brackets.",
    ],
    mistakes=[
        Mistake(
            "This is the term for 1 - eta. `eta` is already the probability of failure.",
            swap={"log(eta)": "log(1 - eta)"},
        ),
        Mistake(
            "This is the two-sided term, with 2N for N. We bound the gap in one direction only.",
            swap={"log(count)": "log(2 * count)"},
        ),
    ],
    right=[
        "return math.sqrt(math.log(count / eta) / 2 / m)",
        "each = eta / count\nprint(each)\nreturn (-0.5 * np.log(each) / m) ** 0.5",
        """
        low, high = 0.0, 10.0
        for _ in range(60):
            t = (low + high) / 2
            low, high = (t, high) if count * np.exp(-2 * m * t * t) > eta else (low, t)
        return t
        """,
    ],
)


# A linear program takes about 2 ms, so the next two exercises make each input count.


def shuffled(rng: Rng, X: np.ndarray, y: np.ndarray) -> Labelled:
    order = rng.permutation(len(y))
    return np.round(X, 4)[order], y[order]


def on_a_line(rng: Rng, minus: list[float], plus: list[float]) -> Labelled:
    x = np.array(minus + plus) + rng.integers(-10, 11, len(minus + plus)) / 100
    return shuffled(rng, x[:, None], np.repeat([-1, 1], [len(minus), len(plus)]))


def apart(rng: Rng, m: int, n: int) -> Labelled:
    """Two classes on either side of a slanting hyperplane, though they overlap on most axes."""
    w, X, y = numbers(rng, n), numbers(rng, m, n, scale=2), labels(rng, m, (-1, 1))
    w /= np.linalg.norm(w)
    X += np.outer(y * rng.uniform(0.4, 1, m) + 1.5 - X @ w, w)
    return np.round(X, 2), y


def surrounded(rng: Rng, n: int, label: int) -> Labelled:
    """Separable classes, and one point well inside a simplex of the other class."""
    X, y = apart(rng, n + 2, n)
    cage = numbers(rng, n) + np.vstack([np.zeros(n), np.eye(n), -np.ones(n)])
    return shuffled(rng, np.vstack([X, cage]), np.r_[y, label, [-label] * (n + 1)])


def labelled_points(rng: Rng) -> Inputs:
    # On a line it is certain which signs of w and b are needed, which tells the mistakes apart.
    yield on_a_line(rng, [1, 2], [4, 5])
    yield on_a_line(rng, [-5, -4], [-2, -1])
    yield on_a_line(rng, [1, 2], [-2, -1])
    yield on_a_line(rng, [1, 2, 3], [4, 5, 60, 70])  # least squares cuts in the wrong place
    yield on_a_line(rng, [-1], [2])
    for m, n in ((7, 2), (12, 3), (15, 4)):
        yield apart(rng, m, n)
    yield on_a_line(rng, [2], [1, 4])
    yield on_a_line(rng, [-3, 1], [-1, 2, 3])
    square = np.array([[0, 0], [2, 2], [0, 2], [2, 0]]) + numbers(rng, 4, 2, scale=0.2)
    yield shuffled(rng, square, np.array([1, 1, -1, -1]))
    for n, label in ((2, 1), (2, -1), (3, 1), (4, -1)):
        yield surrounded(rng, n, label)


def awkward_points(rng: Rng) -> Inputs:
    for label in (-1, 1):
        yield numbers(rng, 4, 2), np.full(4, label)
    yield apart(rng, 3, 5)
    X, y = apart(rng, 4, 2)
    yield np.vstack([X, X[0]]), np.append(y, -y[0])


def narrow_gaps(rng: Rng) -> Inputs:
    for gap in (0.001, 0.002, -0.002):
        x = round(rng.uniform(1, 2), 2) + np.array([-1, 0, gap, 2])
        yield shuffled(rng, x[:, None], np.array([-1, -1, 1, 1]))


def verdict_is(answer: np.ndarray, *, truth: bool, otherwise: str) -> str | None:
    if answer.size != 1 or answer.item() not in (0, 1):
        return "Your result should be a single True or False."
    return None if answer.item() == truth else otherwise


def by_direction(missed: str, invented: str) -> Callable[[dict[str, Any], Any], Portable]:
    """A wrong False and a wrong True each get their own complaint."""
    return lambda _, truth: portable(
        verdict_is, truth=bool(truth), otherwise=missed if truth else invented
    )


IS_SEPARABLE = Exercise(
    "is_separable",
    points=4,
    accept=by_direction(
        missed="You say False for points that a hyperplane separates.",
        invented="You say True for points that no hyperplane separates.",
    ),
    aspects=[
        Aspect("values", 0.7, labelled_points),
        Aspect(
            "edge cases",
            0.15,
            awkward_points,
            "It fails on at least one of these: one class, more features than samples, or one "
            "point with both labels.",
        ),
        Aspect("narrow gaps", 0.15, narrow_gaps, "It fails when the classes are very close."),
    ],
    hints=[
        "There are n + 1 unknowns and m inequalities, so A is (m, n + 1). The cost is n + 1 zeros.",
        "Multiply $y_i (b + w^\\top x_i) \\ge 1$ by $-1$, and read off what multiplies $b$ and "
        "each $w_j$. These unknowns have no limits, so pass `bounds=(None, None)`.",
        "Row $i$ of $A$ is $-y_i\\,(1, x_{i1}, \\dots, x_{in})$, and every entry of $u$ is $-1$. "
        "The points are separable when the status is 0.",
    ],
    mistakes=[
        Mistake(
            "Your verdicts are those for hyperplanes with no negative weight or bias, which is "
            "`linprog`'s default. Here they may have either sign.",
            swap={", bounds=(None, None)": ""},
        ),
        Mistake(
            "Your verdicts are those for hyperplanes through the origin. Here there is a bias.",
            swap={"add_ones(X)": "X"},
        ),
        Mistake("You call every set separable, and some are not.", swap={"-np.ones": "np.zeros"}),
        Mistake(
            "You miss hyperplanes when the gap is narrow. A margin of 1 then needs huge weights.",
            swap={"(None, None)": "(-100, 100)"},
            keeps=0.85,
        ),
    ],
    right=[
        """
        rows = [[-label * value for value in x] + [-label] for x, label in zip(X, y)]
        free = [(None, None)] * len(rows[0])
        result = linprog([0] * len(free), rows, [-1] * len(rows), bounds=free)
        print(result.message)
        return result.success
        """,
        """
        m, n = X.shape
        A = np.hstack([-np.diag(y) @ add_ones(X), -np.eye(m)])
        limits = [(None, None)] * (n + 1) + [(0, None)] * m
        return linprog(np.r_[np.zeros(n + 1), np.ones(m)], A, -np.ones(m), bounds=limits).fun < 0.5
        """,
        """
        # Separable unless the convex hulls of the two classes share a point.
        A = np.vstack([X.T * y, y == 1, y == -1])
        return int(linprog(0 * y, A_eq=A, b_eq=[0] * X.shape[1] + [1, 1]).status == 2)
        """,
    ],
)


def point_sets(rng: Rng) -> Inputs:
    """Whole-number coordinates, so that points in a row are exactly so."""

    def placed(points: list[list[int]]) -> tuple[np.ndarray]:
        n = len(points[0])
        shear = np.eye(n) + np.triu(rng.integers(-1, 2, (n, n)), 1)
        return (np.array(points) @ shear * rng.integers(1, 4, n) + rng.integers(1, 9, n),)

    yield placed([[0, 0]])
    for pair in ([[0], [1]], [[2], [0]], [[0, 0], [1, 2]], [[0, 1, 0], [1, 0, 2]]):
        yield placed(pair)
    yield placed([[0, 0], [2, 0], [1, 2]])
    yield placed([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
    # The middle point takes each place in turn, so that no labelling can be skipped.
    for row in ([[1], [0], [3]], [[0], [1], [2]], [[0], [3], [2]]):
        yield placed(row)
    yield placed([[0, 0], [1, 1], [3, 3]])
    yield placed([[1, 0, 1], [0, 0, 0], [2, 0, 2]])
    yield placed([[0, 0], [2, 2], [0, 2], [2, 0]])
    yield placed([[1, 2], [1, 2]])


SHATTERS = Exercise(
    "shatters",
    points=3,
    accept=by_direction(
        missed="You say False for points of which every labelling is separable.",
        invented="You say True for points that have a labelling that is not separable.",
    ),
    aspects=[Aspect("values", 1.0, point_sets)],
    hints=[
        "Loop over the labellings, and ask your `is_separable` about each.",
        "One failure settles the matter. You can say True only after the loop has ended.",
        "X is shattered if, for every $y \\in \\{-1, +1\\}^m$, the pair $(X, y)$ is separable. "
        "Turn each tuple into an array first. Since $y$ and $-y$ get the same verdict, you may "
        "fix $y_1 = +1$.",
    ],
    mistakes=[
        Mistake(
            "You call every set shattered, even those with a labelling that is not separable.",
            swap={"\nreturn True": "\n    return True", "[-1, 1]": "[1, -1]"},
        ),
        Mistake(
            "Your verdicts are those of m <= n + 1. But three points in a row are never shattered.",
            "return len(X) <= X.shape[1] + 1",
        ),
    ],
    right=[
        "verdicts = [is_separable(X, np.array(y)) for y in itertools.product([-1, 1], repeat=len(X))]\n"
        "print(verdicts)\nreturn sum(verdicts) == 2 ** len(X)",
        """
        m = X.shape[0]
        signs = 2 * ((np.arange(2 ** (m - 1))[:, None] >> np.arange(m)) & 1) - 1
        return all(is_separable(X, y) for y in signs)
        """,
        "return np.linalg.matrix_rank(add_ones(X)) == len(X)",
    ],
)


def more_points_than_parameters(rng: Rng) -> Inputs:
    yield int(rng.integers(4, 7)), 1
    for least in (2, 4, 6, 9, 12, 15):
        n = least + int(rng.integers(3))
        yield n + 3 + int(rng.integers(n + 3)), n


def few_points(rng: Rng) -> Inputs:
    n = int(rng.integers(4, 12))
    yield from ((1, n), (n - 1, n), (n, n), (n + 1, n), (n + 2, n))


def many_points(rng: Rng) -> Inputs:
    for least in (40, 550, 600):
        n = least + int(rng.integers(30))
        yield 2 * n + int(rng.integers(-8, 12)), n


COVER_FRACTION = Exercise(
    "cover_fraction",
    points=3,
    aspects=[
        Aspect("values", 0.7, more_points_than_parameters),
        Aspect("few points", 0.1, few_points, "It fails near or below m = n + 1."),
        Aspect("many points", 0.2, many_points, "It is right until m gets large."),
    ],
    hints=[
        "Count the separable labellings, then divide by the number of all labellings. Test "
        "yourself on the square: 14 of 16.",
        "The sum has n + 1 terms, and `range(n)` stops one short. Python's `sum`, `**` and `/` "
        "cope with integers of any size.",
        "The fraction is $2^{1-m}\\left[\\binom{m-1}{0} + \\dots + \\binom{m-1}{n}\\right]$. "
        "Divide by $2^{m-1}$, since $2^{1-m}$ is a float and rounds to 0 for a large $m$.",
    ],
    mistakes=[
        Mistake("This is the fraction for hyperplanes through the origin.", swap={"n + 1": "n"}),
        Mistake(
            "For a large m, a number overflows. Floats end near 1e308; Python's integers do not.",
            swap={"2**m": "2.0**m"},
            sign="OverflowError",
            keeps=0.8,
        ),
    ],
    right=[
        "from scipy.stats import binom\nreturn binom.cdf(n, m - 1, 0.5)",
        """
        share = np.ones(n + 1)
        for _ in range(m - 1):
            share = (share + np.append(0, share[:-1])) / 2
        return share[n]
        """,
        """
        if m <= n + 1:
            return 1
        term = total = 1
        for k in range(1, n + 1):
            term = term * (m - k) // k
            total += term
        return total / (1 << (m - 1))
        """,
    ],
)


def families(rng: Rng) -> Inputs:
    for least in (2, 5, 10, 40, 200, 3000):
        h = least + int(rng.integers(least))
        yield h, int(h * rng.uniform(15, 90)) * 2 + 1, some_eta(rng)


def tiny_or_vacuous(rng: Rng) -> Inputs:
    h = int(rng.integers(20, 90))
    yield 1, 10 * h, some_eta(rng)
    yield h, h, some_eta(rng)
    yield h, h + 7, some_eta(rng)
    yield 50 * h, 10**6, some_eta(rng)


VC_CONFIDENCE = Exercise(
    "vc_confidence",
    points=3,
    aspects=[
        Aspect("values", 0.8, families),
        Aspect("edge cases", 0.2, tiny_or_vacuous, "It fails when h is 1, near m, or very large."),
    ],
    hints=[
        "Take the logarithm of both sides of $\\eta = 4\\,G(2m)\\,e^{-mt^2}$, and solve for $t^2$.",
        "For $\\log G(2m)$, write Sauer's lemma with $2m$ in place of $m$. The 1 is added after the "
        "logarithm has been taken, and h multiplies both, but not the term with eta.",
        "$mt^2 = h \\log(2m/h) + h + \\log(4/\\eta)$. Divide all of it by $m$, then take the root.",
    ],
    mistakes=[
        Mistake(
            "This is the term for 1 - eta. `eta` is already the probability of failure.",
            swap={"eta / 4": "(1 - eta) / 4"},
        ),
        Mistake(
            "Your result stops at 1. The term can be larger, though the bound then says nothing.",
            swap={"return ": "return min(1, ", "/ m)": "/ m))"},
            keeps=0.8,
        ),
    ],
    right=[
        "return math.sqrt((h * math.log(2 * math.e * m / h) + math.log(4 / eta)) / m)",
        """
        log_growth = h * (np.log(2) + np.log(m) - np.log(h)) + h
        print(log_growth)
        return (log_growth + np.log(4) - np.log(eta)) ** 0.5 / m**0.5
        """,
        "q = h / m\nreturn np.array(q * (1 - np.log(q / 2)) - np.log(0.25 * eta) / m) ** 0.5",
    ],
)


def nested(rng: Rng, count: int, best: int) -> tuple[np.ndarray, np.ndarray, int, float]:
    """Risks that fall steeply as far as family `best`, and then too slowly to pay for capacity."""
    index = np.arange(count)
    risks = rng.uniform(0.05, 0.1) + np.where(index < best, 0.1, 0.001) * (best - index)
    capacities = np.cumsum(rng.integers(2, 6, count))
    return np.round(risks, 3), capacities, int(rng.integers(2000, 6000)), some_eta(rng)


def lowest_inside(rng: Rng) -> Inputs:
    for count in (3, 4, 5, 6, 7, 8):
        yield nested(rng, count, int(rng.integers(1, min(count - 1, 5))))


def lowest_at_an_end(rng: Rng) -> Inputs:
    for count, best in ((1, 0), (4, 0), (4, 3)):
        yield nested(rng, count, best)
    risks, capacities, _, eta = nested(rng, 3, 2)
    yield risks + 0.3, capacities + 20, 40, eta


CHOOSE_BY_BOUND = Exercise(
    "choose_by_bound",
    points=3,
    parts=["best", "bounds"],
    aspects=[
        Aspect("values", 0.8, lowest_inside),
        Aspect(
            "edge cases",
            0.2,
            lowest_at_an_end,
            "It fails when the first or the last family is best, or every bound is above 1.",
        ),
    ],
    hints=[
        "Compute one bound for each family with your `vc_confidence`, then find the lowest.",
        "S is the length of `risks`. `np.argmin` gives the place of the lowest entry, and "
        "`np.min` its value.",
        "$B_s$ is $\\hat R_s$ plus the VC confidence for $h_s$, $m$ and $\\eta/S$. Return "
        "$\\arg\\min_s B_s$ first, and then all the $B_s$.",
    ],
    mistakes=[
        Mistake(
            "These are the bounds for the whole of eta each. All S must hold at once.",
            swap={" / len(risks)": ""},
        ),
        Mistake(
            "Your `best` has the lowest training error, but not the lowest bound.",
            swap={"argmin(bounds)": "argmin(risks)"},
        ),
    ],
    right=[
        """
        bounds = []
        for risk, h in zip(risks, capacities):
            bounds.append(risk + vc_confidence(h, m, eta / len(capacities)))
        return bounds.index(min(bounds)), bounds
        """,
        """
        h = capacities
        B = risks + np.sqrt((h * np.log(2 * m / h) + h + np.log(4 * h.size / eta)) / m)
        return [int(B.argsort()[0]), B]
        """,
        """
        S = len(risks)
        bound = lambda s: risks[s] + vc_confidence(capacities[s], m, eta / S)
        print(S, "families")
        return min(range(S), key=bound), tuple(map(bound, range(S)))
        """,
    ],
)


def slab(
    rng: Rng, m: int, n: int, low: float, high: float
) -> tuple[np.ndarray, float, np.ndarray, np.ndarray]:
    """Separated, off-centre samples with r^2 / rho^2 in (low, high), clear of a whole number."""
    while True:
        w, centre, y = numbers(rng, n, scale=2), numbers(rng, n), labels(rng, m, (-1, 1))
        unit, X = w / np.linalg.norm(w), rng.normal(size=(m, n))
        X *= rng.uniform(0.3, 1.2, (m, 1)) * np.sqrt(high / n)
        X += np.outer(y * rng.permutation(np.linspace(1, 1.8, m)) - X @ unit, unit)
        scale = rng.uniform(1.5, 3)  # so that rho is not near 1
        X, b = np.round(scale * (X + centre), 2), round(float(-scale * w @ centre), 2)
        rho = np.min(y * (X @ w + b)) / np.linalg.norm(w)
        ratio = np.sum((X - X.mean(axis=0)) ** 2, axis=1).max() / rho**2
        if low < ratio < high and 0.1 < ratio % 1 < 0.45 and abs(b) > 1:
            return w, b, X, y


def wide_margins(rng: Rng) -> Inputs:
    yield slab(rng, 3, 7, 3, 6)
    for index in range(11):
        low = 4 + 2 * index
        yield slab(rng, 4 + index % 4, 36 + index, low, low + 6)


def narrow_margins(rng: Rng) -> Inputs:
    for m, n in ((5, 2), (8, 3), (4, 6), (9, 4)):
        yield slab(rng, m, n, 15, 40)


MARGIN_CAPACITY = Exercise(
    "margin_capacity",
    points=3,
    aspects=[
        Aspect("wide margins", 0.75, wide_margins),
        Aspect("narrow margins", 0.25, narrow_margins, "It fails on narrow margins."),
    ],
    hints=[
        "Find r and rho first. Each is the largest or the smallest of m distances.",
        "The mean sample has n entries, so average along axis 0. Each distance from it belongs to "
        "a row, so take norms along axis 1. A score becomes a distance when divided by $\\|w\\|$.",
        "Round $r^2/\\rho^2$ up (`math.ceil`), take the smaller of that and $n$, and only then add 1.",
    ],
    mistakes=[
        Mistake(
            "Your result is what comes of the margin's whole width. Here rho is half of that.",
            swap={"rho = ": "rho = 2 * "},
        ),
        Mistake(
            "For narrow margins your result passes n + 1, which no family of hyperplanes can.",
            swap={"len(w)": "math.inf"},
            keeps=0.75,
        ),
    ],
    right=[
        """
        centre = sum(X) / len(X)
        r2 = max(sum((x - centre) ** 2) for x in X)
        rho2 = min((x @ w + b) ** 2 for x in X) / (w @ w)
        return int(min(np.ceil(r2 / rho2) + 1, X.shape[1] + 1))
        """,
        """
        canonical = w / np.abs(X @ w + b).min()
        r2 = np.square(X - np.mean(X, 0)).sum(1).max()
        return np.minimum(np.ceil(r2 * canonical @ canonical), w.size) + 1
        """,
        """
        from scipy.spatial.distance import cdist
        r = cdist(X, X.mean(axis=0, keepdims=True)).max()
        rho = min(y * (X.dot(w) + b)) / math.hypot(*w)
        h = 1
        while h <= len(w) and (h - 1) * rho**2 < r**2:
            h += 1
        print(r, rho)
        return h
        """,
    ],
)

EXERCISES = [
    EMPIRICAL_RISK,
    HOEFFDING_CONFIDENCE,
    IS_SEPARABLE,
    SHATTERS,
    COVER_FRACTION,
    VC_CONFIDENCE,
    CHOOSE_BY_BOUND,
    MARGIN_CAPACITY,
    *OWN_PROBLEM,
]
