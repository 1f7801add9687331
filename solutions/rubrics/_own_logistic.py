"""The problem of one's own in 01_logistic: a log loss with class weights, a margin and one twist."""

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
        "weight": float(rng.choice([1.5, 2, 2.5, 3, 4, 5])),
        "margin": float(rng.choice([0.25, 0.5, 0.75, 1, 1.5])),
        "cost": str(rng.choice(["focal", "bounded", "softened"])),
        "power": float(rng.choice([0.3, 0.4, 0.6, 0.7, 0.8])),
    }


def loss(parts: dict[str, Any], theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    u = (2 * y - 1) * (X @ theta) - parts["margin"]
    surprise, r = np.logaddexp(0, -u), parts["power"]
    costs = {
        "focal": np.exp(-r * np.logaddexp(0, u)) * surprise,
        "bounded": (1 - np.exp(-r * surprise)) / r,
        "softened": np.log1p(r * surprise) / r,
    }
    return float(np.mean(np.where(y == 1, parts["weight"], 1) * costs[parts["cost"]]))


def statement(parts: dict[str, Any]) -> str:
    r = f"{parts['power']:g}"
    cost, purpose = {
        "focal": (
            rf"-(1 - q)^{{{r}}} \log q",
            "fades for samples that are already well classified",
        ),
        "bounded": (
            rf"\frac{{1 - q^{{{r}}}}}{{{r}}}",
            "has a ceiling, so a wrong label does little harm",
        ),
        "softened": (
            rf"\frac{{\log(1 - {r} \log q)}}{{{r}}}",
            "grows slowly for confident mistakes",
        ),
    }[parts["cost"]]
    return (
        rf"$$L(\theta) = \frac{{1}}{{m}} \sum_{{i=1}}^{{m}} c_i \, \ell(q_i), \qquad "
        rf"q_i = g\big(s_i \, \theta^\top x_i - {parts['margin']:g}\big), \qquad \ell(q) = {cost}.$$"
        "\n\n"
        rf"Here $s_i = 2 y_i - 1$. The weight $c_i$ is {parts['weight']:g} if $y_i = 1$, and 1 if "
        rf"$y_i = 0$. Your cost $\ell$ {purpose}. The number that is subtracted inside $g$ is a "
        "margin: a score must pass it before the sample counts as likely."
    )


def samples(rng: Rng) -> Inputs:
    for m, n in sizes(rng):
        yield numbers(rng, n), design(rng, m, n), labels(rng, m)


OWN_PROBLEM = [
    Key("key_1", portable(pick), portable(loss), portable(statement)),
    Exercise(
        "my_logistic_gradient",
        points=4,
        key="key_1",
        tolerance=1e-4,
        aspects=[Aspect("values", 1.0, samples)],
        hints=[
            "Follow the chain: $\\theta$ moves $u_i$, the argument of $g$. That moves $q_i$, and "
            "$q_i$ moves the cost. Work out the three derivatives one at a time.",
            "The sigmoid's derivative is $g'(u) = q(1 - q)$. The margin is a constant, so it "
            "changes $q$ but not $\\partial u_i / \\partial \\theta = s_i x_i$.",
            "Sample $i$ contributes $c_i \\, \\ell'(q_i) \\, q_i (1 - q_i) \\, s_i x_i$. Collect the "
            "numbers in front of $x_i$ in one vector, and use it where the errors stood before.",
        ],
    ),
]
