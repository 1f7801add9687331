"""Authors who choose the same phrases throughout, though no single phrase is rare.

How alike honest answers are depends on the questions, so a pair is held against the next closest
work in the class.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from autograder.copying.authors import Author
from autograder.copying.evidence import ENOUGH, Evidence, Excerpt, Link
from autograder.copying.incidence import ROWS_AT_ONCE, incidence
from autograder.copying.material import Material

NEIGHBOUR = 5  # the closest work but four shows what chance does
LEAST_CLASS = 20
LEAST_RUNS = 35
LEAST_LIKENESS = 0.45
LEAST_LEAD = 0.35  # of the way from chance to identical


def compare_whole_texts(authors: list[Author], material: Material) -> Iterator[Link]:
    texts = [
        frozenset(run for p in author.passages if p.kind == "prose" for run in p.runs)
        - material.foreseen
        for author in authors
    ]
    if sum(map(bool, texts)) < LEAST_CLASS:
        return
    chance, close = np.zeros(len(authors)), []
    for index, likeness in enumerate(_likenesses(texts)):
        likeness[index] = 0
        chance[index] = np.partition(likeness, -NEIGHBOUR)[-NEIGHBOUR]
        closer = np.flatnonzero(likeness[:index] >= max(LEAST_LIKENESS, chance[index]))
        close += [(other, index, likeness[other]) for other in closer]
    for a, b, alike in close:
        usual = max(chance[a], chance[b])
        if alike - usual > max(LEAST_LEAD * (1 - usual), 1e-6):
            shared = texts[a] & texts[b]
            if len(shared) >= LEAST_RUNS:
                yield authors[a], authors[b], list(_evidence(authors[a], authors[b], shared))


def _likenesses(texts: list[frozenset[str]]) -> Iterator[np.ndarray]:
    """Each text's cosine with all the texts, where a rare run counts for more."""
    held = incidence(texts)
    weighted = held @ sparse.diags_array(np.sqrt(np.log((len(texts) + 1) / held.sum(axis=0))))
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    unit = (sparse.diags_array(1 / np.where(lengths, lengths, 1)) @ weighted).tocsr()
    for start in range(0, len(texts), ROWS_AT_ONCE):
        yield from (unit[start : start + ROWS_AT_ONCE] @ unit.T).toarray()


def _evidence(left: Author, right: Author, shared: frozenset[str]) -> Iterator[Evidence]:
    for ours in (p for p in left.passages if p.kind == "prose"):
        theirs = max(right.passages, key=lambda p: len(p.runs & ours.runs & shared))
        if runs := ours.runs & theirs.runs & shared:
            weight = ENOUGH * len(runs) / len(shared)
            yield Evidence("wording", weight, Excerpt.of(ours, runs), Excerpt.of(theirs, runs))
