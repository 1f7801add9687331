"""Who made which mistake, in words for the instructor."""

import re
from collections import defaultdict
from dataclasses import dataclass

from autograder.records.standing import Standing
from autograder.records.tasks import Task

THIRD_PERSON = {"you": "they", "your": "their", "yours": "theirs", "yourself": "themselves"}
PRONOUN_OR_CODE = re.compile(r"`[^`]*`|\b[Yy]ou(?:rself|rs|r)?\b")
SENTENCE_BREAK = re.compile(r"(?<=[.?]) (?=[A-Z`])")
ADVICE = re.compile(
    r"(Add|Apply|Average|Call|Check|Clip|Compare|Compute|Convert|Count|Divide|Do|Drop|Give|Hand|"
    r"Hold|Judge|Keep|Leave|Let|Look|Make|Move|Multiply|Pass|Put|Raise|Remove|Replace|Return|"
    r"Shift|Square|Start|Subtract|Sum|Take|Try|Turn|Update|Use|Work|Write) "
)


@dataclass
class FoundMistake:
    task: Task
    description: str
    students: list[Standing]


def find_mistakes(standings: list[Standing]) -> list[FoundMistake]:
    """The commonest first. An answer to which a marker gave full points holds no mistake."""
    made_by = defaultdict(list)
    for standing in standings:
        for line in standing.lines.values():
            result = line.exercise
            if not result or result.status in ("passed", "unattempted"):
                continue
            if result.cause and line.manual != line.max_score:
                made_by[line.task, result.cause].append(standing)
    found = [
        FoundMistake(task, for_instructor(cause), who) for (task, cause), who in made_by.items()
    ]
    return sorted(found, key=lambda mistake: -len(mistake.students))


def for_instructor(cause: str) -> str:
    """A diagnosis is written to the student: what is wrong, and then what to do about it."""
    first, *rest = SENTENCE_BREAK.split(cause)
    finding = " ".join([first, *(sentence for sentence in rest if not ADVICE.match(sentence))])
    return PRONOUN_OR_CODE.sub(_in_third_person, finding)


def _in_third_person(match: re.Match[str]) -> str:
    word = THIRD_PERSON.get(match[0].lower(), match[0])
    return word.capitalize() if match[0][0] == "Y" else word
