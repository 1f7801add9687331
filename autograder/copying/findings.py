"""All the evidence on one assignment, gathered into groups."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from autograder.copying.authors import Author, read_authors
from autograder.copying.evidence import Borrowing, Evidence, Link, summary_of
from autograder.copying.keys import published_keys, shared_keys
from autograder.copying.material import Material, read_material
from autograder.copying.peers import compare_authors
from autograder.copying.published import compare_with_solutions
from autograder.copying.whole_texts import compare_whole_texts
from autograder.records.ledger import Ledger

BETWEEN_AUTHORS: list[Callable[[list[Author], Material], Iterable[Link]]] = [
    compare_authors,
    compare_whole_texts,
    shared_keys,
]
FROM_PUBLISHED: list[Callable[[list[Author], Material], Iterable[Borrowing]]] = [
    compare_with_solutions,
    published_keys,
]


@dataclass
class AlikeGroup:
    links: list[Link]  # just enough of them to connect everyone

    @property
    def students(self) -> list[str]:
        return sorted({s for left, right, _ in self.links for s in left.students + right.students})

    @property
    def summary(self) -> str:
        return f"They share {summary_of(item for *_, items in self.links for item in items)}."


@dataclass
class Findings:
    compared: int
    groups: list[AlikeGroup]
    published: dict[Author, list[Evidence]]

    def as_json(self) -> dict[str, Any]:
        return {
            "groups": [{"students": g.students, "evidence": g.summary} for g in self.groups],
            "published": sorted(s for author in self.published for s in author.students),
        }


def find_similar(ledger: Ledger) -> Findings:
    material = read_material(ledger)
    authors = read_authors(ledger, material)
    links = [link for search in BETWEEN_AUTHORS for link in search(authors, material)]
    published: dict[Author, list[Evidence]] = {}
    for search in FROM_PUBLISHED:
        for author, evidence in search(authors, material):
            published.setdefault(author, []).extend(evidence)
    return Findings(sum(bool(a.passages) for a in authors), _grouped(links), published)


def _grouped(links: list[Link]) -> list[AlikeGroup]:
    circles: dict[Author, frozenset[Author]] = {}
    needed = []
    for link in links:
        left, right = (circles.get(author, frozenset([author])) for author in link[:2])
        if left != right:
            circles |= dict.fromkeys(left | right, left | right)
            needed.append(link)
    groups: dict[frozenset[Author], AlikeGroup] = {}
    for link in needed:
        groups.setdefault(circles[link[0]], AlikeGroup([])).links.append(link)
    return list(groups.values())
