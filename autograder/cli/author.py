"""Commands for making a course and its assignments."""

from pathlib import Path

import click

from autograder.cli.options import FOLDER, course_option
from autograder.course import Course
from autograder.errors import CourseError


@click.command()
@click.argument("folder", type=FOLDER)
@click.argument("assignments", nargs=-1)
def init(folder: Path, assignments: tuple[str, ...]) -> None:
    """Make an nbgrader course, with all assignments or those named.

    Safe to run again: it adds what is missing and keeps your edits, seed and grades.
    """
    from autograder.classroom.building import init_course

    course = init_course(folder, assignments)
    _build_course(course, assignments, check=False)
    click.echo(
        f"The course is ready in {folder}. Go there, and `course bundle` makes the students' zip."
    )


@click.command()
@click.argument("assignments", nargs=-1)
@click.option("--check", is_flag=True, help="Change nothing; fail if anything is out of date.")
@course_option
def build(assignments: tuple[str, ...], check: bool, root: Path) -> None:
    """Make the notebooks and checks from solutions/."""
    from autograder.authoring.build import build_checkout

    if (root / "lecture_lib").is_dir() and (root / "solutions").is_dir():
        _report([str(path) for path in build_checkout(root, assignments, write=not check)], check)
    else:
        _build_course(Course.open(root), assignments, check)


def _build_course(course: Course, assignments: tuple[str, ...], check: bool) -> None:
    from autograder.classroom.building import build_course

    outdated, edited = build_course(course, assignments, write=not check, say=click.echo)
    for name in edited:
        click.echo(
            f"Kept your edited source/{name}/{name}.ipynb. To make it again from "
            f"solutions/{name}.py, move it away and build."
        )
    _report(outdated, check)


def _report(outdated: list[str], check: bool) -> None:
    if check and outdated:
        raise CourseError("Run `course build`. Out of date: " + ", ".join(outdated))
    click.echo("\n".join(f"Built {name}" for name in outdated) or "Everything is up to date.")


@click.command()
@click.argument("assignments", nargs=-1)
@click.option("--seeds", default=20, show_default=True, help="How many hidden seeds to try.")
@click.option("--exercise", "only", multiple=True, help="Only this exercise.")
@course_option
def audit(assignments: tuple[str, ...], seeds: int, only: tuple[str, ...], root: Path) -> None:
    """Test the rubrics on their right and wrong answers, and run the notebooks."""
    from autograder.authoring.assignment import find_assignments
    from autograder.authoring.audit import audit as audit_exercise
    from autograder.authoring.audit import notebook_problems
    from autograder.authoring.build import naming_missing_files
    from autograder.authoring.rehearsal import rehearse

    failures = 0
    for assignment in find_assignments(root / "solutions", assignments):
        for problem in () if only else notebook_problems(assignment):
            failures += 1
            click.echo(problem)
        for name, exercise in assignment.exercises.items():
            if not only or name in only:
                with naming_missing_files(assignment), assignment.surroundings.entered():
                    problems = audit_exercise(assignment, name, seeds)
                failures += len(problems)
                tried = f"{len(exercise.right) + 1} right, {len(exercise.mistakes)} wrong"
                click.echo("\n".join(problems) or f"{name}: sound ({tried})")
        if not (only or failures):
            rehearse(assignment)
            click.echo(f"{assignment.id} runs, solved and blank.")
    if failures:
        raise CourseError(f"Problems found: {failures}.")
