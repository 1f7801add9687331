"""The small real data sets that several assignments use, and tools for preparing data."""

import numpy as np

WINES = ("Barolo", "Grignolino", "Barbera")


def tumours() -> tuple[np.ndarray, np.ndarray]:
    """30 measurements of 569 breast tumours, radius and texture first; y is 1 for malignant.

    The Wisconsin Diagnostic Breast Cancer data of Wolberg, Street and Mangasarian.
    """
    from sklearn.datasets import load_breast_cancer

    X, is_benign = load_breast_cancer(return_X_y=True)
    return X, 1 - is_benign


def wines() -> tuple[np.ndarray, np.ndarray]:
    """13 chemical measurements of 178 wines, sorted by y, which indexes `WINES`.

    The wine recognition data of Forina and colleagues.
    """
    from sklearn.datasets import load_wine

    return load_wine(return_X_y=True)


def add_ones(X: np.ndarray) -> np.ndarray:
    """`X` (m, n) or (m,) with a leading column of ones, which multiplies the bias."""
    return np.column_stack([np.ones(len(X), dtype=np.result_type(X, np.float32)), X])


def standardize(X: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """Shift and scale each column so that in `like` (by default `X`) it has mean 0 and spread 1."""
    like = X if like is None else like
    spread = like.std(axis=0)
    return (X - like.mean(axis=0)) / np.where(spread > 0, spread, 1)


def split(
    X: np.ndarray, y: np.ndarray, held_out: float = 0.3, seed: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Shuffle, and return `X_train, y_train, X_held_out, y_held_out`."""
    order = np.random.default_rng(seed).permutation(len(y))
    rest, train = np.split(order, [round(held_out * len(y))])
    return X[train], y[train], X[rest], y[rest]
