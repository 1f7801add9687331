"""What two authors share and few others have, weighed by its length and its rarity."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from autograder.copying.authors import Author
from autograder.copying.evidence import ENOUGH, Evidence, Excerpt, Link
from autograder.copying.incidence import ROWS_AT_ONCE, incidence
from autograder.copying.material import Material
from autograder.copying.passages import Kind, Passage


@dataclass(frozen=True)
class Scale:
    """How matches of one kind count. A run that only two authors have counts as 1."""

    what: str
    least_runs: float
    least_share: float  # of the shorter passage: honest answers meet in a phrase here and there
    runs_for_enough: float
    most: float  # that one cell can weigh


SCALES: dict[Kind, Scale] = {
    "prose": Scale("wording", 5, 0.3, 24, math.inf),
    "comments": Scale("comments", 2, 0.4, 16, math.inf),
    "code": Scale("unusual code", 4, 0.7, 60, 0.6),
    "names": Scale("unusual names", 1, 0.5, 12, 0.25),
}
MISTAKE, MISTAKE_FACTOR = "an unusual mistake", 1.5
RARITY_POWER = 0.7  # below 1, so that a ring of copiers does not hide itself
LARGEST_RING = 12  # or one in a hundred: what more authors have is common knowledge
USUAL_CLASS = 100


@dataclass(frozen=True)
class Match:
    left: Passage
    right: Passage
    what: str
    weight: float

    def evidence(self, material: Material) -> Evidence:
        runs = self.left.runs & self.right.runs
        if self.left.kind != "code":  # in code, the usual parts show that the whole has one shape
            runs -= material.given
        return Evidence(
            self.what, self.weight, Excerpt.of(self.left, runs), Excerpt.of(self.right, runs)
        )


def compare_authors(authors: list[Author], material: Material) -> Iterator[Link]:
    """The pairs with enough evidence, the strongest first."""
    by_pair: dict[tuple[int, int], list[Match]] = defaultdict(list)
    for kind in SCALES:
        for pair, match in _matches(authors, kind, material):
            by_pair[pair].append(match)
    # A larger class has more pairs, and so more coincidences.
    needed = ENOUGH * max(1, math.log(len(authors) or 1, USUAL_CLASS))
    distinct = {pair: _each_passage_once(matches) for pair, matches in by_pair.items()}
    weights = Counter({pair: sum(m.weight for m in found) for pair, found in distinct.items()})
    for (left, right), weight in weights.most_common():
        if weight >= needed:
            evidence = [match.evidence(material) for match in distinct[left, right]]
            yield authors[left], authors[right], evidence


def _matches(
    authors: list[Author], kind: Kind, material: Material
) -> Iterator[tuple[tuple[int, int], Match]]:
    scale = SCALES[kind]
    rows = [
        (index, passage)
        for index, author in enumerate(authors)
        for passage in author.passages
        if passage.kind == kind
        if kind not in ("code", "names") or not passage.is_one_line or passage in author.wrong
    ]
    owners = np.array([index for index, _ in rows], dtype=int)
    held = incidence([passage.runs - material.foreseen for _, passage in rows])
    if not held.nnz:
        return
    rarity = _rarity(held, owners, len(authors))
    # In a small class, even the usual way to write the code is rare.
    confidence = min(1, math.log(len(authors), USUAL_CLASS / 2)) if kind in ("code", "names") else 1
    weighted = (held @ sparse.diags_array(rarity)).tocsr()
    weighted.eliminate_zeros()
    sizes, holders = weighted.sum(axis=1), held.T.tocsr()
    for start in range(0, len(rows), ROWS_AT_ONCE):
        shared = (weighted[start : start + ROWS_AT_ONCE] @ holders).tocoo()
        lefts, rights, runs = shared.row + start, shared.col, shared.data
        least = np.maximum(
            scale.least_runs, scale.least_share * np.minimum(sizes[lefts], sizes[rights])
        )
        kept = (owners[lefts] < owners[rights]) & (runs >= least)
        for left, right, count in zip(lefts[kept], rights[kept], runs[kept]):
            (a, ours), (b, theirs) = rows[left], rows[right]
            what, weight = scale.what, confidence * min(count / scale.runs_for_enough, scale.most)
            if kind == "code" and ours in authors[a].wrong and theirs in authors[b].wrong:
                what, weight = MISTAKE, weight * MISTAKE_FACTOR
            yield (a, b), Match(ours, theirs, what, float(weight))


def _rarity(held: sparse.csr_array, owners: np.ndarray, class_size: int) -> np.ndarray:
    owned = sparse.csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))))
    holders = ((owned @ held) > 0).sum(axis=0)
    is_rare = holders <= max(LARGEST_RING, class_size / 100)
    return is_rare / np.maximum(holders - 1, 1) ** RARITY_POWER


def _each_passage_once(matches: list[Match]) -> list[Match]:
    """A cell that was duplicated, or saved in two files, is no more evidence than one."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: -match.weight):
        shared = match.left.runs & match.right.runs
        if not any(
            other.left is match.left
            or other.right is match.right
            or shared <= other.left.runs & other.right.runs
            for other in kept
        ):
            kept.append(match)
    return kept
