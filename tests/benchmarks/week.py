"""Time an instructor's commands on a made-up class: python tests/benchmarks/week.py [STUDENTS]"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from canvas_server import TOKEN, FakeCanvas

from autograder.classroom.demo import DOWNLOAD, GRADEBOOK, make_demo

WEEK = f"""import $ {DOWNLOAD}
grade $
report $
export $ --into {GRADEBOOK} --out grades.csv
feedback $"""
OTHERS = """grade $
similar $
term
roster
due $ 2027-03-01
extend $ exampleada_1001 --days 2
late $ exampleada_1001 --days 1
attempts $ exampleada_1001
score $ exampleada_1001 'Question 1' 1
settle $ --all
group $ exampleada_1001 samplebo_1002
credit $ samplebo_1002 samplebo_1002
drop samplebo_1002"""


def timed(folder, line):
    start = time.perf_counter()
    command = [sys.executable, "-m", "autograder", *shlex.split(line)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    seconds = time.perf_counter() - start
    said = done.stdout.partition("\n")[0]
    print(f"{seconds:6.1f} s  {line[:40]:42}{said[:80]}", flush=True)
    return seconds


def through_canvas(course, assignment):
    """A loopback server, which has what the zip had, and takes 10 ms over each request."""
    os.environ["CANVAS_TOKEN"] = TOKEN
    with closing(FakeCanvas(page_size=100, latency=0.01)) as canvas:
        for student in course.students(assignment):
            name, user = student.rsplit("_", 1)
            path = max(course.submitted(student, assignment).glob("*[fb]"))
            canvas.enrol(int(user), name)
            canvas.hand_in(int(user), 58999 + int(user), path.read_bytes(), name=path.name)
        timed(course.root, f"canvas fetch {assignment} {canvas.url}")
        timed(course.root, f"grade {assignment}")
        timed(course.root, f"canvas post {assignment} {canvas.url} --yes --provisional")


def main(size, scratch):
    course, assignment = make_demo(Path(scratch, "course"), size)
    total = sum(timed(course.root, line) for line in WEEK.replace("$", assignment).splitlines())
    print(f"{total:6.1f} s  the week, for {size} students\n")
    for line in OTHERS.replace("$", assignment).splitlines():
        timed(course.root, line)
    through_canvas(course, assignment)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 300, folder)
