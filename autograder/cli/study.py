"""Commands for a learner."""

import os
import sys
from pathlib import Path

import click

from autograder.cli.options import EXISTING, FOLDER, json_option, printable, say
from autograder.errors import CourseError

WORK = "work"
LAB_FLAGS = ("--no-browser", "--allow-root", "--debug", "--collaborative", "--custom-css", "-y")
SIGNS = {
    "passed": "ok",
    "partial": "partly",
    "failed": "wrong",
    "unattempted": "to do",
    "timeout": "too slow",
}


@click.command(context_settings={"ignore_unknown_options": True}, options_metavar="")
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[DIR] [JUPYTERLAB OPTIONS]")
def lab(words: tuple[str, ...]) -> None:
    """Open the course in JupyterLab. Your notebooks are kept in DIR (default: work)."""
    from autograder.study.workspace import START_PAGE
    from lecture_lib.lab import start

    options, folder = list(words), Path(WORK)
    for position, (before, word) in enumerate(zip(("=", *words), words)):
        is_value = before.startswith("-") and "=" not in before and before not in LAB_FLAGS
        if not (word.startswith("-") or is_value):
            folder = Path(options.pop(position))
            break
    _prepare(folder)
    ours = [
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{START_PAGE}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        options.append("--allow-root")
    start([*ours, *options])


def _prepare(folder: Path) -> None:
    from autograder.study import editions, progress, workspace
    from lecture_lib.lab import environment
    from lecture_lib.written import MARKER

    workspace.fill_workspace(folder)
    if old := editions.outdated(folder):
        click.echo(f"There is a new edition of {', '.join(path.stem for path in old)}.")
        if not sys.stdin.isatty():
            click.echo("`course update` carries your answers into it, and keeps the old files.")
        elif click.confirm("Carry your answers into it? The old files are kept.", default=True):
            _carry_over(old)
    progress.refresh_start_page(folder)
    os.environ |= environment(folder) | {MARKER: "autograder.study.self_marking:show"}


def _carry_over(paths: list[Path]) -> None:
    from autograder.study.editions import carry_over

    for path in paths:
        say(f"Updated {path}. The old one is {carry_over(path)}.")


@click.command()
@click.argument("folder", type=FOLDER, required=False, metavar="[DIR]")
def update(folder: Path | None) -> None:
    """Carry your answers into the new edition of each notebook. Close them in JupyterLab first."""
    from autograder.study.editions import outdated

    _carry_over(old := outdated(_work_folder(folder)))
    if not old:
        click.echo("No notebook is of an earlier edition.")


@click.command()
@click.argument("notebooks", nargs=-1, required=True, type=EXISTING)
@json_option
def check(notebooks: tuple[Path, ...], json_file: Path | None) -> None:
    """Grade your own notebooks with the full tests. Exits with 0 only on full automatic marks."""
    from autograder.grading.submission import release_launcher
    from autograder.results import write_json
    from autograder.study.own_work import assignment_of, grade_own

    assignments = {assignment_of(path) for path in notebooks} - {""} if json_file else set()
    if len(assignments) > 1 or (json_file and len({p.stem for p in notebooks}) < len(notebooks)):
        raise CourseError("--json takes notebooks of one assignment, each with a name of its own.")
    works = [grade_own(path) for path in notebooks]
    release_launcher()
    for path, work in zip(notebooks, works):
        result = work.result
        score = (
            "not graded"
            if result.score is None
            else f"{result.score:g} of {result.max_score:g} automatic points"
        )
        say(f"{path}: {score}")
        for name, exercise in result.exercises.items():
            points = f"{exercise.score:g}/{exercise.max_score:g}"
            message = "" if exercise.status == "unattempted" else exercise.message
            row = f"  {SIGNS[exercise.status]:9}{points:7} {name}  {message}"
            say(printable(row).rstrip())
            for line in exercise.details:
                say(f"{'':15}{line}")
        for note in result.notes:
            say(f"  Note: {note}")
    if json_file:
        results = {path.stem: work.result for path, work in zip(notebooks, works)}
        write_json(json_file, "".join(assignments), results)
    sys.exit(0 if all(work.result.score == work.result.max_score for work in works) else 1)


@click.command()
@click.argument("folder", type=FOLDER, required=False, metavar="[DIR]")
def status(folder: Path | None) -> None:
    """Show your progress over all assignments."""
    from autograder.study.progress import progress_in
    from autograder.study.workspace import packaged_notebooks

    folder = _work_folder(folder)
    if not any((folder / notebook.name).exists() for notebook in packaged_notebooks()):
        raise CourseError(f"There are no assignments in {folder}. `course lab` puts them there.")
    for each in progress_in(folder):
        graded, said = each.graded, each.graded.failure or "not started"
        if graded.started:
            said = f"{graded.score:g} of {graded.max_score:g} automatic points, {each.on_questions}"
            said += f"; next: {each.to_do[0]}" if each.to_do else ""
        say(f"{each.packaged.stem:26}{said}")


@click.command()
@click.argument("assignment")
@click.argument("folder", type=FOLDER, required=False, metavar="[DIR]")
def solution(assignment: str, folder: Path | None) -> None:
    """Put an assignment's worked solution beside your notebooks."""
    from autograder.study import workspace

    click.echo(f"Open {workspace.write_worked_solution(assignment, _work_folder(folder))}")


def _work_folder(given: Path | None) -> Path:
    return given or (Path(WORK) if Path(WORK).is_dir() else Path())
