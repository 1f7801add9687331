"""Which grades and pages may go out to students."""

from dataclasses import dataclass

from autograder.records.ledger import Ledger
from autograder.records.overview import Overview
from autograder.records.standing import Standing
from autograder.wording import some


@dataclass
class Outgoing:
    standing: Standing
    pages: dict[str, bytes]  # by file name


def has_grade_to_send(standing: Standing, provisional: bool) -> bool:
    return standing.score is not None and not standing.unsure and (standing.is_final or provisional)


def gather(
    ledger: Ledger, overview: Overview, provisional: bool
) -> tuple[list[Outgoing], list[str]]:
    """Also says who is held back. Work that cannot be graded has a page with the cause."""
    ready, held = [], dict[str, list[str]]()
    for standing in overview.handed_in:
        if standing.unsure:
            reason = "it is not sure whose work it is"
        elif standing.status == "waiting":
            reason = "the work waits for `course grade`"
        elif standing.scored and not has_grade_to_send(standing, provisional):
            reason = "answers are unmarked or flags are open (--provisional sends them)"
        else:
            folder = ledger.course.feedback(standing.student, ledger.assignment)
            names = [f"{template.name}.html" for template in ledger.edition.templates]
            ready.append(Outgoing(standing, {name: (folder / name).read_bytes() for name in names}))
            continue
        held.setdefault(reason, []).append(standing.student)
    return ready, [f"Held back, as {reason}: {some(who)}." for reason, who in held.items()]
