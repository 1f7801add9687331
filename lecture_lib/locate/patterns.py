"""Patterns of code, in which `_a`, `_b` and so on stand for any expression."""

import ast
import re
from functools import lru_cache
from types import CodeType
from typing import Any

Parts = dict[str, ast.expr]
HOLE = re.compile(r"_[a-z]")


@lru_cache(maxsize=4096)
def parsed(pattern: str) -> ast.expr:
    return ast.parse(pattern, mode="eval").body


@lru_cache(maxsize=8192)
def evaluable(pattern: str) -> CodeType:
    return compile(pattern, "<pattern>", "eval")


def match(pattern: str, node: ast.expr) -> Parts | None:
    parts: Parts = {}
    return parts if _matches(parsed(pattern), node, parts) else None


def _matches(pattern: Any, node: Any, parts: Parts) -> bool:
    if isinstance(pattern, ast.Name) and HOLE.fullmatch(pattern.id):
        parts[pattern.id] = node
        return isinstance(node, ast.expr) and not isinstance(node, ast.Slice | ast.Starred)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        return len(pattern) == len(node) and all(
            _matches(*pair, parts) for pair in zip(pattern, node)
        )
    if not isinstance(pattern, ast.AST):
        return bool(pattern == node)
    return all(_matches(getattr(pattern, f), getattr(node, f), parts) for f in pattern._fields)


def filled(pattern: str, parts: Parts, at: Any) -> ast.expr:
    """New nodes take the position of `at`, and the parts keep their own."""
    position = {key: getattr(at, key) for key in at._attributes}

    def build(node: Any) -> Any:
        if isinstance(node, list):
            return [build(part) for part in node]
        if isinstance(node, ast.Name) and node.id in parts:
            return parts[node.id]
        if not isinstance(node, ast.AST) or not node._fields:
            return node
        fields = {name: build(child) for name, child in ast.iter_fields(node)}
        return type(node)(**fields, **(position if node._attributes else {}))

    return build(parsed(pattern))
