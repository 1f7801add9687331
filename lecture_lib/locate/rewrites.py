"""The small changes that are tried on an expression, each with the fault that it would prove."""

import ast
import difflib
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lecture_lib.locate.patterns import Parts, match, parsed
from lecture_lib.locate.program import Span, span_of
from lecture_lib.locate.tracing import Scope

WIDE = 4  # a rewrite that costs this much is tried only if it gives a right value
OPERATOR = "Try another operator here."
COMPARISON = "Try another comparison here."
BRACKETS = "Try the brackets in another place."
ALL_FIRST = "`all` gives a single True or False, and it is that which is compared here."
ORDER = "Try these the other way round."
SIGN = "Look at the sign here."
SPARE = "Ask whether all of this belongs here."
NUMBER = "Try another number here."
VARIABLE = "Try another variable here."
SIZE = "Try another size here."
FACTOR = "Look for a missing factor here."
OFF_BY_ONE = "Look for a count that is off by one."
SHAPE = "Look at the shape of this."
STEP = "Look for a missing step here."
TERM = "Look for a missing term or factor here."
INDEX = "Look at which entries this picks."
ENTRYWISE = "`*` multiplies entry by entry, and `@` sums the products. Which one does this need?"
ON_ARRAYS = (
    "`and`, `or`, `not` and `a < x < b` take single truth values, and this gives them arrays."
)
PRECEDENCE = (
    "`&` and `|` are worked out before `==`, `<` and `>`, so this compares the wrong things."
)
CARET = "In Python `^` is not a power."
WHOLE = "This holds only whole numbers or truth values, so other numbers are lost in it."
SAME_LIST = (
    "Multiplying a list repeats the very same inner list, so a change to one row shows in all."
)
COLUMN = "This makes a column. With a flat array, a column broadcasts to a whole matrix."
SAME_VALUE = "Every key gets the very same list."
WITHIN = "This is a position among the chosen entries, and not in the whole array."
TRAPS = {SAME_VALUE, ON_ARRAYS, PRECEDENCE, CARET, WHOLE, SAME_LIST, ALL_FIRST}


class Rewrite(NamedTuple):
    template: str
    parts: Parts
    fault: str
    cost: float
    span: Span | None = None  # if less than the whole expression is at fault


# A pattern, and for each fault its cost and the replacements, parted by semicolons.
RULES: list[tuple[str, str, float, str]] = [
    ("_a + _b", OPERATOR, 1, "_a - _b; _a * _b"),
    ("_a - _b", OPERATOR, 1, "_a + _b"),
    ("_a - _b", ORDER, 0.8, "_b - _a"),
    ("_a * _b", ENTRYWISE, 0.8, "_a @ _b; _a.T @ _b; _b @ _a; _a @ _b.T; _b.T @ _a"),
    ("_a * _b", OPERATOR, 1.2, "_a / _b; _a + _b; _b / _a; np.outer(_a, _b)"),
    ("_a * 2", OPERATOR, 1, "_a ** 2"),
    ("_a @ _b", ENTRYWISE, 1, "_a * _b; np.outer(_a, _b); np.sum(_a * _b, axis=1)"),
    ("_a @ _b", ORDER, 1, "_b @ _a; _b.T @ _a; _b @ _a.T"),
    ("_a.T @ _b", ORDER, 1, "_a @ _b.T; _b.T @ _a"),
    ("_a @ _b.T", ORDER, 1, "_a.T @ _b; _b @ _a.T"),
    ("np.dot(_a, _b)", ORDER, 1.2, "np.dot(_b, _a.T); np.dot(_b.T, _a)"),
    ("np.dot(_a, _b)", ENTRYWISE, 1.4, "_a * _b"),
    ("_a.dot(_b)", ORDER, 1, "_b.dot(_a); _b.dot(_a.T); _b.T.dot(_a)"),
    ("_a / _b", OPERATOR, 1.2, "_a * _b; _a // _b; _a - _b; _a % _b"),
    ("_a / _b", ORDER, 1.2, "_b / _a"),
    ("_a // _b", "`//` drops the fraction. Is that meant?", 0.5, "_a / _b"),
    ("_a // _b", OPERATOR, 1.2, "_a % _b; -(-_a // _b)"),
    ("_a % _b", OPERATOR, 1.2, "_a // _b; _b % _a"),
    ("_a ** _b", OPERATOR, 1.5, "_a * _b"),
    ("_a ** -1", "`** -1` inverts each entry, and not the matrix.", 0.5, "np.linalg.inv(_a)"),
    ("1 / _a", "`1 /` inverts each entry, and not the matrix.", 1, "np.linalg.inv(_a)"),
    ("_a ^ _b", CARET, 0, "_a ** _b"),
    ("_a & _b", OPERATOR, 1, "_a | _b"),
    ("_a | _b", OPERATOR, 1, "_a & _b"),
    ("_a and _b", OPERATOR, 1, "_a or _b"),
    ("_a or _b", OPERATOR, 1, "_a and _b"),
    ("_a and _b", ON_ARRAYS, 1.1, "_a & _b"),
    ("_a or _b", ON_ARRAYS, 1.1, "_a | _b"),
    ("not _a", ON_ARRAYS, 1.1, "~_a"),
    ("_a < _b < _c", ON_ARRAYS, 0.5, "(_a < _b) & (_b < _c)"),
    (
        "_a == _b or _c",
        "Each side of `or` needs a comparison of its own.",
        0.5,
        "_a == _b or _a == _c",
    ),
    ("[_a] * _b", SAME_LIST, 0.5, "[_a for _ in range(_b)]"),
    ("_a.all() >= _b", ALL_FIRST, 0.5, "(_a >= _b).all()"),
    ("_a.all() > _b", ALL_FIRST, 0.5, "(_a > _b).all()"),
    ("np.all(_a) >= _b", ALL_FIRST, 0.5, "np.all(_a >= _b)"),
    (
        "len(_a == _b)",
        "`len` counts all the entries, true and false alike.",
        0.5,
        "np.sum(_a == _b)",
    ),
    (
        "_a == _b",
        "This compares exactly, and computed numbers are rounded.",
        1.5,
        "abs(_a - _b) < 1e-6",
    ),
    ("max(_a)", "`max` of a dict gives its largest key.", 0.8, "max(_a, key=_a.get)"),
    ("-_a", SIGN, 0.8, "_a"),
    ("-_a", OPERATOR, 2, "~_a"),
    ("~_a", SPARE, 1, "_a"),
    ("not _a", SPARE, 1, "_a"),
    (
        "_a.reshape(_b, _c)",
        "`reshape` pours the entries in their old order into a new shape.",
        0.7,
        "_a.T",
    ),
    (
        "_a.append(_b)",
        "This stores the very same list, which is changed afterwards.",
        0.8,
        "_a.append(list(_b))",
    ),
    ("_a.reshape(_b, 1)", COLUMN, 0.5, "_a"),
    ("_a[:, None]", COLUMN, 0.9, "_a"),
    ("dict.fromkeys(_a, [])", SAME_VALUE, 0.2, "{key: [] for key in _a}"),
    ("np.argmax(_a[_b])", WITHIN, 0.6, "np.arange(len(_a))[_b][np.argmax(_a[_b])]"),
    ("np.argmin(_a[_b])", WITHIN, 0.6, "np.arange(len(_a))[_b][np.argmin(_a[_b])]"),
    ("_a.T", SHAPE, 0.9, "_a"),
    ("_a if _b else _c", ORDER, 1, "_c if _b else _a"),
    ("(_a, _b)", ORDER, 1, "(_b, _a)"),
    ("(_a, _b)", SPARE, 2, "_a; _b"),
    ("[_a, _b]", ORDER, 1, "[_b, _a]"),
    ("[_a]", SPARE, 2, "_a"),
    ("_a[:, _b]", INDEX, 1, "_a[np.arange(len(_a)), _b]"),
    ("_a[_b][_c]", INDEX, 1.2, "_a[_c][_b]; _a[_b, _c]"),
    ("range(_a)", OFF_BY_ONE, 1, "range(1, _a); range(1, _a + 1); range(_a + 1); range(_a - 1)"),
    ("range(1, _a)", OFF_BY_ONE, 0.9, "range(_a); range(1, _a + 1)"),
    ("range(len(_a))", "This goes through the positions, and not the items.", 1.5, "_a"),
]
SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**"},
    **{ast.FloorDiv: "//", ast.Mod: "%", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"},
}
AROUND_NUMBERS = [
    (SIGN, 1.8, "-_a"),
    (FACTOR, 2.6, "_a / 2; 2 * _a"),
    (STEP, 2.4, "_a ** 2; abs(_a)"),
    (STEP, WIDE, "1 - _a; 1 / _a; 1 + _a; _a - 1; _a ** 0.5"),
]
AROUND_FLOATS_IN_ARRAY_CODE = [
    (STEP, 2.6, "np.sqrt(_a); np.maximum(0, _a)"),
    (STEP, WIDE, "np.exp(_a); np.log(_a); np.sqrt(2) * _a; 2 * _a - 1; np.sign(_a)"),
]
AROUND_ARRAYS = [
    (SHAPE, 1.6, "_a.T; _a[:, None]; _a.ravel()"),
    (STEP, 2.2, "np.sum(_a); np.mean(_a); np.sum(_a, axis=0); np.sum(_a, axis=1); ~_a"),
    (INDEX, 2.4, "_a[1:]; _a[:, 1:]"),
    (TERM, 3, "_a > 0; np.r_[0, _a[1:]]; np.c_[np.zeros(len(_a)), _a[:, 1:]]"),
    (WHOLE, 2, "_a.astype(float)"),
    (STEP, WIDE, "np.max(_a); np.min(_a); np.linalg.norm(_a); np.linalg.inv(_a); np.diag(_a)"),
    (STEP, WIDE, "np.mean(_a, axis=0); _a - np.mean(_a, axis=0); np.flatnonzero(_a); np.trace(_a)"),
    (STEP, WIDE, "_a - np.max(_a, axis=1, keepdims=True); np.argmax(_a, axis=1); _a > 0.5"),
    (STEP, WIDE, "_a / np.sum(_a, axis=1, keepdims=True); _a.transpose(0, 3, 1, 2); _a[::-1]"),
    (STEP, WIDE, "np.c_[np.ones(len(_a)), _a]; _a[:, None, None]; _a[0]"),
]
AROUND: dict[type, list[tuple[str, float, str]]] = {
    list: [
        (STEP, 2.4, "sorted(_a); sum(_a); len(_a); _a[::-1]; _a[1:]; _a[:-1]; list(_a); set(_a)")
    ],
    str: [(STEP, 2, "_a.lower(); _a.strip(); _a.split(); _a.upper(); int(_a); float(_a)")],
    dict: [(STEP, 2, "_a.items(); _a.values(); sorted(_a); dict(_a)")],
    set: [(STEP, 2, "sorted(_a); len(_a)")],
    tuple: [(INDEX, 2, "_a[0]; _a[1]")],
    bool: [("Look at which way round this test is.", 1.5, "not _a")],
    int: [(OFF_BY_ONE, 1.8, "_a + 1; _a - 1"), (STEP, 3, "str(_a)")],
    float: [(STEP, 3, "int(_a); max(0, _a)")],
}


class Alternatives:
    """What an expression could have used instead: the variables in scope and earlier answers."""

    def __init__(
        self, scope: Scope, known: dict[str, Any], helpers: list[str], plain: bool
    ) -> None:
        self.scope = {k: v for k, v in scope.items() if k.isidentifier() and k != "_"}
        self.known, self.helpers, self.plain = known, helpers, plain
        sizes: dict[int, str] = {}
        for name, value in self.scope.items():
            if isinstance(value, list | str | dict) or np.ndim(_if_array(value)):
                sizes.setdefault(len(value), f"len({name})")
            if np.ndim(_if_array(value)) > 1:
                sizes.setdefault(value.shape[1], f"{name}.shape[1]")
        self.sizes = list(sizes.values())[:4]
        self.numbers = [k for k, v in self.scope.items() if type(v) in (int, float, np.float64)]
        self.arrays = [k for k, v in self.scope.items() if isinstance(v, np.ndarray)]


def _if_array(value: Any) -> Any:
    return value if isinstance(value, np.ndarray) else 0


@cache
def _rules_for(kind: str) -> list[tuple[str, str, float, str]]:
    return [rule for rule in RULES if type(parsed(rule[0])).__name__ == kind]


def rewrites(node: ast.expr, value: Any, around: Alternatives) -> Iterator[Rewrite]:
    """`value` is one that the expression had, or None."""
    for pattern, fault, cost, templates in _rules_for(type(node).__name__):
        if (parts := match(pattern, node)) is not None:
            span = _operator_span(node) if fault in (OPERATOR, ENTRYWISE, CARET) else None
            yield from (Rewrite(t, parts, fault, cost, span) for t in templates.split("; "))
    match node:
        case ast.BinOp() | ast.BoolOp(values=[_, _]):
            yield from _of_operation(node)
        case ast.Compare():
            yield from _of_comparison(node)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant()) | ast.Constant():
            yield from _of_constant(value, around)
            return
        case ast.Name():
            yield from _of_name(node.id, around)
    if type(value) is int and not isinstance(node, ast.BinOp):
        yield from (Rewrite(size, {}, SIZE, 1.3) for size in around.sizes)


def additions(node: ast.expr, value: Any, around: Alternatives) -> Iterator[Rewrite]:
    """These are many, and are needed less often."""
    if isinstance(node, ast.Constant) or isinstance(getattr(node, "operand", None), ast.Constant):
        return
    if not isinstance(node, ast.Name):
        fault = "One of your variables would do better here."
        yield from (Rewrite(name, {}, fault, 3) for name in around.scope)
    for fault, cost, templates in _wrappings(value, around):
        yield from (Rewrite(t, {"_a": node}, fault, cost) for t in templates.split("; ") if t)


def _operator_span(node: Any) -> Span | None:
    sides: Any = getattr(node, "values", None) or list(ast.iter_child_nodes(node))[::2]
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare) and len(sides) == 2:
        left, right = sides
        if left.end_lineno == right.lineno and left.end_col_offset < right.col_offset:
            return right.lineno, left.end_col_offset, right.col_offset
    return None


def _of_operation(node: Any) -> Iterator[Rewrite]:
    left, right = getattr(node, "values", None) or (node.left, node.right)
    for kept, dropped in ((left, right), (right, left)):
        yield Rewrite("_a", {"_a": kept}, "Ask whether this belongs here.", 0.95, span_of(dropped))
    if not isinstance(node, ast.BinOp):
        return
    outer = SYMBOLS.get(type(node.op), "+")
    if isinstance(left, ast.BinOp) and (inner := SYMBOLS.get(type(left.op))):
        parts = {"_a": left.left, "_b": left.right, "_c": right}
        if outer == "^":
            yield Rewrite(f"_a {inner} _b ** _c", parts, CARET, 0, _operator_span(node))
        elif "**" not in (inner, outer):
            yield Rewrite(f"_a {inner} (_b {outer} _c)", parts, BRACKETS, 1.1)
        yield Rewrite(f"(_a {outer} _c) {inner} _b", parts, BRACKETS, 2)
    if isinstance(right, ast.BinOp) and (inner := SYMBOLS.get(type(right.op))) and outer != "**":
        parts = {"_a": left, "_b": right.left, "_c": right.right}
        fault = CARET if outer == "^" else BRACKETS
        yield Rewrite(f"(_a {outer.replace('^', '**')} _b) {inner} _c", parts, fault, 1.1)
    if isinstance(left, ast.UnaryOp) and isinstance(left.op, ast.USub) and outer in "+-":
        yield Rewrite(f"-(_a {outer} _b)", {"_a": left.operand, "_b": right}, BRACKETS, 1.1)


def _of_comparison(node: ast.Compare) -> Iterator[Rewrite]:
    symbols = [SYMBOLS[type(op)] for op in node.ops]
    middle = node.comparators[0]
    if isinstance(middle, ast.BinOp) and isinstance(middle.op, ast.BitAnd | ast.BitOr):
        parts = {"_a": node.left, "_b": middle.left, "_c": middle.right, "_d": node.comparators[-1]}
        rest = f"(_c {symbols[1]} _d)" if len(symbols) == 2 else "_c"
        template = f"(_a {symbols[0]} _b) {SYMBOLS[type(middle.op)]} {rest}"
        yield Rewrite(template, parts, PRECEDENCE, 0)
    if len(symbols) == 1:
        others = ("in", "not in") if "in" in symbols[0] else ("==", "!=", "<", "<=", ">", ">=")
        parts, span = {"_a": node.left, "_b": middle}, _operator_span(node)
        yield from (Rewrite(f"_a {other} _b", parts, COMPARISON, 1, span) for other in others)
    elif len(symbols) == 2:
        parts = {"_a": node.left, "_b": middle, "_c": node.comparators[1]}
        for first, second in (("<", "<"), ("<=", "<"), ("<", "<="), ("<=", "<=")):
            yield Rewrite(f"_a {first} _b {second} _c", parts, COMPARISON, 1.2)


def _of_constant(value: Any, around: Alternatives) -> Iterator[Rewrite]:
    if isinstance(value, bool):
        yield Rewrite(str(not value), {}, "Look at this truth value.", 1)
    elif isinstance(value, int | float):
        near = [value + 1, value - 1, 0, 1, -1, -value, 0.5, 2, float(value), value * 2, value / 2]
        for rank, number in enumerate([*near, 1e-6, -1e-8, "float('inf')", "-float('inf')"]):
            yield Rewrite(str(number), {}, NUMBER, 1.1 + rank / 20)
        fixed = "This number is fixed. Should it come from the arguments?"
        firsts = [f"{name}[0]" for name, v in around.scope.items() if isinstance(v, list)]
        for name in (*around.numbers, *around.sizes, *firsts):
            yield Rewrite(name, {}, fixed, 1.5 if abs(value) > 2 else 2.2)
    elif value is None:
        yield from (Rewrite(name, {}, NUMBER, 1.5) for name in (*around.numbers, "0", "-1"))
    elif isinstance(value, str):
        texts = [v for v in around.scope.values() if isinstance(v, str) and len(v) < 20]
        for text in (*texts, "", " ", value.lower(), value.strip(), "eq", "ineq"):
            yield Rewrite(repr(text), {}, "Try another text here.", 1.5)


def _of_name(name: str, around: Alternatives) -> Iterator[Rewrite]:
    if name not in around.scope and name not in around.known:
        unknown = f"Nothing is called `{name}` at this point."
        close = difflib.get_close_matches(name, [*around.scope, *around.known, "True", "False"])
        for other in (*close, *around.sizes, *around.scope, f"np.{name}"):
            yield Rewrite(other, {}, unknown, 0.3)
    elif name in around.scope:
        yield from (Rewrite(other, {}, VARIABLE, 1.5) for other in around.scope if other != name)
    elif not callable(around.known[name]) and not hasattr(around.known[name], "__spec__"):
        stale = f"`{name}` is a variable of the notebook, and not one of your function's own."
        yield from (Rewrite(other, {}, stale, 0.4) for other in (*around.scope, *around.sizes, "0"))


def _wrappings(value: Any, around: Alternatives) -> Iterator[tuple[str, float, str]]:
    value = value.item() if isinstance(value, np.generic) else value
    yield from AROUND.get(type(value), ())
    if isinstance(value, list | np.ndarray):
        yield "This gives the items, and not their positions. Is that meant?", 2, "range(len(_a))"
    if isinstance(value, list) and not around.plain:
        yield "This is a list, and the code after it needs an array.", 1.2, "np.array(_a)"
    if callable(value) and not isinstance(value, type):
        uncalled = "This names a function without calling it."
        yield uncalled, 0.8, "; ".join(["_a()", *(f"_a({name})" for name in around.arrays)])
    indexes = [name for name in around.numbers if type(around.scope[name]) is int]
    if isinstance(value, list | dict | np.ndarray):
        yield (
            "This takes the whole, and not one part. Is that meant?",
            2.2,
            "; ".join(f"_a[{i}]" for i in indexes),
        )
    if type(value) is int:
        lists = (name for name, v in around.scope.items() if isinstance(v, list | np.ndarray))
        yield (
            "Is a position meant here, or the item at that position?",
            2.6,
            "; ".join(f"{n}[_a]" for n in lists),
        )
    if type(value) not in (int, float, np.ndarray):
        return
    yield from AROUND_NUMBERS
    yield FACTOR, 2.8, "; ".join(f"_a / {size}; _a * {size}" for size in around.sizes)
    yield (
        TERM,
        3.4 if around.plain else WIDE,
        "; ".join(
            f"_a {operator} {name}"
            for name in (*around.numbers, *around.arrays)
            for operator in "*/+-"
        ),
    )
    if around.plain:
        return
    yield from AROUND_FLOATS_IN_ARRAY_CODE
    yield STEP, 2.4, "; ".join(f"{helper}(_a)" for helper in around.helpers)
    if isinstance(value, np.ndarray):
        yield from AROUND_ARRAYS
        yield (
            TERM,
            WIDE,
            "; ".join(f"{n}.T @ _a; {n} @ _a; _a @ {n}; {n}[_a]; _a[{n}]" for n in around.arrays),
        )
    else:
        yield TERM, WIDE, "; ".join(f"_a * np.eye({size})" for size in around.sizes)
        yield TERM, WIDE, "; ".join(f"_a * {n}[{i}]" for n in around.arrays for i in indexes)
