"""Results as plain data: arrays, texts, sequences, dicts, sets and labelled tables."""

import numbers
from collections.abc import KeysView, Mapping, ValuesView
from dataclasses import dataclass
from typing import Any

import numpy as np

NUMERIC_KINDS = "biuf"


class Unordered(list):
    """A set's members."""


class Opaque(str):
    """The name of something that cannot be compared."""


@dataclass
class Table:
    """A pandas DataFrame, or with no `columns` a Series."""

    index: list[Any]
    columns: list[Any] | None
    values: list[Any]  # by column

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(self.values[0] if self.columns is None else self.values).T

    def __str__(self) -> str:
        rows = [["", *(self.columns or [""])], *zip(self.index, *self.values)]
        texts = [[f"{x:.6g}" if isinstance(x, float) else str(x) for x in row] for row in rows[:9]]
        widths = [max(map(len, column)) for column in zip(*texts)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in texts)


def is_pandas(value: Any) -> bool:
    """Told without importing it."""
    return hasattr(value, "iloc") and hasattr(value, "to_numpy") and not isinstance(value, type)


def plain(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return str(value) if isinstance(value, np.str_) else value
    if isinstance(value, tuple):
        return tuple(plain(part) for part in value)
    if isinstance(value, set | frozenset | Unordered):
        return Unordered(plain(part) for part in value)
    if isinstance(value, list | range | KeysView | ValuesView):
        return [plain(part) for part in value]
    if isinstance(value, Mapping):
        return {label(key): plain(part) for key, part in value.items()}
    if isinstance(value, Table):
        columns = value.columns and [*map(label, value.columns)]
        return Table([*map(label, value.index)], columns, [*map(plain, value.values)])
    if is_pandas(value):
        series = [value] if value.ndim == 1 else [value.iloc[:, n] for n in range(value.shape[1])]
        columns = None if value.ndim == 1 else [*map(label, value.columns)]
        return Table([*map(label, value.index)], columns, [*map(_column, series)])
    if isinstance(value, numbers.Number) or hasattr(value, "__array__"):
        array = np.array(value)
        if array.dtype.kind in NUMERIC_KINDS:
            return array
        if array.dtype == object and all(isinstance(x, numbers.Real) for x in array.flat):
            return array.astype(float)
        if all(isinstance(x, str) for x in array.flat):
            return array.tolist()
    return Opaque(f"<{type(value).__name__}>")


def label(key: Any) -> Any:
    """A key as a number, a text or a tuple of them."""
    if isinstance(key, tuple | list):
        return tuple(map(label, key))
    key = key.item() if isinstance(key, np.number | np.bool_ | np.str_) else key
    if isinstance(key, float) and key != key:
        return None
    return key if key is None or isinstance(key, int | float | str) else str(key)


def _column(series: Any) -> Any:
    array = series.to_numpy()
    if array.dtype.kind in NUMERIC_KINDS:
        return array.copy()
    return [None if missing else label(x) for x, missing in zip(series, series.isna())]


def parts_of(value: Any) -> list[Any]:
    if isinstance(value, dict | Table):
        return list(value.values if isinstance(value, Table) else value.values())
    return list(value) if isinstance(value, list | tuple) else []


def size_of(value: Any) -> int:
    return sum(map(size_of, parts_of(value))) or getattr(value, "size", 1)


def kind_of(value: Any) -> str:
    """In a learner's words."""
    if isinstance(value, Table):
        return "a Series" if value.columns is None else "a DataFrame"
    if isinstance(value, str):
        return (
            f"a {value[1:-1][:40]}" if value.startswith("<") and value.endswith(">") else "a string"
        )
    if isinstance(value, np.ndarray):
        return "an array" if value.ndim else "a number"
    kinds: dict[type, str] = {Unordered: "a set", dict: "a dict", list: "a list", tuple: "a tuple"}
    return kinds.get(type(value), "None")
