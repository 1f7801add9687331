"""Pictures, features and figures for the face detector of assignment 9."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle
from PIL import Image, ImageOps

from lecture_lib import plots
from lecture_lib.plots import Axes

SIDE, CELL, DIRECTIONS = 19, 3, 8
LONGEST = 256
FACE = np.array([43.0, 91, 85, 133])  # the astronaut's, model-labelled
FACELESS = ("coffee.png", "rocket.jpg", "coins.png", "motorcycle_left.png", "clock_motion.png")


def _shipped(name: str) -> Path:
    """A file inside scikit-image. Its own loaders may download, and this never does."""
    import skimage

    return Path(skimage.__file__).parent / "data" / name


def _grey(path: Path) -> np.ndarray:
    with Image.open(path) as file:
        # A phone stores its pictures sideways, with a note on how to turn them.
        upright = (ImageOps.exif_transpose(file) or file).convert("F")
    upright.thumbnail((LONGEST, LONGEST))
    pixels = np.asarray(upright)
    return pixels / np.float32(65535 if pixels.max() > 512 else 255)


@cache
def photo(name: str) -> np.ndarray:
    """One of scikit-image's photographs, in grey from 0 to 1 and at most 256 pixels long."""
    return _grey(_shipped(name))


def own_photo(path: str | Path | None) -> np.ndarray:
    """The same for any file. With no path, or one that will not do, it is a cat."""
    if path is not None:
        place = Path(path).expanduser().absolute()
        try:
            image = _grey(place)
            if min(image.shape) >= 2 * SIDE:
                return image
            print(f'"{path}" is too small or too narrow to search.')
        except FileNotFoundError:
            print(f'There is no file "{place.name}" in {place.parent}. Check its ending too.')
        except (OSError, ValueError, Image.DecompressionBombError):
            print(f'"{path}" could not be read as a picture. Save a copy as JPEG or PNG.')
        print("Here is the cat instead.")
    return photo("chelsea.png")


def patches() -> tuple[np.ndarray, np.ndarray]:
    """100 faces and 100 pieces of background, (200, 19, 19), and labels that are 1 for a face.

    They are the middles of scikit-image's `lfw_subset`, with most hair and backdrop cut off.
    """
    whole = np.load(_shipped("lfw_subset.npy"))
    return whole[:, 4 : 4 + SIDE, 3 : 3 + SIDE], np.repeat([1, 0], 100)


def describe(windows: np.ndarray) -> np.ndarray:
    """From (m, 19, 19) to (m, 288): in each of 36 cells, how much brightness rises in 8 directions."""
    windows = np.asarray(windows, dtype=np.float32)
    across, down = np.diff(windows, axis=2), np.diff(windows, axis=1)
    across, down = across[:, 1:] + across[:, :-1], down[:, :, 1:] + down[:, :, :-1]
    turns = np.arctan2(down, across) / np.float32(2 * np.pi)
    direction = np.rint(turns * DIRECTIONS).astype(np.int32) % DIRECTIONS
    cells = (SIDE - 1) // CELL
    band, size = np.arange(SIDE - 1) // CELL, cells * cells * DIRECTIONS
    slots = direction + (band[:, None] * cells + band) * DIRECTIONS
    slots += size * np.arange(len(windows))[:, None, None]
    strength = np.sqrt(across**2 + down**2)
    sums = np.bincount(slots.ravel(), strength.ravel(), len(windows) * size)
    features = np.sqrt(sums.reshape(-1, size), dtype=np.float32)
    features -= features.mean(axis=1, keepdims=True)
    return features / (np.linalg.norm(features, axis=1, keepdims=True) + np.float32(1e-3))


def pyramid(image: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """Ever smaller copies that still hold a window, each after the factor that it shrank by."""
    whole, factor = Image.fromarray(np.asarray(image, dtype=np.float32)), 1.25**2
    while min(image.shape) / factor >= SIDE:
        size = round(whole.width / factor), round(whole.height / factor)
        yield factor, np.array(whole.resize(size, Image.Resampling.BILINEAR))
        factor *= 1.25


def scorer(svm: Any) -> Callable[[np.ndarray], np.ndarray]:
    """An RBF `SVC`'s decision function by matrix products, which is many times quicker."""
    from sklearn.metrics.pairwise import rbf_kernel

    vectors = svm.support_vectors_.astype(np.float32)
    weights = svm.dual_coef_[0].astype(np.float32)
    return lambda X: rbf_kernel(X, vectors, gamma=svm.gamma) @ weights + svm.intercept_[0]


def portraits() -> dict[str, np.ndarray]:
    """The astronaut's head under three conditions, and a man who looks to one side."""
    head = photo("astronaut.png")[16:112, 64:160]
    tilted = Image.fromarray(head).rotate(40, Image.Resampling.BILINEAR, fillcolor=0.7)
    grain = np.random.default_rng(0).normal(0, 0.05, head.shape)
    return {
        "as taken": head,
        "tilted": np.asarray(tilted),
        "dim and grainy": np.clip(0.15 * head + grain, 0, 1),
        "in profile": photo("camera.png")[24:120, 64:160],
    }


def plot_boxes(ax: Axes, image: np.ndarray, boxes: Any, title: str, best: Any = None) -> None:
    """Boxes in orange, and one more in thick blue."""
    ax.imshow(image, cmap="gray", vmin=0, vmax=1, extent=(0, image.shape[1], image.shape[0], 0))
    corners = np.reshape(boxes, (-1, 4))[:, [[1, 0], [3, 0], [3, 2], [1, 2], [1, 0]]]
    ax.add_collection(LineCollection(list(corners), colors=plots.ORANGE, linewidths=0.8), False)
    if best is not None:
        top, left, bottom, right = best
        ax.add_patch(
            Rectangle((left, top), right - left, bottom - top, fill=False, color=plots.SKY, lw=3)
        )
    ax.set_title(title)
    ax.set_axis_off()


def plot_patches(ax: Axes, windows: Sequence[np.ndarray], columns: int, title: str) -> None:
    """As many whole rows as the windows fill."""
    padded = np.pad(np.asarray(windows, dtype=float), ((0, 0), (1, 1), (1, 1)), constant_values=1)
    starts = range(0, len(padded) - columns + 1, columns)
    mosaic = np.block([list(padded[start : start + columns]) for start in starts])
    ax.imshow(mosaic, cmap="gray", vmin=0, vmax=1)
    ax.set_title(title)
    ax.set_axis_off()


def plot_description(ax: Axes, window: np.ndarray, title: str) -> None:
    """From the middle of each cell, a stroke for each direction that is stronger than average."""
    cells = (SIDE - 1) // CELL
    lengths = np.maximum(describe(window[None])[0], 0).reshape(cells, cells, DIRECTIONS)
    row, column, direction = np.indices(lengths.shape)
    starts = (CELL * (column + 0.5 + 1j * (row + 0.5))).ravel()
    steps = 1.8 * lengths / lengths.max() * np.exp(2j * np.pi * direction / DIRECTIONS)
    strokes = [[(a.real, a.imag), (b.real, b.imag)] for a, b in zip(starts, starts + steps.ravel())]
    ax.imshow(window, cmap="gray")
    ax.add_collection(LineCollection(strokes, colors=plots.ORANGE), False)
    ax.set_title(title)
    ax.set_axis_off()
