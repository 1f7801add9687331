"""What the visible check says to wrong answers that were written without sight of the rubrics.

    python tests/benchmarks/fresh_mistakes.py [FILE.toml]

Prints each answer's true cause and today's message, and counts the model-labelled `told` fields. A
label holds only while the message is the one stored with it; the others are counted as `changed`.
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path

from autograder.authoring.assignment import find_assignments
from autograder.places import PACKAGED
from lecture_lib.checking import visible_suite
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.scoring import judge

if __name__ == "__main__":
    path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_suffix(".toml")
    assignments = {
        assignment.id: assignment for assignment in find_assignments(PACKAGED / "solutions")
    }
    tally = Counter()
    for number, answer in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["answer"], 1):
        namespace = assignments[answer["assignment"]].namespace_with(
            answer["exercise"], answer["body"]
        )
        verdict = judge(visible_suite(answer["exercise"]), LocalAnswers(namespace))
        label = answer["told"] if answer.get("message") == verdict.message else "changed"
        tally[label] += 1
        print(
            f"{number}. {answer['exercise']} [{label}]: {answer['cause']}\n   {verdict.status}: {verdict.message}"
        )
    print(dict(tally))
