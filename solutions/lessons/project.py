"""Practice problems and pictures for the project."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lecture_lib import image_plots, plots
from lecture_lib.images import Images

KINDS = ("plain", "unequal scales", "rare classes", "curved boundaries", "few samples")
NEW_SAMPLES = 300


@dataclass(frozen=True)
class Problem:
    """Samples to train on, and new ones, among which all classes are equally common."""

    X: np.ndarray
    y: np.ndarray
    X_new: np.ndarray
    posterior: np.ndarray  # (new samples, classes): the true probability of each class

    def error(self, predicted: np.ndarray) -> float:
        """The expected balanced error of these labels for `X_new`."""
        chosen = np.asarray(predicted).astype(int).ravel()
        return float(1 - self.posterior[np.arange(len(self.X_new)), chosen].mean())

    @property
    def bayes_error(self) -> float:
        return self.error(self.posterior.argmax(axis=1))


def problem(kind: str, seed: int | np.random.Generator = 0) -> Problem:
    """A problem of one of the `KINDS`. Each seed gives another."""
    rng = np.random.default_rng(seed)
    if kind == "plain":
        return _clouds(rng, 1.5 * np.eye(2)[:, None], [100, 100])
    if kind == "unequal scales":
        units = rng.permutation([0.001, 0.003, 0.03, 1000.0])
        return _clouds(rng, 2.4 * np.eye(4)[:3, None], [60, 60, 60], units)
    if kind == "rare classes":
        return _clouds(rng, 1.5 * np.eye(2)[:, None], list(rng.permutation([370, 30])))
    if kind == "curved boundaries":
        angles = np.arange(8).reshape(4, 2).T * np.pi / 4
        return _clouds(rng, 5.5 * np.stack([np.cos(angles), np.sin(angles)], axis=-1), [100, 100])
    if kind == "few samples":
        return _clouds(rng, 3.4 * np.eye(30)[:2, None], [18, 18])
    raise ValueError(f"{kind!r} is no kind of problem. Choose from {KINDS}.")


def _clouds(
    rng: np.random.Generator, centres: np.ndarray, counts: list[int], units: Any = 1.0
) -> Problem:
    """Round Gaussian clouds about `centres` (classes, clouds, n), turned at random."""
    classes, clouds, n = centres.shape
    centres = centres @ np.linalg.qr(rng.normal(size=(n, n)))[0] + rng.normal(size=n)

    def draw(sizes: list[int]) -> tuple[np.ndarray, np.ndarray]:
        y = np.repeat(np.arange(classes), sizes)
        X = centres[y, np.arange(len(y)) % clouds] + rng.normal(size=(len(y), n))
        order = rng.permutation(len(y))
        return X[order].round(3), y[order]

    X, y = draw(counts)
    X_new, _ = draw([NEW_SAMPLES // classes] * classes)
    density = np.exp(-((X_new[:, None, None] - centres) ** 2).sum(axis=-1) / 2).sum(axis=-1)
    return Problem(X * units, y, X_new * units, density / density.sum(axis=1, keepdims=True))


def plot_problem(ax: plots.Axes, kind: str = "plain", seed: int = 0) -> None:
    """The training samples, by the features of largest and of smallest spread."""
    drawn = problem(kind, seed)
    m, n = drawn.X.shape
    shown = np.argsort(drawn.X.std(axis=0))[[-1, 0]]
    plots.points(ax, drawn.X[:, shown], drawn.y, labels=[f"X[:, {j}]" for j in shown])
    ax.set_title(f"{m} samples, {n} features. Bayes error {drawn.bayes_error:.1%}")


def plot_model(make: Callable[[], Any], seed: int = 0) -> None:
    """A new figure: the regions of a model from `make()` on the problems with two features."""
    kinds = ("plain", "rare classes", "curved boundaries")
    for ax, kind in zip(plots.panels(3), kinds):
        drawn, model = problem(kind, seed), make()
        model.fit(drawn.X.copy(), drawn.y)
        plots.points(ax, drawn.X, drawn.y, size=12)
        plots.regions(ax, model.predict, classes=2, steps=70)
        error = drawn.error(model.predict(drawn.X_new))
        ax.set_title(f"{kind}\nerror {error:.1%}, Bayes error {drawn.bayes_error:.1%}")


def plot_winner(validation: np.ndarray, test: np.ndarray) -> None:
    """A new figure: each model's two accuracies, with a ring on the best in validation."""
    ax, best = plots.panels(), validation.argmax()
    ax.scatter(100 * validation, 100 * test, s=14, alpha=0.6)
    plots.ring(ax, 100 * np.array([[validation[best], test[best]]]), colour=plots.RED)
    ax.set(xlabel="validation accuracy (%)", ylabel="test accuracy (%)")
    ax.set_title(f"The winner: {validation[best]:.0%} in validation, {test[best]:.0%} in the test")


def plot_test(images: Images, predicted: np.ndarray) -> None:
    """Two new figures: the confusion matrix on the test images, and the first mistakes."""
    truth, said, names = images.test_labels, np.ravel(predicted).astype(int), images.classes
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (truth, said), 1)
    accuracy = np.mean(said == truth)
    spread = np.sqrt(accuracy * (1 - accuracy) / len(truth))
    title = f"{images.name}\n{accuracy:.1%} right, standard error {spread:.1%}"
    image_plots.confusion(plots.panels(figsize=(6, 5.6)), counts, names, title)
    if len(wrong := np.flatnonzero(said != truth)[:10]):
        captions = [f"{names[truth[i]]}\nas {names[said[i]]}" for i in wrong]
        image_plots.gallery(images.test_images[wrong], captions, "Your first mistakes")
