"""What a student has added to a cell that the instructor wrote."""

import ast
import re
from difflib import SequenceMatcher

from autograder.names import names_in, parse

MAX_WORDS = 3000  # longer texts are compared line by line, and exactly
ALIKE = 0.6
LEADING_BLANK_LINES = re.compile(r"\A(?:[ \t]*\n)+")


def added_code(source: str, originals: list[str], keep_names: bool) -> str:
    """The statements that no original has. With `keep_names`, less those that rebind its names."""
    source = LEADING_BLANK_LINES.sub("", source)  # as IPython does before it numbers the lines
    lines = source.split("\n")
    if (tree := parse(source)) is None:
        known = {line for original in originals for line in original.split("\n")}
        return "\n".join(line for line in lines if line not in known).strip("\n")
    trees = filter(None, map(parse, originals))
    given = {ast.unparse(node) for original in trees for node in original.body}
    reserved = {name for original in originals if keep_names for name in names_in(original).binds}
    kept: set[int] = set()
    for node in tree.body:
        text = ast.unparse(node)
        if text not in given and not isinstance(node, ast.Assert | ast.Pass):
            if names_in(text).binds & reserved:
                continue
            start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            kept.update(range(start - 1, node.end_lineno or start))
    if re.match(r"%%(?!time|capture|prun)", source):  # such a magic takes its whole cell
        return source
    return "\n".join(line for number, line in enumerate(lines) if number in kept)


def added_lines(text: str, originals: list[str]) -> list[str]:
    """The lines that are in no original, not even but for a mended typo."""
    lines = text.splitlines()
    added = {n for n, line in enumerate(lines) if not any(line in known for known in originals)}
    for original in originals:
        if added and max(len(text.split()), len(original.split())) <= MAX_WORDS:
            added &= _lines_with_new_words([line.split() for line in lines], original.split())
    return [lines[number] for number in sorted(added)]


def _lines_with_new_words(lines: list[list[str]], known: list[str]) -> set[int]:
    """By words, since mending one can wrap a whole paragraph differently."""
    words = [word for line in lines for word in line]
    line_of = [number for number, line in enumerate(lines) for _ in line]
    found: set[int] = set()
    for kind, a, b, start, end in SequenceMatcher(None, known, words, False).get_opcodes():
        if kind in ("equal", "delete"):
            continue
        old, new = " ".join(known[a:b]), " ".join(words[start:end])
        is_slight = max(b - a, end - start) <= 2 and len(lines[line_of[start]]) >= end - start + 4
        if kind == "insert":  # an answer is not typed into the middle of a sentence
            is_typo = is_slight and 0 < a < len(known) and known[a - 1][-1].isalnum()
            is_typo = is_typo and (
                known[a][0].islower() or line_of[start] in line_of[end : end + 1]
            )
        elif not re.search(r"[^\W_]", old) or re.search(r"___|\.\.\.", old):  # a blank to fill in
            is_typo = False
        else:
            is_typo = end - start <= b - a + 1 and (is_slight or _alike(old, new))
        if not is_typo:
            found.update(line_of[start:end])
    return found


def _alike(first: str, second: str) -> bool:
    return SequenceMatcher(None, first[:200], second[:200]).ratio() >= ALIKE
