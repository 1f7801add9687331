"""Points, inputs, hints and known mistakes for 08_risk_and_capacity."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.rubric import (
    Aspect,
    Clue,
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


def as_signs(args: dict[str, Any]) -> dict[str, Any]:
    """The same hits and misses, with labels of -1 and +1."""
    if args["loss"] == "squared":
        return {}
    y = np.resize([1, -1], len(args["y"]))
    return {"y": y, "predictions": np.where(args["predictions"] == args["y"], y, -y)}


EMPIRICAL_RISK = Exercise(
    "empirical_risk",
    points=2,
    aspects=[
        Aspect("values", 0.8, predictions_and_truth),
        Aspect(
            "edge cases",
            0.2,
            perfect_hopeless_or_single,
            "It is right on ordinary data, but not when all the predictions are right, all are "
            "wrong, or there is only one.",
        ),
    ],
    hints=[
        "Choose the formula with an `if` on `loss`. Find the m losses, then take their mean.",
        "Comparing two arrays gives True and False, which count as 1 and 0.",
        "The 0/1 risk is the share of samples with $f(x_i) \\ne y_i$. The squared risk is "
        "$\\frac{1}{m}\\sum_i (f(x_i) - y_i)^2$, with no factor of 1/2.",
    ],
    probes=[
        Clue(
            "Under 0/1 loss it is right when the labels are -1 and +1. But they may "
            "be any numbers: ask whether the two differ.",
            as_signs,
        ),
        Clue(
            "The squared loss is right, so the fault is in the 0/1 loss.",
            lambda args: {"loss": "squared"},
        ),
        Clue(
            "The 0/1 loss is right, so the fault is in the squared loss.",
            lambda args: {
                "loss": "zero_one",
                "predictions": np.round(args["predictions"] / 2 + 0.1),
                "y": np.round(args["y"] / 2 + 0.1),
            },
        ),
    ],
    mistakes=[
        Mistake("You sum the losses. A risk is their mean: divide by m.", swap={"mean": "sum"}),
        Mistake(
            "Under 0/1 loss you return the accuracy. The risk is the share that is wrong.",
            swap={"!=": "=="},
        ),
        Mistake(
            "Under 0/1 loss you return the number of mistakes. Divide it by m.",
            swap={"mean(predictions !=": "sum(predictions !="},
        ),
        Mistake(
            "Your squared risk is half what it should be. There is no 1/2 in this definition.",
            swap={"** 2)": "** 2) / 2"},
        ),
        Mistake(
            "You square the mean difference, so errors of opposite signs cancel. Square first.",
            swap={"((predictions - y) ** 2)": "(predictions - y) ** 2"},
        ),
        Mistake(
            "You return the root of the squared risk. Leave it squared.",
            swap={"** 2)": "** 2) ** 0.5"},
        ),
        Mistake(
            "Under 0/1 loss, your cost grows with the distance between the labels. Every mistake "
            "should cost 1.",
            swap={"predictions != y": "abs(predictions - y)"},
        ),
        Mistake(
            "Under 0/1 loss you count only opposite signs. The labels need not be -1 and +1: ask "
            "whether they differ.",
            swap={"predictions != y": "predictions * y < 0"},
        ),
        Mistake(
            'You return the squared risk for both losses. The other is spelt "zero_one".',
            swap={"zero_one": "0/1"},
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
            "It is right on ordinary inputs, but not for one classifier or very few samples. The "
            "same formula holds there, even if it gives more than 1.",
        ),
    ],
    hints=[
        "Return only the root, not the whole bound. `np.log` is the natural logarithm.",
        "Since eta is below 1, its logarithm is negative, and subtracting it makes the term larger.",
        "$t = \\sqrt{\\log(N/\\eta) / (2m)}$. The whole of $2m$ divides, so it needs brackets.",
    ],
    probes=[
        Clue(
            "It is right when `count` is 1, so the fault is in the term log N.",
            lambda args: {"count": 1},
        ),
        Clue(
            "It is right when `eta` is 1, so the fault is in the term log eta.",
            lambda args: {"eta": 1.0},
        ),
        Clue("It is right when `m` is 1, so m enters wrongly.", lambda args: {"m": 1}),
    ],
    mistakes=[
        Mistake("You return the square of the term. Take the root.", swap={"np.sqrt": ""}),
        Mistake("You divide by m where the formula has 2m.", swap={"(2 * m)": "m"}),
        Mistake(
            "Under the root you multiply by m. `/ 2 * m` divides by 2 only: bracket the 2m.",
            swap={"(2 * m)": "2 * m"},
        ),
        Mistake("You add log eta. It is subtracted.", swap={") - np": ") + np"}),
        Mistake(
            "You use N where the formula has log N.",
            swap={"np.log(count)": "count"},
        ),
        Mistake(
            "You use 1 - eta. `eta` is already the probability of failure.",
            swap={"log(eta)": "log(1 - eta)"},
        ),
        Mistake("Your logarithms are to base 10. Use `np.log`.", swap={"log": "log10"}),
        Mistake(
            "This is the two-sided term, with 2N for N. We bound the gap in one direction only.",
            swap={"log(count)": "log(2 * count)"},
        ),
        Mistake(
            "Only log eta is divided by 2m. Bracket the whole numerator.",
            "return np.sqrt(np.log(count) - np.log(eta) / (2 * m))",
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
    """A wrong False and a wrong True have different causes, so each gets its own complaint."""
    return lambda _, truth: portable(
        verdict_is, truth=bool(truth), otherwise=missed if truth else invented
    )


IS_SEPARABLE = Exercise(
    "is_separable",
    points=4,
    accept=by_direction(
        missed="You say False for points that a hyperplane separates, so your program asks too "
        "much or its status is misread. Every unknown, the bias too, may have either sign, the "
        "cost is 0, and row i is -y_i (1, x_i).",
        invented="You say True for points that no hyperplane separates, so your program asks too "
        "little or its status is misread. Every sample needs a row, -y_i (1, x_i), with -1 on the "
        "right-hand side.",
    ),
    aspects=[
        Aspect("values", 0.7, labelled_points),
        Aspect(
            "edge cases",
            0.15,
            awkward_points,
            "It is right on ordinary data, but not with one class (always separable), more "
            "features than samples, or one point that has both labels (never separable).",
        ),
        Aspect(
            "narrow gaps",
            0.15,
            narrow_gaps,
            "It is right until the classes nearly touch, or only just overlap.",
        ),
    ],
    hints=[
        "There are n + 1 unknowns and m inequalities, so A is (m, n + 1). The cost is n + 1 zeros.",
        "Multiply $y_i (b + w^\\top x_i) \\ge 1$ by $-1$, and read off what multiplies $b$ and "
        "each $w_j$. Remember that all of these unknowns may be negative.",
        "Row $i$ of $A$ is $-y_i\\,(1, x_{i1}, \\dots, x_{in})$, and every entry of $u$ is $-1$. "
        "The points are separable when the status is 0.",
    ],
    mistakes=[
        Mistake(
            "You find only hyperplanes with no negative weight or bias. That is `linprog`'s "
            "default: pass `bounds=(None, None)`.",
            swap={", bounds=(None, None)": ""},
        ),
        Mistake(
            "You find only hyperplanes through the origin. The bias is an unknown too, and needs "
            "a column of its own.",
            swap={"add_ones(X)": "X"},
        ),
        Mistake(
            "You call everything separable. Does w = 0 satisfy your inequalities? It does if their "
            "right-hand side is 0 or +1 in place of -1, or if the bias is not multiplied by the label.",
            swap={"-np.ones": "np.zeros"},
        ),
        Mistake(
            "You call nothing separable. Success is a `status` of 0. The cost `fun` is no guide: "
            "it is 0 whenever there is a solution.",
            swap={"result.status == 0": "bool(result.fun)"},
        ),
        Mistake(
            "Your verdicts are the wrong way round. A `status` of 0 means that a hyperplane was found.",
            swap={"== 0": "!= 0"},
        ),
        Mistake(
            "You return the status code. Turn it into True or False.",
            swap={" == 0": ""},
        ),
        Mistake(
            "You return the solver's whole result. Look at its `status`, and return True or False.",
            swap={".status == 0": ""},
        ),
        Mistake(
            "You say True only when every score can equal its label exactly. The constraints are "
            "inequalities: `A_ub` and `b_ub`, not `A_eq` and `b_eq`.",
            swap={"_ub": "_eq"},
        ),
        Mistake(
            "Two shapes do not fit. To multiply each row of a matrix by its label, make y a column "
            "with `y[:, None]`.",
            swap={"y[:, None]": "y"},
            sign=r"could not be broadcast.* in .*\by\b",
        ),
        Mistake(
            "`linprog` needs one entry of the cost for each column of A: n weights and the bias.",
            swap={"A.shape[1]": "X.shape[1]"},
            sign=r"Invalid input for linprog: A_ub must have",
        ),
        Mistake(
            "You miss hyperplanes when the gap is narrow. Those need very large weights, so put no "
            "limit on the unknowns, or on the search.",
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


EVERY_VERDICT = (
    "verdicts = [is_separable(X, np.array(y)) for y in itertools.product([-1, 1], repeat=len(X))]\n"
)

SHATTERS = Exercise(
    "shatters",
    points=3,
    accept=by_direction(
        missed="You say False for points of which every labelling is separable. Look at the "
        "labellings (m labels, each -1 or +1), and at how their verdicts are combined.",
        invented="You say True for points that have a labelling that is not separable. That one "
        "is never tried, or its verdict is lost: a single failure must make the result False.",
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
            "You call every set shattered. One separable labelling is not enough: all must be. "
            "Is each one tried, and does a single failure make the result False?",
            swap={"\nreturn True": "\n    return True", "[-1, 1]": "[1, -1]"},
        ),
        Mistake(
            "You call no set shattered. Are your labels -1 and +1? A label of 0 can never be on "
            "its correct side.",
            EVERY_VERDICT + "return all(verdicts)",
            swap={"[-1, 1]": "[0, 1]"},
        ),
        Mistake(
            "Your verdicts are the wrong way round. Shattered means that no labelling fails.",
            EVERY_VERDICT + "return not all(verdicts)",
        ),
        Mistake(
            "You return the number of separable labellings. Say whether that is all of them.",
            EVERY_VERDICT + "return sum(verdicts)",
        ),
        Mistake(
            "You say True whenever m <= n + 1. Where the points lie matters too: three in a row "
            "are not shattered in any dimension.",
            "return len(X) <= X.shape[1] + 1",
        ),
        Mistake(
            "You say True for any three points or fewer. The verdict depends on the dimension, "
            "and on where the points lie.",
            "return len(X) <= 3",
        ),
        Mistake(
            "You call four corners of a quadrilateral shattered. Do you try the labellings with "
            "two points in each class?",
            "return all(is_separable(X, 2 * row - 1) for row in np.eye(len(X)))",
        ),
        Mistake(
            "A labelling is still a tuple where an array is needed. Convert it with `np.array`.",
            swap={"np.array([1, *rest])": "(1, *rest)"},
            sign=r"tuple indices must be|bad operand type for unary -: 'tuple'|'tuple' object has no",
        ),
    ],
    right=[
        EVERY_VERDICT + "print(verdicts)\nreturn sum(verdicts) == 2 ** len(X)",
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
        Aspect(
            "few points",
            0.1,
            few_points,
            "It is right for many points, but not near or below m = n + 1. Up to there it is 1.",
        ),
        Aspect(
            "many points",
            0.2,
            many_points,
            "It is right until m gets large. Keep the count and the power of 2 as Python integers, "
            "and divide once, at the end.",
        ),
    ],
    hints=[
        "Count the separable labellings, then divide by the number of all labellings. Test "
        "yourself on the square: 14 of 16.",
        "The sum has n + 1 terms, and `range(n)` stops one short. Python's `sum`, `**` and `/` "
        "cope with integers of any size.",
        "The fraction is $2^{1-m}\\left[\\binom{m-1}{0} + \\dots + \\binom{m-1}{n}\\right]$. "
        "Divide by $2^{m-1}$, since $2^{1-m}$ is a float and rounds to 0 for a large $m$.",
    ],
    probes=[
        Clue(
            "It is right when n is as large as m, where every labelling is separable. Look at "
            "which terms are in the sum, and at any special case.",
            lambda args: {"n": args["m"]},
        ),
    ],
    mistakes=[
        Mistake(
            "Your sum stops at k = n - 1, which counts hyperplanes through the origin. Include k = n.",
            swap={"n + 1": "n"},
        ),
        Mistake("Your sum runs to k = n + 1. It ends at k = n.", swap={"n + 1": "n + 2"}),
        Mistake("Your sum lacks the term k = 0.", swap={"range(": "range(1, "}),
        Mistake(
            "Your binomial coefficients choose from m. Choose from m - 1.", swap={"m - 1": "m"}
        ),
        Mistake(
            "Your fraction is half what it should be: D has a 2 in front.", swap={"2 * s": "s"}
        ),
        Mistake("You return the count D. Divide it by the 2^m labellings.", swap={" / 2**m": ""}),
        Mistake("You divide by 2^n. There are 2^m labellings.", swap={"2**m": "2**n"}),
        Mistake(
            "You divide by m squared. There are 2^m labellings.",
            swap={"2**m": "m**2"},
        ),
        Mistake(
            "It is right until m gets large. Then a huge integer is turned into a float, which "
            "overflows. Keep both counts as Python integers, and divide once, at the end.",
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
        Aspect(
            "edge cases",
            0.2,
            tiny_or_vacuous,
            "It is right on ordinary inputs, but not when h is 1, close to m, or in the thousands.",
        ),
    ],
    hints=[
        "Work in steps: the term with h, the term with eta, the division by m, the root.",
        "The 1 is added after the logarithm has been taken, and h multiplies both. The term with "
        "eta is not multiplied by h.",
        "The numerator is $h \\log(2m/h) + h + \\log(4/\\eta)$. Divide all of it by $m$, then take "
        "the root.",
    ],
    probes=[
        Clue(
            "The term with h is right, so the fault is in the term -log(eta / 4).",
            lambda args: {"eta": 4.0},
        ),
        Clue(
            "It is right when 2m / h is 1, so the fault is in the term log(2m / h).",
            lambda args: {"h": 2 * args["m"]},
        ),
        Clue(
            "It is right when `h` is 1, so look at where h multiplies and divides.",
            lambda args: {"h": 1},
        ),
        Clue(
            "It is right when `m` and `h` are 1, so look at where m enters: once in the "
            "logarithm, and once under the whole numerator, inside the root.",
            lambda args: {"h": 1, "m": 1},
        ),
    ],
    mistakes=[
        Mistake("You return the square of the term. Take the root.", swap={"np.sqrt": ""}),
        Mistake("Your logarithms are to base 10. Use `np.log`.", swap={"log": "log10"}),
        Mistake("Your logarithms are to base 2. Use `np.log`.", swap={"log": "log2"}),
        Mistake(
            "The 1 is inside the logarithm. Add it afterwards.", swap={"/ h) + 1)": "/ h + 1))"}
        ),
        Mistake(
            "h multiplies only the logarithm. It multiplies the 1 as well.",
            swap={"(np.log(2 * m / h) + 1)": "np.log(2 * m / h) + 1"},
        ),
        Mistake("You have log(m / h). The two samples make it log(2m / h).", swap={"2 * m": "m"}),
        Mistake("You add log(eta / 4). It is subtracted.", swap={") - np": ") + np"}),
        Mistake(
            "You use 1 - eta. `eta` is already the probability of failure.",
            swap={"eta / 4": "(1 - eta) / 4"},
        ),
        Mistake(
            "You have e = 2.718... where `eta`, the probability of failure, belongs.",
            swap={"eta / 4": "np.e / 4"},
        ),
        Mistake(
            "You divide by 2m, as in section 2. Here it is m.", swap={") / m)": ") / (2 * m))"}
        ),
        Mistake(
            "You cap the term at 1. Return it as it is, even where it says nothing.",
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
            "It is right on ordinary inputs, but not with one family, when the first or the last "
            "is best, or when every bound is above 1.",
        ),
    ],
    hints=[
        "Compute one bound for each family with your `vc_confidence`, then find the lowest.",
        "S is the length of `risks`. `np.argmin` gives the place of the lowest entry, and "
        "`np.min` its value.",
        "$B_s$ is $\\hat R_s$ plus the VC confidence for $h_s$, $m$ and $\\eta/S$. Return "
        "$\\arg\\min_s B_s$ first, and then all the $B_s$.",
    ],
    probes=[
        Clue(
            "It is right for a single family, so look at how S enters and how the best is picked.",
            lambda args: {"risks": args["risks"][:1], "capacities": args["capacities"][:1]},
        ),
        Clue(
            "It is right when every training error is 0, so look at how `risks` enters.",
            lambda args: {"risks": 0 * args["risks"]},
        ),
    ],
    mistakes=[
        Mistake(
            "Each of your bounds uses the whole of eta. Share it out: eta / S for each.",
            swap={" / len(risks)": ""},
        ),
        Mistake("You multiply eta by S. Divide it.", swap={"eta /": "eta *"}),
        Mistake(
            "You divide eta by m. Divide it by the number of families.", swap={"len(risks)": "m"}
        ),
        Mistake("You choose the highest bound. Choose the lowest.", swap={"argmin": "argmax"}),
        Mistake(
            "Your bounds are right, but you choose the last family, which has the lowest training "
            "error. Choose the lowest bound.",
            swap={"argmin(bounds)": "argmin(risks)"},
        ),
        Mistake(
            "`best` is the value of the lowest bound. Return its index.", swap={"argmin": "min"}
        ),
        Mistake(
            "`best` is the VC dimension of the best family. Return its index.",
            swap={"np.argmin(bounds)": "capacities[np.argmin(bounds)]"},
        ),
        Mistake(
            "Your bounds are the confidence terms alone. Add the training errors.",
            swap={"risks + ": ""},
        ),
        Mistake(
            "You subtract the confidence terms. The bound adds them.", swap={"risks +": "risks -"}
        ),
        Mistake(
            "You add 1 to each capacity. They are VC dimensions already.",
            swap={"(h, m": "(h + 1, m"},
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


def distances(args: dict[str, Any]) -> np.ndarray:
    return args["y"] * (args["X"] @ args["w"] + args["b"]) / np.linalg.norm(args["w"])


def at_heights(args: dict[str, Any], heights: np.ndarray) -> np.ndarray:
    """The samples, moved along w to these signed distances from the hyperplane."""
    unit = args["w"] / np.linalg.norm(args["w"])
    return args["X"] + np.outer(heights - args["y"] * distances(args), unit)


def in_units_of(args: dict[str, Any], length: float) -> dict[str, Any]:
    return {"X": args["X"] / length, "b": float(args["b"] / length)}


MARGIN_CAPACITY = Exercise(
    "margin_capacity",
    points=3,
    aspects=[
        Aspect("wide margins", 0.75, wide_margins),
        Aspect(
            "narrow margins",
            0.25,
            narrow_margins,
            "It is right for wide margins. For narrow ones, the limit of n + 1 takes over.",
        ),
    ],
    hints=[
        "Find r and rho first. Each is the largest or the smallest of m distances.",
        "The mean sample has n entries, so average along axis 0. Each distance from it belongs to "
        "a row, so take norms along axis 1. A score becomes a distance when divided by $\\|w\\|$.",
        "Round $r^2/\\rho^2$ up (`math.ceil`), take the smaller of that and $n$, and only then add 1.",
    ],
    probes=[
        Clue(
            "It is right when w has length 1, so look at how you divide by the norm of w.",
            lambda args: {name: args[name] / np.linalg.norm(args["w"]) for name in ("w", "b")},
        ),
        Clue(
            "It is right when the samples have mean 0, so look at the centre of your ball.",
            lambda args: {
                "X": args["X"] - args["X"].mean(axis=0),
                "b": float(args["b"] + args["X"].mean(axis=0) @ args["w"]),
            },
        ),
        Clue(
            "It is right when `b` is 0, so the bias is mishandled.",
            lambda args: {
                "X": args["X"] + args["b"] * args["w"] / (args["w"] @ args["w"]),
                "b": 0.0,
            },
        ),
        Clue(
            "It is right when every label is +1, so look at how the labels enter rho.",
            lambda args: {"X": at_heights(args, distances(args)), "y": np.ones_like(args["y"])},
        ),
        Clue(
            "It is right when all the samples are equally far from the hyperplane, so look at "
            "which sample gives rho.",
            lambda args: {"X": at_heights(args, args["y"] * distances(args).min())},
        ),
        Clue(
            "It is right when rho is 1, so look at how rho enters the ratio: divide by its square.",
            lambda args: in_units_of(args, distances(args).min()),
        ),
        Clue(
            "It is right when r is 1, so look at how r enters the ratio: square it exactly once.",
            lambda args: in_units_of(
                args, np.linalg.norm(args["X"] - args["X"].mean(axis=0), axis=1).max()
            ),
        ),
    ],
    mistakes=[
        Mistake(
            "Your radius is the norm of all the deviations together. Take one norm for each "
            "sample, with `axis=1`, and then the largest.",
            swap={", axis=1": ""},
        ),
        Mistake(
            "Your radius is the largest norm of a column. Each sample is a row: use `axis=1`.",
            swap={"axis=1": "axis=0"},
        ),
        Mistake(
            "Your result is 1 too small. Round the ratio up, not down or to the nearest, and add "
            "1 at the end.",
            swap={"ceil": "floor"},
        ),
        Mistake("The ratio is not rounded. Round it up.", swap={"math.ceil": ""}),
        Mistake("You use r / rho. The bound has its square.", swap={" ** 2": ""}),
        Mistake(
            "You get 2 every time, so your ratio is below 1. Is it upside down, or is rho a score "
            "that has not been divided by the norm of w?",
            swap={"radius / rho": "rho / radius"},
        ),
        Mistake(
            "You get n + 1 every time, though these margins are wide. Either you take the larger of "
            "the two limits, or your ratio is too large: r is the largest distance from the mean, "
            "and rho the least from the hyperplane, whose w need not be canonical.",
            swap={"return min": "return max"},
        ),
        Mistake(
            "Your rho is the whole width of the margin. It is the distance to the nearest sample, "
            "half of that.",
            swap={"rho = ": "rho = 2 * "},
        ),
        Mistake(
            "Your radius is the mean distance from the centre. The ball must hold every sample.",
            swap={"np.max": "np.mean"},
        ),
        Mistake(
            "Your rho is the distance to the farthest sample. Use the nearest.",
            swap={"np.min": "np.max"},
        ),
        Mistake(
            "You limit the ratio by the number of samples. The limit is n, the number of features.",
            swap={"len(w)": "len(X)"},
        ),
        Mistake(
            "For narrow margins your result passes n + 1, which no family of hyperplanes can. Take "
            "the smaller of the rounded ratio and n.",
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
]
