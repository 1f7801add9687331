"""The problem of one's own in 03_softmax_cifar: a temperature, a favoured class and one twist."""

from typing import Any

import numpy as np

from autograder.rubric import Aspect, Exercise, Inputs, Key, Rng, design, labels, numbers, portable


def pick(rng: Rng) -> dict[str, Any]:
    return {
        "weight": float(rng.choice([2.5, 3, 4, 5])),
        "temperature": float(rng.choice([1.2, 1.25, 1.5, 2])),
        "cost": str(rng.choice(["focal", "entropy", "squares"])),
        "strength": float(rng.choice([0.2, 0.3, 0.4, 0.6, 0.7])),
    }


def loss(parts: dict[str, Any], W: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    u, r, own = X @ W.T / parts["temperature"], parts["strength"], np.eye(len(W))[y]
    log_p = u - np.logaddexp.reduce(u, axis=1, keepdims=True)
    p, surprise = np.exp(log_p), -(own * log_p).sum(1)
    if parts["cost"] == "focal":
        costs = ((1 - own) * p).sum(1) ** (1 + r) * surprise
    else:
        costs = surprise + r * (p * log_p if parts["cost"] == "entropy" else (p - own) ** 2).sum(1)
    return float(np.where(y == 3, parts["weight"], 1) @ costs / len(y))


def statement(parts: dict[str, Any]) -> str:
    r, temperature = parts["strength"], f"{parts['temperature']:g}"
    cost, purpose = {
        "focal": (
            rf"-(1 - p_{{i,y_i}})^{{{1 + r:g}}} \log p_{{i,y_i}}",
            "fades for images that are already well classified",
        ),
        "entropy": (
            rf"-\log p_{{i,y_i}} + {r:g} \sum_k p_{{ik}} \log p_{{ik}}",
            "adds a charge for being too sure of any class",
        ),
        "squares": (
            rf"-\log p_{{i,y_i}} + {r:g} \sum_k (p_{{ik}} - t_{{ik}})^2",
            "adds the squared distance to the targets, where $t_{ik}$ is 1 if $y_i = k$ and 0 "
            "otherwise",
        ),
    }[parts["cost"]]
    return (
        rf"$$J(W) = \frac{{1}}{{m}} \sum_{{i=1}}^{{m}} c_i \, L_i, \qquad L_i = {cost},$$"
        "\n\n"
        r"$$p_{ik} = \frac{e^{u_{ik}}}{\sum_l e^{u_{il}}}, \qquad "
        rf"u_{{ik}} = \frac{{w_k^\top x_i}}{{{temperature}}}.$$"
        "\n\n"
        rf"Here $w_k$ is row $k$ of $W$, both $k$ and $l$ run over all the classes, and {temperature} "
        rf"is the temperature. The factor $c_i$ is {parts['weight']:g} if $y_i = 3$, and 1 otherwise. "
        rf"There is no penalty on $W$. Your cost $L_i$ {purpose}."
    )


def samples(rng: Rng) -> Inputs:
    for m, n, classes in ((5, 2, 4), (7, 3, 4), (6, 3, 5), (4, 4, 4), (9, 2, 6), (8, 6, 5)):
        yield numbers(rng, classes, n) / 2, design(rng, m, n), labels(rng, m, range(classes))
    yield numbers(rng, 6, 3) / 2, design(rng, 4, 3), np.array([3, 0, 3, 2])  # classes are absent


OWN_PROBLEM = [
    Key("key_3", portable(pick), portable(loss), portable(statement)),
    Exercise(
        "my_softmax_gradient",
        points=6,
        key="key_3",
        tolerance=1e-4,
        aspects=[Aspect("values", 1.0, samples)],
        hints=[
            "Follow the chain for one sample: $W$ moves the $u_k$, each $u_k$ moves *every* $p_l$, "
            "and those move the cost. First find $a_l = \\partial L / \\partial p_l$, as if the $K$ "
            "probabilities were separate variables. Mind which terms only the true class has.",
            "The quotient rule gives $\\partial p_l / \\partial u_k = p_k (1 - p_k)$ if $l = k$, and "
            "$-p_l \\, p_k$ if not. Multiply by $a_l$ and add over $l$: "
            "$\\partial L / \\partial u_k = p_k \\big(a_k - \\sum_l a_l \\, p_l\\big)$. Try it on "
            "plain cross-entropy, where it must give $p_k - t_k$.",
            "Collect $\\partial L_i / \\partial u_{ik}$ in an (m, K) matrix. Multiply row $i$ by "
            "$c_i$, divide by the temperature, and use the result where $P - T$ stood in "
            "`softmax_gradient`. The probabilities come from the *divided* scores.",
        ],
    ),
]
