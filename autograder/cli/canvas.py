"""Commands that talk to Canvas."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.options import course_option, opened, say, warn
from autograder.errors import CourseError
from autograder.wording import counted, number

if TYPE_CHECKING:
    from autograder.lms.canvas.api import Canvas
    from autograder.lms.canvas.planning import Change, Plan

TOKEN_VARIABLE = "CANVAS_TOKEN"


@click.group()
def canvas() -> None:
    """Fetch work from Canvas, and post grades and feedback.

    URL is the assignment's address as the browser shows it, and is remembered. The access token is
    read from $CANVAS_TOKEN or asked for, and is never stored.
    """


@canvas.command()
@click.argument("assignment")
@click.argument("url", required=False)
@click.option("--force", is_flag=True, help="Take another URL, and its attempts over later ones.")
@course_option
def fetch(assignment: str, url: str | None, force: bool, root: Path) -> None:
    """Import every attempt with its time, and the names and groups."""
    from autograder.lms.canvas import fetching

    url, api = _connect(root, assignment, url, force)
    with closing(api), opened(root, assignment) as ledger:
        ledger.facts.canvas_url = url
        done = fetching.fetch(ledger, api, force)
    say(f"Fetched {ledger.facts.title!r} into {ledger.assignment}: {done.counts}.")
    warn(done.notes)


@canvas.command()
@click.argument("assignment")
@click.argument("url", required=False)
@click.option("--provisional", is_flag=True, help="Also send unmarked and flagged work.")
@click.option("--yes", is_flag=True, help="Do not ask before changing Canvas.")
@course_option
def post(assignment: str, url: str | None, provisional: bool, yes: bool, root: Path) -> None:
    """Send the grades and feedback pages, after showing what will change."""
    from autograder.lms.canvas import planning
    from autograder.lms.outgoing import gather
    from autograder.pages.feedback import write_feedback

    url, api = _connect(root, assignment, url, force=False)
    with closing(api):
        target, deducts = api.assignment(), api.deducts_for_lateness()
        with opened(root, assignment) as ledger:
            overview = ledger.graded_overview()
            points = planning.require_points(target, overview)
            write_feedback(ledger, overview)
            ready, held = gather(ledger, overview, provisional)

        def current_plan() -> "Plan":
            live = api.submissions("submission_comments")
            return planning.plan(ledger.facts, ready, live, points / overview.max_score, deducts)

        plan = current_plan()
        say(f"{target.name!r} at {url}, out of {number(points)}:")
        for change in plan.changes:
            say(f"  {change}")
        warn([*overview.warnings(), *held, *plan.warnings])
        say(f"{counted(len(plan.changes), 'student')} to update, {plan.unchanged} up to date.")
        if plan.changes and not yes:
            click.confirm("Change this in Canvas?", abort=True)
            if current_plan().changes != plan.changes:
                raise CourseError("Canvas has changed meanwhile. Nothing was sent. Run this again.")
        if plan.changes:
            _send(api, plan.changes, root, assignment, url)


def _send(api: "Canvas", changes: list["Change"], root: Path, assignment: str, url: str) -> None:
    from autograder.lms.canvas import posting

    done = []
    for change, failure in posting.post(api, changes):
        if failure:
            warn([f"{change.label}: {failure}"])
        else:
            done.append(change)
    if done:
        with opened(root, assignment) as ledger:
            ledger.facts.canvas_url = url
            ledger.facts.sent |= {change.student: change.grade for change in done if change.grade}
            ledger.commit([])
    say(f"Updated {counted(len(done), 'student')} in Canvas.")
    if len(done) < len(changes):
        raise CourseError(
            f"{counted(len(changes) - len(done), 'student')} may not be updated. Run this again: "
            "nothing is posted twice."
        )


def _connect(root: Path, assignment: str, url: str | None, force: bool) -> tuple[str, "Canvas"]:
    """The course is not locked while the token is asked for."""
    from autograder.lms.canvas.api import Canvas, plain_address

    with opened(root, assignment) as ledger:
        known = ledger.facts.canvas_url
    url = plain_address(url or known)
    if known not in ("", url) and not force:
        raise CourseError(
            f"{assignment} belongs to {known}. `course canvas fetch --force` takes another address."
        )
    token = os.environ.get(TOKEN_VARIABLE) or click.prompt(
        f"Access token for {url.split('/')[2]}", hide_input=True, err=True
    )
    return url, Canvas(url, token.strip())
