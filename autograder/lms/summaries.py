"""A grade in a few lines of HTML, for the feedback comments of Moodle's worksheet."""

import html
import re

from autograder.records.standing import Standing
from autograder.wording import counted, number

OPENING, CLOSING = "[Grading summary]", "[End of summary]"
EARLIER = re.compile(rf"(<p>)?{re.escape(OPENING)}.*?{re.escape(CLOSING)}(</p>)?", re.DOTALL)


def with_summary(comment: str, standing: Standing, max_score: float) -> str:
    """An earlier summary is replaced, and whatever else the teacher wrote follows the new one."""
    lines = [OPENING, *map(_as_html, _lines(standing, max_score)), CLOSING]
    return f"<p>{'<br>'.join(lines)}</p>{EARLIER.sub('', comment)}"


def _lines(standing: Standing, max_score: float) -> list[str]:
    if not (scored := standing.scored):
        return []
    lines = []
    for line in scored.lines.values():
        if line.task.points is not None:
            points = f"{number(line.score)} of {number(line.max_score)}"
            lines.append(f"{line.task.title}: {'not marked yet' if line.unmarked else points}")
        if line.comment:
            lines.append(f"Comment on {line.task.title}: {line.comment}")
    if scored.penalty:
        days = f" ({counted(scored.days_late, 'day')} late)" * bool(scored.days_late)
        lines.append(f"Late penalty: {number(scored.penalty)}{days}")
    lines.append(f"Total: {number(scored.score)} of {number(max_score)}")
    return lines + ["This score may still change."] * (not standing.is_final)


def _as_html(text: str) -> str:
    """Brackets are escaped too, so that no comment can pass for the summary's end."""
    return "<br>".join(html.escape(text).replace("[", "&#91;").splitlines())
