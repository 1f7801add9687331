"""Keeping experiments away from the learner's files, figures, output, memory and random numbers."""

import builtins
import gc
import io
import math
import os
import random
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

OUTWARD = (
    *("matplotlib", "seaborn", "plotly", "IPython", "ipywidgets", "tqdm", "logging", "pdb"),
    *(f"lecture_lib.{name}" for name in ("plots", "image_plots", "sliders", "checking")),
)
CHANGING = (
    *("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.truncate", "os.chdir", "os.chmod"),
    *("os.link", "os.symlink", "os.putenv", "os.system", "os.exec", "os.fork", "os.kill"),
    *("os.posix_spawn", "os.spawn", "subprocess.", "shutil.", "socket.", "sqlite3.connect"),
)
MOST_ENTRIES = 5_000_000
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_experimenting: set[int] = set()  # threads


class _Inert:
    """Stands in for whatever draws or displays."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "_Inert":
        return self

    def __iter__(self) -> Iterator["_Inert"]:
        return iter((self, self))  # as in `fig, ax = plt.subplots()`


INERT = _Inert()


def is_outward(value: Any) -> bool:
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return str(home).startswith(OUTWARD)


@cache
def thrifty_numpy() -> ModuleType:
    """An edit can turn an array into a shape, and ask for more memory than there is."""

    def guarded(make: Callable[..., Any], power: int) -> Callable[..., Any]:
        def checked(shape: Any, *args: Any, **kwargs: Any) -> Any:
            if math.prod(np.ravel(shape).tolist()) ** power > MOST_ENTRIES:
                raise MemoryError
            return make(shape, *args, **kwargs)

        return checked

    module = ModuleType("numpy")
    vars(module).update(vars(np))
    for name, power in {"zeros": 1, "ones": 1, "empty": 1, "full": 1, "eye": 2}.items():
        setattr(module, name, guarded(getattr(np, name), power))
    return module


def quiet_builtins(given: dict[str, Any]) -> dict[str, Any]:
    def quiet_import(name: str, *args: Any, **kwargs: Any) -> Any:
        module = INERT if name.startswith(OUTWARD) else builtins.__import__(name, *args, **kwargs)
        return thrifty_numpy() if module is np else module

    def nothing(*args: Any, **kwargs: Any) -> None:
        return None

    silenced = dict.fromkeys(("print", "display", "input", "breakpoint", "exit", "quit"), nothing)
    return given | silenced | {"__import__": quiet_import}


@contextmanager
def isolated() -> Iterator[None]:
    _guard_files()
    states, sink = (random.getstate(), np.random.get_state()), io.StringIO()
    _experimenting.add(threading.get_ident())
    collects = gc.isenabled()
    gc.disable()  # one walk through all the libraries would take a tenth of the time
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            redirect_stdout(sink),
            redirect_stderr(sink),
            np.printoptions(),
        ):
            yield
    finally:
        _experimenting.discard(threading.get_ident())
        if collects:
            gc.enable()
        random.setstate(states[0])
        np.random.set_state(states[1])


@cache
def _guard_files() -> None:
    """Python cannot remove such a hook, so there is one, and it sleeps between experiments."""

    def refuse(event: str, args: tuple[Any, ...]) -> None:
        if not _experimenting or threading.get_ident() not in _experimenting:
            return
        if event.startswith(CHANGING) or (event == "open" and args[2] & WRITING):
            raise PermissionError("an experiment changes nothing outside itself")

    sys.addaudithook(refuse)
