"""A cell as overlapping runs of words or of code, each with its place in the text."""

import keyword
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Kind = Literal["prose", "comments", "code", "names"]
Span = tuple[int, int]

LONGEST_CELL = 20_000
WORDS_IN_A_RUN = 3
TOKENS_IN_A_RUN = 8
WORD = re.compile(r"\\[a-zA-Z]+|\d+\.\d+|[^\W_]+")
# Python's own tokenizer gives up on broken code.
TOKEN = re.compile(
    r"""(?P<comment>\#.*|\"{3}[\s\S]*?(?:\"{3}|\Z)|'{3}[\s\S]*?(?:'{3}|\Z))"""
    r"""|"[^"\n]*"|'[^'\n]*'|\d[\w.]*|\.[^\W\d]\w*|(?P<name>[^\W\d]\w*)(?P<call>(?=\())?|\S"""
)


@dataclass(frozen=True, eq=False)
class Passage:
    """One kind of content in one cell."""

    kind: Kind
    source: str  # the whole cell
    units: list[str]
    spans: list[Span]

    def _placed_runs(self) -> Iterator[tuple[str, Span]]:
        length = {"code": TOKENS_IN_A_RUN, "names": 1}.get(self.kind, WORDS_IN_A_RUN)
        for start in range(len(self.units) - length + 1):
            run = self.units[start : start + length]
            # Numbers and symbols alone are a formula, which right answers share.
            if length != WORDS_IN_A_RUN or any(len(u) > 1 and u.isalpha() for u in run):
                yield " ".join(run), (self.spans[start][0], self.spans[start + length - 1][1])

    @cached_property
    def runs(self) -> frozenset[str]:
        return frozenset(run for run, _ in self._placed_runs())

    @property
    def is_one_line(self) -> bool:
        return "\n" not in self.source[self.spans[0][0] : self.spans[-1][1]]

    @property
    def spelling(self) -> tuple[str, ...]:
        """The units as they were typed."""
        return tuple(self.source[start:end] for start, end in self.spans)

    def places_of(self, runs: Collection[str]) -> list[Span]:
        return [span for run, span in self._placed_runs() if run in runs]


def read_passages(source: str, is_code: bool, given_lines: Collection[str] = ()) -> list[Passage]:
    """What the cell holds apart from the `given_lines`."""
    source = source[:LONGEST_CELL]
    found: dict[Kind, list[tuple[str, Span]]] = {"comments": [], "code": [], "names": []}
    is_own = b"".join(
        bytes([line.strip() not in given_lines]) * len(line) for line in source.splitlines(True)
    )
    if not is_code:
        found["prose"] = _words(source, (0, len(source)), is_own)
    for token in TOKEN.finditer(source) if is_code else ():
        if token["comment"]:
            found["comments"] += _words(source, token.span(), is_own)
        elif is_own[token.start()]:
            is_variable = token["name"] and token["call"] is None
            if is_variable and not keyword.iskeyword(token[0]):
                found["names"].append((token[0], token.span()))
                found["code"].append(("_", token.span()))
            else:
                found["code"].append((token[0], token.span()))
    return [
        Passage(kind, source, [unit for unit, _ in units], [span for _, span in units])
        for kind, units in found.items()
        if units
    ]


def _words(source: str, span: Span, is_own: bytes) -> list[tuple[str, Span]]:
    words = WORD.finditer(source, *span)
    return [(w[0].lstrip("\\").casefold(), w.span()) for w in words if is_own[w.start()]]
