"""Data and figures for 02_regularization."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from lecture_lib import data, plots

GRAVITY = 9.81
NOISE = 0.12  # seconds
HEIGHTS = np.linspace(1, 21, 200)
GRAPES = ("other grapes (y = 0)", "Grignolino (y = 1)")


def fall_time(height: np.ndarray) -> np.ndarray:
    """The seconds that a stone takes to fall from a height in metres."""
    return np.sqrt(2 * height / GRAVITY)


def drops(m: int = 10, seed: int = 19) -> tuple[np.ndarray, np.ndarray]:
    """`m` evenly spaced heights, and made-up stopwatch readings of the time to fall from each."""
    height = np.linspace(HEIGHTS[0], HEIGHTS[-1], m)
    return height, fall_time(height) + np.random.default_rng(seed).normal(0, NOISE, m)


def rescaled(height: np.ndarray) -> np.ndarray:
    """Heights as one column that runs from -1 to 1."""
    return np.interp(height, HEIGHTS[[0, -1]], [-1, 1])[:, None]


def patients() -> tuple[np.ndarray, np.ndarray]:
    """Ten measurements of 442 people with diabetes, and a measure of the disease a year later.

    The data of Efron, Hastie, Johnstone and Tibshirani.
    """
    from sklearn.datasets import load_diabetes

    return load_diabetes(return_X_y=True, scaled=False)


def wines() -> tuple[np.ndarray, np.ndarray]:
    """Flavanoids and proline of 178 wines, each scaled to run from -1 to 1; y is 1 for Grignolino.

    The data of Forina and colleagues, whose rows are sorted by grape.
    """
    X, grape = data.wines()
    X = X[:, [6, 12]]
    return 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1, (grape == 1).astype(int)


def plot_drops(
    ax: Axes, height: np.ndarray, time: np.ndarray, curve: np.ndarray, title: str, start: float = 0
) -> None:
    """The readings, the truth, and a model's `curve` over HEIGHTS. The clock starts at `start`."""
    ax.plot(HEIGHTS, start + fall_time(HEIGHTS), "--", color=plots.GREY, lw=1, label="truth")
    ax.plot(HEIGHTS, curve, color=plots.RED, label="model")
    ax.plot(height, time, "o", color=plots.BLUE, markersize=5, label="readings")
    ax.set(xlabel="height (m)", ylabel="time (s)", title=title)
    ax.set(ylim=(start - 2 if start else 0, start + 2.8), xticks=[1, 11, 21])
    ax.legend(loc="lower right")


def plot_errors(
    ax: Axes,
    x: Sequence[float] | np.ndarray,
    errors: Sequence[Sequence[float]] | np.ndarray,
    xlabel: str,
    ylabel: str = "RMS error (s)",
    held_out: str = "new drops",
) -> None:
    """`errors` has a row for each x: the error in training, then the one on held-out samples."""
    training, unseen = np.transpose(errors)
    ax.plot(x, training, "o-", color=plots.BLUE, markersize=4, label="training")
    ax.plot(x, unseen, "s-", color=plots.ORANGE, markersize=4, label=held_out)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.legend(loc="upper center")


def mark(ax: Axes, x: float) -> None:
    ax.axvline(x, color=plots.GREY, linestyle="dotted")


def wine_map(
    features: Callable[[np.ndarray], np.ndarray], X: np.ndarray, y: np.ndarray
) -> Callable[[Axes, np.ndarray], None]:
    """Compute the features of a grid once, and return a function that draws a model's boundary."""
    side = np.linspace(-1.1, 1.1, 100)
    grid = features(np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2))

    def draw(ax: Axes, theta: np.ndarray) -> None:
        plots.points(
            ax, X, y, GRAPES, ("flavanoids (scaled)", "proline (scaled)"), 20, "upper left"
        )
        ax.set(xlim=side[[0, -1]], ylim=side[[0, -1]], xticks=[-1, 0, 1], yticks=[-1, 0, 1])
        plots.boundary(ax, lambda _: grid @ theta, spread=3, steps=len(side))

    return draw


def plot_folds(ax: Axes, folds: np.ndarray) -> None:
    """A row for each round of cross-validation, with the samples that it holds out in orange."""
    rounds = np.unique(folds)
    colours = ListedColormap([plots.SKY, plots.ORANGE])
    ax.imshow(folds == rounds[:, None], cmap=colours, aspect="auto", interpolation="nearest")
    ax.hlines(rounds[1:] - 0.5, -0.5, len(folds) - 0.5, color="white", linewidth=4)
    ax.set(xlabel="sample", ylabel="fold held out", yticks=rounds)
    ax.set_title("Your folds: each round trains on blue and validates on orange")
