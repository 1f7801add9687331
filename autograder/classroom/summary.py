"""What a run of grading found, as lines of text and as the results of `--json`."""

from dataclasses import replace

from autograder.classroom.batch import Run
from autograder.results import StudentResult


def results_of(run: Run) -> dict[str, StudentResult]:
    """The latest attempt's automatic points, with the doubts that are still open."""
    results = {}
    for work_id, standing in run.standings.items():
        result = run.results[work_id]
        concerns = [problem for problem in standing.problems if problem != result.failure]
        repairs = [note for note in (standing.comparison, *result.repairs) if note]
        results[work_id] = replace(result, concerns=concerns, repairs=repairs)
    return results


def summary(assignment: str, run: Run) -> list[str]:
    results, standings = results_of(run), run.standings
    unchanged = len(results) - len(run.graded_now)
    lines = [f"{assignment}: graded {len(run.graded_now)}, unchanged {unchanged}."]
    if scores := [result.score for result in results.values() if result.score is not None]:
        out_of = max(result.max_score for result in results.values())
        repaired = sum(bool(result.repairs) for result in run.results.values())
        lines.append(
            f"Mean {sum(scores) / len(scores):.1f} of {out_of:g} automatic points. Repaired: {repaired}."
        )
    sections = {
        "Scores that moved": [
            f"{student}: {_shown(before)} -> {_shown(results[student].score)}"
            for student, before in run.previous.items()
            if before != results[student].score
        ],
        "Resubmitted late": [
            f"{student}: {s.comparison}" for student, s in standings.items() if s.comparison
        ],
        "Not graded": [
            f"{student}: {' '.join(s.notes)}"
            for student, s in standings.items()
            if s.status == "not_graded"
        ],
        "Need a look": [
            f"{student} ({_shown(results[student].score)}): {' '.join(s.problems)}"
            for student, s in standings.items()
            if s.status == "needs_review"
        ],
    }
    for title, entries in sections.items():
        lines += ["", f"{title}:", *(f"  {entry}" for entry in entries)] if entries else []
    return lines


def _shown(score: float | None) -> str:
    return "not graded" if score is None else f"{score:g}"
