"""Pictures of images, of the weights that classify them, and of a classifier's mistakes."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from lecture_lib import plots
from lecture_lib.images import Images


def show(ax: Axes, picture: np.ndarray, title: str = "") -> None:
    """One picture (height, width, 3), uint8 or from 0 to 1, with its pixels left sharp."""
    ax.imshow(picture, interpolation="nearest")
    ax.set_title(title, fontsize=9)
    ax.set_axis_off()


def gallery(
    pictures: Sequence[np.ndarray] | np.ndarray,
    captions: Sequence[str],
    title: str,
    columns: int = 10,
) -> None:
    """A new figure: the pictures in rows of `columns`, each under its caption."""
    rows = math.ceil(len(pictures) / columns)
    side = min(1.5, 10 / columns)
    lines = 1 + max(caption.count("\n") for caption in captions)
    size = (max(columns * side, 5.0), rows * (side + 0.17 * lines) + 0.4)
    figure = plots.plt.figure(figsize=size, layout="constrained")
    figure.suptitle(title)
    for index, (picture, caption) in enumerate(zip(pictures, captions, strict=True)):
        show(figure.add_subplot(rows, columns, index + 1), picture, caption)


def samples(images: Images, per_class: int = 4) -> None:
    """A new figure: the first few training images of each class, a class in each column."""
    size = (10, 0.98 * per_class + 0.6)
    axes = plots.panels(len(images.classes), f"Training images: {images.name}", figsize=size)
    for label, (ax, name) in enumerate(zip(axes, images.classes)):
        chosen = images.train_images[np.flatnonzero(images.train_labels == label)[:per_class]]
        spaced = np.pad(chosen, [(0, 0), (0, 1), (0, 0), (0, 0)], constant_values=255)
        show(ax, np.concatenate(spaced), name)


def templates(W: np.ndarray) -> np.ndarray:
    """Each row of `W` as a square picture: mid-grey is 0, brighter is positive, darker negative.

    A row is a bias, then the red, green and blue bands. Each picture has its own scale.
    """
    bands = np.asarray(W, dtype=float)[:, 1:]
    side = math.isqrt(bands.shape[1] // 3)
    # A few extreme weights would otherwise leave the rest of the picture grey.
    limit = np.quantile(np.abs(bands), 0.999, axis=1, keepdims=True)
    bands = np.clip(0.5 + bands / (2 * np.where(limit > 0, limit, 1)), 0, 1)
    return bands.reshape(-1, 3, side, side).transpose(0, 2, 3, 1)


def weights(W: np.ndarray, images: Images, title: str = "Weights as pictures") -> None:
    """A new figure: the template of each class. `W` is (classes, 1 + 3 * pixels)."""
    gallery(templates(W), images.classes, f"{title}: {images.name}")


def weights_on(ax: Axes, W: np.ndarray, classes: Sequence[str], columns: int = 5) -> None:
    """The templates as a single mosaic on `ax`, which is quick enough for a slider."""
    pictures = templates(W)
    side = pictures.shape[1]
    across, down = side + max(1, side // 8), side + max(2, side // 3)
    mosaic = np.ones((math.ceil(len(pictures) / columns) * down, columns * across, 3))
    for index, (picture, name) in enumerate(zip(pictures, classes)):
        top, left = (index // columns + 1) * down - side, index % columns * across
        mosaic[top : top + side, left : left + side] = picture
        ax.text(left + (side - 1) / 2, top - 1, name, ha="center", va="bottom", fontsize=8)
    show(ax, mosaic)


def confusion(ax: Axes, counts: np.ndarray, classes: Sequence[str], title: str = "") -> None:
    """`counts[true, predicted]`, shown as percentages of each true class."""
    counts = np.asarray(counts, dtype=float)
    percent = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(percent, cmap="Blues", vmin=0)
    for (row, column), value in np.ndenumerate(percent):
        colour = "white" if value > 0.6 * percent.max() else "black"
        ax.text(column, row, f"{value:.0f}", ha="center", va="center", color=colour, fontsize=8)
    ax.set_xticks(range(len(classes)), classes, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(classes)), classes)
    ax.set(xlabel="predicted class (% of the row)", ylabel="true class", title=title)
