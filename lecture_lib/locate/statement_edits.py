"""The small changes that are tried on statements: their place, their kind and their presence."""

import ast
import copy
import difflib
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from lecture_lib.locate.edits import Change, Edit
from lecture_lib.locate.patterns import filled
from lecture_lib.locate.program import blocks_of, span_of
from lecture_lib.locate.rewrites import OPERATOR, SYMBOLS

LOOPS = (ast.For, ast.While)
UPDATES: list[ast.operator] = [ast.Add(), ast.Sub(), ast.Mult(), ast.Div()]
GIVING_NONE = ("append", "extend", "sort", "reverse", "insert", "remove", "add", "update")
EARLY_RETURN = "This `return` is inside the loop, so the function ends before the loop does."
IN_PLACE = "This changes its data in place, and another name refers to the same data."
TWO_NAMES = "Look at the order of these two names."
NO_RETURN = "This value is worked out, but never handed back with `return`."


def statement_edits(tree: ast.Module) -> Iterator[Edit]:
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    for function in functions:
        yield from _of_ending(function)
        yield from _of_shadows(function)
        yield from _of_loop_variables(function)
        yield from _of_blocks(function)


def _edit(
    fault: str, cost: float, at: ast.AST, *changes: Change, advice: str = "", trap: bool = False
) -> Edit:
    return Edit(fault, cost, span_of(at), lambda: list(changes), trap, advice)


def _at(new: Any, old: ast.AST) -> Any:
    return new if hasattr(new, "lineno") else ast.fix_missing_locations(ast.copy_location(new, old))


def _of_blocks(parent: Any) -> Iterator[Edit]:
    for block in blocks_of(parent):
        for position, statement in enumerate(block):
            if isinstance(statement, ast.FunctionDef) or is_print(statement):
                continue
            yield from _of_statement(parent, statement)
            yield from _omissions(parent, statement)
            if next(blocks_of(statement), None):
                yield from _across_indents(
                    parent, block[:position], statement, block[position + 1 :]
                )
                yield from _of_blocks(statement)
        for first, second in pairwise(s for s in block if not is_print(s)):
            if isinstance(first, ast.Assign) and isinstance(second, ast.Assign):
                exchange: list[Change] = [
                    (first, first.value, [second.value]),
                    (second, second.value, [first.value]),
                ]
                yield _edit(
                    "Are this value and the next line's the right way round?",
                    1.4,
                    first.value,
                    *exchange,
                )
            if not isinstance(second, ast.Return):
                fault, advice = (
                    "Look at the order of this statement and the next.",
                    "Swap it with the statement below.",
                )
                swap: list[Change] = [(parent, second, []), (parent, first, [second, first])]
                yield _edit(fault, 2, first, *swap, advice=advice)


def is_print(statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and getattr(call.func, "id", "") == "print"


def _of_statement(parent: ast.AST, old: Any) -> Iterator[Edit]:
    def instead(fault: str, cost: float, *new: ast.stmt, trap: bool = False) -> Edit:
        placed = [_at(statement, old) for statement in new]
        advice = "" if new else "Delete it."
        return _edit(fault, cost, old, (parent, old, placed), advice=advice, trap=trap)

    if isinstance(old, ast.Raise) and "NotImplementedError" in ast.unparse(old):
        yield instead("Nothing after this line is run.", 0, trap=True)
    elif not isinstance(old, ast.Import | ast.ImportFrom | ast.Pass):
        yield instead("Ask whether this belongs here.", 0.97)
    match old:
        case ast.Assign(targets=[ast.Name() | ast.Subscript() as target], value=value):
            forgets = "Each round overwrites the value of the round before. Is that meant?"
            for operator in UPDATES[:3] if isinstance(parent, (*LOOPS, ast.If)) else ():
                yield instead(forgets, 0.9, ast.AugAssign(target, operator, value))
            for name in (
                sorted(_read_in(parent) - {ast.unparse(target)})
                if isinstance(target, ast.Name)
                else ()
            ):
                if difflib.SequenceMatcher(None, name, ast.unparse(target)).ratio() > 0.75:
                    renamed = ast.Assign([ast.Name(name, ast.Store())], value)
                    yield instead("Look at the name to which this is assigned.", 1, renamed)
            if isinstance(value, ast.Name | ast.Subscript):
                alias = "This makes no copy. Both names refer to the same data, so both change."
                copied = ast.Assign([target], filled("_a.copy()", {"_a": value}, value))
                yield instead(alias, 0.45, copied, trap=True)
            if isinstance(value, ast.Call) and getattr(value.func, "attr", "") in GIVING_NONE:
                fault = "This method changes its object in place and gives back None."
                yield instead(fault, 0.3, ast.Expr(value), trap=True)
        case ast.Assign(targets=[ast.Tuple(elts=[first, second])], value=value):
            swapped = ast.Assign([ast.Tuple([second, first], ast.Store())], value)
            yield instead(TWO_NAMES, 1, swapped)
        case ast.AugAssign(target=target, op=op, value=value):
            for operator in UPDATES:
                if type(operator) is not type(op):
                    yield instead(OPERATOR, 1.1, ast.AugAssign(target, operator, value))
            yield instead(
                "This builds on the old value. Is that meant?",
                1.4,
                ast.Assign([target], value),
            )
            if isinstance(target, ast.Name) and type(op) in SYMBOLS:
                fresh = filled(f"{target.id} {SYMBOLS[type(op)]} _a", {"_a": value}, old)
                yield instead(IN_PLACE, 0.5, ast.Assign([target], fresh), trap=True)
                for index in ("1:", ":, 1:"):
                    part: Any = filled(f"{target.id}[{index}]", {}, target)
                    part.ctx = ast.Store()
                    for amount in (value, filled(f"_a[{index}]", {"_a": value}, value)):
                        yield instead(
                            "This changes every entry. Is that meant?",
                            2,
                            ast.AugAssign(part, op, amount),
                        )
        case ast.Expr(
            value=ast.Compare(left=ast.Name() | ast.Subscript() as left, ops=[ast.Eq()]) as test
        ):
            target = copy.copy(left)
            target.ctx = ast.Store()
            fault = "`==` only compares. It stores nothing."
            yield instead(fault, 0.2, ast.Assign([target], test.comparators[0]), trap=True)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="clear"))):
            yield instead(IN_PLACE, 0.5, _written(f"{name} = type({name})()", old), trap=True)
        case ast.Expr(value=value):
            names = [n.id for n in ast.walk(value) if isinstance(n, ast.Name) and n.id != "np"]
            for name in dict.fromkeys(names):
                kept = ast.Assign([ast.Name(name, ast.Store())], value)
                yield instead("This makes a new value, which is thrown away.", 1, kept, trap=True)
        case ast.Break() | ast.Continue():
            other = ast.Continue() if isinstance(old, ast.Break) else ast.Break()
            yield instead("`break` ends the loop, and `continue` only this round.", 1, other)
        case ast.If(test=test, body=body, orelse=orelse):
            if orelse and not isinstance(orelse[0], ast.If):
                yield instead(
                    "Are the two branches the right way round?", 0.95, ast.If(test, orelse, body)
                )
            yield instead("Ask whether this condition belongs here.", 1.8, *body)
            if orelse:
                yield instead(
                    "Ask whether this needs its second branch.", 1.2, ast.If(test, body, [])
                )
            elif isinstance(body[-1], ast.Assign | ast.AugAssign | ast.Expr):
                yield instead(
                    "This happens at most once. Is that enough?", 2.5, ast.While(test, body, [])
                )
        case ast.For(target=ast.Tuple(elts=[first, second])):
            names_swapped = ast.Tuple([second, first], ast.Store())
            loop = ast.For(names_swapped, old.iter, old.body, old.orelse)
            yield instead(TWO_NAMES, 1, loop)
    if name := changed_in_place(old):
        for template in (f"{name}.copy()", f"np.array({name}, dtype=float)"):
            own = ast.Assign([ast.Name(name, ast.Store())], filled(template, {}, old))
            fault = (
                IN_PLACE
                if "copy" in template
                else f"`{name}` holds only whole numbers or truth values, so other numbers are lost in it."
            )
            yield instead(fault, 0.7 if "copy" in template else 2.1, own, old, trap=True)


def changed_in_place(statement: ast.AST) -> str:
    match statement:
        case (
            ast.Assign(targets=[ast.Subscript(value=ast.Name(id=name))])
            | ast.AugAssign(target=ast.Subscript(value=ast.Name(id=name)))
        ):
            return name
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method))):
            return name if method in (*GIVING_NONE, "pop") else ""
    return ""


def _read_in(node: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def _written(text: str, at: ast.AST) -> ast.stmt:
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, at)
    return statement


def _omissions(parent: ast.AST, old: Any) -> Iterator[Edit]:
    """The statements that beginners most often forget."""

    def ending_with(text: str, fault: str, at: ast.AST) -> Edit:
        change = old, old.body[-1], [old.body[-1], _written(text, old)]
        return _edit(fault, 1.3, at, change, advice=f"End its block with `{text}`.")

    match old:
        case ast.While(test=test):
            for name in {node.id: 0 for node in ast.walk(test) if isinstance(node, ast.Name)}:
                yield ending_with(
                    f"{name} += 1", f"`{name}` does not move on in every round.", test
                )
        case ast.If(test=ast.Compare(left=left, comparators=[right]) as test):
            for kept, new in ((left, right), (right, left)):
                if isinstance(kept, ast.Name):
                    fault = f"`{kept.id}` is not brought up to date when this holds."
                    yield ending_with(f"{kept.id} = {ast.unparse(new)}", fault, test)
        case ast.For(body=[ast.For() as inner]):
            both = filled("zip(_a, _b)", {"_a": old.iter, "_b": inner.iter}, old)
            loop = ast.For(ast.Tuple([old.target, inner.target], ast.Store()), both, inner.body, [])
            fault = "A loop inside a loop meets every pair, and not only the items that belong together."
            yield _edit(fault, 1, inner, (parent, old, [_at(loop, old)]))
        case ast.For(iter=ast.Name(id=name)) if name in map(changed_in_place, ast.walk(old)):
            fault = "This loop runs over a list that it changes, and so it skips or repeats items."
            yield _edit(
                fault, 0.2, old.iter, (old, old.iter, [filled(f"list({name})", {}, old)]), trap=True
            )
    counters = {ast.unparse(n.target): n for n in ast.walk(old) if isinstance(n, ast.AugAssign)}
    for branch in (
        node for node in ast.walk(old) if isinstance(old, LOOPS) and isinstance(node, ast.If)
    ):
        for *_, last in blocks_of(branch):
            missing = {f"{name} = 0": f"`{name}` is not started again here." for name in counters}
            for text, fault in ({"break": "The loop goes on after this."} | missing).items():
                change = branch, last, [last, _written(text, last)]
                yield _edit(
                    f"{fault} Is that meant?", 1.7, last, change, advice=f"Add `{text}` below it."
                )
            for name, step in counters.items() if isinstance(last, ast.Continue) else ():
                fault = (
                    f"`continue` skips the rest of the round, and with it the change to `{name}`."
                )
                advice = f"Put `{ast.unparse(step)}` above it."
                yield _edit(fault, 0.5, last, (branch, last, [step, last]), advice=advice)
        if changed_in_place(branch.body[0]) or isinstance(branch.body[0], ast.If):
            names = dict.fromkeys(n.id for n in ast.walk(branch.body[0]) if isinstance(n, ast.Name))
            for name in names:
                again = _at(ast.If(filled(name, {}, old), branch.body, []), old)
                fault = "This happens only inside the loop. What of anything left over at its end?"
                advice = f"Repeat it below the loop, under `if {name}:`."
                yield _edit(fault, 2, branch.body[0], (parent, old, [old, again]), advice=advice)


def _across_indents(
    parent: ast.AST, before: list[ast.stmt], compound: Any, after: list[ast.stmt]
) -> Iterator[Edit]:
    is_loop = isinstance(compound, LOOPS)
    word = "loop" if is_loop else "block"
    changes: list[Change]
    for block in blocks_of(compound):
        for count in range(1, min(len(block), 4) + 1):
            moved = block[-count:]
            returns = is_loop and count == 1 and isinstance(moved[0], ast.Return)
            fault = EARLY_RETURN if returns else f"This is inside the {word}. Does it belong there?"
            changes = [(compound, s, []) for s in moved] + [(parent, compound, [compound, *moved])]
            advice = f"Indent it{' and what follows it' * (count > 1)} one step less."
            yield _edit(
                fault,
                0.2 if returns else 1 + count / 5,
                moved[0],
                *changes,
                advice=advice,
                trap=returns,
            )
        for statement in block if is_loop else ():
            if isinstance(statement, ast.Assign):
                fault = "This is done again in every round. Is that meant?"
                changes = [(compound, statement, []), (parent, compound, [statement, compound])]
                yield _edit(fault, 1, statement, *changes, advice="Move it above the loop.")
            for *_, early in blocks_of(statement) if isinstance(statement, ast.If) else ():
                if isinstance(early, ast.Return):
                    changes = [(statement, early, []), (parent, compound, [compound, early])]
                    yield _edit(
                        EARLY_RETURN,
                        0.4,
                        early,
                        *changes,
                        advice="Move it below the loop.",
                        trap=True,
                    )
    last = compound.body[-1]
    if after and not isinstance(after[0], ast.Return):
        fault = f"This stands after the {word}. Does it belong there?"
        changes = [(parent, after[0], []), (compound, last, [last, after[0]])]
        yield _edit(fault, 1.2, after[0], *changes, advice="Indent it one step more.")
    starts = [statement for statement in before if is_loop and isinstance(statement, ast.Assign)]
    for repeated in (*([start] for start in starts), *map(list, pairwise(starts))):
        fault = "This is done before the loop, and not again in its rounds. Is that meant?"
        change = compound, compound.body[0], [*repeated, compound.body[0]]
        advice = f"Put it{' and the next assignment' * (len(repeated) - 1)} at the top of the loop's body."
        yield _edit(fault, 0.3 + 0.35 * len(repeated), repeated[0], change, advice=advice)


def _of_ending(function: ast.FunctionDef) -> Iterator[Edit]:
    body = [s for s in function.body if not isinstance(s, ast.Raise)]
    if not body or isinstance(last := body[-1], ast.Return):
        return
    if isinstance(last, ast.Expr):
        value: Any = last.value
        fault = NO_RETURN
        if is_print(last) and value.args:
            fault, value = "`print` shows a value, but does not hand it back.", value.args[-1]
        yield _edit(fault, 0.1, last, (function, last, [_at(ast.Return(value), last)]), trap=True)
    stored = [
        n for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    ]
    for name in {node.id: node for node in sorted(stored, key=lambda n: n.lineno)}.values():
        ending = _at(ast.Return(ast.Name(name.id, ast.Load())), last)
        advice = f"End the function with `return {name.id}`."
        yield _edit(
            NO_RETURN, 0.3, name, (function, last, [last, ending]), advice=advice, trap=True
        )


def _of_shadows(function: ast.FunctionDef) -> Iterator[Edit]:
    """A variable that has the name of a function which the code also calls."""
    links = [
        (p, c)
        for p in ast.walk(function)
        for c in ast.iter_child_nodes(p)
        if isinstance(c, ast.Name)
    ]
    called = {name.id for parent, name in links if getattr(parent, "func", None) is name}
    stored = {name.id: name for _, name in reversed(links) if isinstance(name.ctx, ast.Store)}
    for hidden in sorted(called & stored.keys()):
        changes: list[Change] = [
            (parent, name, [_at(ast.Name(f"{hidden}_value", name.ctx), name)])
            for parent, name in links
            if name.id == hidden and getattr(parent, "func", None) is not name
        ]
        fault = f"This variable hides the function `{hidden}`, everywhere in your function."
        yield _edit(
            fault, 0, stored[hidden], *changes, advice="Give the variable another name.", trap=True
        )


def _of_loop_variables(function: ast.FunctionDef) -> Iterator[Edit]:
    arguments = {argument.arg for argument in function.args.args}
    for loop in (node for node in ast.walk(function) if isinstance(node, ast.For)):
        if isinstance(loop.target, ast.Name) and loop.target.id in arguments:
            fault = f"The loop's variable overwrites the argument `{loop.target.id}`."
            change = loop, loop.target, [_at(ast.Name("_", ast.Store()), loop.target)]
            yield _edit(fault, 0.2, loop.target, change, advice="Give it another name.", trap=True)
