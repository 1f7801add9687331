"""Data, figures, the k-d tree's builder and the stopwatch for 07_nearest_neighbours."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Rectangle

from lecture_lib import data, image_plots, plots
from lecture_lib.data import split, standardize
from lecture_lib.images import Images

Data = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # X_train, y_train, X_test, y_test
Function = Callable[..., Any]
Node = dict[str, Any]

# A right answer may broadcast to (queries, rows, columns). This many floats are 320 MB.
ROOM = 40_000_000


def shore(x1: np.ndarray) -> np.ndarray:
    """The true boundary of the made-up data."""
    return 0.5 + 0.22 * np.sin(2.5 * np.pi * x1)


def coast(m: int, noise: float = 0.1, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Points in the unit square, class 1 above `shore`, with a share `noise` of labels flipped."""
    rng = np.random.default_rng(seed)
    X = rng.random((m, 2))
    flipped = rng.permutation(m) < noise * m
    return X, ((X[:, 1] > shore(X[:, 0])) ^ flipped).astype(int)


def grid(steps: int) -> np.ndarray:
    """The points at which `plots.regions` tints the unit square."""
    x1, x2 = np.meshgrid(np.linspace(0, 1, steps), np.linspace(0, 1, steps))
    return np.column_stack([x1.ravel(), x2.ravel()])


def wines() -> Data:
    """13 chemical measurements of 178 wines from three kinds of grape, by Forina and others."""
    X, y = data.wines()
    return split(X, y, held_out=0.4)


def noisy_wines() -> Data:
    """The wines, standardised, and then 40 columns of noise. Only 60 are for training."""
    X, y, X_new, y_new = wines()
    rng = np.random.default_rng(0)
    X, X_new = (
        np.hstack([standardize(part, like=X), rng.normal(size=(len(part), 40))])
        for part in (X, X_new)
    )
    return X[:60], y[:60], X_new, y_new


def digits() -> Data:
    """1,797 handwritten digits of 8x8 pixels, by Alpaydin and Kaynak. Half are for testing."""
    from sklearn.datasets import load_digits

    X, y = load_digits(return_X_y=True)
    return split(X, y, held_out=0.5)


def quick(squared_distances: Function) -> bool:
    """Whether the function can cope with thousands of images. If not, say so."""
    rows = np.random.default_rng(0).random((20_000, 2))
    if min(timed(squared_distances, rows[:2], rows)[1] for _ in range(3)) < 0.02:
        return True
    print(
        "This cell would take too long with your `squared_distances`. "
        "Rewrite it with no Python loop over the rows of Z, and run the cell again."
    )
    return False


def timed(function: Function, *args: Any) -> tuple[Any, float]:
    """The result of a call, and the seconds that it took."""
    start = time.perf_counter()
    result = function(*args)
    return result, time.perf_counter() - start


def in_chunks(
    knn_predict: Function, X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int
) -> np.ndarray:
    """`knn_predict` on a few rows of `X` at a time, so that memory does not run out."""
    size = max(1, min(500, ROOM // X_train.size))
    chunks = (X[start : start + size] for start in range(0, len(X), size))
    return np.concatenate([np.ravel(knn_predict(X_train, y_train, part, k)) for part in chunks])


def in_blocks(squared_distances: Function, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """`squared_distances` on 100 rows of each at a time, for rows as long as a whole image."""
    return np.block(
        [
            [
                np.asarray(squared_distances(X[i : i + 100], Z[j : j + 100]))
                for j in range(0, len(Z), 100)
            ]
            for i in range(0, len(X), 100)
        ]
    )


def as_rows(result: Any) -> np.ndarray:
    """Row numbers, from an array, a list or a set, as a sorted array of integers."""
    return np.array(sorted(result), dtype=int)


def plot_coast(ax: Axes, X: np.ndarray, y: np.ndarray, title: str = "", size: float = 16) -> None:
    """Points of the made-up data, with the true boundary dashed."""
    plots.points(ax, X, y, size=size, legend=None)
    x1 = np.linspace(0, 1, 100)
    ax.plot(x1, shore(x1), color="black", linestyle="dashed", linewidth=1)
    _unit_square(ax, title)


def _unit_square(ax: Axes, title: str) -> None:
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 1], yticks=[0, 1], aspect="equal", title=title)
    ax.set(xlabel="x₁", ylabel="x₂")


def plot_cells(ax: Axes, X: np.ndarray) -> None:
    """The walls of the Voronoi cells of points in the unit square."""
    from matplotlib.collections import LineCollection
    from scipy.spatial import Voronoi

    # Four distant points close every cell that can be seen.
    diagram = Voronoi(np.vstack([X, [[-9, -9], [-9, 9], [9, -9], [9, 9]]]))
    walls = [diagram.vertices[ends] for ends in diagram.ridge_vertices if -1 not in ends]
    ax.add_collection(LineCollection(walls, colors=plots.GREY, linewidths=0.5), autolim=False)


def plot_vote(ax: Axes, x: np.ndarray, voters: np.ndarray) -> None:
    """A query, joined to the points that vote on it."""
    for voter in voters:
        ax.plot(*np.column_stack([x, voter]), color=plots.GREY, linewidth=1)
    plots.ring(ax, voters)
    ax.plot(*x, "k*", markersize=13, zorder=5)


def plot_neighbours(images: Images, nearest: np.ndarray) -> None:
    """Row i shows test image i, then the training images `nearest[i]`."""
    pictures, captions = [], []
    for i, rows in enumerate(nearest):
        truth = images.test_labels[i]
        pictures += [images.test_images[i], *images.train_images[rows]]
        captions.append(f"query: {images.classes[truth]}")
        captions += [images.classes[c] + " ✓" * int(c == truth) for c in images.train_labels[rows]]
    k = nearest.shape[1]
    title = f"{images.name}: test images and their {k} nearest, in pixels"
    image_plots.gallery(pictures, captions, title, columns=k + 1)


def plot_accuracies(ax: Axes, ks: Sequence[int], **curves: Sequence[float]) -> None:
    """Accuracy against k, with the values of k evenly spaced."""
    for (name, accuracies), marker in zip(curves.items(), plots.MARKERS):
        ax.plot(100 * np.array(accuracies), marker=marker, markersize=4, label=name)
    ax.set_xticks(range(len(ks)), map(str, ks))
    ax.set(xlabel="k", ylabel="accuracy (%)")
    ax.legend(loc="lower left")


def compare(title: str, sets: Data, knn_predict: Function, methods: dict[str, Function]) -> None:
    """Print what each way of choosing rows costs, and how 1-NN does with the rows it keeps."""
    X, y, X_test, y_test = sets
    print(
        f"{title:32}{'rows':>5}{'kB':>7}{'choosing (ms)':>15}{'a query (µs)':>14}{'accuracy':>10}"
    )
    for name, method in methods.items():
        kept, choosing = timed(method, X, y)
        kept = as_rows(kept)
        runs = [timed(in_chunks, knn_predict, X[kept], y[kept], X_test, 1) for _ in range(2)]
        query = min(seconds for _, seconds in runs) / len(X_test)
        print(
            f"  {name:30}{len(kept):5}{(X[kept].nbytes + y[kept].nbytes) / 1e3:7.1f}"
            f"{1e3 * choosing:15.0f}{1e6 * query:14.1f}{np.mean(runs[0][0] == y_test):10.1%}"
        )
    print()


def kd_tree(X: np.ndarray, leaf_size: int, rows: np.ndarray | None = None) -> Node:
    """Halve the rows along their widest column, again and again, until few enough are left."""
    rows = np.arange(len(X)) if rows is None else rows
    if len(rows) <= leaf_size:
        return {"rows": rows}
    axis = int(np.argmax(np.ptp(X[rows], axis=0)))
    left, right = np.split(rows[np.argsort(X[rows, axis])], [len(rows) // 2])
    return {
        "axis": axis,
        "cut": float(X[left[-1], axis] + X[right[0], axis]) / 2,
        "left": kd_tree(X, leaf_size, left),
        "right": kd_tree(X, leaf_size, right),
    }


def tree_bytes(node: Node) -> int:
    """What the tree holds besides the data, at 8 bytes for a number or a link."""
    if "rows" in node:
        return 8 * len(node["rows"])
    return 32 + tree_bytes(node["left"]) + tree_bytes(node["right"])


class _WatchedLeaf(dict[str, Any]):
    """A leaf that notes down its rows when they are read."""

    def __init__(self, leaf: Node, seen: set[int]) -> None:
        super().__init__(leaf)
        self.seen = seen

    def __getitem__(self, key: str) -> Any:
        rows = super().__getitem__(key)
        self.seen.update(rows.tolist())
        return rows

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


def rows_examined(kd_search: Function, tree: Node, X: np.ndarray, queries: np.ndarray) -> list[Any]:
    """For each query, the rows of the leaves that `kd_search` opens."""
    seen: set[int] = set()

    def watch(node: Node) -> Node:
        if "rows" in node:
            return _WatchedLeaf(node, seen)
        return node | {"left": watch(node["left"]), "right": watch(node["right"])}

    watched, examined = watch(tree), []
    for x in queries:
        seen.clear()
        kd_search(watched, X, x, (np.inf, -1))
        # A search that opens no leaf has gone through all of X instead.
        examined.append(np.fromiter(seen or range(len(X)), dtype=int))
    return examined


def plot_search(
    ax: Axes, tree: Node, X: np.ndarray, x: np.ndarray, distance: float, examined: np.ndarray
) -> None:
    """The leaves' boxes, shaded if opened, and the circle from x through its nearest point."""

    def draw(node: Node, low: np.ndarray, high: np.ndarray) -> None:
        if "rows" in node:
            colour = "#FAEBC8" if node["rows"][0] in examined else "white"
            ax.add_artist(Rectangle(tuple(low), *(high - low), fc=colour, ec=plots.GREY, lw=0.6))
            return
        along = np.arange(2) == node["axis"]
        draw(node["left"], low, np.where(along, node["cut"], high))
        draw(node["right"], np.where(along, node["cut"], low), high)

    draw(tree, np.zeros(2), np.ones(2))
    ax.plot(*X.T, ".", color=plots.BLUE, markersize=4)
    ax.add_artist(Circle(tuple(x), np.sqrt(distance), fill=False, color=plots.RED, zorder=4))
    ax.plot(*x, "k*", markersize=7, zorder=5)
    _unit_square(ax, f"{len(examined)} of {len(X)} points examined")


def compare_searches(title: str, sets: Data, kd_search: Function, knn_predict: Function) -> None:
    """Print what the tree and a scan of every row cost, on more and more of the columns."""
    X, y, X_test, y_test = sets
    print(f"{title}\n{'':16}storage (MB)   build     a query (ms)    1-NN accuracy")
    print(" n   examined    data    tree    (ms)     tree    scan     tree    scan")
    for n in (2, 4, 8, 16, 30):
        points, queries = X[:, :n].copy(), X_test[:, :n]
        tree, build = timed(kd_tree, points, 64)
        found, search = timed(
            list, (int(kd_search(tree, points, x, (np.inf, -1))[1]) for x in queries)
        )
        scanned, scan = timed(list, (knn_predict(points, y, x[None], 1)[0] for x in queries))
        examined = np.mean(
            [len(rows) for rows in rows_examined(kd_search, tree, points, queries[:30])]
        )
        print(
            f"{n:2}{examined / len(points):11.1%}{points.nbytes / 1e6:8.2f}"
            f"{tree_bytes(tree) / 1e6:8.2f}"
            f"{1e3 * build:8.0f}{1e3 * search / len(queries):9.2f}"
            f"{1e3 * scan / len(queries):8.2f}"
            f"{np.mean(y[found] == y_test):9.0%}{np.mean(scanned == y_test):8.0%}"
        )


def plot_curse(
    dimensions: Sequence[int],
    typical: Sequence[float],
    nearest: Sequence[float],
    share: Sequence[float],
) -> None:
    """Distances in a unit cube, and the percentage of points that a search examines."""
    left, right = plots.panels(2, "4,000 points spread evenly through a unit cube")
    left.plot(dimensions, typical, "o-", label="to an average point")
    left.plot(dimensions, nearest, "^-", label="to the nearest point")
    left.axhline(1, color=plots.GREY, linestyle="dashed", label="the largest possible gap")
    left.set(xlabel="dimensions n", ylabel="distance from the query")
    left.legend(loc="upper left")
    right.plot(dimensions, share, "o-", color=plots.RED)
    right.set(xlabel="dimensions n", ylabel="points examined (%)")


def plot_scales(start: np.ndarray, w: np.ndarray) -> None:
    """The size of the scale learnt for each column of `noisy_wines`."""
    ax, columns = plots.panels(1, "The scales that your loss chose"), np.arange(1, len(w) + 1)
    ax.plot(columns[:13], np.abs(w[:13]), "o", color=plots.BLUE, label="measurements")
    ax.plot(columns[13:], np.abs(w[13:]), "^", color=plots.ORANGE, label="noise")
    ax.plot(columns, start, color=plots.GREY, linestyle="dashed", label="at the start")
    ax.set(xlabel="feature a", ylabel="size of its scale")
    ax.legend(loc="upper right")
