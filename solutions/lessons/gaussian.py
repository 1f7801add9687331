"""Data, figures and the repeated experiment for 06_gaussian_vs_logistic."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib.axes import Axes

from lecture_lib import data, plots
from lecture_lib.data import WINES, add_ones, standardize, tumours
from lecture_lib.images import Images

MEASUREMENTS = ("flavanoids", "colour intensity")

Sample = tuple[np.ndarray, np.ndarray]
World = Callable[[np.random.Generator, int], tuple[Sample, Sample]]
Trainer = Callable[[np.ndarray, np.ndarray], np.ndarray]


def wines() -> Sample:
    """13 measurements of 178 wines, flavanoids and colour first; y indexes `WINES`.

    The wine recognition data of Forina and colleagues.
    """
    X, y = data.wines()
    return X[:, [6, 9, 0, 1, 2, 3, 4, 5, 7, 8, 10, 11, 12]], y


def first_of_each(y: np.ndarray, count: int) -> np.ndarray:
    """The indices of the first `count` samples of every class."""
    return np.concatenate([np.flatnonzero(y == k)[:count] for k in np.unique(y)])


def in_batches(function: Callable[..., np.ndarray], X: np.ndarray, *args: np.ndarray) -> np.ndarray:
    """`function(X, *args)`, 1,000 rows at a time, so that an (m, m) detour cannot fill the memory."""
    return np.concatenate([function(X[at : at + 1000], *args) for at in range(0, len(X), 1000)])


def plot_bayes(
    left: Axes, right: Axes, grid: np.ndarray, heights: np.ndarray, posteriors: np.ndarray
) -> None:
    """Likelihood times prior, and the posterior, along one feature. Both are (len(grid), 3)."""
    posteriors = np.asarray(posteriors)
    winner = posteriors.argmax(axis=1)
    for k, name in enumerate(WINES):
        left.plot(grid, heights[:, k], label=name)
        right.plot(grid, posteriors[:, k])
    for cut in grid[1:][winner[1:] != winner[:-1]]:
        for ax in (left, right):
            ax.axvline(cut, color=plots.GREY, linestyle="dashed", linewidth=1)
    left.set(xlabel=MEASUREMENTS[0], ylabel="density", ylim=(0, 0.75), title="Likelihood × prior")
    right.set(xlabel=MEASUREMENTS[0], ylabel="probability", title="Your posterior")
    left.legend(loc="upper right")


def ellipses(
    ax: Axes, mean: np.ndarray, covariance: np.ndarray, colour: str, radii: Sequence[float] = (1, 2)
) -> None:
    """The points that lie each of `radii` standard deviations from the mean."""
    variances, directions = np.linalg.eigh(covariance)
    angles = np.linspace(0, 2 * np.pi, 100)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline = (circle * np.sqrt(np.maximum(variances, 0))) @ directions.T
    for radius in radii:
        ax.plot(*(mean + radius * outline).T, color=colour, linewidth=1.4, zorder=4)


def plot_cloud(ax: Axes, truth: np.ndarray, measure: Callable[[np.ndarray], np.ndarray]) -> None:
    """400 points with the covariance `truth`, and the covariance that `measure` finds in them."""
    X = np.random.default_rng(1).multivariate_normal([0, 0], truth, 400, method="cholesky")
    found = np.asarray(measure(X))
    ax.plot(*X.T, ".", color=plots.SKY, markersize=4)
    ellipses(ax, X.mean(axis=0), found, "black")
    for x, name, matrix in ((0.02, "true", truth), (0.72, "yours", found)):
        rows = "\n".join(f"{a:5.2f} {b:5.2f}" for a, b in matrix)
        ax.text(x, 0.02, f" {name}\n{rows}", transform=ax.transAxes, family="monospace")
    ax.set(xlim=(-7.5, 7.5), ylim=(-5.5, 5), xlabel="x₁", ylabel="x₂", aspect="equal")


def plot_distances(
    ax: Axes, X: np.ndarray, marks: Mapping[str, np.ndarray], field: plots.Field
) -> None:
    """Some Barolos, some named points, and the contours of a squared distance."""
    plots.points(ax, X, np.zeros(len(X)), WINES, MEASUREMENTS, size=14, legend=None)
    ax.set(xlim=(0.2, 5.8), ylim=(2, 9.2), aspect="equal")
    x1, x2, squared = plots.on_grid(ax, lambda P: in_batches(field, P), steps=70)
    ax.clabel(ax.contour(x1, x2, np.sqrt(squared), [1, 2, 3], colors=plots.GREY, linewidths=1))
    for name, point in marks.items():
        ax.plot(*point, "D", color=plots.RED, zorder=5)
        ax.annotate(name, tuple(point), xytext=(6, 4), textcoords="offset points", weight="bold")


def plot_density(ax: Axes, X: np.ndarray, log_density: plots.Field) -> float:
    """A density over the Barolos. Returns its integral over the picture."""
    ax.set(xlim=(1, 5), ylim=(0, 11), xlabel=MEASUREMENTS[0], ylabel=MEASUREMENTS[1])
    x1, x2, logs = plots.on_grid(ax, lambda P: in_batches(log_density, P), steps=70)
    ax.figure.colorbar(ax.contourf(x1, x2, np.exp(logs), 10, cmap="Blues"), label="density")
    ax.plot(*X.T, ".", color=plots.RED, markersize=5)
    return float(np.exp(logs).sum() * (x1[0, 1] - x1[0, 0]) * (x2[1, 0] - x2[0, 0]))


def plot_model(
    ax: Axes,
    X: np.ndarray,
    y: np.ndarray,
    means: np.ndarray,
    covariances: Sequence[np.ndarray] | np.ndarray,
    scores: plots.Field | None = None,
    standardised: bool = False,
) -> None:
    """The wines, each class's ellipse at two standard deviations, and where each score wins."""
    labels = [f"{name} (standardised)" if standardised else name for name in MEASUREMENTS]
    plots.points(ax, X, y, WINES, labels, size=16)
    if standardised:
        ax.set(xlim=(-3.6, 4.4), ylim=(-2.6, 3.4), aspect="equal")
    else:
        ax.set(xlim=(-1, 6), ylim=(-0.5, 13.5))
    for mean, covariance, colour in zip(means, covariances, plots.COLOURS):
        ellipses(ax, mean, covariance, colour, radii=[2])
    if scores is not None:
        plots.regions(
            ax, lambda P: in_batches(scores, P).argmax(axis=1), classes=len(WINES), steps=140
        )


def plot_centres(
    ax: Axes, barolos: np.ndarray, strays: np.ndarray, centres: Mapping[str, np.ndarray]
) -> None:
    """The Barolos, some Barberas that were taken for them, and estimates of their centre."""
    ax.plot(*barolos.T, "o", color=plots.BLUE, markersize=3, alpha=0.5, label="Barolo")
    ax.plot(*strays.T, "s", color=plots.GREEN, markersize=4, label="mislabelled Barbera")
    for (name, centre), marker, colour in zip(
        centres.items(), "+Dx", ("black", plots.PINK, plots.RED)
    ):
        ax.plot(*centre, marker, color=colour, markersize=8, markeredgewidth=2, label=name)
    ax.set(xlabel=MEASUREMENTS[0], ylabel=MEASUREMENTS[1], ylim=(3, 14), title="Three centres")
    ax.legend(loc="upper right")


def plot_pull(ax: Axes, gradient: Callable[..., np.ndarray]) -> None:
    """How hard one sample pulls on the centre, by the `gradient(mean, X, covariance)` of a mean."""
    distances = np.linspace(0.01, 8, 80)
    pulls = np.array(
        [-gradient(np.zeros(2), np.array([[d, 0]] * 3), np.eye(2))[0] for d in distances]
    )
    ax.plot(distances, distances, "--", color=plots.PINK, label="Gaussian")
    ax.plot(distances, pulls * distances[0] / pulls[0], color=plots.RED, label="your loss")
    ax.set(xlabel="Mahalanobis distance D", ylabel="pull, scaled to agree near 0")
    ax.set_title("The pull of one sample")
    ax.legend(loc="upper left")


FEATURES = 8
SEPARATION = 3.0  # between the two means, in standard deviations
BAYES_ERROR = math.erfc(SEPARATION / 2 / math.sqrt(2)) / 2  # a bell curve's tail beyond half-way
TEST_SIZE = 3000


def gaussian_sample(rng: np.random.Generator, m: int) -> Sample:
    """Two equally common Gaussian classes with one covariance and means opposite each other."""
    y = np.arange(m) % 2
    direction = np.linspace(1, 0, FEATURES) ** 2
    shift = SEPARATION * direction / np.linalg.norm(direction)
    round_clouds = rng.normal(size=(m, FEATURES)) + np.outer(y - 0.5, shift)
    lags = np.abs(np.subtract.outer(np.arange(FEATURES), np.arange(FEATURES)))
    return round_clouds @ np.linalg.cholesky(0.5**lags).T, y


def skewed_sample(rng: np.random.Generator, m: int) -> Sample:
    """The same, with one sample in 20 twice as far out, and every feature passed through exp.

    The best boundary passes through the origin, so doubling moves no sample across it, and exp
    can be undone. The Bayes error is therefore the same.
    """
    X, y = gaussian_sample(rng, m)
    return np.exp(X * np.where(rng.random((m, 1)) < 0.05, 2, 1) / 2), y


def gaussian_world(rng: np.random.Generator, m: int) -> tuple[Sample, Sample]:
    return gaussian_sample(rng, m), gaussian_sample(rng, TEST_SIZE)


def skewed_world(rng: np.random.Generator, m: int) -> tuple[Sample, Sample]:
    return skewed_sample(rng, m), skewed_sample(rng, TEST_SIZE)


@cache
def _tumours() -> Sample:

    return tumours()


def tumour_world(rng: np.random.Generator, m: int) -> tuple[Sample, Sample]:
    """`m` of the 569 tumours to train on, and all the others to test on."""
    X, y = _tumours()
    train, test = np.split(rng.permutation(len(y)), [m])
    return (X[train], y[train]), (X[test], y[test])


def logistic_weights(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """Two-class logistic regression as W (2, n + 1): class 0 scores 0, and class 1 has theta."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=1 / lam, solver="newton-cholesky", tol=1e-6).fit(X, y)
    theta = np.append(model.intercept_, model.coef_)
    return np.vstack([np.zeros_like(theta), theta])


@dataclass(frozen=True)
class Curves:
    """For each method, its test errors in per cent: (len(sizes), repeats)."""

    sizes: Sequence[int]
    errors: dict[str, np.ndarray]


def learning_curves(
    world: World, methods: Mapping[str, Trainer], sizes: Sequence[int], repeats: int = 50
) -> Curves:
    """Train every method on the same standardised samples, drawn afresh for each repeat."""
    rng = np.random.default_rng(0)
    errors = {name: np.empty((len(sizes), repeats)) for name in methods}
    for row, repeat in np.ndindex(len(sizes), repeats):
        (X, y), (X_test, y_test) = world(rng, sizes[row])
        X, X_test = standardize(X), add_ones(standardize(X_test, like=X))
        for name, train in methods.items():
            decisions = np.argmax(X_test @ np.transpose(train(X, y)), axis=1)
            errors[name][row, repeat] = 100 * np.mean(decisions != y_test)
    return Curves(sizes, errors)


def mean_and_margin(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean over the last axis, and two standard errors of that mean."""
    return values.mean(axis=-1), 2 * values.std(axis=-1, ddof=1) / math.sqrt(values.shape[-1])


def plot_curves(
    curves: Curves,
    groups: Mapping[str, Sequence[str]],
    title: str,
    bayes_error: float | None = None,
) -> None:
    """A new figure: a panel of learning curves for each group of methods."""
    axes = plots.panels(len(groups), title, sharey=True)
    for ax, (heading, names) in zip(axes, groups.items()):
        for name, colour, marker in zip(names, plots.COLOURS, plots.MARKERS):
            mean, margin = mean_and_margin(curves.errors[name])
            ax.plot(curves.sizes, mean, color=colour, marker=marker, markersize=4, label=name)
            ax.fill_between(
                curves.sizes, mean - margin, mean + margin, color=colour, alpha=0.2, lw=0
            )
        if bayes_error is not None:
            ax.axhline(
                100 * bayes_error, color="black", linestyle="dashed", lw=1, label="Bayes error"
            )
        ax.set(xscale="log", xlabel="training samples m", title=heading)
        ax.set_xticks(curves.sizes, [str(m) for m in curves.sizes])
        ax.minorticks_off()
        ax.legend(loc="upper right")
    axes[0].set_ylabel("test error (%)")


def print_duel(curves: Curves, first: str, second: str) -> None:
    """Two methods compared on each training set: their mean errors, and who won how often."""
    print(f"{'m':>5}{first:>18}{second:>21}{'difference':>16}    wins : losses")
    for m, ours, theirs in zip(curves.sizes, curves.errors[first], curves.errors[second]):
        mean, margin = mean_and_margin(ours - theirs)
        print(
            f"{m:5d}{ours.mean():17.1f}%{theirs.mean():20.1f}%{mean:+9.2f} ± {margin:.2f}"
            f"{np.sum(ours < theirs):8d} : {np.sum(ours > theirs)}"
        )


def to_pictures(images: Images, components: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
    """The pictures that have these `coordinates`, given the training images' `components`."""
    known = add_ones(components[:2000])
    pixels = images.train_images[:2000].reshape(len(known), -1) / np.float32(255)
    # The map back to pixels is linear, so least squares recovers it from examples.
    mixtures = add_ones(coordinates) @ np.linalg.pinv(known)
    pictures = mixtures.astype(np.float32) @ pixels
    return np.clip(pictures, 0, 1).reshape(-1, *images.train_images.shape[1:])
