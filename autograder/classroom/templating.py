"""The templates of pages, instructions and scripts. In a page, every value is escaped."""

import shlex
from typing import Any

import jinja2
from markupsafe import Markup

from lecture_lib.messages import inline_html


def number(value: float) -> str:
    """At most two decimals, and never an exponent."""
    return f"{value:.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


_environment = jinja2.Environment(
    loader=jinja2.PackageLoader("autograder.classroom"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_environment.filters.update(
    number=number, counted=counted, shell=shlex.quote, prose=lambda text: Markup(inline_html(text))
)


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)
