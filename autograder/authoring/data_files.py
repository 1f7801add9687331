"""The files in `solutions/` that a notebook or a lesson names by their relative paths."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from autograder.errors import CourseError
from autograder.files import paths_under
from autograder.names import parse

FILE_NAME = re.compile(r"[\w./-]+\.\w+")
QUOTED_FOLDER = re.compile(r"[`\"']([\w./ -]+/)[`\"']")
LINK = re.compile(r"(!?)\[[^\]]*\]\(\s*(?:<([^>]+)>|([^)\s]+))|<(img)\b[^>]*\bsrc=[\"']([^\"']+)")
DATA_NAME = re.compile(
    r"(\.\.?/)*\w[\w./-]*\.(csv|tsv|txt|json|npy|npz|mat|parquet|xlsx|png|jpe?g|gif|svg|wav|gz|zip)"
)
ON_THIS_MACHINE = re.compile(r"/|~/|[A-Za-z]:[/\\]")
TAKES_A_FOLDER = ("Path", "join", "listdir", "scandir", "walk")
READS = re.compile(r"open|read_\w+|load|loadtxt|loadmat|genfromtxt|imread")
WRITES = re.compile(r"save|to_|write|dump|imsave")


@dataclass(frozen=True)
class Passage:
    where: str  # as an error names it
    text: str
    is_code: bool = True


def data_files(passages: Iterable[Passage], solutions: Path) -> dict[str, bytes]:
    files = {}
    for passage in passages:
        for mention in _mentions(passage):
            for name in _names_under(mention, solutions):
                if _may_hand_out(name, solutions):
                    files[name] = (solutions / name).read_bytes()
    return dict(sorted(files.items()))


def require_present(passages: list[Passage], present: Collection[str]) -> None:
    written = {name for passage in passages for name in _written(passage)}
    for passage in passages:
        for needed in _needed(passage):
            name = posixpath.normpath(needed)
            if needed not in written and name not in present:
                place = f"solutions/{name}"
                if not name[0].isalnum() or ":" in name:
                    place = "a folder in solutions/, and name it by its path from solutions/"
                raise CourseError(
                    f"{passage.where} names {needed}, which is not a data file in solutions/. Put "
                    f"the file itself, not a link, in {place}, or correct the name."
                )


def _mentions(passage: Passage) -> set[str]:
    found = {*FILE_NAME.findall(passage.text), *QUOTED_FOLDER.findall(passage.text)}
    found |= {target for target, _ in _links(passage)}
    # A bare word, such as the label "data", means a folder only where one is expected.
    found |= {text for text in _strings(_nodes(passage)) if "/" in text or "." in text}
    for call in _calls(passage):
        if _called(call) in TAKES_A_FOLDER:
            found |= set(_strings(call.args[:1]))
    return found


def _needed(passage: Passage) -> Iterator[str]:
    yield from (target for target, is_picture in _links(passage) if is_picture)
    nodes = _nodes(passage)
    pieces = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    paths = [text for text in _strings(n for n in nodes if n not in pieces) if "/" in text]
    # A name with no folder may be a library's own, as in `load_sample_image("china.jpg")`.
    read = [arg for c in _calls(passage) if READS.fullmatch(_called(c)) for arg in c.args[:1]]
    yield from filter(DATA_NAME.fullmatch, [*paths, *_strings(read)])
    yield from filter(ON_THIS_MACHINE.match, _strings(read))


def _written(passage: Passage) -> Iterator[str]:
    for call in _calls(passage):
        modes = _strings([*call.args[1:], *(keyword.value for keyword in call.keywords)])
        opens = _called(call) == "open" and any(re.fullmatch("[wax][bt+]*", m) for m in modes)
        if opens or WRITES.match(_called(call)):
            yield from _strings(ast.walk(call))


def _links(passage: Passage) -> Iterator[tuple[str, bool]]:
    """The relative targets, each with whether it is shown as a picture."""
    prose = "" if passage.is_code else re.sub(r"(?s)(`+).*?\1", "", passage.text)
    for bang, bracketed, plain, tag, source in LINK.findall(prose):
        if not re.match(r"\w+:|[/#]", target := bracketed or plain or source):
            yield unquote(target), bool(bang or tag)


def _nodes(passage: Passage) -> list[ast.AST]:
    return list(ast.walk(tree)) if passage.is_code and (tree := parse(passage.text)) else []


def _calls(passage: Passage) -> list[ast.Call]:
    return [node for node in _nodes(passage) if isinstance(node, ast.Call)]


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def _strings(nodes: Iterable[ast.AST]) -> list[str]:
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def _names_under(mention: str, solutions: Path) -> list[str]:
    name = posixpath.normpath(mention)
    if not re.fullmatch(r"\w[^\0\n:\\]{0,200}", name):
        return []
    if (solutions / name).is_dir():
        return [f"{name}/{inside}" for inside, _ in paths_under(solutions / name)]
    return [name]


def _may_hand_out(name: str, solutions: Path) -> bool:
    """Judged by where a link leads. A notebook, or a copy of a source, could hold answers."""
    path, root = (solutions / name).resolve(), solutions.resolve()
    if not (path.is_file() and path.is_relative_to(root)):
        return False
    parts = path.relative_to(root).as_posix().lower().split("/")
    is_source = ".py" in parts[-1] or (path.suffix == ".md" and path.with_suffix(".py").exists())
    return not (
        parts[0] == "rubrics"
        or any(part.startswith(".") for part in parts)
        or ".ipynb" in parts[-1]
        or (is_source and (len(parts) == 1 or parts[0] == "lessons"))
    )
