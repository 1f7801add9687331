"""How verdicts and hints look: a coloured card in a notebook, plain text elsewhere."""

import html
import re
import sys
from typing import Any

from lecture_lib.judge.records import Place, Verdict

# JupyterLab would break a line in the middle of a number.
CODE_STYLE = "margin:0;background:none;white-space:pre-wrap;word-break:break-word"
WIDGET = "application/vnd.jupyter.widget-view+json"
RUN_ABOVE = (
    "Runtime > Run before" if "google.colab" in sys.modules else "Run > Run All Above Selected Cell"
)
GREY = "#888888"
HEADINGS = {
    "passed": ("✓ `{}` passes", "#009E73"),
    "accepted": ("✎ `{}` is noted", "#0072B2"),
    "partial": ("◐ `{}` is nearly there", "#E69F00"),
    "failed": ("✗ `{}` is not right yet", "#D55E00"),
    "timeout": ("✗ `{}` did not finish", "#D55E00"),
    "unattempted": ("○ `{}`", GREY),
}


class Points(float):
    """A check's score. Its plain form is a bare number, which nbgrader reads as the cell's marks."""

    out_of: float

    def __new__(cls, earned: float, out_of: float) -> "Points":
        points = super().__new__(cls, earned)
        points.out_of = out_of
        return points

    def _repr_html_(self) -> str:
        return f"{self:g} of {self.out_of:g} points" if self.out_of else ""


class Verbatim(str):
    """Text that is shown as it is laid out."""


def verdict_bundle(name: str, verdict: Verdict, hint_call: str = "") -> dict[str, str]:
    heading, colour = HEADINGS[verdict.status]
    footer = []
    if verdict.status == "partial" and len(verdict.aspects) > 1:
        footer.append(
            ", ".join(f"{'✓' if ok else '✗'} {a}" for a, ok in verdict.aspects.items()) + "."
        )
    if hint_call and verdict.status not in ("passed", "accepted"):
        footer.append(f"Stuck? Run `{hint_call}` in a new cell.")
    return card(
        colour,
        heading.format(name),
        verdict.message,
        *verdict.places,
        verdict.conclusion,
        Verbatim(verdict.example),
        " ".join(footer),
    )


def show_verdict(name: str, verdict: Verdict, hint_call: str = "") -> None:
    show(verdict_bundle(name, verdict, hint_call))


def show_waiting(names: list[str]) -> None:
    listed = ", ".join(f"`{name}`" for name in names)
    show(
        card(GREY, f"This cell waits for {listed}", "Run it again when their checks pass in full.")
    )


def show_hints(hint_call: str, hints: list[str], count: int) -> None:
    steps = [f"**Hint {i} of {len(hints)}.** {text}" for i, text in enumerate(hints[:count], 1)]
    if count < len(hints):
        steps.append(f"Run `{hint_call}` again for more.")
    show_markdown("\n\n".join(steps) or "This exercise has no hints.")


def show_markdown(text: str) -> None:
    show({"text/markdown": text, "text/plain": text})


def show_widget(widget: Any, still: dict[str, Any]) -> None:
    """`still` is for readers who have no kernel."""
    show({WIDGET: {"model_id": widget.model_id, "version_major": 2, "version_minor": 0}} | still)


def inline_html(text: str) -> str:
    """Escaped text, with `backticks` as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def place_html(place: Place) -> str:
    pieces = place.line[: place.start], place.line[place.start : place.end], place.line[place.end :]
    marked = "{}<mark>{}</mark>{}".format(*map(html.escape, pieces))
    code = f'<pre style="{CODE_STYLE}">{marked}</pre>'
    return f'<div style="margin-left:1em">{code}{inline_html(_fault_of(place))}</div>'


def place_text(place: Place) -> str:
    marks = " " * place.start + "^" * (place.end - place.start)
    return f"    {place.line}\n    {marks}\n    {_fault_of(place)}"


def _fault_of(place: Place) -> str:
    return f"In your `{place.helper}`: {place.fault}" if place.helper else place.fault


def card(colour: str, heading: str, *blocks: str | Place) -> dict[str, str]:
    shown, texts = [f"<b>{inline_html(heading)}</b>"], [heading]
    for block in filter(None, blocks):
        texts.append(place_text(block) if isinstance(block, Place) else block)
        if isinstance(block, Verbatim):
            shown.append(f'<pre style="{CODE_STYLE}">{html.escape(block)}</pre>')
        else:
            shown.append(place_html(block) if isinstance(block, Place) else inline_html(block))
    inside = "".join(f'<div style="margin:.35em 0">{block}</div>' for block in shown)
    # A translucent tint and the page's own text colour read in light and dark themes alike.
    style = f"border-left:4px solid {colour};background:{colour}18;padding:.3em .8em"
    return {
        "text/html": f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{inside}</div>',
        "text/plain": "\n".join(texts),
    }


def show(bundle: dict[str, Any]) -> None:
    from IPython import get_ipython
    from IPython.display import display

    if get_ipython():
        display(bundle, raw=True)
    else:
        print(bundle["text/plain"])
