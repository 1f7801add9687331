"""The command that looks for copied work."""

import json
from pathlib import Path

import click

from autograder.cli.options import course_option, json_option, opened, say
from autograder.files import write_atomically
from autograder.wording import counted


@click.command()
@click.argument("assignment")
@json_option
@course_option
def similar(assignment: str, json_file: Path | None, root: Path) -> None:
    """List work that seems copied. No score changes."""
    from autograder.copying.evidence import summary_of
    from autograder.copying.findings import find_similar

    with opened(root, assignment) as ledger:
        if json_file:
            ledger.course.require_not_ours(json_file)
        findings = find_similar(ledger)
    say(
        f"Compared {counted(findings.compared, 'submission')}: "
        f"{counted(len(findings.groups), 'group')} alike, and {len(findings.published)} like the "
        "published solutions."
    )
    for group in findings.groups:
        say(f"  {', '.join(group.students)}: {group.summary}")
    for author, evidence in findings.published.items():
        say(f"  {', '.join(author.students)}: Has {summary_of(evidence)}.")
    if findings.groups or findings.published:
        say(f"This is no proof. `course report {ledger.assignment}` shows the work side by side.")
    if json_file:
        write_atomically(json_file, json.dumps(findings.as_json(), indent=2) + "\n")
