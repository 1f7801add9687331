"""Data and figures for 04_hinge_svm."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from lecture_lib import data, plots
from lecture_lib.data import add_ones, split, standardize
from lecture_lib.images import Images

VARIETIES = data.WINES  # in this order, each has the colour that it has in assignment 6
MEASUREMENTS = ("alcohol (standardised)", "flavanoids (standardised)")
# Descent stops just short of the minimum, so a sample on the band's edge keeps a trace of slack.
NO_SLACK = 0.01


def all_wines() -> tuple[np.ndarray, np.ndarray]:
    """Alcohol and flavanoids of 178 wines (Forina and colleagues), and an index into VARIETIES."""
    X, variety = data.wines()
    return standardize(X[:, [0, 6]]), variety


def wines(negative: str, positive: str) -> tuple[np.ndarray, np.ndarray]:
    """The wines of two varieties, labelled -1 and +1."""
    X, variety = all_wines()
    names = np.array(VARIETIES)[variety]
    keep = np.isin(names, [negative, positive])
    return X[keep], np.where(names[keep] == positive, 1, -1)


def tumours() -> tuple[np.ndarray, np.ndarray]:
    """The tumours of assignment 1, with +1 for malignant and -1 for benign."""
    X, is_malignant = data.tumours()
    return X, 2 * is_malignant - 1


def image_sets(images: Images) -> tuple[np.ndarray, ...]:
    """X and y for training, validation and testing: centred thumbnails behind a column of ones."""
    X_train, y_train, X_valid, y_valid = split(
        _thumbnails(images.train_images), images.train_labels, held_out=0.1
    )
    mean = X_train.mean(axis=0)
    X_train, X_valid, X_test = (
        add_ones(X - mean) for X in (X_train, X_valid, _thumbnails(images.test_images))
    )
    return X_train, y_train, X_valid, y_valid, X_test, images.test_labels


def _thumbnails(pictures: np.ndarray, most: int = 16) -> np.ndarray:
    """Means over blocks of pixels, from 0 to 1, in the order that `image_plots` draws."""
    block = max(1, pictures.shape[1] // most)
    side = pictures.shape[1] // block
    band, row, column = np.unravel_index(np.arange(3 * side**2), (3, side, side))
    totals = np.zeros((len(pictures), side, side, 3), dtype=np.uint16)
    for down, across in np.ndindex(block, block):
        totals += pictures[:, down::block, across::block]
    return totals[:, row, column, band] / np.float32(255 * block**2)


def library_softmax(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The W of scikit-learn's softmax classifier. `X` has its column of ones."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=1 / (lam * len(y)), tol=1e-3, max_iter=300).fit(X[:, 1:], y)
    return np.column_stack([model.intercept_, model.coef_])


def classifier(W: ArrayLike) -> Any:
    """`W` as a scikit-learn model, whose `predict` and `score` take X with its column of ones."""
    from sklearn.svm import LinearSVC

    model = LinearSVC(fit_intercept=False)
    model.coef_, model.intercept_ = np.asarray(W), 0.0
    model.classes_ = np.arange(len(model.coef_))
    return model


def watch(gradient: Callable) -> tuple[Callable, list[np.ndarray]]:
    """A stand-in for `gradient`, and the list in which it notes every point that it is given."""
    visited = []

    def watched(theta: np.ndarray) -> np.ndarray:
        visited.append(np.array(theta))
        return gradient(theta)

    return watched, visited


def plot_wines(ax: Axes, X: np.ndarray, y: np.ndarray, negative: str, positive: str) -> None:
    """Two varieties, on equal scales so that distances and right angles are true."""
    for label, sign, name in ((-1, "−", negative), (1, "+", positive)):
        k = VARIETIES.index(name)
        ax.scatter(
            X[y == label, 0],
            X[y == label, 1],
            s=18,
            color=plots.COLOURS[k],
            marker=plots.MARKERS[k],
            edgecolors="#333333",
            linewidths=0.3,
            zorder=3,
            label=f"{name} (y = {sign}1)",
        )
    mixed = "Grignolino" in (negative, positive)
    ax.set(xlabel=MEASUREMENTS[0], ylabel=MEASUREMENTS[1])
    ax.legend(loc="upper right" if mixed else "upper left")
    if mixed:
        ax.set(xlim=(-2.9, 3.6), ylim=(-1.8, 3.6), aspect="equal")
    else:
        ax.set(xlim=(-2.6, 3.2), ylim=(-2.1, 2.3), aspect="equal")


def _level(w: np.ndarray, score: float) -> np.ndarray:
    """The two ends of a long piece of the line on which w . x equals `score`."""
    middle, along = score * w / (w @ w), 20 * np.array([-w[1], w[0]]) / np.abs(w).max()
    return np.array([middle - along, middle + along])


def plot_band(ax: Axes, w: ArrayLike, b: float, edge: float = 1.0) -> None:
    """The boundary, and the band of scores from -`edge` to `edge`. Set the limits first."""
    low, middle, high = (_level(np.asarray(w), score - b) for score in (-edge, 0, edge))
    ax.fill(*np.vstack([low, high[::-1]]).T, color=plots.GREY, alpha=0.12, linewidth=0)
    ax.plot(*middle.T, color="black")
    for ends in (low, high):
        ax.plot(*ends.T, color="black", linestyle="dashed", linewidth=0.9)


def plot_candidates(ax: Axes, X: np.ndarray, y: np.ndarray) -> None:
    """Three lines that separate Barbera from Barolo, as a height at x = 0 and a slope."""
    plot_wines(ax, X, y, "Barbera", "Barolo")
    lines = {"A": (0.17, -0.47), "B": (-0.23, 0.16), "C": (-0.55, 0.45)}
    for (name, (height, slope)), colour in zip(lines.items(), (plots.RED, "black", plots.PINK)):
        ax.axline((0, height), slope=slope, color=colour)
        ax.text(2.9, height + 2.9 * slope + 0.17, name, color=colour, weight="bold")
    ax.set_title("Three lines with no training mistakes")


def plot_slack(
    ax: Axes,
    w: np.ndarray,
    b: float,
    X: np.ndarray,
    y: np.ndarray,
    slacks: ArrayLike,
    ties: bool = True,
) -> None:
    """Grignolino against Barolo, with the three kinds of sample told apart by their `slacks`."""
    xi = np.asarray(slacks)
    inside, wrong = (xi > NO_SLACK) & (xi <= 1), xi > 1
    plot_wines(ax, X, y, "Grignolino", "Barolo")
    plot_band(ax, w, b)
    plots.ring(ax, X[inside], f"0 < ξ ≤ 1: {inside.sum()} wines", plots.GREY)
    plots.ring(ax, X[wrong], f"ξ > 1: {wrong.sum()} wines", plots.RED)
    if ties:
        ends = X + np.outer(y * xi, w) / (w @ w)
        pieces = list(np.stack([X, ends], axis=1)[inside | wrong])
        ax.add_collection(LineCollection(pieces, colors=plots.GREY, linewidths=0.8))
    ax.set_title(f"{np.sum(~inside & ~wrong)} of {len(y)} wines need no slack")
    ax.legend(loc="upper right")


def plot_mistakes(ax: Axes, theta: np.ndarray, X: np.ndarray, y: np.ndarray, name: str) -> None:
    """The boundary of theta = (b, w) between Grignolino and Barolo, and each kind of mistake."""
    wrong = y * (add_ones(X) @ theta) < 0
    plot_wines(ax, X, y, "Grignolino", "Barolo")
    ax.plot(*_level(theta[1:], -theta[0]).T, color="black")
    plots.ring(ax, X[wrong], colour=plots.RED)
    missed, false = np.sum(wrong[y == 1]), np.sum(wrong[y == -1])
    ax.set_title(f"{name}\nBarolos missed: {missed}, false Barolos: {false}")


def plot_costs(ax: Axes, yz: np.ndarray, slacks: ArrayLike) -> None:
    from scipy.special import log_expit

    ax.plot(yz, slacks, linewidth=2.2, label="hinge: your slack")
    ax.plot(yz, -log_expit(yz), linestyle="dashed", label="log loss")
    ax.plot([yz[0], 0, 0, yz[-1]], [1, 1, 0, 0], ":", color=plots.GREY, label="1 for a mistake")
    ax.set(xlabel="label times score, yz", ylabel="cost", title="The cost of one sample")
    ax.legend(loc="upper right")


def plot_progress(
    ax: Axes,
    loss: Callable,
    visited: list[np.ndarray],
    result: ArrayLike,
    best: np.ndarray,
    title: str,
) -> None:
    """How far the loss is above its value at `best`, along a path and at the path's `result`."""
    lowest = loss(best)
    ax.semilogy([loss(theta) - lowest for theta in visited], linewidth=0.6, label="along the path")
    ax.axhline(loss(np.asarray(result)) - lowest, color=plots.RED, label="at your average")
    ax.set(xlabel="step", ylabel="J above its minimum", title=title.capitalize())
    ax.legend(loc="upper right")


def plot_validation(ax: Axes, C: np.ndarray, training: np.ndarray, validation: np.ndarray) -> None:
    ax.semilogx(C, 100 * training, "o-", label="training")
    ax.semilogx(C, 100 * validation, "^-", label="validation")
    ax.set(xlabel="C", ylabel="accuracy (%)", title="Tumours: the mean over five folds")
    ax.legend(loc="upper left")


def plot_rivals(ax: Axes, loss: Callable[[float], float], rivals: Sequence[float]) -> None:
    """One sample's `loss` and its cross-entropy, against the score of its true class."""
    from scipy.special import log_softmax

    grid = np.linspace(0, 7, 71)
    ax.plot(grid, [loss(score) for score in grid], linewidth=2.2, label="your hinge loss")
    ax.plot(grid, [-log_softmax([score, *rivals])[0] for score in grid], "--", label="softmax")
    ax.plot(rivals, np.zeros(len(rivals)), "v", color=plots.GREY, label="the rivals' scores")
    ax.set(xlabel="score of the true class", ylabel="cost", title="One sample with two rivals")
    ax.legend(loc="upper right")


def plot_varieties(ax: Axes, W: ArrayLike) -> None:
    X, variety = all_wines()
    model = classifier(W)
    plots.points(ax, X, variety, VARIETIES, MEASUREMENTS, size=18)
    plots.regions(ax, lambda P: model.predict(add_ones(P)), classes=3, steps=400)
    ax.set_title(f"Your multiclass SVM (training accuracy {model.score(add_ones(X), variety):.0%})")
