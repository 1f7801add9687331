"""The global names that a cell binds and reads, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from autograder.cells import CACHED_CELLS

MAX_SOURCE = 100_000  # longer cells are run, not analysed
WRAPPER_MAGIC = re.compile(r"\A\s*%%(time|timeit|capture|prun)\b.*")
BINDING_MAGIC = re.compile(r"^\s*%(run|time |%writefile|%file)", re.MULTILINE)
DYNAMIC = {"exec", "eval", "globals", "vars", "setattr"}
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass
class Names:
    functions: set[str] = field(default_factory=set)  # bound by def or class
    imports: set[str] = field(default_factory=set)
    data: set[str] = field(default_factory=set)  # bound, or written into, in any other way
    reads: set[str] = field(default_factory=set)
    opaque: bool = False  # may bind names that cannot be seen

    @property
    def binds(self) -> set[str]:
        return self.functions | self.imports | self.data


def unwrapped(source: str) -> str:
    """The cell without a first line such as `%%time`, which would hide its statements."""
    return WRAPPER_MAGIC.sub("", source)


@lru_cache(maxsize=1024)
def parse(source: str) -> ast.Module | None:
    """The cell as Python, with magics as calls. None if it does not parse."""
    if len(source) > MAX_SOURCE:
        return None
    for translate in (str, _without_magics):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(translate(unwrapped(source)))
        except Exception:  # IPython's transformers fail in many ways on broken text
            continue
    return None


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager().transform_cell(source)


def _symbols(source: str, tree: ast.Module) -> symtable.SymbolTable:
    with warnings.catch_warnings(action="ignore"):
        try:
            return symtable.symtable(source, "cell", "exec")
        except SyntaxError:  # it holds a magic
            return symtable.symtable(ast.unparse(tree), "cell", "exec")


@lru_cache(maxsize=CACHED_CELLS)
def names_in(source: str) -> Names:
    if (tree := parse(source)) is None:
        return Names(opaque=len(source) > MAX_SOURCE)
    try:
        top = _symbols(source, tree)
    except (SyntaxError, RecursionError, ValueError):
        return Names(opaque=True)
    names = Names()
    for scope in _scopes(top):
        for symbol in scope.get_symbols():
            name = symbol.get_name()
            if scope is not top and not symbol.is_global():
                continue
            if symbol.is_referenced():
                names.reads.add(name)
            if symbol.is_imported():
                names.imports.add(name)
            elif symbol.is_assigned():
                (names.functions if symbol.is_namespace() else names.data).add(name)
    for statement in _statements_in(tree):
        for node in _targets(statement):
            if isinstance(node, ast.Attribute | ast.Subscript):
                names.data |= {_base(node)} & names.reads
        if isinstance(statement, ast.AugAssign):
            names.reads |= {_base(statement.target)} & names.data
        names.opaque |= isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"
    names.opaque |= bool(names.reads & DYNAMIC or BINDING_MAGIC.search(source))
    return names


def _scopes(scope: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield scope
    for child in scope.get_children():
        yield from _scopes(child)


def _statements_in(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth. It is far quicker than a walk through every expression."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases", "items"):
        for statement in getattr(node, block, ()):
            yield statement
            yield from _statements_in(statement)


def _targets(node: ast.AST) -> Iterator[ast.AST]:
    """What a statement assigns to or deletes."""
    pending = [*getattr(node, "targets", ())]
    pending += [getattr(node, name, None) for name in ("target", "optional_vars")]
    while pending:
        match pending.pop():
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                pending += parts
            case ast.Starred(value=part):
                pending.append(part)
            case ast.AST() as target:
                yield target


def _base(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


@lru_cache(maxsize=CACHED_CELLS)
def statements(source: str) -> tuple[str, ...]:
    """The cell's statements at the top level, each as source of its own."""
    try:
        return tuple(map(ast.unparse, tree.body)) if (tree := parse(source)) else ()
    except (RecursionError, ValueError):
        return ()


def definitions(source: str) -> list[str]:
    """The cell's imports, functions and classes."""
    return list(filter(is_definition, statements(source)))


def is_definition(statement: str) -> bool:
    return _is_a(statement, DEFINITIONS)


def is_assignment(statement: str) -> bool:
    return _is_a(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign))


def makes_a_call(statement: str) -> bool:
    """Whether running it does, which the body of a function does not."""
    if _is_a(statement, (ast.FunctionDef,)):
        return statement.startswith("@")
    return any(isinstance(node, ast.Call) for node in ast.walk(parse(statement) or ast.Pass()))


def _is_a(statement: str, kinds: tuple[type, ...]) -> bool:
    tree = parse(statement)
    return tree is not None and all(isinstance(node, kinds) for node in tree.body)


def imported_modules(source: str, package: str = "") -> list[str]:
    """Relative imports count only if the `package` that holds the source is given."""
    modules = []
    for node in _statements_in(parse(source) or ast.Pass()):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, [above, node.module]))
            modules += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return modules


def compiles(source: str) -> bool:
    """As plain Python, with its indentation as it stands."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return len(source) <= MAX_SOURCE and bool(compile(source, "cell", "exec"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
