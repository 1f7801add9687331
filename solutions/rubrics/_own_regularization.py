"""The problem of one's own in 02_regularization: a robust error, and a penalty that is not L2."""

from typing import Any

import numpy as np

from autograder.rubric import Aspect, Exercise, Inputs, Key, Rng, design, numbers, portable, sizes


def pick(rng: Rng) -> dict[str, Any]:
    return {
        "cost": str(rng.choice(["root", "cosh", "log"])),
        "width": float(rng.choice([0.1, 0.12, 0.15, 0.2, 0.25])),
        "penalty": str(rng.choice(["sizes", "length", "bounded"])),
        "offset": float(rng.choice([0.5, 1.5, 2, 3])),
    }


def loss(
    parts: dict[str, Any], theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float
) -> float:
    width, offset = parts["width"], parts["offset"]
    u, squares = (X @ theta - y) / width, theta[1:] ** 2
    costs = {
        "root": np.sqrt(1 + u**2) - 1,
        "cosh": np.logaddexp(u, -u) - np.log(2),
        "log": np.log1p(u**2) / 2,
    }[parts["cost"]]
    penalty = {
        "sizes": np.sum(np.sqrt(offset + squares)),
        "length": np.sqrt(offset + np.sum(squares)),
        "bounded": np.sum(squares / (offset + squares)),
    }[parts["penalty"]]
    return float(width**2 * np.mean(costs) + lam / len(y) * penalty)


def statement(parts: dict[str, Any]) -> str:
    width, offset = f"{parts['width']:g}", f"{parts['offset']:g}"
    cost, growth = {
        "root": (r"\sqrt{1 + u^2} - 1", "$|u|$"),
        "cosh": (r"\log \frac{e^{u} + e^{-u}}{2}", "$|u|$"),
        "log": (r"\tfrac{1}{2} \log(1 + u^2)", r"$\log |u|$"),
    }[parts["cost"]]
    each = r"\sum_{j=1}^{n-1}"
    penalty, purpose = {
        "sizes": (
            rf"{each} \sqrt{{{offset} + \theta_j^2}}",
            "charges a large weight by its size, not by its square",
        ),
        "length": (
            rf"\sqrt{{{offset} + {each} \theta_j^2}}",
            "charges large weights by their joint length, not by its square",
        ),
        "bounded": (
            rf"{each} \frac{{\theta_j^2}}{{{offset} + \theta_j^2}}",
            "has a ceiling for each weight, however large",
        ),
    }[parts["penalty"]]
    return (
        rf"$$J(\theta) = \frac{{{width}^2}}{{m}} \sum_{{i=1}}^{{m}} \ell(u_i) + "
        rf"\frac{{\lambda}}{{m}} R(\theta), \qquad u_i = \frac{{\theta^\top x_i - y_i}}{{{width}}},$$"
        "\n\n"
        rf"$$\ell(u) = {cost}, \qquad R(\theta) = {penalty}.$$"
        "\n\n"
        rf"Here $u_i$ is the error on sample $i$ in units of {width}, and $\lambda$ is `lam`. Your "
        rf"cost $\ell$ is close to $u^2/2$ near 0, but far out it grows only like {growth}. Your "
        rf"penalty $R$ {purpose}. It spares the bias $\theta_0$."
    )


def samples(rng: Rng) -> Inputs:
    """Errors of about the cost's width, where it is neither a parabola nor a line."""
    for m, n in sizes(rng):
        theta, X = numbers(rng, n), design(rng, m, n)
        y = np.round(X @ theta + numbers(rng, m) / 5, 2)
        yield theta, X, y, float(rng.choice([0.2, 0.3, 0.5, 0.7]))


OWN_PROBLEM = [
    Key("key_2", portable(pick), portable(loss), portable(statement)),
    Exercise(
        "my_robust_gradient",
        points=6,
        key="key_2",
        tolerance=1e-4,
        aspects=[Aspect("values", 1.0, samples)],
        hints=[
            "Take the two terms apart, as in `ridge_gradient`. On paper, find $\\ell'(u)$, and then "
            "$\\partial R / \\partial \\theta_j$ for one weight $j \\ge 1$.",
            "Call the number that divides the error $\\delta$. Then $\\partial u_i / \\partial "
            "\\theta = x_i / \\delta$, which cancels one $\\delta$ of the $\\delta^2$ in front. $R$ "
            "depends on $\\theta_j$ only through $\\theta_j^2$, so the chain rule brings a factor "
            "$2\\theta_j$. To test the data term alone, set `lam` to 0 and compare with "
            '`own_loss("key_2")` by `gradient_check`, from `lecture_lib`.',
            "The data term gives $\\frac{\\delta}{m} X^\\top v$, where $v_i = \\ell'(u_i)$. Add "
            "$\\frac{\\lambda}{m} \\, \\partial R / \\partial \\theta_j$ to every entry but the "
            "first. No sum inside $R$ includes $\\theta_0$.",
        ],
    ),
]
