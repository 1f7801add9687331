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
    if finding.is_trap:  # values alike may have another cause than the one that is known
        idle.append(f"{KNOWN}{verdict.cause}")
    message = verdict.message
    for words in idle:
        message = message.replace(words, "")
    cause = verdict.cause
    if (
        finding.repair
        and not verdict.message.startswith(KNOWN)
        and (finding.is_trap or cause.startswith(NO_PATTERN))
    ):
        cause = finding.places[0].fault
    return replace(
        verdict,
        message=re.sub(r"(?<=\.) +", " ", message).strip() or NO_PATTERN,
        cause=cause,
        places=finding.places,
        conclusion=f"{finding.proof} {finding.progress}".strip(),
    )
