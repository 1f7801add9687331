"""The term sheet: each person's assignments as percentages, and their weighted mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction

from autograder.errors import CourseError
from autograder.records import times
from autograder.records.facts import Facts
from autograder.records.office import Office
from autograder.records.overview import Overview
from autograder.records.standing import Standing
from autograder.settings import Term
from autograder.wording import counted, number, some


@dataclass(frozen=True)
class TermEntry:
    percent: float | None  # None if it is left out of the total
    note: str = ""
    is_final: bool = False


def term_sheet(office: Office) -> tuple[list[list[str]], list[str]]:
    """Its rows, the header first, and warnings."""
    term = office.course.settings.term
    weights = _weights(term, office.course.assignments())
    ledgers = [office.ledger(name) for name in weights]  # each may add people to the roster
    columns = {ledger.assignment: _entries(ledger.overview(), ledger.facts) for ledger in ledgers}
    rows = [["student", "name", "lms_id", *weights, "total", "status", "dropped", "notes"]]
    provisional = []
    for student, person in sorted(office.roster.persons.items()):
        if person.left:
            continue
        entries = {name: column[student] for name, column in columns.items()}
        percents = {name: e.percent for name, e in entries.items() if e.percent is not None}
        dropped = best_to_drop(percents, weights, term.drop_lowest)
        kept = {name: percent for name, percent in percents.items() if name not in dropped}
        is_final = all(entry.is_final for entry in entries.values())
        provisional += [student] * (not is_final)
        rows.append(
            [
                *(student, person.name, person.lms_id),
                *(number(percents[name]) if name in percents else "" for name in weights),
                number(float(_mean(kept, weights))) if kept else "",
                "final" if is_final else "provisional",
                " ".join(dropped),
                "; ".join(f"{name}: {e.note}" for name, e in entries.items() if e.note),
            ]
        )
    if len(rows) == 1:
        raise CourseError("The roster is empty. Start with `course import`.")
    warning = (
        f"Provisional, for the reasons in the notes: {counted(len(provisional), 'total')} "
        f"({some(provisional)})."
    )
    return rows, [warning] * bool(provisional)


def best_to_drop(
    percents: Mapping[str, float], weights: Mapping[str, float], count: int
) -> list[str]:
    """Those whose loss leaves the highest weighted mean. One always stays.

    Each round drops what pulls the last mean down most, until it rises no more (Dinkelbach).
    """
    count, best = min(count, len(percents) - 1), Fraction(-1)
    while count > 0:
        pull = {n: Fraction(weights[n]) * (Fraction(p) - best) for n, p in percents.items()}
        ranked = sorted(pull, key=pull.__getitem__)
        mean = _mean({name: percents[name] for name in ranked[count:]}, weights)
        if mean == best:
            return sorted(ranked[:count])
        best = mean
    return []


def _mean(percents: Mapping[str, float], weights: Mapping[str, float]) -> Fraction:
    total = sum((Fraction(p) * Fraction(weights[n]) for n, p in percents.items()), Fraction())
    return total / sum(Fraction(weights[name]) for name in percents)


def _weights(term: Term, assignments: list[str]) -> dict[str, float]:
    weights = term.weights or dict.fromkeys(assignments, 1)
    if unknown := sorted(weights.keys() - {*assignments}):
        raise CourseError(
            f"[term.weights] in course.toml names {some(unknown)}, but the assignments are: "
            f"{', '.join(assignments)}."
        )
    if lacking := [name for name in assignments if name not in weights]:
        raise CourseError(f"[term.weights] in course.toml lacks {some(lacking)}. 0 leaves one out.")
    counting = {name: weights[name] for name in assignments if weights[name]}
    if term.drop_lowest >= len(counting):
        raise CourseError("The weights and `drop_lowest` in course.toml leave nothing to count.")
    return counting


def _entries(overview: Overview, facts: Facts) -> dict[str, TermEntry]:
    if not overview.max_score:
        raise CourseError(f"{overview.assignment} has no points. Give it 0 in [term.weights].")
    handed_in = overview.handed_in
    unclaimed = any(standing.unsure or standing.person.placeholder for standing in handed_in)

    def missing(student: str) -> TermEntry:
        days = max(facts.extensions.get(member, 0) for member in facts.team([student]))
        if facts.due and times.now() - facts.due < timedelta(days=days):
            return TermEntry(None, "not yet due, left out")
        if not handed_in:
            return TermEntry(None, "nothing imported yet, left out")
        if unclaimed:
            return TermEntry(None, "missing unless some work of unsure owner is theirs, left out")
        if not facts.due:
            return TermEntry(0, "missing with no due date set, 0 so far")
        return TermEntry(0, "missing, counts as 0", is_final=True)

    return {
        s.student: missing(s.student) if s.status == "missing" else _entry(s, overview.max_score)
        for s in overview.standings
    }


def _entry(standing: Standing, max_score: float) -> TermEntry:
    if standing.unsure:
        return TermEntry(None, "owner unsure, left out")
    if standing.score is None:
        why = "waits for grading" if standing.status == "waiting" else "could not be graded"
        return TermEntry(None, f"{why}, left out")
    why = "answers unmarked" if standing.unmarked else "flagged"
    note = "" if standing.is_final else f"{why}, points so far"
    return TermEntry(100 * standing.score / max_score, note, standing.is_final)
