"""`course grade` against `nbgrader autograde`, in one run on the same submissions.

    python tests/benchmarks/grading.py [ASSIGNMENT...] [--students 300] [--sample 4] [--full 20]
    python tests/benchmarks/grading.py 01_logistic --scaling

nbgrader has its default configuration. It and `--full` grade a sample; their time for the class is
their start-up, measured on a run with nothing to do, plus the rest scaled up.
"""

import argparse
import json
import math
import os
import random
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import nbformat
import psutil

from autograder.authoring.assignment import find_assignments
from autograder.course import Course
from autograder.places import PACKAGED
from autograder.samples import filled_in, typical_answers

sys.path.insert(0, str(Path(__file__).parents[1]))
from answer_sets import slips_of

os.environ["COURSE_OFFLINE"] = "1"  # a copy of CIFAR-10 in COURSE_DATA is used all the same
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def timed(root, *words, watch=False):
    """Seconds, and the peak memory in GB of the command and its descendants."""
    start, peak = time.perf_counter(), 0
    with open(os.devnull, "w") as quiet:
        process = psutil.Popen([sys.executable, "-m", *words], cwd=root, stdout=quiet, stderr=quiet)
        while watch and process.poll() is None:
            try:
                peak = max(
                    peak, sum(p.memory_full_info().pss for p in [process, *process.children(True)])
                )
            except psutil.Error:
                continue
            time.sleep(2)
        assert process.wait() == 0, words
    return time.perf_counter() - start, peak / 2**30


def make_class(root, assignment, students):
    """Each submission differs in its answers, its comments and its written text."""
    timed(root.parent, "autograder", "init", root, assignment.id)
    course, rng = Course.open(root), random.Random(1)
    blank = nbformat.read(course.release(assignment.id) / f"{assignment.id}.ipynb", as_version=4)
    for name, exercise in assignment.exercises.items():  # most wrong answers are in no catalogue
        if slips := [slip for slip, _ in slips_of(name)]:
            mistakes = [*exercise.mistakes, *slips]
            assignment.exercises[name] = replace(
                exercise, mistakes=rng.sample(mistakes, len(mistakes))
            )
    for number in range(students):
        notebook = filled_in(
            blank, assignment, typical_answers(assignment, rng, 0.85), f"Answer {number}"
        )
        for cell in notebook.cells:
            cell.source += f"\n# by student {number}" * cell.id.startswith("answer-")
        folder = course.submitted(f"s{number:04}", assignment.id)
        folder.mkdir(parents=True)
        (folder / f"{assignment.id}.ipynb").write_text(json.dumps(notebook))


def first(root, count, name):
    copy = shutil.copytree(root, root.with_name(name))
    for folder in sorted((copy / "submitted").iterdir())[count:]:
        shutil.rmtree(folder)
    return copy


def scores(root, name):
    with Course.open(root).gradebook() as gradebook:
        return {
            s.student_id: round(s.code_score, 6)
            for s in gradebook.find_assignment(name).submissions
        }


def scaled(root, factor, *words):
    seconds, start_up = timed(root, *words)[0], timed(root, *words)[0]
    return start_up + (seconds - start_up) * factor


def compare(folder, assignment, options):
    root, name = folder / "ours", assignment.id
    make_class(root, assignment, options.students)
    theirs, full = first(root, options.sample, "theirs"), first(root, options.full, "full")
    (theirs / "nbgrader_config.py").unlink()

    ours = timed(root, "autograder", "grade", name)[0]
    slow = scaled(theirs, options.students / options.sample, "nbgrader", "autograde", name)
    every_cell = scaled(
        full, options.students / options.full, "autograder", "grade", name, "--full"
    )
    everyone = scores(root, name).items()
    agree = scores(theirs, name).items() <= everyone and scores(full, name).items() <= everyone
    print(
        f"| {name} | {slow:.0f} s | {ours:.1f} s | {slow / ours:.0f}x | {every_cell:.0f} s | "
        f"{slow / every_cell:.1f}x | {'equal' if agree else 'DIFFERENT'} |",
        flush=True,
    )
    return slow / ours


def scaling(folder, assignment, options):
    make_class(folder / "large", assignment, 10 * options.students)
    small = first(folder / "large", options.students, "small")
    for root in (small, folder / "large"):
        seconds, memory = timed(root, "autograder", "grade", assignment.id, watch=True)
        again = timed(root, "autograder", "grade", assignment.id)[0]
        print(
            f"{root.name}: {seconds:.1f} s, peak {memory:.2f} GB; with nothing changed {again:.1f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*")
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--sample", type=int, default=4, help="how many nbgrader grades")
    parser.add_argument("--full", type=int, default=20, help="how many --full grades")
    parser.add_argument("--scaling", action="store_true", help="compare with ten times the class")
    arguments, ratios = parser.parse_args(), []
    if not arguments.scaling:
        print("| Assignment | nbgrader | default | ratio | --full | ratio | scores |")
    for chosen in find_assignments(PACKAGED / "solutions", tuple(arguments.assignments)):
        with tempfile.TemporaryDirectory() as scratch:
            ratios.append(
                (scaling if arguments.scaling else compare)(Path(scratch), chosen, arguments)
            )
    if not arguments.scaling:
        print(f"Geometric mean: {math.prod(ratios) ** (1 / len(ratios)):.0f}x")
