"""The templates of pages, instructions and scripts. In a page, every value is escaped."""

import shlex
from typing import Any

import jinja2
from markupsafe import Markup

from autograder.wording import counted, number
from lecture_lib.messages import inline_html, place_html

_environment = jinja2.Environment(
    loader=jinja2.PackageLoader("autograder.pages"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_environment.filters.update(
    number=number,
    counted=counted,
    shell=shlex.quote,
    prose=lambda text: Markup(inline_html(text)),
    marked=lambda place: Markup(place_html(place)),
)


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)
