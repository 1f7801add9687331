"""Predictions and explanations that stay folded until they are clicked. They need no kernel."""

import re

from autograder.errors import CourseError

REVEAL_TAG = "reveal"
OPTION = re.compile(r"^- \[([ x])\] ((?:(?!\n- |\n\n).)+?)\s::\s((?:(?!\n- |\n\n).)+)", re.M | re.S)
OPTIONS = re.compile(rf"(?:{OPTION.pattern}\n?)+", re.M | re.S)


def with_folded_options(text: str) -> str:
    """Each `- [ ] option :: reason` opens to its verdict and reason. `[x]` marks the right one."""
    return OPTIONS.sub(lambda options: _folded(OPTION.findall(options[0])), text)


def folded_explanation(text: str) -> str:
    return _details("<b>What it shows.</b> Open this when you have looked.", text)


def _folded(options: list[tuple[str, str, str]]) -> str:
    if [mark for mark, *_ in options].count("x") != 1:
        raise CourseError(
            f"Mark exactly one option with `[x]`, in the list with «{options[0][1]}»."
        )
    blocks = [
        _details(
            f"({letter}) {_inline(option)}",
            f"> **{'✓ Yes.' if mark == 'x' else '✗ No.'}** {' '.join(reason.split())}",
        )
        for letter, (mark, option, reason) in zip("abcdefgh", options)
    ]
    return "\n".join(blocks) + "\n"


def _inline(text: str) -> str:
    """Markdown is not read inside a summary."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", " ".join(text.split()))


def _details(summary: str, body: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"
