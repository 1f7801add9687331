"""Data and figures for 08_risk_and_capacity."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from lecture_lib import plots
from lecture_lib.data import add_ones
from lecture_lib.images import Images, principal_components

VEHICLES = (0, 1, 8, 9)  # of CIFAR-10's classes
CUTS = np.linspace(-2, 2, 81)
SHAPES = {
    "triangle": np.array([[0.0, 0], [2, 0], [1, 2]]),
    "three in a row": np.array([[0.0, 0], [1, 1], [2, 2]]),
    "square": np.array([[0.0, 0], [2, 0], [2, 2], [0, 2]]),
}


def vehicles(images: Images) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`X_train, y_train, X_test, y_test`: principal components, and +1 for a vehicle, else -1."""
    X_train, X_test = principal_components(images, 200)
    y_train, y_test = (
        np.where(np.isin(labels, VEHICLES), 1, -1)
        for labels in (images.train_labels, images.test_labels)
    )
    return X_train, y_train, X_test, y_test


def fit_hyperplane(X: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Fit a linear score to labels -1 and +1 by least squares, and return its classifier."""
    A = add_ones(X)
    theta = np.linalg.lstsq(A.T @ A, A.T @ y, rcond=None)[0]
    return lambda new: np.where(new @ theta[1:] + theta[0] > 0, 1, -1)


def two_bells(m: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels -1 or +1 by the toss of a coin, and x = label + standard Gaussian noise."""
    rng = np.random.default_rng([seed, m])
    y = rng.choice([-1, 1], m)
    return y + rng.normal(size=m), y


def two_bells_risk(loss: str) -> np.ndarray:
    """The expected risk at each of CUTS: of sign(x - cut) under 0/1 loss, else of tanh(x - cut)."""
    from scipy.special import ndtr

    if loss == "zero_one":
        return (ndtr(CUTS - 1) + ndtr(-CUTS - 1)) / 2
    noise, weights = np.polynomial.hermite_e.hermegauss(60)
    shortfalls = [1 - np.tanh(1 + noise + side * CUTS[:, None]) for side in (-1, 1)]
    return np.square(shortfalls).sum(axis=0) @ weights / (2 * weights.sum())


def plot_risks(ax: Axes, empirical: Sequence[float], loss: str) -> None:
    """Both risks against the cut, and the gap where the empirical one is lowest."""
    expected, best = two_bells_risk(loss), int(np.argmin(empirical))
    ax.plot(CUTS, expected, color="black", label="expected risk")
    ax.plot(CUTS, empirical, color=plots.BLUE, label="your empirical risk")
    ends = [empirical[best], expected[best]]
    ax.plot(CUTS[[best, best]], ends, "o-", color=plots.RED, markersize=4, label="gap at its best")
    name, top = ("0/1 loss", 0.65) if loss == "zero_one" else ("Squared loss", 1.9)
    title = f"{name}: seems {ends[0]:.2f}, is {ends[1]:.2f}"
    ax.set(xlabel="cut c", ylabel="risk", ylim=(-top / 40, top), title=title)
    ax.set(xticks=[-2, 0, 2], yticks=[0, 0.2, 0.4, 0.6] if top < 1 else [0, 0.5, 1, 1.5])
    if loss == "zero_one":
        ax.legend(loc="upper center")


def plot_luck(counts: Sequence[int], terms: Sequence[float], gaps: np.ndarray) -> None:
    """The confidence term beside the winners' gaps, which have a row for each count."""
    ax = plots.panels()
    ax.plot(counts, terms, color=plots.RED, label="your term, η = 0.05")
    ax.plot(counts, np.quantile(gaps, 0.95, axis=1), "s--", label="exceeded in 5% of contests")
    ax.plot(counts, gaps.mean(axis=1), "o-", label="mean")
    ax.set(
        xscale="log",
        xlabel="guessers N",
        ylabel="the winner's gap",
        title="How lucky is the best guesser?",
    )
    ax.legend(loc="lower right")


def plot_labellings(name: str, test: Callable[[np.ndarray, np.ndarray], Any]) -> None:
    """A tile for each labelling of one of SHAPES, framed in red where it fails `test`."""
    X = SHAPES[name]
    rows = 2 ** len(X) // 8
    figure, axes = plt.subplots(rows, 8, figsize=(8, 0.35 + rows), layout="constrained")
    for number, ax in enumerate(axes.flat):
        y = np.array([1 if digit == "1" else -1 for digit in np.binary_repr(number, len(X))])
        for index, label in enumerate((-1, 1)):
            ax.plot(*X[y == label].T, plots.MARKERS[index], color=plots.COLOURS[index], ms=8)
        ax.set(xticks=[], yticks=[], xlim=(-0.6, 2.6), ylim=(-0.6, 2.6))
        ax.spines[:].set(visible=True, color="#BBBBBB")
        if not test(X, y):
            ax.set_facecolor("#FBE3D6")
            ax.spines[:].set(color=plots.RED, linewidth=2.5)
    figure.suptitle(f"{name.capitalize()}: a thick red frame means not separable", fontsize=11)


def plot_guarantee(
    axes: Sequence[Axes], sizes: np.ndarray, confidence: np.ndarray, runs: np.ndarray
) -> None:
    """`runs` is (sizes, repeats, 3): training error, test error, training error on coin tosses."""
    left, right = axes
    train, test, tossed = np.moveaxis(runs, 2, 0)
    each = np.repeat(sizes, runs.shape[1])
    left.plot(sizes, confidence, color=plots.RED, label="your VC confidence")
    left.plot(each * 1.05, (0.5 - tossed).ravel(), "x", color=plots.GREY, ms=4, label="coin tosses")
    left.plot(each / 1.05, (test - train).ravel(), ".", color=plots.BLUE, label="true labels")
    left.set(ylabel="gap", title="The gap of every run")

    right.axhspan(0.5, 2, color="#EEEEEE")
    right.text(sizes[0], 0.53, "says nothing", color=plots.GREY)
    right.plot(sizes, train.mean(axis=1) + confidence, color=plots.RED, label="bound")
    right.plot(sizes, test.mean(axis=1), "s-", color=plots.GREEN, ms=4, label="test error")
    right.plot(sizes, train.mean(axis=1), ".-", color=plots.BLUE, label="training error")
    right.set(ylabel="risk", ylim=(0, 1.4), title="The mean risks, with true labels")
    for ax in axes:
        ax.set(xscale="log", xlabel="training images m")
        ax.legend(loc="upper right")


@dataclass
class Contest:
    """One training set's errors and bounds for each nested class, and the two classes chosen."""

    train: Sequence[float]
    test: Sequence[float]
    bounds: Sequence[float]
    by_bound: int
    by_validation: int


def plot_contest(ax: Axes, features: Sequence[int], contest: Contest) -> None:
    ax.axhspan(0.5, 2, color="#EEEEEE")
    ax.plot(contest.bounds, "o-", color=plots.RED, ms=4, label="bound")
    ax.plot(contest.test, "s-", color=plots.GREEN, ms=4, label="test error")
    ax.plot(contest.train, ".-", color=plots.BLUE, label="training error")
    ax.axvline(contest.by_bound - 0.03, color=plots.RED, ls="dashed", label="the bound's choice")
    ax.axvline(contest.by_validation + 0.03, color="black", ls="dotted", label="validation's")
    ax.set_xticks(range(len(features)), [str(n) for n in features])
    ax.set(xlabel="principal components n", ylabel="risk", ylim=(0, 1.25), yticks=[0, 0.25, 0.5, 1])
    ax.legend(loc="upper left", ncols=2)


def print_contests(features: Sequence[int], contests: dict[int, list[Contest]]) -> None:
    """For each training size, the median choice of each method and its mean test error."""
    print(f"{'':6}{'by the bound':>24}{'by validation':>24}")
    print(f"{'m':>6}" + f"{'n':>12}{'test error':>12}" * 2)
    for m, runs in contests.items():
        row = f"{m:6d}"
        for choices in ([run.by_bound for run in runs], [run.by_validation for run in runs]):
            error = np.mean([run.test[choice] for run, choice in zip(runs, choices)])
            row += f"{np.median(np.take(features, choices)):12.0f}{error:12.1%}"
        print(row)


@cache
def _digits() -> tuple[np.ndarray, np.ndarray]:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return digits.images, digits.target


def digit_pair(first: int, second: int, zoom: int) -> tuple[np.ndarray, np.ndarray]:
    """Two of the 8x8 digits, labelled -1 and +1, with each pixel blown up to zoom x zoom."""
    grey, labels = _digits()
    chosen = np.isin(labels, (first, second))
    large = grey[chosen].repeat(zoom, axis=1).repeat(zoom, axis=2)
    return large.reshape(len(large), -1) / 16, np.where(labels[chosen] == second, 1, -1)


def plot_pairs(ax: Axes, results: dict[tuple[int, int], np.ndarray]) -> None:
    """Each pair of digits at its (capacity, test error), with the extremes named."""
    ax.plot(*np.transpose(list(results.values())), "o", color=plots.BLUE, ms=5)
    ranked = sorted(results, key=lambda pair: results[pair][0])
    for pair, lift in zip((ranked[0], *ranked[-3:]), (-14, 7, 7, 7)):
        name = f"{pair[0]} v {pair[1]}"
        ax.annotate(name, tuple(results[pair]), (0, lift), textcoords="offset points", ha="center")
    ax.margins(0.1)
    ax.set(xlabel="your margin bound on h", ylabel="test error")
