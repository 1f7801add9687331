"""Personal keys that are not personal: those that two authors have, and the worked notebook's."""

from collections import defaultdict
from collections.abc import Iterator

from autograder.copying.authors import Author
from autograder.copying.evidence import ENOUGH, Borrowing, Evidence, Excerpt, Link
from autograder.copying.material import Material
from lecture_lib.judge.own_problems import WORKED_KEY


def shared_keys(authors: list[Author], _: Material) -> Iterator[Link]:
    holders = defaultdict(list)
    for author in authors:
        for name, key in author.keys - {(name, WORKED_KEY) for name, _ in author.keys}:
            holders[name, key].append(author)
    for (name, key), (first, *others) in sorted(holders.items(), key=lambda item: item[0]):
        shown = _excerpt(name, key)
        evidence = Evidence("the key of a problem of one's own", ENOUGH, shown, shown)
        yield from ((first, other, [evidence]) for other in others)


def published_keys(authors: list[Author], _: Material) -> Iterator[Borrowing]:
    for author in authors:
        for name, key in sorted(author.keys):
            if key == WORKED_KEY:
                yield author, [Evidence("the worked notebook's key", ENOUGH, _excerpt(name, key))]


def _excerpt(name: str, key: str) -> Excerpt:
    text = f"{name} = {key!r}"
    return Excerpt(text, True, [(len(name) + 3, len(text))])
