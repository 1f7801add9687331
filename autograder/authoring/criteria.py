"""A written question's model answer, and the criteria by which answers to it are marked."""

import math
import re
from dataclasses import dataclass

WHOLE_ANSWER = "answers the question correctly."

MARK_SCHEME = re.compile(
    r"^[^\n]*BEGIN MARK SCHEME[^\n]*$(.*?)(?:^[^\n]*END MARK SCHEME[^\n]*$|\Z)", re.M | re.S
)
SOLUTION_MARKER = re.compile(r"^\W*(BEGIN|END) SOLUTION\W*?$\n?", re.M)
HEADING = re.compile(
    r"(?:^[# ]*|(?<!\S)(?=[*_]|Marking:))(?P<opened>[*_]*)"
    r"(?i:marking(?: notes| scheme| guide| criteria)?)(?P<closed>[*_]*:[*_]*|[*_]*$)",
    re.M,
)
BULLET = r"(?:[-*+]|\d+[.)]) +"
BLOCK_BREAK = re.compile(rf"\n\s*\n|\n(?= *{BULLET})")
VERBATIM = re.compile(r"\$\$.+?\$\$|\$\S(?:[^$]*[^$\s])?\$|`[^`]+`|\"[^\"]+\"|\\\(.+?\\\)")
SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?= |$)")
NUMBER_WORDS = {"half a": 0.5, "½": 0.5, "a": 1, "one": 1, "two": 2, "three": 3, "four": 4}
# Only at the start of a clause: 'earns 1 point in all' and 'the 4 points for which' award nothing.
AWARD = re.compile(
    r"(?:^|(?<=[.!?]) |[,;] (?:and )?| and (?=\S+ (?:a )?\w+ for ))(?:award |give )?[*_]*"
    rf"(?P<amount>\d+/[1-9]\d*|\d*\.?\d+|{'|'.join(NUMBER_WORDS)}) ?(?:point|pt|mark)s?[*_]*"
    r"(?::[*_]*| [-–—] | for (?!which ))\s*",
    re.I,
)


@dataclass(frozen=True)
class Criterion:
    points: float
    text: str


@dataclass(frozen=True)
class ModelAnswer:
    text: str
    criteria: tuple[Criterion, ...]
    advice: str


def read_model_answer(source: str, points: float) -> ModelAnswer:
    """The criteria add up to `points`, in the shares that the notes give them."""
    written = _as_written(source)
    stated = written.criteria or (Criterion(1, WHOLE_ANSWER),)
    # Notes do not say how often "half a point for each" is given, so it takes what is left.
    rates = [criterion for criterion in stated if _is_rate(criterion)]
    left = points - sum(criterion.points for criterion in stated if criterion not in rates)
    shares = [max(c.points, left / len(rates)) if c in rates else c.points for c in stated]
    scale = 1 if math.isclose(sum(shares), points) else points / sum(shares)
    criteria = tuple(Criterion(share * scale, c.text) for share, c in zip(shares, stated))
    return ModelAnswer(written.text, criteria, written.advice)


def stated_total(source: str) -> float | None:
    """What the notes add up to. None if they have no criteria, or give points "for each"."""
    criteria = _as_written(source).criteria
    if not criteria or any(_is_rate(criterion) for criterion in criteria):
        return None
    return round(sum(criterion.points for criterion in criteria), 9)


def _is_rate(criterion: Criterion) -> bool:
    award = AWARD.match(criterion.text)
    return award is not None and criterion.text.startswith("each ", award.end())


def _as_written(source: str) -> ModelAnswer:
    answer, notes = _separate_notes(SOLUTION_MARKER.sub("", source))
    criteria: list[Criterion] = []
    advice = []
    follows_list = False
    for block in BLOCK_BREAK.split(notes):
        text = " ".join(block.split())
        bullet = re.match(BULLET, text)
        found: list[Criterion] = []
        if bullet or not follows_list:
            found, rest = _read_block(text[bullet.end() if bullet else 0 :], bool(bullet))
        follows_list |= bool(bullet and found)
        criteria += [criterion for criterion in found if criterion.points > 0]
        advice.append(rest if any(criterion.points for criterion in found) else text)
    return ModelAnswer(answer.strip(), tuple(criteria), "\n\n".join(filter(None, advice)))


def _separate_notes(source: str) -> tuple[str, str]:
    """The model answer, and the notes without their heading or the emphasis around them."""
    source = "\n\n".join([MARK_SCHEME.sub("", source), *_headed_schemes(source)])
    answer, notes = source, ""
    for heading in reversed(list(HEADING.finditer(source))):
        answer, section = answer[: heading.start()], answer[heading.end() :]
        if (emphasis := heading["opened"]) and emphasis not in heading["closed"]:
            section = re.sub(rf"{re.escape(emphasis)} *(?=\n\s*\n|\s*\Z)", "", section, count=1)
        notes = f"{section}\n\n{notes}"
    return answer, notes


def _headed_schemes(source: str) -> list[str]:
    return [f"Marking:\n{scheme}" for scheme in MARK_SCHEME.findall(source)]


def _read_block(text: str, is_item: bool) -> tuple[list[Criterion], str]:
    """A criterion ends with its list item or, in prose, its sentence. The rest is advice."""
    masked = VERBATIM.sub(lambda match: "#" * len(match[0]), text)
    awards = list(AWARD.finditer(masked))
    if is_item and awards and awards[0].start() == 0 and ":" in awards[0][0]:
        awards = awards[:1]
    limits = [*(award.start() for award in awards), len(text)]
    criteria, advice = [], [text[: limits[0]]]
    for award, limit in zip(awards, limits[1:]):
        stop = None if is_item else SENTENCE_END.search(masked, award.end(), limit)
        end = stop.end() if stop else limit
        keeps_rate = text.startswith("each ", award.end()) and award[0].endswith(" for ")
        start = award.start("amount") if keeps_rate else award.end()
        criteria.append(Criterion(_number(award["amount"]), text[start:end].strip()))
        advice.append(text[end:limit])
    return criteria, " ".join(" ".join(advice).split())


def _number(amount: str) -> float:
    if amount.lower() in NUMBER_WORDS:
        return float(NUMBER_WORDS[amount.lower()])
    numerator, _, denominator = amount.partition("/")
    return float(numerator) / float(denominator or 1)
