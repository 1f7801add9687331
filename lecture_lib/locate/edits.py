"""An edit to a program's tree, which is made in place and undone afterwards."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lecture_lib.locate.program import Span

Change = tuple[ast.AST, ast.AST, list[Any]]  # a parent, its child, and what takes the child's place


@dataclass(eq=False)
class Edit:
    fault: str  # what is wrong, if this edit mends the answer
    cost: float  # low for the mistakes that people make most
    span: Span
    make: Callable[[], list[Change]]
    is_trap: bool = False  # Python's own, so it explains more than the values can
    advice: str = ""  # the repair, where the changed line alone would not show it
    is_promising: bool = False  # it turns a value into a right one
    delay: float = 0.0  # what the values suggest: below 0 to try it sooner than its cost says

    @cached_property
    def changes(self) -> list[Change]:
        return self.make()

    def builds_on(self, other: "Edit") -> bool:
        """Whether it carries along what the other one wrote."""
        own = {node for *_, new in self.changes for part in new for node in ast.walk(part)}
        return any(part in own and part is not old for _, old, new in other.changes for part in new)


@contextmanager
def applied(edits: Sequence[Edit]) -> Iterator[None]:
    undo: list[tuple[ast.AST, str, Any]] = []
    try:
        for parent, old, new in (change for edit in edits for change in edit.changes):
            for name, child in ast.iter_fields(parent):
                if child is old:
                    undo.append((parent, name, child))
                    setattr(parent, name, new[0])
                elif isinstance(child, list) and old in child:
                    at = child.index(old)
                    undo.append((parent, name, child))
                    rest = child[:at] + new + child[at + 1 :]
                    setattr(parent, name, rest or [ast.copy_location(ast.Pass(), old)])
        yield
    finally:
        for parent, name, child in reversed(undo):
            setattr(parent, name, child)
