"""The problem of one's own in 08_risk_and_capacity: a smooth 0/1 risk, plus a price on capacity."""

from typing import Any

import numpy as np

from autograder.rubric import Aspect, Exercise, Inputs, Key, Rng, labels, numbers, portable, sizes


def pick(rng: Rng) -> dict[str, Any]:
    return {
        "step": str(rng.choice(["tanh", "arctan", "root"])),
        "price": str(rng.choice(["vapnik", "ceiling", "logarithm"])),
        "steepness": float(rng.choice([1.5, 2, 2.5, 3, 4])),
        "weight": float(rng.choice([0.2, 0.25, 0.3, 0.35, 0.4])),
    }


def loss(parts: dict[str, Any], w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    u = parts["steepness"] * y * (X @ w)
    v = (1 + np.max(np.sum(X**2, axis=1)) * (w @ w)) / len(y)
    step = {
        "tanh": np.tanh(u),
        "arctan": 2 / np.pi * np.arctan(u),
        "root": u / np.sqrt(1 + u**2),
    }[parts["step"]]
    price = {
        "vapnik": np.sqrt(v * np.log1p(1 / v)),
        "ceiling": np.sqrt(v / (1 + v)),
        "logarithm": np.log1p(np.sqrt(v)),
    }[parts["price"]]
    return float(np.mean(1 - step) / 2 + parts["weight"] * price)


def statement(parts: dict[str, Any]) -> str:
    step = {
        "tanh": r"\tanh u",
        "arctan": r"\frac{2}{\pi} \arctan u",
        "root": r"\frac{u}{\sqrt{1 + u^2}}",
    }[parts["step"]]
    price = {
        "vapnik": r"\sqrt{v \log(1 + 1/v)}",
        "ceiling": r"\sqrt{\frac{v}{1 + v}}",
        "logarithm": r"\log\big(1 + \sqrt{v}\big)",
    }[parts["price"]]
    return (
        r"$$L(w) = \frac{1}{m} \sum_{i=1}^{m} \frac{1 - s(u_i)}{2} + "
        rf"{parts['weight']:g} \, p(v), \qquad "
        rf"u_i = {parts['steepness']:g} \, y_i \, w^\top x_i, \qquad "
        r"v = \frac{1 + r^2 \|w\|^2}{m}.$$"
        "\n\n"
        r"Here $r = \max_i \|x_i\|$ is measured from the origin, and $v$ stands in for $h/m$. "
        r"Your smooth step $s$, from $-1$ to $+1$, and your price $p$ are"
        "\n\n"
        rf"$$s(u) = {step}, \qquad\qquad p(v) = {price}.$$"
    )


def samples(rng: Rng) -> Inputs:
    # A short w keeps the samples on the slope of the step, so that both terms count.
    for m, n in sizes(rng):
        yield numbers(rng, n, scale=0.5), numbers(rng, m, n), labels(rng, m, (-1, 1))


OWN_PROBLEM = [
    Key("key_8", portable(pick), portable(loss), portable(statement)),
    Exercise(
        "my_bound_gradient",
        points=6,
        key="key_8",
        tolerance=1e-4,
        aspects=[Aspect("values", 1.0, samples)],
        hints=[
            "There are two chains, and their results add up. In one, $w$ moves each $u_i$, which "
            "moves $s$. In the other, $w$ moves the single number $v$, which moves $p$. Find "
            "$s'(u)$ and $p'(v)$ first.",
            "$r$ depends on the samples alone, so it is a constant. The gradient of $\\|w\\|^2$ is "
            "$2w$. In $p$, one function sits inside another: work from the outside in.",
            "With $k$ the number in $u_i$, sample $i$ adds $-k \\, s'(u_i) \\, y_i x_i / (2m)$. The "
            "price adds $p'(v) \\cdot 2 r^2 w / m$, times the number in front of $p$, just once.",
        ],
    ),
]
