"""The problem of one's own in 09_spam_and_faces: a smooth F-score with a price on each mistake."""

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
        "alarm": float(rng.choice([0.4, 0.6, 0.7, 0.8, 0.9])),
        "miss": float(rng.choice([0.2, 0.3, 0.35, 0.5, 0.75])),
        "steepness": float(rng.choice([0.8, 1.25, 1.5, 2])),
        "cushion": float(rng.choice([0.5, 1, 2, 3])),
        "form": str(rng.choice(["logarithm", "root", "square"])),
    }


def loss(parts: dict[str, Any], theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    p = np.exp(-np.logaddexp(0, -parts["steepness"] * (X @ theta)))
    good = np.sum(y * p) + parts["cushion"]
    bad = parts["alarm"] * np.sum((1 - y) * p) + parts["miss"] * np.sum(y * (1 - p))
    F = good / (good + bad)
    forms = {"logarithm": -np.log(F), "root": 1 - np.sqrt(F), "square": 1 - F**2}
    return float(forms[parts["form"]])


def statement(parts: dict[str, Any]) -> str:
    form = {"logarithm": r"-\log F", "root": r"1 - \sqrt{F}", "square": "1 - F^2"}[parts["form"]]
    good = rf"\mathrm{{TP}} + {parts['cushion']:g}"
    bad = rf"{parts['alarm']:g} \, \mathrm{{FP}} + {parts['miss']:g} \, \mathrm{{FN}}"
    return (
        rf"$$L(\theta) = {form}, \qquad F = \frac{{{good}}}{{{good} + {bad}}}, \qquad "
        rf"p_i = g({parts['steepness']:g} \, \theta^\top x_i).$$"
        "\n\n"
        r"Here $g$ is the sigmoid, and the smooth counts are $\mathrm{TP} = \sum_i y_i p_i$, "
        r"$\mathrm{FP} = \sum_i (1 - y_i) p_i$ and $\mathrm{FN} = \sum_i y_i (1 - p_i)$. With both "
        r"prices at 0.5, and nothing added to $\mathrm{TP}$, $F$ would be a smooth F1."
    )


def samples(rng: Rng) -> Inputs:
    for m, n in sizes(rng):
        yield numbers(rng, n), design(rng, m, n), labels(rng, m)


OWN_PROBLEM = [
    Key("key_9", portable(pick), portable(loss), portable(statement)),
    Exercise(
        "my_f_score_gradient",
        points=6,
        key="key_9",
        tolerance=1e-4,
        aspects=[Aspect("values", 1.0, samples)],
        hints=[
            "Follow the chain: $\\theta$ moves each $p_i$. That moves the three counts, they move "
            "$F$, and $F$ moves $L$. Work out one link at a time.",
            "Write $F = N / D$. Each count is linear in $p_i$, so $\\partial N / \\partial p_i$ and "
            "$\\partial D / \\partial p_i$ depend only on $y_i$. Remember that $D$ holds all three "
            "counts, and that FN falls as $p_i$ rises.",
            "$\\partial F / \\partial p_i = (\\partial N / \\partial p_i - F \\, \\partial D / "
            "\\partial p_i) / D$. Multiply by $dL/dF$, by $p_i (1 - p_i)$ and by the factor inside "
            "$g$. The gradient is the sum of those numbers times $x_i$, with no $1/m$.",
        ],
    ),
]
