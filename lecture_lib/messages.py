"""How verdicts and hints look: a coloured card in a notebook, plain text elsewhere."""

import html
import re

from lecture_lib.judge.records import Verdict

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


def verdict_bundle(name: str, verdict: Verdict, hint_call: str = "") -> dict[str, str]:
    heading, colour = HEADINGS[verdict.status]
    footer = []
    if verdict.status == "partial" and len(verdict.aspects) > 1:
        footer.append(
            ", ".join(f"{'✓' if ok else '✗'} {a}" for a, ok in verdict.aspects.items()) + "."
        )
    if hint_call and verdict.status not in ("passed", "accepted"):
        footer.append(f"Stuck? Run `{hint_call}` in a new cell.")
    return _card(colour, heading.format(name), verdict.message, verdict.example, " ".join(footer))


def show_verdict(name: str, verdict: Verdict, hint_call: str = "") -> None:
    _show(verdict_bundle(name, verdict, hint_call))


def show_waiting(names: list[str]) -> None:
    listed = ", ".join(f"`{name}`" for name in names)
    _show(_card(GREY, f"This cell waits for {listed}", "Run it again when the checks above pass."))


def show_hints(hint_call: str, hints: list[str], count: int) -> None:
    steps = [f"**Hint {i} of {len(hints)}.** {text}" for i, text in enumerate(hints[:count], 1)]
    if count < len(hints):
        steps.append(f"Run `{hint_call}` again for more.")
    text = "\n\n".join(steps) or "This exercise has no hints."
    _show({"text/markdown": text, "text/plain": text})


def inline_html(text: str) -> str:
    """Escaped text, with `backticks` as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def _card(
    colour: str, heading: str, body: str, example: str = "", footer: str = ""
) -> dict[str, str]:
    blocks = [f"<b>{inline_html(heading)}</b>", inline_html(body)]
    if example:
        blocks.append(f'<pre style="margin:0;background:none">{html.escape(example)}</pre>')
    blocks.append(inline_html(footer))
    inside = "".join(f'<div style="margin:.35em 0">{block}</div>' for block in blocks if block)
    # A translucent tint and the page's own text colour read in light and dark themes alike.
    style = f"border-left:4px solid {colour};background:{colour}18;padding:.3em .8em"
    return {
        "text/html": f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{inside}</div>',
        "text/plain": "\n".join(part for part in (heading, body, example, footer) if part),
    }


def _show(bundle: dict[str, str]) -> None:
    from IPython import get_ipython
    from IPython.display import display

    if get_ipython():
        display(bundle, raw=True)
    else:
        print(bundle["text/plain"])
