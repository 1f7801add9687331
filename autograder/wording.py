"""Numbers, lists and names as they stand in messages, pages and ids."""

import re
import unicodedata
from collections.abc import Sequence


def number(value: float) -> str:
    """At most two decimals, and never an exponent."""
    return f"{value:.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], shown: int = 8) -> str:
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def slug(text: str) -> str:
    """Lower-case words without accents, joined by dashes."""
    letters = [c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)]
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", "".join(letters)).casefold())
    return "-".join(words)
