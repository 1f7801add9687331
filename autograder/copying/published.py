"""What an author shares with the solutions.

Many may have copied the same solution, so its wording counts however common it is in the class.
Its code is what honest work arrives at too, so that counts only letter for letter, and if rare.
"""

import re
from collections import Counter
from collections.abc import Iterator

from autograder.copying.authors import Author
from autograder.copying.evidence import ENOUGH, Borrowing, Evidence, Excerpt, weight_of
from autograder.copying.material import Material
from autograder.copying.passages import Passage

MARKER = re.compile(r"^.*#[ \t]*(?:BEGIN|END) SOLUTION.*$", re.MULTILINE)
LEAST_RUNS, LEAST_SHARE = 6, 0.35  # of the shorter of the answer and the model answer
RUNS_FOR_ENOUGH = {"prose": 32, "comments": 18}
WORDING = {"prose": "a model answer's wording", "comments": "the solution's comments"}
TOKENS_FOR_ENOUGH = 150
COMMON_CODE = 0.1  # of the class
FEW = 5


def compare_with_solutions(authors: list[Author], material: Material) -> Iterator[Borrowing]:
    code = {p.spelling: p for p in material.solutions if p.kind == "code" and not p.is_one_line}
    lengths = {len(spelling) for spelling in code}
    same_code = [
        {
            solution: passage
            for passage in author.passages
            if passage.kind == "code" and len(passage.units) in lengths
            if (solution := code.get(passage.spelling))
        }
        for author in authors
    ]
    holders = Counter(solution for found in same_code for solution in found)
    wordings = [
        (p, p.runs - material.given) for p in material.solutions if p.kind in RUNS_FOR_ENOUGH
    ]
    for author, found in zip(authors, same_code):
        evidence = [*_markers(author, material), *_wording(author, wordings, material)]
        evidence += [
            Evidence(
                "the solution's code",
                len(ours.units) / TOKENS_FOR_ENOUGH,
                Excerpt.of(ours, ours.runs),
                Excerpt.of(solution, ours.runs),
            )
            for solution, ours in found.items()
            if holders[solution] <= max(FEW, COMMON_CODE * len(authors))
        ]
        if weight_of(evidence) >= ENOUGH:
            yield author, evidence


def _markers(author: Author, material: Material) -> Iterator[Evidence]:
    """One cell is enough to show."""
    for passage in (p for p in author.passages if "SOLUTION" in p.source):
        found = MARKER.finditer(passage.source)
        if spans := [m.span() for m in found if m[0].strip() not in material.lines]:
            yield Evidence(
                "leftover solution markers", ENOUGH, Excerpt(passage.source, True, spans)
            )
            return


def _wording(
    author: Author, wordings: list[tuple[Passage, frozenset[str]]], material: Material
) -> Iterator[Evidence]:
    counted: set[str] = set()  # the course's solutions and the packaged ones may differ slightly
    for solution, runs in wordings:
        for ours in (p for p in author.passages if p.kind == solution.kind):
            shared = (ours.runs & runs) - counted
            if len(shared) < LEAST_RUNS:
                continue
            if len(shared) >= LEAST_SHARE * min(len(runs), len(ours.runs - material.given)):
                counted |= shared
                yield Evidence(
                    WORDING[ours.kind],
                    len(shared) / RUNS_FOR_ENOUGH[ours.kind],
                    Excerpt.of(ours, ours.runs & solution.runs),
                    Excerpt.of(solution, ours.runs & solution.runs),
                )
