"""Time an instructor's week on a made-up class: python tests/benchmarks/week.py [STUDENTS]"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autograder.classroom.demo import DOWNLOAD, GRADEBOOK, make_demo


def timed(folder, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "autograder", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    seconds = time.perf_counter() - start
    said = done.stdout.splitlines()[0]
    print(f"{arguments[0]:9}{seconds:6.1f} s  {said}")
    return seconds


def main(size):
    with tempfile.TemporaryDirectory() as scratch:
        course, assignment = make_demo(Path(scratch, "course"), size)
        steps = [
            ("import", assignment, DOWNLOAD),
            ("grade", assignment),
            ("feedback", assignment),
            ("report", assignment),
            ("export", assignment, "--into", GRADEBOOK, "--out", "grades.csv"),
        ]
        total = sum(timed(course.root, *step) for step in steps)
        print(f"{'week':9}{total:6.1f} s for {size} students\n")
        timed(scratch, "demo")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
