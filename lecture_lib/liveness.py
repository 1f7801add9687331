"""Switching a widget off when what it shows would no longer be true."""

from collections.abc import Callable
from typing import Any

from lecture_lib.demonstrations import answers_in, awaited
from lecture_lib.messages import RUN_ABOVE

CHANGED = "Your answers have changed since this was drawn. Run this cell again."
ENDED = f"Python has been stopped. Choose {RUN_ABOVE}, then run this cell."
_live: list[tuple[dict[str, Any], Callable[[str], None]]] = []
_watched: list[Any] = []


def when_stale(retire: Callable[[str], None], on_answers: bool = True) -> None:
    """`retire` is called once, with what to tell the learner."""
    from IPython import get_ipython

    shell: Any = get_ipython()
    if not hasattr(shell, "kernel"):
        return
    if shell not in _watched:
        _watched.append(shell)
        _watch(shell)
    answers = answers_in(shell.user_ns) if on_answers else {}
    _live.append(({name: now for name, now in answers.items() if name in awaited}, retire))


def _watch(shell: Any) -> None:
    shut_down = shell.kernel.do_shutdown

    def after_a_cell(_: Any) -> None:
        now = answers_in(shell.user_ns)
        for entry in [entry for entry in _live if not entry[0].items() <= now.items()]:
            _live.remove(entry)
            entry[1](CHANGED)

    def before_the_end(*args: Any, **kwargs: Any) -> Any:
        for _, retire in _live:
            retire(ENDED)
        return shut_down(*args, **kwargs)

    shell.events.register("post_run_cell", after_a_cell)
    shell.kernel.do_shutdown = before_the_end
