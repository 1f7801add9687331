"""What the cells that were run tell about an answer or a name that seems to be missing."""

import ast
import difflib
import re
import sys
import traceback
from types import FunctionType
from typing import Any

from lecture_lib import messages
from lecture_lib.stored_suites import outlines


def failed_definition(name: str, namespace: dict[str, Any]) -> str:
    """If the latest cell that was meant to define this could not even be read."""
    header = re.compile(rf"^\s*(def|class) +{name}\b", re.MULTILINE)
    cells = namespace.get("_ih", [])
    try:
        ast.parse(next((cell for cell in reversed(cells) if header.search(cell)), ""))
    except SyntaxError as error:
        line = (error.text or "").strip()
        return (
            f"When you last ran its cell, Python could not read the line `{line}` ({error.msg}), so "
            "nothing in that cell took effect. Mend it, and run that cell again."
        )
    return ""


def why_missing(name: str, namespace: dict[str, Any]) -> str:
    """Empty if nothing suggests more than that its cell has not been run."""
    if name in namespace and not callable(namespace[name]):
        return (
            f"`{name}` is no longer a function: a cell has given its name to a value. Rename that "
            f"value, and run the cell that defines `{name}` again."
        )
    own = [
        other
        for other, value in namespace.items()
        if isinstance(value, FunctionType) and value.__globals__ is namespace
        if other not in outlines()
    ]
    for other in difflib.get_close_matches(name, own, n=1, cutoff=0.85):
        return f"You have a function called `{other}`, but the check looks for `{name}`."
    return failed_definition(name, namespace)


def explain_missing_names() -> None:
    """After a restart, a cell fails before any of our code is called, so the kernel has to explain."""
    shell: Any = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if not hasattr(shell, "kernel") or issubclass(NameError, shell.custom_exceptions):
        return
    earlier = shell.CustomTB  # a shell has room for one handler, and Colab brings its own

    def handle(shell: Any, kind: type, error: BaseException, *args: Any, **kwargs: Any) -> Any:
        if isinstance(error, NameError):
            return _on_name_error(shell, kind, error)
        return earlier(kind, error, *args, **kwargs)

    shell.set_custom_exc((*shell.custom_exceptions, NameError), handle)


def _on_name_error(shell: Any, kind: type, error: NameError) -> None:
    if not error.name or isinstance(error, UnboundLocalError):
        return shell.showtraceback()
    line = traceback.extract_tb(error.__traceback__)[-1].line
    why = why_missing(error.name, shell.user_ns) if error.name in outlines() else ""
    why = why or (
        f"The line `{line}` needs it. If a cell above defines it, that cell has not been run since "
        f"Python started: click this cell, choose {messages.RUN_ABOVE}, and then run this one. "
        "Otherwise check the spelling."
    )
    messages.show(messages.card(messages.GREY, f"There is no `{error.name}` yet", why))
    # It stays an error, or nbgrader would give a test cell full marks.
    shell._showtraceback(kind, error, [f"NameError: {error}"])
