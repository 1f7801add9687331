"""Between a standing and the gradebook: what is shown there, and what people have entered."""

from collections.abc import Iterable, Mapping

from autograder.records.facts import Facts, Grading, Mark, Work
from autograder.records.gradebook import Entry, View
from autograder.records.reckoning import Line, Reckoning
from autograder.records.standing import FLAGGED, Standing
from autograder.wording import number

UNKNOWN_ANSWER = "unknown"


def view_of(standing: Standing, reckoning: Reckoning) -> View:
    """Without the time and the extension."""
    counting = standing.counting or reckoning
    flagged = bool(standing.doubts or standing.needs)
    return View(
        reckoning.grading.attempt,
        {key: _entry(line) for key, line in reckoning.lines.items()},
        penalty=max(0, round(reckoning.earned - counting.score, 6)),
        flags={line.task.notebook: flagged for line in reckoning.lines.values()},
        doubts=list(standing.doubts),
    )


def _entry(line: Line) -> Entry:
    note = "No response." if line.task.written and line.automatic == 0 else ""
    if line.task.written and (old := line.displaced):
        note = f"Another answer had {number(old.score or 0)} of {number(old.out_of)}. {old.comment}"
    return Entry(
        line.answer,
        line.max_score,
        line.automatic,
        line.manual,
        line.extra,
        line.unmarked,
        line.comment,
        note.strip(),
    )


def take_in_marks(
    facts: Facts,
    work: Work,
    known: Mapping[str, Mapping[str, Mark]],
    live: View,
    shown: View,
    regraded: Grading | None,
) -> None:
    """`known` holds the marks by task and answer. `regraded` is what another grader now shows."""
    for task, entry in live.entries.items():
        before = shown.entries.get(task, Entry(UNKNOWN_ANSWER, entry.points))
        scored = (entry.manual, entry.extra) != (before.manual, before.extra)
        commented = entry.comment != before.comment
        answer, points = before.answer, before.points
        if regraded and (scored or commented):
            answer, points = regraded.answers.get(task, UNKNOWN_ANSWER), entry.points
        # A mark that was shown but is not in the records means that those were restored.
        is_marked = entry.manual is not None or entry.extra or entry.comment
        if scored or commented or (is_marked and answer not in known.get(task, ())):
            met = None if scored else known.get(task, {}).get(answer, Mark()).met
            mark = Mark(entry.manual, points, entry.extra, entry.comment, met)
            facts.add_mark(work, task, answer, mark)


def take_in_flags(work: Work, live: View, shown: View) -> None:
    """They speak of the attempt that was current when they were shown."""
    toggled = {flag for name, flag in live.flags.items() if flag != shown.flags.get(name, flag)}
    if False in toggled:
        settle(work, shown.current, shown.doubts)
    elif toggled:
        work.flagged = True


def settle(work: Work, number: int, doubts: Iterable[str]) -> None:
    """These doubts stay settled until there is another attempt than this."""
    work.flagged = False
    for attempt in (attempt for attempt in work.attempts if attempt.number == number):
        attempt.settled += [doubt for doubt in doubts if doubt not in (FLAGGED, *attempt.settled)]


def take_in_lateness(facts: Facts, work: Work, live: View, shown: View, has_plugin: bool) -> None:
    if live.extension != shown.extension:
        facts.extensions |= dict.fromkeys(facts.team(work.people), live.extension)
    if live.penalty != shown.penalty and not has_plugin:
        work.current.deduction = max(0, work.current.deduction + live.penalty - shown.penalty)
