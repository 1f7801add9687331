"""Figures for the spam filter of assignment 9."""

from collections.abc import Sequence

import numpy as np

from lecture_lib import plots
from lecture_lib.plots import Axes

CLASSES = ("wanted", "spam")


def _table(ax: Axes, values: np.ndarray, form: str) -> None:
    ax.imshow(values, cmap="Blues", vmin=0, vmax=2 * max(values.max(), 1e-9), aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        ax.text(column, row, format(value, form) if value else "0", ha="center", va="center")


def plot_vectors(vectors: np.ndarray, words: Sequence[str], texts: Sequence[str]) -> None:
    """A row for each message and a column for each word."""
    ax = plots.panels(figsize=(10, 2.4))
    _table(ax, np.asarray(vectors, dtype=float), ".2g")
    ax.set_xticks(range(len(words)), words)
    ax.set_yticks(range(len(texts)), texts)


def plot_confusion(ax: Axes, confusion: np.ndarray, title: str) -> None:
    _table(ax, np.asarray(confusion), ".0f")
    ax.set_xticks([0, 1], ["delivered", "blocked"])
    ax.set_yticks([0, 1], CLASSES)
    ax.set(xlabel="what the filter did", ylabel="what the message was", title=title)


def plot_words(words: Sequence[str], weights: np.ndarray, count: int = 12) -> None:
    """The words with the lowest weights, and those with the highest."""
    order = np.argsort(weights)
    ends = order[:count][::-1], order[-count:]
    for ax, chosen, name, colour in zip(plots.panels(2), ends, CLASSES, plots.COLOURS):
        ax.barh([words[index] for index in chosen], weights[chosen], color=colour)
        ax.set(xlabel="weight", title=f"Evidence for {name}")


def plot_verdict(words: Sequence[str], shares: np.ndarray, bias: float) -> None:
    """What each word of one message adds to its score."""
    present = [index for index in np.argsort(shares) if shares[index]]
    values = np.array([bias, *shares[present]])
    ax = plots.panels(figsize=(6, 1.2 + 0.25 * len(values)))
    colours = [plots.ORANGE if value > 0 else plots.BLUE for value in values]
    ax.barh(["(bias)", *(words[index] for index in present)], values, color=colours)
    verdict = "blocked" if values.sum() > 0 else "delivered"
    ax.set(xlabel="added to the score", title=f"Score {values.sum():.2f}: {verdict}")


def plot_scores(ax: Axes, scores: np.ndarray, y: np.ndarray, threshold: float) -> None:
    bins = np.linspace(scores.min(), scores.max(), 40).tolist()
    for label, name in enumerate(CLASSES):
        ax.hist(scores[y == label], bins, histtype="stepfilled", alpha=0.6, label=name)
    ax.axvline(threshold, color="black", label="threshold")
    ax.set(xlabel="score", ylabel="messages")
    ax.legend(loc="upper right")


def plot_training(history: Sequence[Sequence[float]]) -> None:
    """Each row is the training loss, and then the test precision, recall and F1."""
    losses, *measures = np.array(history, dtype=float).T
    left, right = plots.panels(2)
    left.plot(losses, color=plots.RED)
    left.set(xlabel="iteration", ylabel="your loss", title="On the training messages")
    for values, name in zip(measures, ("precision", "recall", "F1")):
        right.plot(values, label=f"{name}: {values[-1]:.3f}")
    right.set(xlabel="iteration", ylabel="share", ylim=(0, 1.02), title="On the test messages")
    right.legend(loc="lower right")
