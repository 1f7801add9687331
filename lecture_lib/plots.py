"""The course's look, and the pictures that several assignments share."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#555555"]
BLUE, ORANGE, GREEN, RED, PINK, SKY, YELLOW, GREY = COLOURS
MARKERS = "o^sDvP*X"
BLUE_TO_ORANGE = LinearSegmentedColormap.from_list("classes", ["#C4DEEE", "white", "#FAEBC8"])

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": plt.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.dpi": 96,
    "figure.facecolor": "white",  # opaque, so that labels read in a dark theme
    "legend.fontsize": 9,
    "legend.framealpha": 0.9,
}
plt.rcParams.update(STYLE)

Field = Callable[[np.ndarray], Any]


def figure_size(count: int) -> tuple[float, float]:
    return (6.0, 3.9) if count == 1 else (min(4.7 * count, 11.0), 3.7)


def panels(count: int = 1, title: str = "", **options: Any) -> Any:
    """A new figure: its axes, or a row of `count` axes."""
    options = {"figsize": figure_size(count), "layout": "constrained"} | options
    figure, axes = plt.subplots(1, count, **options)
    if title:
        figure.suptitle(title)
    return axes


def points(
    ax: Axes,
    X: np.ndarray,
    y: np.ndarray,
    names: Sequence[str] | None = None,
    labels: Sequence[str] = ("$x_1$", "$x_2$"),
    size: float = 24,
    legend: Any = "upper right",
) -> None:
    """Two features, with a colour and a marker for each class, in the order of the labels."""
    for index, label in enumerate(np.unique(y)):
        ax.scatter(
            X[y == label, 0],
            X[y == label, 1],
            s=size,
            color=COLOURS[index],
            marker=MARKERS[index],
            edgecolors="#333333",
            linewidths=0.3,
            zorder=3,
            label=names[index] if names else f"y = {label:g}",
        )
    ax.set(xlabel=labels[0], ylabel=labels[1])
    if legend:
        ax.legend(loc=legend)


def ring(ax: Axes, X: np.ndarray, label: str | None = None, colour: str = "black") -> None:
    """Circle some points, such as the support vectors."""
    ax.scatter(X[:, 0], X[:, 1], s=110, facecolors="none", edgecolors=colour, zorder=4, label=label)


def on_grid(ax: Axes, field: Field, steps: int = 120) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`field`, a function of (m, 2) points, over all that the axes show. Fixes their limits."""
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    x1, x2 = np.meshgrid(np.linspace(*ax.get_xlim(), steps), np.linspace(*ax.get_ylim(), steps))
    values = np.asarray(field(np.column_stack([x1.ravel(), x2.ravel()])), dtype=float)
    return x1, x2, values.reshape(x1.shape)


def boundary(
    ax: Axes,
    field: Field,
    level: float = 0.0,
    *,
    spread: float | None = 1.0,
    margins: bool = False,
    colour: str = "black",
    label: str | None = None,
    steps: int = 120,
) -> None:
    """The line where `field` crosses `level`. Draw the points first: they set the limits.

    The two sides are shaded, fully at `spread` from the level; None leaves them blank.
    `margins` adds dashed lines at 1 above and below.
    """
    x1, x2, values = on_grid(ax, field, steps)
    if spread is not None:
        _shade(ax, values, cmap=BLUE_TO_ORANGE, vmin=level - spread, vmax=level + spread)
    for offset in (-1, 0, 1) if margins else (0,):
        if values.min() < level + offset < values.max():
            style, width = ("dashed", 1.0) if offset else ("solid", 1.6)
            ax.contour(
                x1, x2, values, [level + offset], colors=colour, linestyles=style, linewidths=width
            )
    if label:
        ax.plot([], [], color=colour, label=label)


def regions(ax: Axes, predict: Field, classes: int, steps: int = 160) -> None:
    """Tint the plane by the predicted class, 0 to `classes` - 1. Draw the points first."""
    values = on_grid(ax, predict, steps)[2]
    _shade(
        ax,
        values,
        cmap=ListedColormap(COLOURS[:classes]),
        vmin=-0.5,
        vmax=classes - 0.5,
        alpha=0.22,
    )


def _shade(ax: Axes, values: np.ndarray, **options: Any) -> None:
    extent = (*ax.get_xlim(), *ax.get_ylim())
    ax.imshow(
        values,
        extent=extent,
        origin="lower",
        aspect=ax.get_aspect(),
        interpolation="nearest",
        **options,
    )
