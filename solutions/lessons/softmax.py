"""Data and figures for 03_softmax_cifar."""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lecture_lib import data, image_plots, plots
from lecture_lib.data import standardize
from lecture_lib.images import Images

Function = Callable[..., Any]


def small_and_validation(count: int) -> tuple[slice, slice]:
    """The first 5,000 rows and the last 5,000, or 80% and 20% where there are too few."""
    held_out = min(5000, count // 5)
    return slice(0, min(5000, count - held_out)), slice(count - held_out, count)


def in_blocks(rows: np.ndarray, *steps: Function, block: int = 50) -> np.ndarray:
    """`rows` passed through each step in turn, as float32.

    Working on a few rows at a time keeps a step's temporary arrays small, whatever their type.
    """
    result = np.empty((0, 0), dtype=np.float32)
    for start in range(0, len(rows), block):
        part = rows[start : start + block].copy(order="K")
        for step in steps:
            part = np.asarray(step(part), dtype=np.float32)
        if start == 0:
            result = np.empty((len(rows), part.shape[1]), dtype=np.float32)
        result[start : start + block] = part
    return result


def in_float32(gradient: Function) -> Function:
    """A batch's gradient, with a float32 result. One float64 gradient would slow every later step."""
    return lambda W, X_batch, y_batch: np.asarray(gradient(W, X_batch, y_batch), dtype=np.float32)


def preparations(mean: np.ndarray, *sets: np.ndarray) -> Iterator[tuple[str, list[np.ndarray]]]:
    """Sets of scaled and centred pixels, with both, one and neither of those steps undone."""
    offset = np.insert(mean, 0, 0).astype(np.float32)
    unit = np.append(1, np.full(len(mean), 255)).astype(np.float32)
    yield "raw", [X * unit + offset for X in sets]
    yield "scaled", [X + offset / unit for X in sets]
    yield "scaled and centred", list(sets)


@contextmanager
def timed(task: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{task}: {time.perf_counter() - start:.1f} s")


def wines() -> tuple[np.ndarray, np.ndarray]:
    """The standardised alcohol and flavanoids of 178 wines (Forina et al.), and their grape."""
    X, grape = data.wines()
    return standardize(X[:, [0, 6]]), grape


def minimise(
    loss: Function, gradient: Function, X: np.ndarray, y: np.ndarray, lam: float
) -> np.ndarray:
    """The W with the lowest `loss(W, X, y, lam)`, found by SciPy from W = 0."""
    from scipy.optimize import minimize

    shape = (y.max() + 1, X.shape[1])
    return minimize(
        lambda flat: float(np.squeeze(loss(flat.reshape(shape), X, y, lam))),
        np.zeros(math.prod(shape)),
        jac=lambda flat: np.ravel(gradient(flat.reshape(shape), X, y, lam)),
        tol=1e-8,
    ).x.reshape(shape)


def scramble_columns(X: np.ndarray) -> np.ndarray:
    """Flattened images with their pixels rearranged, in the same way on every call."""
    pixels = (X.shape[1] - 1) // 3
    bands = [1 + band * pixels + _scrambling(pixels) for band in range(3)]
    return X.take(np.concatenate([[0], *bands]), axis=1)


def _scrambling(pixels: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(pixels)


def load_photo(path: str | Path | None, side: int) -> tuple[np.ndarray, np.ndarray]:
    """A photo, upright and in RGB, and its central square shrunk to (side, side, 3).

    With no path, or one that cannot be read, it is one of scikit-learn's sample photos.
    """
    from PIL import Image, ImageOps

    photo: Image.Image | None = None
    if path is not None:
        place = Path(os.path.expanduser(str(path))).absolute()
        try:
            with Image.open(place) as file:
                # A phone stores its pictures sideways, with a note on how to turn them.
                photo = ImageOps.exif_transpose(file) or file.copy()
        except FileNotFoundError:
            print(f'There is no file "{place.name}" in {place.parent}.')
            print("Check the spelling and the ending, such as .jpg. Here is the temple instead.")
        except (OSError, ValueError, Image.DecompressionBombError):
            print(f'"{path}" could not be read as a picture.')
            print("Save a copy as JPEG or PNG, and try that. Here is the temple instead.")
    if photo is None:
        from sklearn.datasets import load_sample_image

        photo = Image.fromarray(load_sample_image("china.jpg"))
    if photo.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        photo = Image.fromarray((np.asarray(photo) // 257).astype(np.uint8))
    white = Image.new("RGBA", photo.size, "white")
    photo = Image.alpha_composite(white, photo.convert("RGBA")).convert("RGB")
    shrunk = ImageOps.fit(photo, (side, side), Image.Resampling.LANCZOS)
    photo.thumbnail((640, 640))
    return np.array(photo), np.array(shrunk)


def plot_vector(picture: np.ndarray, x: np.ndarray, name: str) -> None:
    title = f"An image and its vector: {name}"
    left, right = plots.panels(2, title, width_ratios=[1, 3], figsize=(9.4, 2.9))
    image_plots.show(left, picture)
    thirds = np.split(np.arange(1, len(x)), 3)
    for columns, colour in zip(thirds, (plots.RED, plots.GREEN, plots.BLUE)):
        right.plot(columns, x[columns], color=colour, linewidth=0.7)
    for columns, band in zip(thirds, ("red", "green", "blue")):
        right.text(columns.mean(), 265, f"{band} band", ha="center")
    right.set(xlabel="column of X", ylabel="value", ylim=(0, 290))


def plot_directions(
    left: Axes, right: Axes, directions: Mapping[int, np.ndarray], count: int, images: Images
) -> None:
    """The direction found from `count` images, beside the one found from the most."""
    rough, exact = directions[count], directions[max(directions)]
    cosine = np.vdot(rough, exact) / (np.linalg.norm(rough) * np.linalg.norm(exact))
    angle = np.degrees(np.arccos(np.clip(cosine, -1, 1)))
    image_plots.weights_on(left, rough, images.classes)
    image_plots.weights_on(right, exact, images.classes)
    left.set_title(f"Downhill from {count:,} images: {angle:.0f}° off")
    right.set_title(f"From {max(directions):,} images: {images.name}")


def plot_epochs(accuracies: Mapping[int, Sequence[float]], name: str) -> None:
    """The validation accuracy after each epoch, for each batch size."""
    ax = plots.panels()
    for (size, curve), marker in zip(accuracies.items(), plots.MARKERS):
        ax.plot(100 * np.array(curve), marker=marker, markersize=4, label=f"batches of {size:,}")
    ax.set(xlabel="epochs", ylabel="validation accuracy (%)", title=f"One-vs-all by SGD: {name}")
    ax.legend(loc="lower right")


def plot_steps(steps: Sequence[float], losses: Mapping[str, Sequence[float]], name: str) -> None:
    """The validation loss against the step size, for each way of preparing the pixels."""
    ax = plots.panels()
    for (label, curve), marker in zip(losses.items(), plots.MARKERS):
        capped = np.fmin(np.ravel(curve), 10)  # keeps a run that overflowed on its way off the top
        ax.semilogx(steps, capped, marker=marker, markersize=4, label=label)
    lowest = min(np.nanmin(curve) for curve in losses.values())
    ax.set(xlabel="step size", ylabel="validation loss", ylim=(lowest - 0.05, 2.5))
    ax.set_title(f"Softmax after one epoch: {name}")
    ax.legend(loc="lower left")


def plot_totals(totals: np.ndarray, name: str) -> None:
    ax = plots.panels()
    ax.hist(totals, bins=40)
    ax.axvline(1, color="black", linestyle="dashed")
    ax.set(xlabel="sum of the ten probabilities", ylabel="validation images")
    ax.set_title(f"One-vs-all: {name}")


def plot_softmax(left: Axes, right: Axes, scores: np.ndarray, probabilities: np.ndarray) -> None:
    classes, colours = range(len(scores)), plots.COLOURS[: len(scores)]
    left.bar_label(left.bar(classes, scores, color=colours), fmt="%.1f")
    right.bar_label(right.bar(classes, probabilities, color=colours), fmt="%.2f")
    reach = max(6, 1.2 * np.abs(scores).max())
    left.axhline(0, color="black", linewidth=0.8)
    left.set(xticks=classes, xlabel="class", ylabel="score", ylim=(-reach, reach), title="Scores")
    right.set(xticks=classes, xlabel="class", ylabel="probability", ylim=(0, 1.1))
    right.set_title("Your softmax")


def plot_wines(ax: Axes, features: np.ndarray, grape: np.ndarray) -> None:
    names = data.WINES
    labels = ("alcohol (standardised)", "flavanoids (standardised)")
    plots.points(ax, features, grape, names, labels)
    ax.set_title("Your softmax classifier on the wines")


def plot_search(
    left: Axes,
    right: Axes,
    models: Mapping[float, np.ndarray],
    accuracies: Mapping[float, tuple[float, float]],
    lam: float,
    images: Images,
) -> None:
    """Training and validation accuracy at every lam, and the templates at one of them."""
    percent = 100 * np.array(list(accuracies.values()))
    left.plot(percent[:, 0], "o-", label="training")
    left.plot(percent[:, 1], "^-", label="validation")
    left.axvline(list(models).index(lam), color=plots.GREY, linestyle="dashed")
    left.set_xticks(range(len(models)), [f"{value:g}" for value in models])
    left.set(xlabel="λ", ylabel="accuracy (%)", title=images.name)
    left.legend(loc="lower left")
    image_plots.weights_on(right, models[lam], images.classes)
    right.set_title(f"Templates at λ = {lam:g}")


def plot_worst_mistakes(probabilities: np.ndarray, images: Images) -> None:
    """The test images on which a wrong class got the highest probability."""
    wrong = probabilities.copy()
    wrong[np.arange(len(wrong)), images.test_labels] = 0
    worst = np.argsort(-wrong.max(axis=1))[:8]
    captions = [
        f"is {images.classes[images.test_labels[i]]}\n"
        f"said {images.classes[wrong[i].argmax()]}\n{wrong[i].max():.0%} sure"
        for i in worst
    ]
    title = f"The most confident mistakes: {images.name}"
    image_plots.gallery(images.test_images[worst], captions, title, columns=8)


def plot_scrambled(images: Images) -> None:
    pictures = images.train_images[:8]
    pixels = pictures.reshape(8, -1, 3)
    scrambled = pixels[:, _scrambling(pixels.shape[1])].reshape(pictures.shape)
    names = [images.classes[label] for label in images.train_labels[:8]]
    title = f"Before and after scrambling: {images.name}"
    image_plots.gallery([*pictures, *scrambled], names * 2, title, columns=8)


def plot_photo(
    photo: np.ndarray, shrunk: np.ndarray, probabilities: np.ndarray, images: Images
) -> None:
    title = f"A model trained on {images.name}"
    left, middle, right = plots.panels(3, title, figsize=(10, 3.2))
    image_plots.show(left, photo, "The photo")
    image_plots.show(middle, shrunk, "What the model is given")
    right.barh(range(len(probabilities)), probabilities, tick_label=images.classes)
    right.invert_yaxis()
    right.set(xlabel="probability", xlim=(0, 1))
