"""What every search for copies returns."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from autograder.copying.authors import Author
from autograder.copying.passages import Passage, Span

ENOUGH = 1.0  # the weight of evidence at which work is listed


@dataclass(frozen=True)
class Excerpt:
    text: str
    is_code: bool
    marked: list[Span]

    @classmethod
    def of(cls, passage: Passage, runs: Collection[str]) -> "Excerpt":
        return cls(passage.source, passage.kind != "prose", passage.places_of(runs))

    def pieces(self) -> list[tuple[str, bool]]:
        """The whole text in order, each piece with whether it is marked."""
        edges = [0]
        for start, end in sorted(self.marked):
            if len(edges) > 1 and start <= edges[-1] + 1:
                edges[-1] = max(edges[-1], end)
            else:
                edges += [start, end]
        bounds = zip(edges, [*edges[1:], len(self.text)])
        return [(self.text[a:b], bool(index % 2)) for index, (a, b) in enumerate(bounds) if a < b]


@dataclass(frozen=True)
class Evidence:
    what: str  # completes "They share ..."
    weight: float
    left: Excerpt
    right: Excerpt | None = None


Link = tuple[Author, Author, list[Evidence]]
Borrowing = tuple[Author, list[Evidence]]  # from the published solutions


def weight_of(evidence: Iterable[Evidence]) -> float:
    return sum(item.weight for item in evidence)


def summary_of(evidence: Iterable[Evidence]) -> str:
    return ", ".join(dict.fromkeys(item.what for item in evidence))
