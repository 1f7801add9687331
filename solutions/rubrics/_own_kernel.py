"""The problem of one's own in 05_kernel_svm: a smooth kernel machine, trained in its coefficients."""

from typing import Any

import numpy as np

from autograder.rubric import Aspect, Exercise, Inputs, Key, Rng, labels, numbers, portable, sizes


def pick(rng: Rng) -> dict[str, Any]:
    return {
        "cost": str(rng.choice(["hyperbola", "ratio", "logarithm"])),
        "penalty": str(rng.choice(["root", "power"])),
        "strength": float(rng.choice([0.4, 0.6, 0.8, 1.2])),
        "margin": float(rng.choice([0.75, 1.25, 1.5])),
        "rounding": float(rng.choice([0.2, 0.3, 0.4, 0.6])),
    }


def loss(parts: dict[str, Any], beta: np.ndarray, K: np.ndarray, y: np.ndarray) -> float:
    f, r = K @ beta, parts["rounding"]
    h = np.maximum(parts["margin"] - y * f, 0)
    costs = {
        "hyperbola": np.sqrt(r + h**2),
        "ratio": h**2 / (r + h),
        "logarithm": h - r * np.log1p(h / r),
    }
    penalties = {"root": np.sqrt(1 + beta @ f), "power": (1 + beta @ f) ** (2 / 3)}
    return float(parts["strength"] * penalties[parts["penalty"]] + np.sum(costs[parts["cost"]]))


def statement(parts: dict[str, Any]) -> str:
    r = f"{parts['rounding']:g}"
    cost = {
        "hyperbola": rf"\sqrt{{{r} + h^2}}",
        "ratio": rf"\frac{{h^2}}{{{r} + h}}",
        "logarithm": rf"h - {r} \log\Big(1 + \frac{{h}}{{{r}}}\Big)",
    }[parts["cost"]]
    penalty = {
        "root": r"\sqrt{1 + \beta^\top K \beta}",
        "power": r"\big(1 + \beta^\top K \beta\big)^{2/3}",
    }[parts["penalty"]]
    return (
        rf"$$L(\beta) = {parts['strength']:g} \, {penalty} + \sum_{{i=1}}^{{m}} \ell(h_i), \qquad "
        rf"\ell(h) = {cost}.$$"
        "\n\n"
        rf"Here $h_i = \max(0, \; {parts['margin']:g} - y_i f_i)$ is the shortfall of sample $i$, "
        r"$f_i = \sum_j K_{ij} \beta_j$ is its score, and $y_i = \pm 1$ is its label. The Gram "
        r"matrix $K$ is symmetric. Your cost $\ell$ is flat at $h = 0$, so $L$ has no corner there."
    )


def samples(rng: Rng) -> Inputs:
    """Each has a sample with a shortfall, and one that is clear of every key's margin."""
    for m, _ in sizes(rng):
        m = max(m, 3)
        while True:
            features = np.round(rng.uniform(-1, 1, (m, 3)), 1)
            beta, K, y = (
                numbers(rng, m),
                np.round(features @ features.T, 2),
                labels(rng, m, (1, -1)),
            )
            margins = y * (K @ beta)
            if margins.min() < 0.5 and margins.max() > 1.6:
                yield beta, K, y
                break


OWN_PROBLEM = [
    Key("key_5", portable(pick), portable(loss), portable(statement)),
    Exercise(
        "my_kernel_gradient",
        points=7,
        key="key_5",
        tolerance=1e-4,
        aspects=[Aspect("values", 1.0, samples)],
        hints=[
            "Take the two terms apart. In the first, $\\beta$ moves the one number "
            "$N = \\beta^\\top K \\beta$. In the second, $\\beta_j$ moves every score $f_i$, which "
            "moves $h_i$, which moves the cost.",
            "As $K$ is symmetric, $\\nabla N = 2 K \\beta$. Where $h_i$ is positive, "
            "$\\partial h_i / \\partial \\beta_j = -y_i K_{ij}$. Elsewhere sample $i$ adds nothing.",
            "Write the first term as $R(N)$, with its constant. Then $\\nabla L = 2 R'(N) \\, K \\beta "
            "- K v$, where $v_i = y_i \\, \\ell'(h_i)$. Your $\\ell'(0)$ should come out as 0.",
        ],
    ),
]
