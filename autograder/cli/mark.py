"""`course mark`, and sharing the marking out."""

from pathlib import Path

import click

from autograder.cli.options import EXISTING, FILE, course_option, opened, say, warn
from autograder.course import Course
from autograder.wording import counted, slug


@click.command()
@click.argument("assignment")
@click.option("--port", type=click.IntRange(0, 65535), help="Default: the last one, or a free one.")
@click.option("--no-browser", is_flag=True, help="Only show the address.")
@click.option("--share", metavar="NAME", help="Write a page of answers for this marker instead.")
@click.option("--count", type=click.IntRange(min=1), help="For --share: answers to each question.")
@click.option("--question", metavar="TASK", help="For --share: only this question.")
@click.option("--out", type=FILE, help="For --share. Default: in shares/.")
@click.option("--take", type=EXISTING, help="Take in the marks that a marker sent back.")
@click.option("--recall", metavar="NAME", help="Give up on a share, and free its answers.")
@course_option
def mark(
    assignment: str,
    port: int | None,
    no_browser: bool,
    share: str | None,
    count: int | None,
    question: str | None,
    out: Path | None,
    take: Path | None,
    recall: str | None,
    root: Path,
) -> None:
    """Mark one question at a time across the class, in the browser."""
    if sum(map(bool, (share, take, recall))) > 1 or (not share and (count or question or out)):
        raise click.UsageError(
            "Give one of --share, --take and --recall. --count, --question and --out go with --share."
        )
    if not (share or take or recall):
        return _serve(Course.open(root), assignment, port, no_browser)
    from autograder.marking import shares

    with opened(root, assignment) as ledger:
        if share:
            out = out or root / "shares" / f"{ledger.assignment}-{slug(share)}.html"
            ledger.course.require_not_ours(out)
            answers = counted(shares.write_share(ledger, share, out, count, question), "answer")
            say(f"Wrote {out} with {answers} and the model answers. Send it to {share}.")
        elif take:
            taken = shares.take_back(ledger, take)
            say(
                f"Took in {counted(taken.marked, 'mark')}. Still with that marker: {taken.still_out}."
            )
            if passed := taken.marked_by_others:
                warn([f"Passed over {counted(passed, 'answer')} recalled or marked by others."])
        elif recall:
            shares.recall(ledger, recall)
            say(f"The answers that {recall} had are free again.")


def _serve(course: Course, assignment: str, port: int | None, no_browser: bool) -> None:
    import webbrowser

    from autograder.marking.server import serve

    def announce(url: str, is_ours: bool) -> None:
        say(f"Mark at {url}")
        say("Other markers can open it too. Ctrl+C ends." if is_ours else "It is open already.")
        if not no_browser:
            webbrowser.open(url)

    serve(course, course.require(assignment), port, announce)
