"""The problem of one's own in 04_hinge_svm: a hinge with no corner, two prices and another margin."""

from typing import Any

import numpy as np

from autograder.rubric import (
    Aspect,
    Exercise,
    Inputs,
    Key,
    Rng,
    design,
    labels,
    numbers,
    portable,
    sizes,
)


def pick(rng: Rng) -> dict[str, Any]:
    return {
        "dear": float(rng.choice([3, 4, 5, 6])),
        "cheap": float(rng.choice([0.5, 0.75])),
        "margin": float(rng.choice([0.75, 1.25, 1.5, 2])),
        "cost": str(rng.choice(["pieces", "root", "ratio", "logarithm"])),
        "rounding": float(rng.choice([0.4, 0.6, 0.8])),
    }


def loss(parts: dict[str, Any], theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    u, r = np.clip(parts["margin"] - y * (X @ theta), 0, None), parts["rounding"]
    costs = {
        "pieces": np.where(u < r, u**3 / (3 * r**2), u - 2 * r / 3),
        "root": np.sqrt(u**2 + r**2) - r,
        "ratio": u**2 / (u + r),
        "logarithm": u - r * np.log1p(u / r),
    }
    prices = np.where(y == 1, parts["dear"], parts["cheap"])
    return float(np.sum(theta[1:] ** 2) / 2 + prices @ costs[parts["cost"]])


def statement(parts: dict[str, Any]) -> str:
    cost = {
        "pieces": r"\begin{cases} u^3 / (3 r^2) & \text{if } u < r, \\ "
        r"u - 2r/3 & \text{otherwise}, \end{cases}",
        "root": r"\sqrt{u^2 + r^2} - r,",
        "ratio": r"\frac{u^2}{u + r},",
        "logarithm": r"u - r \log(1 + u / r),",
    }[parts["cost"]]
    return (
        r"$$J(\theta) = \tfrac12 \lVert w \rVert^2 + \sum_{i=1}^{m} C_i \, h(u_i), \qquad "
        rf"u_i = \max\big(0,\; {parts['margin']:g} - y_i \, \theta^\top x_i\big),$$"
        "\n\n"
        rf"$$h(u) = {cost} \qquad r = {parts['rounding']:g}.$$"
        "\n\n"
        r"Here $\theta = (b, w)$ has the bias first, and each of the $m$ samples $x_i$ begins with a 1. "
        rf"The price $C_i$ is {parts['dear']:g} if $y_i = +1$, and {parts['cheap']:g} if $y_i = -1$. "
        r"The cost $h$ of a shortfall $u$ starts flat, and its slope rises towards 1."
    )


def samples(rng: Rng) -> Inputs:
    for m, n in sizes(rng, 8):
        yield numbers(rng, n), design(rng, m, n), labels(rng, m, (-1, 1))


OWN_PROBLEM = [
    Key("key_4", portable(pick), portable(loss), portable(statement)),
    Exercise(
        "my_hinge_gradient",
        points=6,
        key="key_4",
        tolerance=1e-4,
        aspects=[Aspect("values", 1.0, samples)],
        hints=[
            "Follow the chain: $\\theta$ moves the shortfall $u_i$, and $u_i$ moves the cost. Find "
            "$h'(u)$ first. It should be 0 at $u = 0$, and near 1 for a large $u$.",
            "Where $u_i$ is positive, $\\partial u_i / \\partial \\theta = -y_i x_i$. Elsewhere "
            "$h'(0) = 0$ switches the sample off. The column of ones takes care of the bias.",
            "Sample $i$ contributes $-C_i \\, h'(u_i) \\, y_i x_i$. Add these up, with no division by "
            "$m$. The first term adds $\\theta$ itself, but with 0 in place of the bias.",
        ],
    ),
]
