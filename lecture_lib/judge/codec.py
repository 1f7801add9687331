"""Values as JSON, for stored suites and for the grader's pipe. Nothing is ever pickled."""

import binascii
import json
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from lecture_lib.judge import records
from lecture_lib.judge.structures import NUMERIC_KINDS, Table, Unordered, is_pandas, plain

Builders = Mapping[str, Callable[..., Any]]
AS_THEY_ARE = {str, int, float, bool, type(None)}
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def dumps(value: Any, refer: Callable[[Any], int | None] = lambda _: None) -> str:
    """`refer` numbers those functions that stay on this side of a pipe."""

    def encode(item: Any) -> Any:
        # The commonest come first: a class's grading sends millions of these.
        if (kind := type(item)) in AS_THEY_ARE:
            return item
        if kind is list:
            return [part if type(part) in AS_THEY_ARE else encode(part) for part in item]
        if isinstance(item, np.ndarray) and item.dtype.kind in NUMERIC_KINDS:
            data = binascii.b2a_base64(item.tobytes(), newline=False).decode()
            return {"$": "array", "dtype": item.dtype.str, "shape": item.shape, "data": data}
        if isinstance(item, tuple):
            return {"$": "tuple", "items": encode(list(item))}
        if isinstance(item, dict):
            return {"$": "dict", "items": [[encode(k), encode(v)] for k, v in item.items()]}
        if isinstance(item, np.generic) and item.dtype.kind in NUMERIC_KINDS:
            return {"$": "scalar", "array": encode(np.asarray(item))}
        if isinstance(item, np.ndarray) and item.dtype.kind == "U":
            return {"$": "strings", "items": item.tolist()}
        if isinstance(item, np.generic | np.ndarray):
            return encode(item.tolist())
        if isinstance(item, int | float | str):
            return item
        if isinstance(item, Unordered | set | frozenset):
            members = sorted(map(encode, item), key=json.dumps)  # in the same order on every run
            return {"$": "unordered" if isinstance(item, list) else "set", "items": members}
        if is_pandas(item):
            types = [
                *map(str, item.dtypes if item.ndim == 2 else [item.dtype]),
                str(item.index.dtype),
            ]
            names = [list(item.index.names), item.name if item.ndim == 1 else None]
            return {
                "$": "pandas",
                "table": encode(plain(item)),
                "types": types,
                "names": encode(names),
            }
        if isinstance(item, list):
            return encode(list(item))
        if isinstance(item, np.random.Generator):
            return {"$": "rng", "state": encode(item.bit_generator.state)}
        if callable(item) and (number := refer(item)) is not None:
            return {"$": "function", "number": number}
        if is_dataclass(item):
            return {"$": type(item).__name__} | {k: encode(v) for k, v in vars(item).items()}
        raise TypeError(f"a {type(item).__name__} cannot be stored as plain data")

    return _ENCODER.encode(encode(value))


def _array(dtype: str, shape: list[int], data: str) -> np.ndarray:
    if (kind := np.dtype(dtype)).kind not in NUMERIC_KINDS:
        raise ValueError(f"arrays of {dtype} are not plain data")
    return np.frombuffer(binascii.a2b_base64(data), kind).reshape(shape).copy()


def _rng(state: dict[str, Any]) -> np.random.Generator:
    rng = np.random.default_rng(0)
    rng.bit_generator.state = state
    return rng


def _pandas(table: Table, types: list[str], names: list[Any]) -> Any:
    import pandas as pd

    index = pd.Index(table.index)
    index = (index if index.nlevels > 1 else index.astype(types[-1])).set_names(names[0])
    series = [pd.Series(values, index).astype(kind) for values, kind in zip(table.values, types)]
    if table.columns is None:
        return series[0].rename(names[1])
    return pd.DataFrame(dict(enumerate(series)), index).set_axis(table.columns, axis=1)


PLAIN: Builders = {
    "strings": lambda items: np.array(items, dtype=str),
    "set": lambda items: set(items),
    "unordered": lambda items: Unordered(items),
    "Table": lambda index, columns, values: Table(
        list(index), columns and list(columns), list(values)
    ),
    "pandas": _pandas,
    "array": _array,
    "scalar": lambda array: array[()],
    "tuple": lambda items: tuple(items),
    "dict": lambda items: dict(items),
    "rng": _rng,
}
# A Portable holds code, so these are for text that the course itself wrote.
TRUSTED: Builders = {
    **PLAIN,
    **{n: c for n, c in vars(records).items() if isinstance(c, type) and is_dataclass(c)},
}


def reader(builders: Builders) -> Callable[[str], Any]:
    return json.JSONDecoder(object_hook=lambda fields: builders[fields.pop("$")](**fields)).decode


loads = reader(TRUSTED)
