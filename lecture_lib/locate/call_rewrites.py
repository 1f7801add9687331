"""The small changes that are tried on a call and on an index."""

import ast
import difflib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np

from lecture_lib.locate.patterns import Parts
from lecture_lib.locate.program import Span, span_of
from lecture_lib.locate.rewrites import BRACKETS, INDEX, SYMBOLS, WHOLE, Alternatives, Rewrite

FUNCTION = "Try another function here."
AXIS = "Look at the axis along which this works."
SETTING = "Look at the options of this call."
ARGUMENTS = "Look at the order of the arguments."
SPARE_CALL = "Ask whether this step belongs here."
NOTHING_BACK = "This changes its object in place and gives back None."
MIXED_UP = [
    set(family.split())
    for family in (
        "sum mean max min prod len",
        "argmax argmin max min",
        "maximum minimum max min",
        "log log10 log2 log1p exp",
        "zeros ones eye arange",
        "zeros_like ones_like",
        "hstack vstack column_stack concatenate array",
        "any all",
        "dot outer multiply",
        "floor ceil round int",
        "std var",
        "sort argsort",
        "partition argpartition",
        "append extend",
        "det inv slogdet",
        "trace diag",
        "where flatnonzero",
        "lower upper",
        "product combinations permutations combinations_with_replacement",
        "comb perm",
        "shuffle permutation",
        "sqrt square abs",
        "keys values items",
    )
]
REDUCTIONS = "sum mean max min amax amin argmax argmin norm prod any all std var concatenate stack"
OPTIONS = {
    **dict.fromkeys(
        REDUCTIONS.split(), ("axis=0", "axis=1", "axis=1, keepdims=True", "keepdims=True")
    ),
    **dict.fromkeys(("sort", "argsort", "argpartition", "append", "delete"), ("axis=0", "axis=1")),
    "cov": ("rowvar=False", "bias=True", "rowvar=False, bias=True"),
    "sorted": ("reverse=True",),
    "enumerate": ("start=1",),
    "linprog": ("bounds=(None, None)",),
    **dict.fromkeys(("array", "asarray", "zeros_like", "empty_like", "full"), ("dtype=float",)),
    **dict.fromkeys(("zeros", "empty"), ("dtype=int",)),
}


def call_rewrites(node: ast.Call, around: Alternatives) -> Iterator[Rewrite]:
    if len(node.args) > 9 or any(isinstance(a, ast.Starred) for a in node.args):
        return
    parts: Parts = {f"_{letter}": arg for letter, arg in zip("abcdefghi", node.args)}
    args = list(parts)
    parts |= {f"_{letter}": k.value for letter, k in zip("jklmnopq", node.keywords)}
    options = [f"{k.arg}=_{letter}" for letter, k in zip("jklmnopq", node.keywords) if k.arg]
    if len(options) < len(node.keywords):
        return
    callee = ast.unparse(node.func)
    owner, _, name = callee.rpartition(".")
    is_method = bool(owner) and not inspect.ismodule(around.known.get(owner.partition(".")[0]))
    if is_method:
        assert isinstance(node.func, ast.Attribute)
        parts["_z"], owner, callee = node.func.value, "_z", f"_z.{name}"

    def call(function: str = callee, given: list[str] = args, named: list[str] = options) -> str:
        return f"{function}({', '.join([*given, *named])})"

    at = _name_span(node.func, name)
    for other in sorted(
        {other for family in MIXED_UP if name in family for other in family} - {name}
    ):
        yield Rewrite(
            call(f"{owner}.{other}".lstrip(".")),
            parts,
            FUNCTION,
            0.75 if {name, other} == {"sum", "mean"} else 1,
            at,
        )
        if not (owner or around.plain):
            yield Rewrite(call(f"np.{other}"), parts, FUNCTION, 1.1, at)
    if owner in ("", "math") and not around.plain and hasattr(np, name):
        fault = f"`{callee}` is not NumPy's function of that name, and does not work as it does."
        if not owner and name not in around.known:
            fault = f"`{name}` is not built into Python. It belongs to NumPy."
        yield Rewrite(call(f"np.{name}"), parts, fault, 0.2, at)
    if not owner and name not in around.known:
        for other in difflib.get_close_matches(name, list(around.known)):
            yield Rewrite(call(other), parts, f"Nothing is called `{name}` at this point.", 0.3, at)
    if not owner and name in around.scope and len(args) == 1:
        for template in (f"{name}[_a]", f"{name} * _a"):
            yield Rewrite(template, parts, "Round brackets call a function, and this is none.", 0.5)
    if name in ("sort", "reverse", "shuffle"):
        for template in ("sorted(_z)", "_z[::-1]") if not args else ():
            yield Rewrite(template, parts, NOTHING_BACK, 0.5)
        yield Rewrite(call(f"{owner}.permutation"), parts, NOTHING_BACK, 0.5)
    for helper in around.helpers if not owner else ():
        yield Rewrite(call(helper), parts, FUNCTION, 2, at)

    for kept in args[:3] + ["_z"] * is_method:
        fault = WHOLE if name == "int" or ast.unparse(node).endswith("(int)") else SPARE_CALL
        yield Rewrite(kept, parts, fault, 1.02, at)
    for swapped in _swaps(args):
        yield Rewrite(call(given=swapped), parts, ARGUMENTS, 1.2)
    with suppress(KeyError, TypeError, ValueError):
        wanted = list(inspect.signature(around.known[callee]).parameters)
        if wanted and set(wanted) <= around.scope.keys():
            same = sorted(wanted) == sorted(map(ast.unparse, node.args))
            fault = ARGUMENTS if same else f"These are not the arguments that `{name}` needs."
            yield Rewrite(call(given=wanted, named=[]), parts, fault, 0.5)
    for position in range(len(args)):
        rest = args[:position] + args[position + 1 :]
        yield Rewrite(call(given=rest), parts, "Ask whether this call needs all its arguments.", 2)
    if len(args) > 1:
        bundled = [f"({', '.join(args)})"]
        yield Rewrite(call(given=bundled), parts, "This takes them as one tuple or list.", 1)
    for extra in (*around.scope, "0") if not owner or name in ("get", "pop") else ():
        yield Rewrite(
            call(given=[*args, extra]), parts, "Ask whether this call has all its arguments.", 2.5
        )

    for option, keyword in zip(options, node.keywords):
        rest = [other for other in options if other != option]
        fault = (
            AXIS if keyword.arg == "axis" else WHOLE if "=int" in ast.unparse(keyword) else SETTING
        )
        yield Rewrite(
            call(named=rest), parts, fault, 2 if fault == SETTING else 1, span_of(keyword)
        )
    for option in OPTIONS.get(name, ()):
        rest = [other for other in options if f"{other.partition('=')[0]}=" not in option]
        fault = AXIS if "axis" in option else WHOLE if "float" in option else SETTING
        if option.startswith("keepdims"):
            fault = "This drops an axis, so its entries line up with the wrong ones afterwards."
        yield Rewrite(call(named=[*rest, option]), parts, fault, 0.9 + option.count(",") / 4)
    match node.args:
        case [ast.Call(args=[innermost], keywords=[], func=first)]:
            template = f"{ast.unparse(first)}({call(given=['_x'])})"
            yield Rewrite(
                template, parts | {"_x": innermost}, "Look at the order of these two steps.", 1.1
            )
    if len(args) == 1 and isinstance(inner := node.args[0], ast.BinOp):
        symbol, halves = SYMBOLS.get(type(inner.op), "+"), {"_x": inner.left, "_y": inner.right}
        yield Rewrite(f"{call(given=['_x'])} {symbol} _y", parts | halves, BRACKETS, 1.3)
        yield Rewrite(f"_x {symbol} {call(given=['_y'])}", parts | halves, BRACKETS, 1.6)


def bracket_rewrites(node: ast.BinOp) -> Iterator[Rewrite]:
    """A call's bracket that closes too early, as in `sum(x) ** 2` for `sum(x ** 2)`."""
    symbol = SYMBOLS.get(type(node.op), "+")
    for side, inside in ((node.left, f"_a {symbol} _b"), (node.right, f"_b {symbol} _a")):
        if isinstance(side, ast.Call) and len(side.args) == 1:
            other = node.right if side is node.left else node.left
            text = ", ".join([inside, *map(ast.unparse, side.keywords)])
            parts = {"_a": side.args[0], "_b": other}
            if symbol != "**" or side is node.left:
                yield Rewrite(f"{ast.unparse(side.func)}({text})", parts, BRACKETS, 1.3)


def index_rewrites(node: ast.Subscript) -> Iterator[Rewrite]:
    index: Any = node.slice
    items = [ast.unparse(i) for i in (index.elts if isinstance(index, ast.Tuple) else [index])]
    others = [*_swaps(items), [":", *items], *([item] for item in items if len(items) > 1)]
    for position, item in enumerate(items):
        if ":" in item:
            start, _, end = item.partition(":")
            changed = [":", "1:", ":-1", f"{end}:", f":{start}", f"{start}:", f":{end}", start, end]
        else:
            changed = [":", f"{item}:", f":{item}", "0", "-1"]
        others += [[*items[:position], new, *items[position + 1 :]] for new in changed if new]
    parts = {"_a": node.value}
    for other in others:
        yield Rewrite(f"_a[{', '.join(other)}]", parts, INDEX, 1.4)
    if isinstance(node.ctx, ast.Load):
        yield Rewrite("_a", parts, "This takes only a part. Is that meant?", 1.2)
        yield Rewrite(f"_a.get({items[0]}, 0)", parts, "This key is not always in the dict.", 1.5)


def _swaps(items: list[str]) -> Iterator[list[str]]:
    for first, second in combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[first], swapped[second] = items[second], items[first]
        yield swapped


def _name_span(function: Any, name: str) -> Span:
    if isinstance(function, ast.Attribute) and not isinstance(function.value, ast.Name):
        end = function.end_col_offset or 0
        return function.end_lineno or function.lineno, max(end - len(name), 0), end
    return span_of(function)
