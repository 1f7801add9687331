"""The report's section on work that seems copied."""

from collections.abc import Callable

from markupsafe import Markup

from autograder.copying.findings import find_similar
from autograder.pages.templating import render
from autograder.records.ledger import Ledger


def similar_section(ledger: Ledger, link: Callable[[str], str]) -> Markup:
    """A whole `<section>` with its styles. `link` gives the URL of a student's work."""
    findings, people = find_similar(ledger), ledger.roster.people
    return Markup(render("similar.html", findings=findings, people=people, link=link))
