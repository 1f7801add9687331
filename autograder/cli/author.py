"""Commands for making a course and its assignments."""

from pathlib import Path

import click

from autograder.cli.options import course_option
from autograder.errors import CourseError


@click.command()
@click.argument("assignments", nargs=-1)
@click.option("--check", is_flag=True, help="Change nothing; fail if anything is out of date.")
@course_option
def build(assignments: tuple[str, ...], check: bool, root: Path) -> None:
    """Make the notebooks and checks from solutions/."""
    from autograder.authoring.build import build_checkout

    stale = build_checkout(root, assignments, write=not check)
    if check and stale:
        raise CourseError("Run `course build`. Out of date: " + ", ".join(map(str, stale)))
    click.echo("\n".join(f"Wrote {path}" for path in stale) or "Everything is up to date.")


@click.command()
@click.argument("assignments", nargs=-1)
@click.option("--seeds", default=20, show_default=True, help="How many hidden seeds to try.")
@click.option("--exercise", "only", multiple=True, help="Only this exercise.")
@course_option
def audit(assignments: tuple[str, ...], seeds: int, only: tuple[str, ...], root: Path) -> None:
    """Test the rubrics on their right and wrong answers."""
    from autograder.authoring.assignment import find_assignments
    from autograder.authoring.audit import audit as audit_exercise

    failures = 0
    for assignment in find_assignments(root / "solutions", assignments):
        for name, exercise in assignment.exercises.items():
            if not only or name in only:
                problems = audit_exercise(assignment, name, seeds)
                failures += len(problems)
                tried = f"{len(exercise.right) + 1} right, {len(exercise.mistakes)} wrong"
                click.echo("\n".join(problems) or f"{name}: sound ({tried})")
    if failures:
        raise CourseError(f"Problems found: {failures}.")


COMMANDS = [build, audit]
