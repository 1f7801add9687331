"""Points, inputs, hints and known mistakes for 05_kernel_svm."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from _own_kernel import OWN_PROBLEM

from autograder.rubric import (
    Aspect,
    Exercise,
    Inputs,
    Mistake,
    Rng,
    Term,
    labels,
    numbers,
    portable,
    sizes,
)
from lecture_lib.judge.records import Portable

COSTS = (0.4, 2.5, 0.7, 1.6, 3.0, 0.5)


def signs(rng: Rng, m: int) -> np.ndarray:
    return labels(rng, m, (1, -1))


def multipliers(rng: Rng, m: int) -> np.ndarray:
    """Distinct and positive, so never balanced by symmetry, with a zero in the larger cases."""
    alpha = np.round(np.linspace(0.3, 1.7, m) + rng.uniform(0, 0.05, m), 2)
    alpha[0] *= m < 4
    return rng.permutation(alpha)


@dataclass
class Planted:
    """A problem made to fit chosen multipliers, so that its cases are there on every seed."""

    alpha: np.ndarray
    y: np.ndarray
    C: float
    b: float
    margins: np.ndarray  # label times score

    def build(self, rng: Rng) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`alpha, K, y`, shuffled. A BFGS update keeps K definite and gives it the wanted scores."""
        order = rng.permutation(len(self.y))
        signed, scores = (self.alpha * self.y)[order], (self.y * self.margins - self.b)[order]
        features = numbers(rng, len(order), 3)
        K = (features @ features.T / 3 + np.eye(len(order))) / self.alpha.max()
        old = K @ signed
        K += np.outer(scores, scores) / (scores @ signed) - np.outer(old, old) / (old @ signed)
        return self.alpha[order], K, self.y[order]

    def rounded(self, rng: Rng) -> "Planted":
        """As a solver would leave it: just short of each bound."""
        error = rng.uniform(1e-11, 1e-10, len(self.y))
        return replace(self, alpha=np.clip(self.alpha, error, self.C - error))


def solved(rng: Rng, index: int, free: bool = True) -> Planted:
    """Samples 0 and 1 are at C, 2 and 3 at 0, one of each class. With `free`, 4 is at C too, and 5
    and 6 are free. Over four indices, each class is the larger one with each sign of the bias."""
    C, share = COSTS[index % len(COSTS)], round(rng.uniform(0.25, 0.4), 2)
    rows = [(1, 1.0), (-1, 1.0), (1, 0.0), (-1, 0.0)]
    rows += [(1, 1.0), (-1, share), (-1, 1 - share)] if free else [(1, 1.0), (-1, 1.0)]
    rows += [(-1, 0.0), (-1, 0.0), (1, share / 2), (-1, share / 2)][
        : (0, 1, 4)[index % 3] if free else 1 + index % 2
    ]
    y, fraction = np.array(rows).T
    inside, outside = rng.uniform(0.2, 0.5, len(y)), rng.uniform(1.5, 2.5, len(y))
    margins = np.select([fraction == 1, fraction == 0], [inside, outside], 1.0)
    margins[0] = -0.2
    b = round(rng.uniform(0.5, 0.9), 2) * (-1) ** (index // 2)
    return Planted(fraction * C, y.astype(int) * (-1) ** index, C, b, margins)


def on_a_line(rng: Rng, C: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """`alpha, K, y, C` of three separable numbers, to be worked by hand. C must be above 2."""
    x = np.round(rng.uniform(0.6, 1.4), 1) + np.array([0, 1, 3])
    return np.array([2.0, 2, 0]), np.outer(x, x), np.array([-1, 1, 1]), C


def dual_points(rng: Rng) -> Inputs:
    for m, n in sizes(rng, 5):
        X = numbers(rng, m, n)
        yield multipliers(rng, m), np.round(X @ X.T, 4), signs(rng, m)


def without_gram(args: dict[str, Any]) -> dict[str, Any]:
    return {"K": 0 * args["K"]}


DUAL_OBJECTIVE = Exercise(
    "dual_objective",
    points=2,
    aspects=[Aspect("values", 1.0, dual_points)],
    hints=[
        "There are two terms: a plain sum of the multipliers, and a double sum over all pairs.",
        "In the double sum each multiplier always comes with its own label. Form those m "
        "products first.",
        "With $u_i = \\alpha_i y_i$, the double sum is $u^\\top K u$, and "
        "$D = \\sum_i \\alpha_i - \\frac12 u^\\top K u$.",
    ],
    probes=[Term("the double sum", "the sum of the multipliers", without_gram)],
    mistakes=[
        Mistake(
            "Your result is -D. Here it is D itself, the quantity to be maximised.",
            "return (alpha * y) @ K @ (alpha * y) / 2 - np.sum(alpha)",
        ),
        Mistake(
            "Your result is what comes of alpha_j y_j twice in each pair, with no alpha_i y_i.",
            swap={"signed @ K @ signed": "np.sum(signed * K * signed)"},
        ),
    ],
    right=[
        "return float(alpha.sum() - 0.5 * np.sum(np.outer(alpha, alpha) * np.outer(y, y) * K))",
        """
        total = 0
        for i in range(len(y)):
            total += alpha[i]
            for j in range(len(y)):
                total -= 0.5 * alpha[i] * alpha[j] * y[i] * y[j] * K[i][j]
        return total
        """,
        "return sum(alpha) - np.einsum('i,j,i,j,ij', alpha, alpha, y, y, K) / 2",
    ],
)

DUAL_GRADIENT = Exercise(
    "dual_gradient",
    points=2,
    gradient_of="dual_objective",
    aspects=[Aspect("values", 1.0, dual_points)],
    hints=[
        "The plain sum has the slope 1. In the double sum, the two positions of $\\alpha_i$ "
        "contribute equally, which cancels the half.",
        "What is left of the double sum is one sum over $j$, and a matrix product gives all m of "
        "those. The labels appear twice: $y_j$ inside the sum, and $y_i$ outside it.",
        "With $u_j = \\alpha_j y_j$, entry $i$ of the gradient is $1 - y_i (Ku)_i$.",
    ],
    probes=[Term("the term with K", "the constant term", without_gram)],
    mistakes=[
        Mistake("Your result is the gradient of -D.", "return y * (K @ (alpha * y)) - 1"),
        Mistake(
            "Your term with K is half its size. Each multiplier appears twice in the double sum.",
            swap={"y))": "y)) / 2"},
        ),
    ],
    right=[
        "return np.ones(len(y)) - (np.outer(y, y) * K).dot(alpha)",
        "return [1 - y[i] * sum(a * t * k for a, t, k in zip(alpha, y, K[i])) for i in range(len(y))]",
        "return y * (y - np.sum(K * alpha * y, axis=1))",
    ],
)


def near_the_summit(
    alpha: np.ndarray,
    *,
    y: np.ndarray,
    C: float,
    summit: np.ndarray,
    tilt: np.ndarray,
    bend: np.ndarray,
    height: float,
) -> str | None:
    if alpha.size != y.size:
        return "The result should hold one multiplier for each sample."
    alpha, allowed = alpha.ravel(), 1e-5 * summit.max()
    if alpha.min() < -allowed:
        return "Some multipliers are negative, which is outside the box."
    if alpha.max() > C + allowed:
        return "Some multipliers are above C, which is outside the box."
    if abs(alpha @ y) > 10 * allowed:
        return "The multipliers are not balanced: the sum of alpha_i y_i is not 0."
    if alpha.max() <= allowed:
        return "Every multiplier is 0. That is feasible, but D is 0 there, short of its maximum."
    away = alpha - summit
    if np.sum((bend @ away) ** 2) - tilt @ away > 1e-3 * height:
        return "The multipliers are feasible, but their objective is short of the maximum."
    return None


def optimal(args: dict[str, Any], best: np.ndarray) -> Portable:
    """D is sent as its expansion about the optimum, since its formula is an exercise."""
    y = args["y"]
    Q = np.outer(y, y) * args["K"]
    values, vectors = np.linalg.eigh(Q)
    return portable(
        near_the_summit,
        y=y,
        C=args["C"],
        summit=best,
        tilt=1 - Q @ best,
        bend=(vectors * np.sqrt(np.maximum(values, 0) / 2)).T,
        height=float(best.sum() - best @ Q @ best / 2),
    )


def problems(rng: Rng) -> Inputs:
    yield on_a_line(rng, 5.0)[1:]
    for index in range(4):
        problem = solved(rng, index)
        yield *problem.build(rng)[1:], problem.C


def awkward_problems(rng: Rng) -> Inputs:
    """No free vector; a hard margin; every sample twice, so that the multipliers are not unique."""
    problem = solved(rng, 1, free=False)
    yield *problem.build(rng)[1:], problem.C
    yield on_a_line(rng, np.inf)[1:]
    _, K, y = solved(rng, 0).build(rng)
    yield np.tile(K, (2, 2)), np.tile(y, 2), COSTS[0] / 2


# Where a property decides, the tolerance serves only to recognise a mistake from another solver.
SOLVER_TOLERANCE = 5e-3

SOLVE_DUAL = Exercise(
    "solve_dual",
    points=3,
    accept=optimal,
    tolerance=SOLVER_TOLERANCE,
    aspects=[
        Aspect("feasible and optimal", 0.8, problems),
        Aspect(
            "edge cases",
            0.2,
            awkward_problems,
            "It is right on ordinary problems, but fails with at least one of these: `C = "
            "np.inf`, with repeated samples, or when every multiplier ends at 0 or C.",
        ),
    ],
    hints=[
        "Follow the example line by line. What are the function, its gradient, the bounds and "
        "the equation here? All zeros is a feasible start.",
        "To maximise a function, minimise its negative, and negate the gradient too. A `lambda` "
        "of alpha alone can pass K and y on.",
        "Minimise $-D(\\alpha)$ with gradient $-\\nabla D$, one pair of bounds $(0, C)$ for each "
        "sample, and the equation $y^\\top \\alpha = 0$. That sum is one number, and the "
        "constraint's type is `eq`. The solution is the result's `x`.",
    ],
    mistakes=[
        Mistake(
            "Your result is the maximum without the balance: the sum of alpha_i y_i must be 0.",
            swap={'{"type": "eq", "fun": lambda alpha: alpha @ y}': "()"},
        ),
        Mistake("Your result is the hard-margin solution.", swap={"(0, C)": "(0, None)"}),
    ],
    right=[
        """
        Q = np.outer(y, y) * K
        balance = [{"type": "eq", "fun": lambda a: np.sum(a * y), "jac": lambda a: y}]
        found = minimize(lambda a: a @ Q @ a / 2 - a.sum(), np.full(len(y), min(C, 1) / 2),
                         bounds=[(0, C) for _ in y], constraints=balance)
        print(found.message)
        return list(found.x)
        """,
        """
        from scipy.optimize import Bounds, LinearConstraint
        def both(a):
            return -dual_objective(a, K, y), -np.asarray(dual_gradient(a, K, y))
        a = minimize(both, np.zeros(len(y)), jac=True, method="SLSQP", bounds=Bounds(0, C),
                     constraints=LinearConstraint(y, 0, 0)).x
        return np.where(a < 1e-8, 0, a)
        """,
        """
        balance = {"type": "eq", "fun": lambda a: sum(value * label for value, label in zip(a, y))}
        return minimize(lambda a: -dual_objective(a, K, y), np.zeros(len(y)), method="SLSQP",
                        bounds=[(0, C)] * len(y), constraints=balance, tol=1e-9)["x"]
        """,
    ],
)


def weighted_samples(rng: Rng) -> Inputs:
    for m, n in sizes(rng, 5):
        yield multipliers(rng, m), numbers(rng, m, n), signs(rng, m)


PRIMAL_WEIGHTS = Exercise(
    "primal_weights",
    points=1,
    aspects=[Aspect("values", 1.0, weighted_samples)],
    hints=[
        "w is a weighted sum of the rows of X.",
        "Row i has the weight $\\alpha_i y_i$. Which product of (m, n) and (m,) gives (n,)?",
        "With $u_i = \\alpha_i y_i$, $w = X^\\top u$.",
    ],
    mistakes=[
        Mistake("Your result is what w would be if every label were +1.", "return X.T @ alpha"),
        Mistake("Your support vectors all count equally.", "return X.T @ ((alpha > 0) * y)"),
    ],
    right=[
        "return np.sum((alpha * y)[:, None] * X, axis=0)",
        "return list(sum(a * label * x for a, label, x in zip(alpha, y, X)))",
        "keep = alpha > 1e-6\nreturn (alpha[keep] * y[keep]).dot(X[keep])",
    ],
)


def solutions(rng: Rng) -> Inputs:
    yield on_a_line(rng, 5.0)
    for index in range(5):
        problem = solved(rng, index)
        yield *problem.build(rng), problem.C


def solutions_with_none_free(rng: Rng) -> Inputs:
    """Each kind of sample in turn is the highest floor and the lowest ceiling, close together."""
    for index, tight in enumerate([(0, 1), (2, 3), (0, 2), (1, 3), (0, 1), (2, 3)]):
        problem = solved(rng, index, free=False)
        for sample in tight:
            problem.margins[sample] = 1 + rng.uniform(0.01, 0.02) * (1 if sample > 1 else -1)
        # One far request, so that no average over the samples lands in the interval.
        problem.margins[-1] += 6
        problem.margins[4] -= 0.3
        yield *problem.build(rng), problem.C


def solutions_from_a_solver(rng: Rng) -> Inputs:
    yield on_a_line(rng, np.inf)
    for index in range(4):
        problem = solved(rng, index)
        problem.margins[2:4] = 1.5, 4  # so that their errors cannot cancel in a mean
        problem.margins[4] = 0.1
        yield *problem.rounded(rng).build(rng), problem.C


def between(b: np.ndarray, *, low: float, high: float) -> str | None:
    if b.size != 1:
        return "The bias is one number."
    if b.item() < low - 1e-6:
        return "Your bias is below the highest floor."
    if b.item() > high + 1e-6:
        return "Your bias is above the lowest ceiling."
    return None


def optimal_bias(args: dict[str, Any], _: np.ndarray) -> Any:
    """The KKT interval, or None if a free vector pins the bias and values can be compared."""
    alpha, y, C = args["alpha"], args["y"], args["C"]
    if np.any(np.minimum(alpha, C - alpha) > 1e-6):
        return None
    requests = y - args["K"] @ (alpha * y)
    floors = (y == 1) == (alpha < C / 2)
    return portable(between, low=float(requests[floors].max()), high=float(requests[~floors].min()))


INEXACT = (
    "It is right on exact multipliers, but fails with at least one of these: rounding "
    "errors or an infinite C."
)
MIDPOINT = "(r[floors].max() + r[~floors].min()) / 2"

SVM_BIAS = Exercise(
    "svm_bias",
    points=3,
    accept=optimal_bias,
    aspects=[
        Aspect("free support vectors", 0.5, solutions),
        Aspect(
            "no free support vector",
            0.3,
            solutions_with_none_free,
            "It fails when no support vector is free.",
        ),
        Aspect("a solver's output", 0.2, solutions_from_a_solver, INEXACT),
    ],
    hints=[
        "Compute all m requests first. Then make two boolean masks: above 0, and below C, each "
        "with a tolerance of 1e-6.",
        "The free vectors are in both masks. If there are none, every sample is either a floor or "
        "a ceiling, and its label decides which mask tells you.",
        "$r_i = y_i - \\sum_j \\alpha_j y_j K_{ij}$. The floors have $y_i = +1$ and "
        "$\\alpha_i < C$, or $y_i = -1$ and $\\alpha_i > 0$. With no free vector, return the "
        "midpoint of the largest $r_i$ among the floors and the smallest among the others.",
    ],
    mistakes=[
        Mistake(
            "Your result is the mean request of all the support vectors, free or not.",
            swap={"r[free]": "r[above_zero]"},
        ),
        Mistake(
            "With none free, your result is the mean request at C, which need not be optimal.",
            swap={MIDPOINT: "np.mean(r[above_zero])"},
            keeps=0.7,
        ),
    ],
    right=[
        """
        low, high = -np.inf, np.inf
        for i in range(len(y)):
            request = y[i] - sum(alpha[j] * y[j] * K[i, j] for j in range(len(y)))
            can_rise, can_fall = alpha[i] < C - 1e-6, alpha[i] > 1e-6
            if (y[i] > 0 and can_rise) or (y[i] < 0 and can_fall):
                low = max(low, request)
            if (y[i] < 0 and can_rise) or (y[i] > 0 and can_fall):
                high = min(high, request)
        return (low + high) / 2
        """,
        """
        r = y * dual_gradient(alpha, K, y)
        free = np.flatnonzero((alpha > 1e-8) & (alpha < C - 1e-8))
        return float(r[free[0]] if len(free) else r[(y > 0) == (alpha < 1e-8)].max())
        """,
        """
        scores = K @ (alpha * y)
        return min(y - scores, key=lambda b: np.maximum(0, 1 - y * (scores + b)).sum())
        """,
    ],
)


def new_samples(rng: Rng) -> Inputs:
    for m, count in sizes(rng, 5):
        yield multipliers(rng, m), numbers(rng, 1)[0], numbers(rng, count, m), signs(rng, m)


def one_or_as_many(rng: Rng) -> Inputs:
    for count in (1, 4):
        yield multipliers(rng, 4), numbers(rng, 1)[0], numbers(rng, count, 4), signs(rng, 4)


DECISION_FUNCTION = Exercise(
    "decision_function",
    points=1,
    aspects=[
        Aspect("values", 0.8, new_samples),
        Aspect(
            "one new sample, or m",
            0.2,
            one_or_as_many,
            "It is right except with one new sample, or as many new samples as training samples.",
        ),
    ],
    hints=[
        "Each row of `K_new` belongs to one new sample, and gives one score.",
        "A score is the dot product of that row with the m numbers $\\alpha_i y_i$, plus the bias.",
        "With $u_i = \\alpha_i y_i$, the scores are $K_{new}\\,u + b$.",
    ],
    probes=[Term("the bias term", "the sum over the training samples", lambda _: {"b": 0.0})],
    mistakes=[
        Mistake("Your scores count every label as +1.", swap={"(alpha * y)": "alpha"}),
        Mistake("Your result is the scores' signs.", "return np.sign(K_new @ (alpha * y) + b)"),
    ],
    right=[
        "return b + np.sum(K_new * alpha * y, axis=1)",
        "return [sum(a * t * k for a, t, k in zip(alpha, y, row)) + b for row in K_new]",
        "keep = alpha > 0\nreturn (alpha * y)[keep].dot(K_new.T[keep]) + b",
    ],
)


def spoilt(rng: Rng) -> Iterator[Planted]:
    """The worst sample is in turn at 0, free and too near, free and too far, and at C."""
    for index, (worst, direction) in enumerate([(2, -1), (5, -1), (6, 1), (1, 1), (3, -1), (4, 1)]):
        problem = solved(rng, index)
        problem.margins[5:7] += rng.uniform(0.03, 0.1, 2) * [1, -1]
        problem.margins[worst] = 1 + direction * round(rng.uniform(0.2, 0.45), 2)
        yield problem
    # Once, the fault outgrows every harmless distance from the margin.
    problem = solved(rng, 0)
    problem.margins[1] = round(rng.uniform(3, 4), 2)
    yield problem


def kkt_arguments(rng: Rng, problem: Planted) -> tuple[Any, ...]:
    alpha, K, y = problem.build(rng)
    return alpha, problem.b, K, y, problem.C


def near_solutions(rng: Rng) -> Inputs:
    alpha, K, y, C = on_a_line(rng, 5.0)
    yield alpha, round(-1 - 2 * np.sqrt(K[0, 0]) + rng.uniform(0.2, 0.6), 2), K, y, C
    for problem in spoilt(rng):
        yield kkt_arguments(rng, problem)


def nothing_to_report(rng: Rng) -> Inputs:
    for index in range(3):
        yield kkt_arguments(rng, solved(rng, index, free=index == 0))
    all_at_C = Planted(np.full(2, 0.5), np.array([1, -1]), 0.5, 0.1, rng.uniform(0.3, 0.7, 2))
    yield kkt_arguments(rng, all_at_C)


def near_solutions_from_a_solver(rng: Rng) -> Inputs:
    alpha, K, y, C = on_a_line(rng, np.inf)
    yield alpha, numbers(rng, 1)[0], K, y, C
    for problem in list(spoilt(rng))[:3]:
        yield kkt_arguments(rng, problem.rounded(rng))


WORST = "np.max(np.maximum(too_near, too_far))"

KKT_VIOLATION = Exercise(
    "kkt_violation",
    points=2,
    aspects=[
        Aspect("values", 0.7, near_solutions),
        Aspect(
            "at a solution",
            0.1,
            nothing_to_report,
            "It is right when a condition is broken, but should be 0 when none is.",
        ),
        Aspect("a solver's output", 0.2, near_solutions_from_a_solver, INEXACT),
    ],
    hints=[
        "Your `decision_function`, given K itself, scores the training samples.",
        "Compute $1 - y_i f(x_i)$ for every sample. Which samples may have it positive, and which "
        "may have it negative?",
        "A sample with $\\alpha_i < C$ is at fault by $1 - y_i f(x_i)$, and one with "
        "$\\alpha_i > 0$ by $y_i f(x_i) - 1$. Return the largest fault, or 0 if none is positive. "
        "Test the multipliers with a tolerance of 1e-6 at both ends.",
    ],
    mistakes=[
        Mistake(
            "Your result holds every sample to y f(x) = 1. That binds only the free vectors.",
            swap={WORST: "np.abs(shortfall).max()"},
        ),
        Mistake(
            "Your result is the largest slack. But a sample at C may have slack at no fault.",
            swap={WORST: "shortfall.max()"},
        ),
    ],
    right=[
        """
        worst = 0
        for i, a in enumerate(alpha):
            u = y[i] * (np.dot(alpha * y, K[i]) + b)
            if a <= 1e-6:
                worst = max(worst, 1 - u)
            elif a >= C - 1e-6:
                worst = max(worst, u - 1)
            else:
                worst = max(worst, abs(u - 1))
        return worst
        """,
        """
        g = dual_gradient(alpha, K, y) - b * y
        return float(max([0, *g[alpha < C - 1e-7], *-g[alpha > 1e-7]]))
        """,
        """
        u = y * (K @ (alpha * y) + b)
        lowest = np.where(np.isclose(alpha, C), -np.inf, 1)
        highest = np.where(np.isclose(alpha, 0), np.inf, 1)
        return np.abs(u - np.clip(u, lowest, highest)).max()
        """,
    ],
)


def points_in_the_plane(rng: Rng) -> Inputs:
    for m in (2, 4, 5, 7, 8):
        X = numbers(rng, m, 2)
        X[:2] = (np.abs(X[:2]) + [0, 1.4]) * [[1, 1], [-1, 1]]  # cross terms of both signs
        yield (X,)


def columns_in_order(features: np.ndarray) -> np.ndarray:
    features = np.asarray(features, dtype=float)
    return features[:, np.argsort(features[0])] if features.shape[1:] == (3,) else features


QUADRATIC_FEATURE_MAP = Exercise(
    "quadratic_feature_map",
    points=1,
    view=portable(columns_in_order),
    aspects=[Aspect("values", 1.0, points_in_the_plane)],
    hints=[
        "Take the two columns of X, and make three new ones from them.",
        "`np.column_stack` sets flat arrays side by side as columns.",
        "The columns are $x_1^2$, $\\sqrt2\\,x_1 x_2$ and $x_2^2$, where $x_1$ and $x_2$ are "
        "columns 0 and 1 of X.",
    ],
    mistakes=[
        Mistake("Your dot products have half the cross term.", swap={"np.sqrt(2) * ": ""}),
        Mistake("Your dot products have twice the cross term.", swap={"np.sqrt(2)": "2"}),
    ],
    right=[
        "return [[a * a, 2**0.5 * a * b, b * b] for a, b in X]",
        "return np.c_[X**2, np.sqrt(2) * X.prod(axis=1)]",
        "return X[:, [0, 0, 1]] * X[:, [0, 1, 1]] * np.sqrt([1, 2, 1])",
    ],
)


def two_sets(rng: Rng) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for rows, others, n in ((2, 3, 2), (5, 3, 4), (4, 6, 3), (7, 2, 5), (3, 5, 2)):
        yield numbers(rng, rows, n), numbers(rng, others, n)


def awkward_sets(rng: Rng) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    X = numbers(rng, 4, 3)
    yield X, X.copy()
    yield X, numbers(rng, 4, 3)
    yield numbers(rng, 1, 3), X
    yield numbers(rng, 3, 1), numbers(rng, 2, 1)


def polynomial_inputs(rng: Rng) -> Inputs:
    for sets, degree, c in zip(two_sets(rng), (2, 3, 2, 4, 5), (2.0, 0.5, 1.5, 3.0, 0.7)):
        yield *sets, degree, c


def awkward_polynomial_inputs(rng: Rng) -> Inputs:
    for sets, degree, c in zip(awkward_sets(rng), (8, 2, 1, 3), (1.0, 0.0, 0.0, 2.0)):
        yield *sets, degree, c


POLYNOMIAL_KERNEL = Exercise(
    "polynomial_kernel",
    points=1,
    aspects=[
        Aspect("values", 0.8, polynomial_inputs),
        Aspect(
            "edge cases",
            0.2,
            awkward_polynomial_inputs,
            "It is right on ordinary inputs, but fails with at least one of these: c = 0, degree "
            "1 or 8, one sample, one feature, or two sets of the same size.",
        ),
    ],
    hints=[
        "Start with the matrix of all dot products of a row of X with a row of Z.",
        "Both hold a sample in each row, so one of them must be transposed.",
        "Add $c$ to every entry of $XZ^\\top$, then raise every entry to the power $d$.",
    ],
    mistakes=[
        Mistake("Your constant is outside the power.", "return (X @ Z.T) ** degree + c"),
        Mistake(
            "The sizes in this product do not fit. X and Z both hold a sample in each row.",
            swap={"X @ Z.T": "X.T @ Z"},
            sign=r"(matmul|not aligned).* in .*(X\.T @ Z|X @ Z(?!\.)|dot\(X(\.T)?, Z\))",
        ),
    ],
    right=[
        "return [[(np.dot(x, z) + c) ** degree for z in Z] for x in X]",
        "return np.power(c + np.inner(X, Z), degree)",
        """
        K = np.ones((len(X), len(Z)))
        for _ in range(degree):
            K *= (X[:, None] * Z).sum(axis=2) + c
        return K
        """,
    ],
)


def rbf_inputs(rng: Rng) -> Inputs:
    for (X, Z), sigma in zip(two_sets(rng), (2.0, 3.0, 0.5, 2.5, 1.5)):
        scale = min(sigma / 2, 1)
        yield X * scale, Z * scale, sigma


def awkward_rbf_inputs(rng: Rng) -> Inputs:
    for sets, sigma in zip(awkward_sets(rng), (1.5, 2, 3.0, 0.8)):
        yield *sets, sigma


def far_from_the_origin(rng: Rng) -> Inputs:
    """Also repeated samples, whose squared distance can round to below 0."""
    for n in (2, 5, 9):
        X = numbers(rng, 8, n) + 12
        yield X, X[:7].copy(), 1.5


RBF_KERNEL = Exercise(
    "rbf_kernel",
    points=2,
    tolerance=1e-3,  # single precision will do
    aspects=[
        Aspect("values", 0.7, rbf_inputs),
        Aspect(
            "edge cases",
            0.2,
            awkward_rbf_inputs,
            "It is right on ordinary inputs, but fails with at least one of these: one sample, "
            "one feature, a whole number for sigma, or two sets of the same size.",
        ),
        Aspect(
            "large values",
            0.1,
            far_from_the_origin,
            "It is right until samples repeat or lie far from the origin.",
        ),
    ],
    hints=[
        "First build the matrix of squared distances, (len(X), len(Z)). The rest is entry by entry, "
        "with no square root and only one `exp`.",
        "The squared lengths of the rows of X make a column, and those of Z make a row. Adding a "
        "column to a row broadcasts to a matrix.",
        "Entry $(i, j)$ of the squared distances is $\\|x_i\\|^2 + \\|z_j\\|^2 - 2 (XZ^\\top)_{ij}$. "
        "Divide by $\\sigma^2$, negate, and take the exponential.",
    ],
    mistakes=[
        Mistake(
            "Your result is what comes of 2 sigma^2, as in some books. Here it is sigma^2 alone.",
            swap={"sigma**2": "(2 * sigma**2)"},
        ),
        Mistake(
            "`X - Z` pairs row i with row i only. The kernel pairs every row with every row.",
            "return np.exp(-np.sum((X - Z) ** 2) / sigma**2)",
            sign=r"could not be broadcast.* in .*X ?- ?Z(?![\[.])",
        ),
    ],
    right=[
        "return [[np.exp(-np.sum((x - z) ** 2) / sigma**2) for z in Z] for x in X]",
        "return np.exp(-(np.linalg.norm(X[:, None] - Z[None], axis=2) / sigma) ** 2)",
        "from scipy.spatial.distance import cdist\n"
        "return np.exp(-cdist(X / sigma, Z / sigma, 'sqeuclidean'))",
    ],
)


def with_eigenvalues(rng: Rng, *values: float) -> np.ndarray:
    directions = np.linalg.qr(rng.normal(size=(len(values), len(values))))[0]
    K = directions * values @ directions.T
    return (K + K.T) / 2


def matrices(rng: Rng) -> Inputs:
    """Each shortcut (signs, diagonal, determinant, one triangle) is wrong on some of these."""
    for m in (2, 3, 4):
        off, size = round(rng.uniform(0.2, 0.3), 2), round(rng.uniform(1, 3), 1)
        identity, others = np.eye(m), 1 - np.eye(m)
        yield (size * (identity + off * others),)
        yield (size * (identity - off * others),)
        yield (size * (identity + (1 + off) * others),)
        yield (size * (identity + off * np.triu(others) + off / 2 * np.tril(others)),)
    yield (with_eigenvalues(rng, 5, 4, 3, 2, -0.02),)
    yield (np.diag(-np.abs(numbers(rng, 2))),)
    yield (with_eigenvalues(rng, 6, 3, 2, 1, 0.05),)


def singular(rng: Rng, m: int) -> np.ndarray:
    """A Gram matrix whose zero eigenvalues and symmetry have both suffered from rounding."""
    K = with_eigenvalues(rng, 4, 2, *[-1e-13] * (m - 2))
    K[0, 1] += 1e-14
    return K


def singular_matrices(rng: Rng) -> Inputs:
    for m in (3, 4, 6):
        yield (singular(rng, m),)
    yield (np.full((2, 2), float(rng.integers(1, 9))),)
    yield (np.pad(singular(rng, 3), (0, 1)),)
    yield (with_eigenvalues(rng, 3, 0, -1),)


def scaled_matrices(rng: Rng) -> Inputs:
    for scale in (1e12, 1e-12):
        yield (scale * singular(rng, 4),)
        yield (scale * with_eigenvalues(rng, 3, 2, -1),)


SEMIDEFINITE = "np.linalg.eigvalsh(K).min() >= -rounding"

IS_VALID_GRAM = Exercise(
    "is_valid_gram",
    points=2,
    aspects=[
        Aspect("values", 0.6, matrices),
        Aspect(
            "rounding",
            0.3,
            singular_matrices,
            "It is right on clear cases, but fails with at least one of these: eigenvalues of 0 "
            "or errors of rounding size.",
        ),
        Aspect(
            "any scale",
            0.1,
            scaled_matrices,
            "It is right until the entries get very large or very small.",
        ),
    ],
    hints=[
        "There are two tests, and K must pass both. Work out the tolerance first.",
        "Compare K with its transpose, and look at the least eigenvalue. The signs of the entries "
        "do not matter.",
        "With $\\delta = 10^{-8} \\max |K_{ij}|$, require $|K_{ij} - K_{ji}| \\le \\delta$ "
        "everywhere, and a least eigenvalue of at least $-\\delta$.",
    ],
    mistakes=[
        Mistake("You accept matrices that are not symmetric.", swap={"symmetric and ": ""}),
        Mistake(
            "You accept every symmetric matrix tried, even those with a negative eigenvalue.",
            swap={f" and {SEMIDEFINITE}": ""},
        ),
        Mistake(
            "Your verdicts follow the signs of the entries. It is the eigenvalues that matter.",
            swap={SEMIDEFINITE: "K.min() >= 0"},
        ),
    ],
    right=[
        """
        if not np.allclose(K, K.T):
            return False
        values = np.linalg.eigvalsh(K)
        return values[0] >= -1e-8 * abs(values).max()
        """,
        """
        K = K / abs(K).max()
        try:
            np.linalg.cholesky(K + 1e-8 * np.eye(len(K)))
        except np.linalg.LinAlgError:
            return False
        return np.allclose(K, K.T, atol=1e-8)
        """,
        """
        small, m = 1e-8 * max(abs(v) for v in K.flat), len(K)
        mirrored = all(abs(K[i, j] - K[j, i]) <= small for i in range(m) for j in range(i))
        return int(mirrored and all(v.real >= -small for v in np.linalg.eigvals(K)))
        """,
    ],
)


def step_problem(rng: Rng, y_i: int, y_j: int, stop: str, C: float) -> tuple[Any, ...]:
    """A step that ends at the `stop`: the "top" of the parabola, or the bound of "i" or "j"."""
    room_i, room_j = np.round(rng.uniform(0.7, 0.8, 2), 2)
    short = round(rng.uniform(0.15, 0.3), 2)
    room_i, room_j = short if stop == "i" else room_i, short if stop == "j" else room_j
    pair = np.array([1 - room_i if y_i == 1 else room_i, room_j if y_j == 1 else 1 - room_j])
    excess = pair @ [y_i, y_j]
    y = np.array([y_i, y_j, *[-1 if excess > 0 else 1] * 2, 1, -1])
    alpha = C * np.array([*pair, abs(excess) / 2, abs(excess) / 2, 1, 1])
    X = numbers(rng, 6, 2)
    X[:2] = np.abs(X[:2]) + [[1.5, 0], [0, 0]]
    X[0, 0] += X[1, 0]
    # Sample 4 is placed so that the top of the parabola is where it is wanted.
    apart, top = X[0] - X[1], C * rng.uniform(0.4, 0.5)
    slope = y_i - y_j - apart @ X.T @ (alpha * y)
    X[4] = np.round(X[4] + apart * (slope / (apart @ apart) - top) / C, 2)
    order = rng.permutation(6)
    i, j = np.argsort(order)[:2]
    return alpha[order], i, j, np.round(X @ X.T, 4)[np.ix_(order, order)], y[order], C


def steps(rng: Rng) -> Inputs:
    """Every pair of labels, with every way for a step to end."""
    for index, (y_i, y_j) in enumerate([(1, -1), (-1, 1), (1, 1), (-1, -1)]):
        for offset, stop in enumerate(("top", "i", "j")):
            yield step_problem(rng, y_i, y_j, stop, COSTS[index + offset])


def identical_samples(rng: Rng) -> Inputs:
    """The curvature is 0, and then just below 0."""
    for C, error in ((0.7, 0), (2.5, 1e-14), (6.0, 1e-14)):
        X = numbers(rng, 3, 2)[[0, 0, 1, 2]]
        K = np.round(X @ X.T, 4)
        K[0, 1] = K[1, 0] = K[0, 0] + error
        first, second = np.round(C * rng.uniform([0.1, 0.3], [0.2, 0.4]), 2)
        yield np.array([first, second, second, first]), 0, 1, K, np.array([1, -1, 1, -1]), C


STEP_LENGTH = "min(slope / curvature, room_i, room_j)"


SMO_STEP = Exercise(
    "smo_step",
    points=3,
    aspects=[
        Aspect("values", 0.8, steps),
        Aspect(
            "identical samples",
            0.2,
            identical_samples,
            "It is right unless the two samples are identical, when the curvature is 0 or just below.",
        ),
    ],
    hints=[
        "Compute five numbers in turn: the slope, the curvature, the two rooms, and t. Then change "
        "a copy of alpha.",
        "A request needs one row of K. For the rooms, ask whether each multiplier is about to rise "
        "towards C or to fall towards 0.",
        "$t = \\min((r_i - r_j)/\\kappa, \\text{room}_i, \\text{room}_j)$, with "
        "$r_i = y_i - \\sum_k \\alpha_k y_k K_{ik}$ and "
        "$\\kappa = \\max(K_{ii} + K_{jj} - 2K_{ij}, 10^{-12})$. Add $y_i t$ to $\\alpha_i$ and "
        "subtract $y_j t$ from $\\alpha_j$. A multiplier that rises ($i$ if $y_i = +1$, $j$ if "
        "$y_j = -1$) has the room $C - \\alpha$, and one that falls has the room $\\alpha$.",
    ],
    mistakes=[
        Mistake(
            "Your step always goes to the top of the parabola, even outside the box.",
            swap={STEP_LENGTH: "slope / curvature"},
        ),
        Mistake(
            "Your result has each multiplier clipped by itself, which upsets the balance.",
            swap={STEP_LENGTH: "slope / curvature", "return new": "return np.clip(new, 0, C)"},
        ),
    ],
    right=[
        """
        errors = K @ (alpha * y) - y
        eta = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        if y[i] == y[j]:
            low, high = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
        else:
            low, high = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
        out = list(alpha)
        out[j] = np.clip(alpha[j] + y[j] * (errors[i] - errors[j]) / eta, low, high)
        out[i] = alpha[i] + y[i] * y[j] * (alpha[j] - out[j])
        return out
        """,
        """
        d = np.zeros(len(y))
        d[[i, j]] = y[i], -y[j]
        limit = min(C - alpha[k] if d[k] > 0 else alpha[k] for k in (i, j))
        bend = (d * y) @ K @ (d * y)
        t = limit if bend <= 0 else min(limit, dual_gradient(alpha, K, y) @ d / bend)
        return alpha + t * d
        """,
        """
        u = alpha * y
        t = (y[i] - y[j] - (K[i] - K[j]) @ u) / (abs(K[i, i] - 2 * K[i, j] + K[j, j]) + 1e-12)
        t = min(t, max(0, C * y[i]) - u[i], u[j] - min(0, C * y[j]))
        u[i], u[j] = u[i] + t, u[j] - t
        return np.abs(u)
        """,
    ],
)


def pair_problems(rng: Rng) -> Iterator[tuple[Planted, np.ndarray]]:
    """Each kind of sample is chosen in turn, and those with no room have the most tempting requests."""
    for index in range(12):
        problem = solved(rng, index)
        signed, C = problem.alpha * problem.y, problem.C
        floors = np.flatnonzero(signed < np.maximum(0, C * problem.y))
        ceilings = np.flatnonzero(signed > np.minimum(0, C * problem.y))
        r = np.round(rng.permutation(np.linspace(-0.5, 0.5, len(signed))), 2)
        r[np.setdiff1d(ceilings, floors)] += 3
        r[np.setdiff1d(floors, ceilings)] -= 3
        i = floors[index // 2 % len(floors)]
        others = ceilings[ceilings != i]
        r[i], r[others[(index // 2 + 1) % len(others)]] = 1.2, -1.1
        yield problem, np.round(r + numbers(rng, 1, scale=2), 2)


def pair_arguments(rng: Rng, problem: Planted, r: np.ndarray) -> tuple[Any, ...]:
    order = rng.permutation(len(r))
    return problem.alpha[order], r[order], problem.y[order], problem.C


def pairs(rng: Rng) -> Inputs:
    for index, (problem, r) in enumerate(pair_problems(rng)):
        # All of one sign, so that 0 will not do in place of an infinity.
        yield pair_arguments(rng, problem, r + (0, 7, -7)[index % 3])


def awkward_pairs(rng: Rng) -> Inputs:
    for problem, r in list(pair_problems(rng))[:4]:
        yield pair_arguments(rng, problem.rounded(rng), r)
    finished = solved(rng, 1, free=False)
    finished.margins += np.arange(len(finished.y)) / 100
    yield pair_arguments(rng, finished, finished.b + finished.y * (1 - finished.margins))


SMO_PAIR = Exercise(
    "smo_pair",
    points=2,
    parts=("i", "j"),
    aspects=[
        Aspect("values", 0.8, pairs),
        Aspect(
            "edge cases",
            0.2,
            awkward_pairs,
            "It is right on exact multipliers, but not when they miss 0 or C by rounding, or when "
            "every floor is already below every ceiling.",
        ),
    ],
    hints=[
        "Make one boolean mask for the floors and one for the ceilings, from the table in section 4. "
        "Use a tolerance of 1e-6 at both ends.",
        "`np.argmax(r[mask])` counts within the selection, not within r. Keep the array whole, and "
        "replace the requests outside the mask by a value that cannot win.",
        "Floors: $y = +1$ and $\\alpha < C$, or $y = -1$ and $\\alpha > 0$. Ceilings: $y = +1$ and "
        "$\\alpha > 0$, or $y = -1$ and $\\alpha < C$. Treat the other requests as $-\\infty$ when "
        "you seek the highest floor, and as $+\\infty$ for the lowest ceiling.",
    ],
    mistakes=[
        Mistake(
            "Your pair has the highest and lowest of all the requests, floors and ceilings alike.",
            "return np.argmax(r), np.argmin(r)",
        ),
        Mistake(
            "Your indices count within the floors and within the ceilings, not the whole of r.",
            swap={"return i, j": "return np.argmax(r[floors]), np.argmin(r[ceilings])"},
        ),
    ],
    right=[
        """
        room = lambda k, way: C - alpha[k] if y[k] == way else alpha[k]
        everyone = range(len(y))
        i = max((k for k in everyone if room(k, 1) > 1e-6), key=lambda k: r[k])
        j = min((k for k in everyone if room(k, -1) > 1e-6), key=lambda k: r[k])
        return [i, j]
        """,
        """
        up = np.flatnonzero(((y > 0) & (alpha < C - 1e-8)) | ((y < 0) & (alpha > 1e-8)))
        down = np.flatnonzero(((y < 0) & (alpha < C - 1e-8)) | ((y > 0) & (alpha > 1e-8)))
        return int(up[r[up].argmax()]), int(down[r[down].argmin()])
        """,
        """
        order = np.argsort(r)
        u, top = (alpha * y)[order], np.maximum(0, C * y[order])
        return np.array([order[u < top - 1e-6][-1], order[u > top - C + 1e-6][0]])
        """,
    ],
)


def narrow_ridge(rng: Rng) -> tuple[Any, ...]:
    """A flat triangle, on which SMO zigzags for some 160 steps, soon shorter than `tol`.

    Only its size and the order of its corners vary, and neither changes the number of steps.
    """
    order = rng.permutation(3)
    X = np.array([[-1, 0], [1, 0], [0.1, 0.165]])[order] * rng.integers(10, 16)
    return X @ X.T, np.array([1, 1, -1])[order], 5.0, 0.025, 200


def smo_problems(rng: Rng) -> Inputs:
    """Each `max_steps` is ample, yet keeps an answer that never settles cheap to judge."""
    for index, problem in enumerate(problems(rng)):
        yield *problem, (1e-3, 1e-4)[index % 2], 80 + 5 * index
    # With so small a C the box stops the first step, and a stale r leads to a second pair.
    planted = solved(rng, 2)
    yield *planted.build(rng)[1:], planted.C / 20, 1e-3, 60
    yield narrow_ridge(rng)


def awkward_smo_problems(rng: Rng) -> Inputs:
    for K, y, C in awkward_problems(rng):
        yield K, y, min(C, 50.0), 1e-3, 150


def early_stops(rng: Rng) -> Inputs:
    """The first pair always differs by 2, so a `tol` above that allows no step."""
    for index, (tol, max_steps) in enumerate([(1e-3, 1), (1e-3, 0), (2.5, 20), (1.5, 1)]):
        problem = solved(rng, index)
        yield *problem.build(rng)[1:], problem.C, tol, max_steps


def stopped_early(alpha: np.ndarray, *, y: np.ndarray, moved: int) -> str | None:
    if alpha.size != y.size:
        return "The result should hold one multiplier for each sample."
    if np.count_nonzero(alpha) > moved:
        return "More multipliers have moved than `tol` and `max_steps` allow."
    if np.count_nonzero(alpha) < moved or abs(alpha.ravel() @ y) > 1e-6:
        return "With `max_steps` = 1, the result should be that of exactly one step."
    return None


def optimal_or_stopped(args: dict[str, Any], expected: np.ndarray) -> Portable:
    if args["max_steps"] > 1 and args["tol"] < 1:
        return optimal(args, expected)
    return portable(stopped_early, y=args["y"], moved=int(np.count_nonzero(expected)))


SMO = Exercise(
    "smo",
    points=3,
    accept=optimal_or_stopped,
    tolerance=SOLVER_TOLERANCE,
    aspects=[
        Aspect("feasible and optimal", 0.7, smo_problems),
        Aspect(
            "edge cases",
            0.1,
            awkward_smo_problems,
            "It is right on ordinary problems, but fails with at least one of these: a large C, "
            "with repeated samples, or when every multiplier ends at 0 or C.",
        ),
        Aspect(
            "stopping", 0.2, early_stops, "It finds the solution, but does not stop when it should."
        ),
    ],
    hints=[
        "Keep two arrays, alpha and r. Your `smo_pair` and `smo_step` do the hard work. Test `tol` "
        "before each step, and make at most `max_steps` of them.",
        "Keep the result of the step under a new name until r is up to date, since the update "
        "needs the old multipliers too. y may hold integers, and r must not be y changed in place.",
        "Start with $\\alpha = 0$ and $r = y$. After a step, subtract "
        "$(\\alpha_k^{new} - \\alpha_k^{old})\\,y_k K_k$ from $r$, for $k = i$ and for $k = j$.",
    ],
    mistakes=[
        Mistake(
            "Your result is where SMO stands after a single step.",
            swap={"\nreturn alpha": "\n    return alpha"},
        ),
        Mistake(
            "Your result is what comes of requests that never change. Every step changes them.",
            swap={"r = r - ": "_ = r - "},
        ),
    ],
    right=[
        """
        alpha, done = np.zeros(len(y)), 0
        while done < max_steps:
            r = y * dual_gradient(alpha, K, y)
            i, j = smo_pair(alpha, r, y, C)
            if not r[i] > r[j] + tol:
                return alpha
            alpha, done = smo_step(alpha, i, j, K, y, C), done + 1
        print("out of steps")
        return alpha
        """,
        """
        alpha, r = 0.0 * y * y, y.astype(float)
        for step in range(max_steps):
            pair = list(smo_pair(alpha, r, y, C))
            if r[pair[0]] - r[pair[1]] < tol:
                break
            old, alpha = alpha, smo_step(alpha, *pair, K, y, C)
            r -= K[:, pair] @ ((alpha - old) * y)[pair]
        return alpha.tolist()
        """,
        """
        u, top = np.zeros(len(y)), np.maximum(0, C * y)
        for _ in range(max_steps):
            r = y - K @ u
            i = max(np.flatnonzero(u < top - 1e-9)[::-1], key=r.__getitem__)
            gain = np.where(u > top - C + 1e-9, np.maximum(r[i] - r, 0), 0)
            if gain.max() <= tol:
                break
            bend = np.maximum(K[i, i] + np.diag(K) - 2 * K[i], 1e-12)
            j = np.argmax(gain**2 / bend)
            t = min(gain[j] / bend[j], top[i] - u[i], u[j] - top[j] + C)
            u[[i, j]] += t, -t
        return np.abs(u)
        """,
    ],
)

EXERCISES = [
    DUAL_OBJECTIVE,
    DUAL_GRADIENT,
    SOLVE_DUAL,
    PRIMAL_WEIGHTS,
    SVM_BIAS,
    DECISION_FUNCTION,
    KKT_VIOLATION,
    QUADRATIC_FEATURE_MAP,
    POLYNOMIAL_KERNEL,
    RBF_KERNEL,
    IS_VALID_GRAM,
    SMO_STEP,
    SMO_PAIR,
    SMO,
    *OWN_PROBLEM,
]
