"""The problem of one's own in 06_gaussian_vs_logistic: the centre of a cloud with heavy tails."""

from typing import Any

import numpy as np

from autograder.rubric import Aspect, Exercise, Inputs, Key, Rng, numbers, portable, sizes


def pick(rng: Rng) -> dict[str, Any]:
    return {
        "cost": str(rng.choice(["logarithm", "ratio", "cube root", "nested"])),
        "height": float(rng.choice([2.5, 3, 3.5, 4, 4.5, 5, 6])),
        "width": float(rng.choice([1.5, 2, 2.5, 3, 4, 5, 6])),
    }


def loss(parts: dict[str, Any], mean: np.ndarray, X: np.ndarray, covariance: np.ndarray) -> float:
    round_cloud = np.linalg.solve(np.linalg.cholesky(covariance), np.transpose(X - mean))
    q, b = np.linalg.norm(round_cloud, axis=0) ** 2, parts["width"]
    costs = {
        "logarithm": np.log1p(q / b),
        "ratio": q / np.sqrt(b + q),
        "cube root": np.cbrt(1 + q / b),
        "nested": np.log(1 + np.sqrt(b + q)),
    }
    return float(parts["height"] * np.mean(costs[parts["cost"]]))


def statement(parts: dict[str, Any]) -> str:
    a, b = f"{parts['height']:g}", f"{parts['width']:g}"
    cost = {
        "logarithm": rf"{a} \log\Big(1 + \frac{{q}}{{{b}}}\Big)",
        "ratio": rf"\frac{{{a} \, q}}{{\sqrt{{{b} + q}}}}",
        "cube root": rf"{a} \, \Big(1 + \frac{{q}}{{{b}}}\Big)^{{1/3}}",
        "nested": rf"{a} \log\big(1 + \sqrt{{{b} + q}}\big)",
    }[parts["cost"]]
    return (
        r"$$L(\mu) = \frac{1}{m} \sum_{i=1}^{m} h(q_i), \qquad "
        rf"q_i = (x_i - \mu)^\top \Sigma^{{-1}} (x_i - \mu), \qquad h(q) = {cost}.$$"
        "\n\n"
        r"Here $\mu$ is `mean`, $\Sigma$ is `covariance`, and the $x_i$ are the $m$ rows of `X`. So "
        r"$q_i$ is the squared Mahalanobis distance of sample $i$, and $h$ is what it costs."
    )


def samples(rng: Rng) -> Inputs:
    for m, n in sizes(rng):
        lean = np.round(numbers(rng, n), 1)
        covariance = np.outer(lean, lean) + np.diag(rng.permutation(n) + 1) / 2
        yield numbers(rng, n), numbers(rng, m, n, scale=2), np.round(covariance, 2)


OWN_PROBLEM = [
    Key("key_6", portable(pick), portable(loss), portable(statement)),
    Exercise(
        "my_centre_gradient",
        points=6,
        key="key_6",
        tolerance=1e-4,
        aspects=[Aspect("values", 1.0, samples)],
        hints=[
            "Follow the chain: $\\mu$ moves each squared distance $q_i$, and $q_i$ moves the cost. "
            "Find $h'(q)$ first. No square root of $q$ is needed.",
            "With one feature, $q = (x - \\mu)^2 / \\sigma^2$ has the slope $-2 (x - \\mu) / "
            "\\sigma^2$. With more, multiply $q$ out as in section 5. For a symmetric $S$, the "
            "gradient of $\\mu^\\top S \\mu$ is $2 S \\mu$, and that of $x^\\top S \\mu$ is $S x$.",
            "Sample $i$ contributes $-2 \\, h'(q_i) \\, \\Sigma^{-1} (x_i - \\mu)$. Take the mean of "
            "the deviations, each multiplied by its $h'(q_i)$, and apply $-2 \\Sigma^{-1}$ once.",
        ],
    ),
]
