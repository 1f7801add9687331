"""Data and figures for 05_kernel_svm."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lecture_lib import data, image_plots, plots
from lecture_lib.data import standardize
from lecture_lib.images import Images
from lecture_lib.lessons import logistic

Samples = tuple[np.ndarray, np.ndarray]
CLASSES = ("y = −1", "y = +1")
NEGLIGIBLE = 1e-6


def tumours(count: int = 60) -> Samples:
    """Radius and texture of some of assignment 1's tumours; y is +1 for malignant."""
    X, malignant = data.tumours()
    rows = np.random.default_rng(3).choice(len(X), count, replace=False)
    return standardize(X[rows, :2]), 2 * malignant[rows] - 1


def ring(count: int = 60) -> Samples:
    """Class -1 inside a tilted ellipse about the origin, and class +1 around it."""
    rng = np.random.default_rng(0)
    y = np.resize([-1, 1], count)
    radius = np.where(y < 0, rng.uniform(0.1, 0.6, count), rng.uniform(0.95, 1.2, count))
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False) + rng.normal(0, 0.1, count)
    circles = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return circles @ np.array([[1.1, 0.2], [0.2, 0.8]]), y


def moons(count: int = 60, seed: int = 0) -> Samples:
    """Two noisy, interlocking half circles about the origin."""
    from sklearn.datasets import make_moons

    X, y = make_moons(count, noise=0.25, random_state=seed)
    return (X - [0.5, 0.25]) / 1.6, 2 * y - 1


class TwoClasses:
    """Two classes of images, as rows of pixels from 0 to 1 less the mean training image."""

    def __init__(self, images: Images) -> None:
        pair = (0, 8) if images.is_cifar else (3, 8)
        self.names = [images.classes[label] for label in pair]
        self.source = images.name
        rows = np.flatnonzero(np.isin(images.train_labels, pair))
        rows = np.random.default_rng(0).permutation(rows)[:3000]
        train, validation = np.split(rows, [2 * len(rows) // 3])
        test = np.flatnonzero(np.isin(images.test_labels, pair))
        self.pictures = images.train_images[train]
        self.test_pictures = images.test_images[test]
        mean = self.pictures.mean(axis=0)

        def samples(pictures: np.ndarray, labels: np.ndarray) -> Samples:
            X = ((pictures - mean) / 255).reshape(len(pictures), -1)
            return X, np.where(labels == pair[1], 1, -1)

        self.train = samples(self.pictures, images.train_labels[train])
        self.validation = samples(images.train_images[validation], images.train_labels[validation])
        self.test = samples(self.test_pictures, images.test_labels[test])

    def show(self, rows: Sequence[int] | np.ndarray, title: str) -> None:
        """Some training images, under the names of their classes."""
        captions = [self.names[int(self.train[1][row] > 0)] for row in rows]
        image_plots.gallery(self.pictures[rows], captions, f"{title}: {self.source}")


def in_blocks(kernel: Callable[..., Any], X: np.ndarray, Z: np.ndarray, *args: Any) -> np.ndarray:
    """`kernel(X, Z, *args)` a block at a time, so that one which broadcasts fits in memory."""
    lefts, rights = (np.array_split(A, -(-len(A) // 125)) for A in (X, Z))
    return np.block([[np.asarray(kernel(A, B, *args)) for B in rights] for A in lefts])


def total_slack(y: np.ndarray, scores: Any) -> float:
    from sklearn.metrics import hinge_loss

    return len(y) * hinge_loss(y, scores)


def libsvm(X: np.ndarray, y: np.ndarray, new: np.ndarray, sigma: float, C: float) -> Samples:
    """scikit-learn's RBF SVM: its multipliers, and the classes that it gives to `new`."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    model = SVC(C=C, kernel="precomputed").fit(rbf_kernel(X, gamma=sigma**-2), y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return alpha, model.predict(rbf_kernel(new, X, gamma=sigma**-2))


def _rounded(value: float) -> str:
    return f"{round(value, 3) + 0.0:.3f}"  # adding 0.0 turns -0.0 into 0.0


def plot_fine(left: Axes, right: Axes, wall: float, alpha: float) -> None:
    """Minimising w^2 / 2 subject to w >= wall: the Lagrangian, and its lowest value for each price."""
    w, prices = np.linspace(-2, 3.5, 111), np.linspace(0, 3, 61)
    best, bound = max(wall, 0) ** 2 / 2, alpha * wall - alpha**2 / 2
    heights = min(-2.5, 3 * wall - 5.2), 4.5  # down to D at the highest price
    left.axvspan(-2, wall, color=plots.GREY, alpha=0.15, linewidth=0, label="forbidden")
    left.plot(w, w**2 / 2, label="cost P(w)")
    left.plot(w, w**2 / 2 - alpha * (w - wall), label="Lagrangian L(w, α)")
    left.plot(max(wall, 0), best, "o", color=plots.BLUE, markersize=10)
    left.plot(alpha, bound, "o", color=plots.ORANGE)
    left.set(xlim=(-2, 3.5), ylim=heights, xlabel="w", ylabel="value")
    left.set_title(f"Lowest allowed cost: {best:g}")
    left.legend(loc="lower left")
    for ax in (left, right):
        ax.locator_params(nbins=4)
    right.axhline(best, color=plots.BLUE, linestyle="dashed")
    right.plot(prices, prices * wall - prices**2 / 2, color=plots.ORANGE)
    right.plot(alpha, bound, "o", color=plots.ORANGE)
    right.set(ylim=heights, xlabel="price α", ylabel="D(α), the lowest value of L")
    right.set_title(f"D(α) = {_rounded(bound)}, a gap of {_rounded(best - bound)}")


def plot_three_points(
    objective: Callable[[np.ndarray], float], gradient: Callable[[np.ndarray], Any] | None = None
) -> None:
    """The dual of three points over the last two multipliers, whose sum is the first."""
    basis = np.array([[1.0, 1, 0], [1, 0, 1]])
    second, third = np.linspace(0, 0.5, 41), np.linspace(0, 0.25, 26)
    heights = np.array([[objective(np.array([a, b]) @ basis) for a in second] for b in third])
    ax = plots.panels(figsize=(6.4, 3.5))
    levels = [-2, -1, -0.5, 0, 0.1, 0.2, 0.24]
    ax.clabel(ax.contour(second, third, heights, levels, colors=plots.BLUE, linewidths=0.9))
    row, column = np.unravel_index(heights.argmax(), heights.shape)
    ax.plot(second[column], third[row], "*", color=plots.RED, markersize=15, clip_on=False)
    if gradient:
        spots = np.array([[a, b] for a in second[4::8] for b in third[4::6]])
        uphill = np.array([basis @ gradient(spot @ basis) for spot in spots])
        ax.quiver(*spots.T, *(uphill.T / np.hypot(*uphill.T)), angles="xy", width=0.004, scale=22)
    ax.set(xlabel="α₂", ylabel="α₃", aspect="equal")
    ax.set_title(f"Your D, with α₁ = α₂ + α₃. Highest value: {heights.max():.3f}")


def plot_machine(
    ax: Axes,
    X: np.ndarray,
    y: np.ndarray,
    alpha: np.ndarray,
    scores: plots.Field | None = None,
    title: str = "",
    labels: Sequence[str] = ("x₁", "x₂"),
) -> None:
    """The samples with their support vectors ringed, and the boundary and margins of `scores`."""
    support = alpha > NEGLIGIBLE
    plots.points(ax, X, y, CLASSES, labels, legend=None)
    plots.ring(ax, X[support])
    ax.margins(0.1)
    ax.locator_params(nbins=5)
    if scores:
        plots.boundary(ax, scores, margins=True, spread=1.5, steps=80)
    ax.set_title(f"{title}{': ' if title else ''}{support.sum()} support vectors")


def plot_tumours(
    ax: Axes, X: np.ndarray, y: np.ndarray, alpha: np.ndarray, scores: plots.Field | None = None
) -> None:
    plot_machine(ax, X, y, alpha, scores, labels=logistic.MEASUREMENTS)


def plot_multipliers(ax: Axes, alpha: np.ndarray, y: np.ndarray, C: float) -> None:
    """The multipliers as bars, largest first."""
    order = np.argsort(-alpha)
    colours = np.where(y[order] > 0, plots.ORANGE, plots.BLUE)
    ax.vlines(np.arange(len(y)), 0, alpha[order] / C, colors=list(colours), linewidth=4)
    ax.set(xlim=(-1, len(y)), ylim=(0, 1.05), xlabel="samples, largest α first", ylabel="α / C")
    ax.locator_params(nbins=3)
    at_bound = np.sum(alpha >= C - NEGLIGIBLE)
    at_zero = np.sum(alpha <= NEGLIGIBLE)
    ax.set_title(f"{at_bound} at C, {len(y) - at_bound - at_zero} free, {at_zero} at 0")


def plot_requests(ax: Axes, alpha: np.ndarray, r: np.ndarray, y: np.ndarray) -> None:
    """The bias that each sample requests, against its multiplier."""
    labels = ("multiplier α", "requested bias r")
    plots.points(ax, np.column_stack([alpha, r]), y, CLASSES, labels, legend=None)


def plot_conditions(
    ax: Axes, alpha: np.ndarray, scores: Any, y: np.ndarray, C: float, title: str
) -> None:
    """Each multiplier against label times score, over the path that the KKT conditions allow."""
    path = ([-3, 1, 1, 6], [C, C, 0, 0])
    ax.plot(*path, color=plots.GREEN, linewidth=7, alpha=0.3, label="allowed by KKT")
    plots.points(ax, np.column_stack([y * scores, alpha]), y, CLASSES, ("y f(x)", "multiplier α"))
    ax.set(xlim=(-2, 5), title=title)


def plot_lifted(y: np.ndarray, lifted: np.ndarray, w: np.ndarray, b: float) -> Axes:
    """Three features and the plane w, b in space. Returns empty axes beside them."""
    figure = plots.plt.figure(figsize=(10, 4.4), layout="constrained")
    space: Any = figure.add_subplot(1, 2, 1, projection="3d")
    for index, label in enumerate((-1, 1)):
        style = {"color": plots.COLOURS[index], "marker": plots.MARKERS[index]}
        space.scatter(*lifted[y == label].T, depthshade=False, edgecolors="#333333", **style)
    low, high = lifted.min(axis=0), lifted.max(axis=0)
    # Solving for the feature with the largest weight keeps the drawn patch near the samples.
    *across, solved = np.argsort(np.abs(w))
    plane = np.zeros((3, 2, 2))
    plane[across] = np.meshgrid(*([low[k], (low[k] + high[k]) / 2 + 0.5] for k in across))
    plane[solved] = -(b + np.tensordot(w, plane, 1)) / w[solved]
    space.plot_surface(*plane, color=plots.GREEN, alpha=0.3, shade=False)
    # Nearly along the plane, so that the two classes are seen on its two sides.
    space.view_init(elev=8, azim=np.degrees(np.arctan2(w[1], w[0])) - 95)
    space.locator_params(nbins=3)
    space.set_box_aspect((1, 1, 1), zoom=1.05)
    space.set(xlabel="φ₁", ylabel="φ₂", zlabel="φ₃", title="After your map: a plane separates them")
    return figure.add_subplot(1, 2, 2)


def plot_spectrum(ax: Axes, K: np.ndarray, title: str) -> None:
    """The eigenvalues of K, on a scale that shows small ones too."""
    values = np.linalg.eigvalsh(K)[::-1]
    ax.bar(range(len(K)), values, color=np.where(values < 0, plots.RED, plots.BLUE), width=1)
    ax.axhline(0, color="black", linewidth=0.6)
    ax.set_yscale("symlog", linthresh=0.1)
    ax.set_yticks([-1, -0.1, 0, 0.1, 1, 10], ["−1", "−0.1", "0", "0.1", "1", "10"])
    ax.set(ylim=(-8, 120), xlabel="largest first", ylabel="eigenvalue", title=title)


def plot_step(
    ax: Axes, objective: Callable[[np.ndarray], float], old: np.ndarray, new: np.ndarray, C: float
) -> None:
    """One step on two multipliers of opposite classes, over the contours of the dual."""
    grid = np.linspace(0, 1.6, 30)
    heights = [[objective(np.array([a, b, *old[2:]])) for a in grid] for b in grid]
    ax.contour(grid, grid, heights, 14, colors=plots.SKY, linewidths=0.8, linestyles="solid")
    ax.fill([0, C, C, 0], [0, 0, C, C], facecolor="#55555518", edgecolor="black", label="the box")
    ax.axline(old[:2].tolist(), slope=1, color=plots.GREY, linestyle="dashed", label="balanced")
    ax.plot(*np.array([old[:2], new[:2]]).T, color=plots.RED, linewidth=2.5, label="your step")
    ax.plot(*old[:2], "ko")
    ax.plot(*new[:2], "*", color=plots.RED, markersize=14)
    ax.set(xlim=(0, 1.6), ylim=(0, 1.6), aspect="equal", xlabel="$α_i$", ylabel="$α_j$")
    ax.set_title(f"C = {C:g}: D rises from {objective(old):.2f} to {objective(new):.2f}")
    ax.legend(loc="upper left")


def plot_gap(ax: Axes, steps: Sequence[int], primal: list, dual: list, now: int) -> None:
    """The two objectives closing in on each other, with the gap at `now` marked."""
    at = steps.index(now)
    ax.plot(primal, ".-", label="primal cost P")
    ax.plot(dual, ".-", label="dual objective D")
    ax.vlines(at, dual[at], primal[at], color=plots.RED, linewidth=3)
    ax.set_xticks(range(1, len(steps), 2), map(str, steps[1::2]))
    ax.locator_params("y", nbins=4)
    ax.set(xlabel="steps", ylabel="value", title=f"Duality gap: {_rounded(primal[at] - dual[at])}")
    ax.legend(loc="upper right")


def plot_search(accuracy: dict[tuple[str, float], float], source: str) -> None:
    """Validation accuracy for each kernel (a row) and each C (a column)."""
    kernels, costs = (list(dict.fromkeys(keys)) for keys in zip(*accuracy))
    table = np.array([[accuracy[kernel, C] for C in costs] for kernel in kernels])
    ax = plots.panels()
    ax.imshow(table, cmap="Blues", vmin=0.5, vmax=table.max(), aspect="auto")
    for (row, column), value in np.ndenumerate(table):
        colour = "white" if value - 0.5 > 0.55 * (table.max() - 0.5) else "black"
        weight = "bold" if value == table.max() else "normal"
        ax.text(column, row, f"{value:.1%}", ha="center", va="center", color=colour, weight=weight)
    ax.set_xticks(range(len(costs)), [f"{C:g}" for C in costs])
    ax.set_yticks(range(len(kernels)), kernels)
    ax.set(xlabel="C", title=f"Validation accuracy: {source}")
