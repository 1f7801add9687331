"""The problem of one's own in 07_nearest_neighbours: a loss on pairs, for a scale per feature."""

from typing import Any

import numpy as np

from autograder.rubric import Aspect, Exercise, Inputs, Key, Rng, labels, numbers, portable, sizes


def pick(rng: Rng) -> dict[str, Any]:
    return {
        "pull": str(rng.choice(["logarithm", "root", "ceiling"])),
        "push": str(rng.choice(["exponential", "fraction", "hinge"])),
        "weight": float(rng.choice([1.5, 1.75, 2, 2.5, 3])),
        "reach": float(rng.choice([2, 3, 4, 5, 6])),
    }


def loss(parts: dict[str, Any], w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    d, t = (X[:, None] - X) ** 2 @ w**2, parts["reach"]
    pull = {
        "logarithm": np.log1p(d),
        "root": np.sqrt(1 + d) - 1,
        "ceiling": 3 * d / (3 + d),
    }[parts["pull"]]
    push = {
        "exponential": np.exp(-d / t),
        "fraction": (t / (t + d)) ** 2,
        "hinge": np.maximum(0, 1 - d / t) ** 2,
    }[parts["push"]]
    return float(np.mean(np.where(y[:, None] == y, pull, parts["weight"] * push)))


def statement(parts: dict[str, Any]) -> str:
    t = f"{parts['reach']:g}"
    pull = {
        "logarithm": r"\log(1 + d_{ij})",
        "root": r"\sqrt{1 + d_{ij}} - 1",
        "ceiling": r"3 d_{ij} / (3 + d_{ij})",
    }[parts["pull"]]
    push = {
        "exponential": rf"\exp(-d_{{ij}} / {t})",
        "fraction": rf"\big({t} / ({t} + d_{{ij}})\big)^2",
        "hinge": rf"\big(\max(0,\ 1 - d_{{ij}} / {t})\big)^2",
    }[parts["push"]]
    return (
        r"$$L(w) = \frac{1}{m^2} \sum_{i=1}^{m} \sum_{j=1}^{m} \ell_{ij}, \qquad "
        r"d_{ij} = \sum_{a=1}^{n} w_a^2 \, (x_{ia} - x_{ja})^2.$$"
        "\n\n"
        r"Here $x_{ia}$ is feature $a$ of sample $i$, and $w_a$ is that feature's scale. "
        r"A pair of one class, $y_i = y_j$, pays for being far apart:"
        "\n\n"
        rf"$$\ell_{{ij}} = {pull}.$$"
        "\n\n"
        r"A pair of different classes, $y_i \ne y_j$, pays for being near:"
        "\n\n"
        rf"$$\ell_{{ij}} = {parts['weight']:g} \, {push}.$$"
    )


def samples(rng: Rng) -> Inputs:
    # Short scales leave pairs both within and beyond every reach.
    for index, (m, n) in enumerate(sizes(rng)):
        yield numbers(rng, n, scale=0.5), numbers(rng, m, n), labels(rng, m, range(2 + index % 2))
    yield numbers(rng, 2), numbers(rng, 12, 2, scale=2), labels(rng, 12, range(3))


OWN_PROBLEM = [
    Key("key_7", portable(pick), portable(loss), portable(statement)),
    Exercise(
        "my_scales_gradient",
        points=6,
        key="key_7",
        tolerance=1e-4,
        aspects=[Aspect("values", 1.0, samples)],
        hints=[
            "Take one pair and one scale. $w_a$ moves $d_{ij}$, and $d_{ij}$ moves the pair's cost. "
            "Differentiate each of your two costs as a function of the single number $d$.",
            "Only one term of $d_{ij}$ holds $w_a$, and it holds its square. `X[:, None] - X` is "
            "(m, m, n), with every pair's differences, and `y[:, None] == y` marks the pairs of one "
            "class. Where a cost is flat, its slope is 0.",
            "Put the slopes $\\partial \\ell_{ij} / \\partial d_{ij}$ in an (m, m) table $S$, with "
            "`np.where`. Entry $a$ of the gradient is $2 w_a \\sum_{i,j} S_{ij} (x_{ia} - x_{ja})^2$, "
            "divided by $m^2$.",
        ],
    ),
]
