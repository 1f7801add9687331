"""Data and figures for 00_numpy."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes

from lecture_lib import plots


def digits() -> tuple[np.ndarray, np.ndarray]:
    """1797 handwritten digits, (m, 8, 8) from 0 for paper to 1 for ink, and their labels."""
    from sklearn.datasets import load_digits

    found = load_digits()
    return found.images / 16, found.target


def nearest_centroid(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """scikit-learn's prediction: the class whose mean is nearest."""
    from sklearn.neighbors import NearestCentroid

    with warnings.catch_warnings(action="ignore"):  # that some pixels are always blank
        return np.asarray(NearestCentroid().fit(X, y).predict(X_new))


def strip(ax: Axes, images: np.ndarray, labels: Iterable[object], title: str = "") -> None:
    """Digits side by side, each as (8, 8) or (64,), with a label under each."""
    images = np.reshape(images, (-1, 8, 8)).astype(float)
    framed = np.pad(images, ((0, 0), (0, 0), (1, 1)), constant_values=np.nan)
    ax.imshow(np.hstack(list(framed)), cmap="Blues", vmin=0, vmax=images.max() or 1)
    ax.set_xticks(10 * np.arange(len(images)) + 4.5, [str(label) for label in labels])
    ax.set(yticks=[], title=title)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def show(images: np.ndarray, labels: Iterable[object], title: str) -> None:
    strip(plots.panels(figsize=(8, 1.6)), images, labels, title)


def show_rows(X: np.ndarray, y: np.ndarray) -> None:
    ax = plots.panels(figsize=(8, 2.3))
    ax.imshow(X, cmap="Blues")
    ax.set_yticks(range(len(y)), [str(label) for label in y], fontsize=8)
    ax.set(xlabel="pixel (axis 1)", ylabel="digit (axis 0)", title="Each image is now one row")


def show_ink(ink: np.ndarray, y: np.ndarray) -> None:
    ax = plots.panels(figsize=(6, 3))
    ax.plot(y + np.random.default_rng(0).uniform(-0.25, 0.25, len(y)), ink, ".", markersize=3)
    ax.set(xticks=range(10), xlabel="digit", ylabel="ink", title="One dot for each image")


def show_lengths(before: np.ndarray, after: np.ndarray) -> None:
    ax = plots.panels(figsize=(6, 2.6))
    for shift, rows, name in ((-0.2, before, "before"), (0.2, after, "after")):
        ax.bar(np.arange(len(rows)) + shift, np.linalg.norm(rows, axis=1), 0.4, label=name)
    ax.set(xticks=range(len(before)), xlabel="template", ylabel="length", ylim=(0, 4.5))
    ax.legend(ncols=2, loc="upper right")


def show_scores(scores: np.ndarray, y: np.ndarray) -> None:
    ax = plots.panels(figsize=(5, 3.7))
    ax.figure.colorbar(ax.imshow(scores, cmap="Blues"), label="score")
    ax.plot(scores.argmax(axis=1), range(len(y)), "o", color=plots.ORANGE)
    ax.set_yticks(range(len(y)), [str(label) for label in y])
    ax.set(xticks=range(10), xlabel="template", ylabel="the image's true digit")
    ax.set_title("A dot marks the highest score in each row")


def show_parts(ax: Axes, top: np.ndarray, bottom: np.ndarray, shares: Sequence[float]) -> None:
    """The first few images of each part, and the share of digits that are read from it."""
    ax.set_axis_off()
    for height, part, name, share in zip((0.5, 0.0), (top, bottom), ("top", "bottom"), shares):
        title = f"From the {name} alone: {share:.0%} read correctly"
        strip(ax.inset_axes((0, height, 1, 0.45)), part[:5], [""] * 5, title)
