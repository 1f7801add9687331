"""Adding what the experiments found to a verdict. The score stays as it is."""

import re
from dataclasses import replace

from lecture_lib.judge.crashes import in_line
from lecture_lib.judge.diagnosis import KNOWN, NO_PATTERN
from lecture_lib.judge.records import Finding, Verdict


def with_finding(verdict: Verdict, finding: Finding) -> Verdict:
    if not finding.places:
        return verdict
    idle = [in_line(place.line) for place in finding.places]
    if finding.repair:
        idle += verdict.guesses
    is_known = verdict.message.startswith(KNOWN)
    if finding.is_trap and is_known and verdict.status == "failed":
        # Values alike may have another cause than the one that is known.
        idle.append(f"{KNOWN}{verdict.cause}")
    message = verdict.message
    for words in idle:
        message = message.replace(words, "")
    is_explained = finding.is_trap and len(finding.places) == 1
    return replace(
        verdict,
        message=re.sub(r"(?<=\.) +", " ", message).strip() or NO_PATTERN,
        cause=finding.places[0].fault if is_explained else verdict.cause,
        places=finding.places,
        conclusion=f"{finding.proof} {finding.progress}".strip(),
    )
