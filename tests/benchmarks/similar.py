"""Time `course similar` on a model-written class: python tests/benchmarks/similar.py [STUDENTS]"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "copying")]


def timed(label, root):
    command = [sys.executable, "-m", "autograder", "similar", "01_logistic", "--json", "out.json"]
    start = os.times()
    subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)
    _, _, user, system, wall = (after - before for after, before in zip(os.times(), start))
    print(f"{label}: {wall:.1f} s wall, {user + system:.1f} s CPU", flush=True)


def main(size):
    from played_class import enrol
    from support import init_short_course

    from autograder.course import Course

    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "course")
        init_short_course(root)
        pairs, borrowers = enrol(Course.open(root), size)
        timed("First run, which also files the work", root)
        timed("Second run", root)
        found = json.loads((root / "out.json").read_text())
    named = {*found["published"], *(s for group in found["groups"] for s in group["students"])}
    copiers = {*borrowers, *(copier for _, copier in pairs)}
    honest = named - copiers - {source for source, _ in pairs}
    print(f"{len(named & copiers)} of {len(copiers)} copies found, {len(honest)} honest named")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3000)
