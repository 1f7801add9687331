"""Data and figures for 01_logistic."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from lecture_lib import plots

SPECIES = ("herring (y = 0)", "cod (y = 1)")
DIAGNOSES = ("benign (y = 0)", "malignant (y = 1)")
MEASUREMENTS = ("mean radius (standardised)", "mean texture (standardised)")


def fish(giants: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Made-up lengths in cm, and species. `giants` adds six very long cod."""
    herring = [19.0, 21, 22, 24, 25, 26, 28, 29, 31, 32]
    cod = [38.0, 40, 41, 43, 45, 46, 48, 50] + ([125, 132, 140, 146, 153, 160] if giants else [])
    return np.array(herring + cod), np.repeat([0, 1], [len(herring), len(cod)])


def plot_fish(
    ax: Axes, length: np.ndarray, y: np.ndarray, model: Callable[[np.ndarray], np.ndarray]
) -> None:
    """The fish, a model's output against length, and the length at which it passes 0.5."""
    plots.points(
        ax, np.column_stack([length, y]), y, SPECIES, ("length (cm)", "output"), legend=None
    )
    grid = np.linspace(0, 170, 1701)
    output = np.asarray(model(grid))
    cut = grid[np.argmin(np.abs(output - 0.5))]
    wrong = (np.asarray(model(length)) > 0.5) != y
    ax.plot(grid, output, color="black", label="model")
    ax.axvline(cut, color=plots.GREY, linestyle="dashed", label="output = 0.5")
    if wrong.any():
        plots.ring(ax, np.column_stack([length, y])[wrong], "misclassified", plots.RED)
    ax.set(xlim=(0, 170), ylim=(-0.25, 1.35), title=f"Cut at {cut:.0f} cm: {wrong.sum()} wrong")
    ax.legend(loc="lower right")


def plot_tumours(ax: Axes, features: np.ndarray, y: np.ndarray) -> None:
    plots.points(ax, features, y, DIAGNOSES, MEASUREMENTS, size=18)


def loss_landscape(loss: Callable[[np.ndarray], float]) -> Callable[[Axes, np.ndarray], None]:
    """Measure a loss over (bias, weight) once, and return a function that draws a path on it."""
    biases, weights = np.linspace(-5, 4, 40), np.linspace(-3, 9, 40)
    heights = np.log([[loss(np.array([b, w])) for b in biases] for w in weights])

    def draw(ax: Axes, path: np.ndarray) -> None:
        ax.contour(
            biases, weights, heights, 12, colors=plots.SKY, linewidths=0.8, linestyles="solid"
        )
        ax.plot(*path.T, ".-", color=plots.RED, linewidth=1)
        ax.plot(*path[0], "ko")
        ax.annotate("start", path[0], xytext=(6, -10), textcoords="offset points")
        ax.set(xlim=biases[[0, -1]], ylim=weights[[0, -1]], xlabel="bias θ₀", ylabel="weight θ₁")
        ax.set_title("The path over the contours of the loss")

    return draw
