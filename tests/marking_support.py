"""A class with written answers, and `course mark` running on it."""

import random
import subprocess
import sys
from contextlib import contextmanager

from support import hand_in, submission

A = "01_logistic"
WORDS = [
    "slope",
    "flat",
    "loss",
    "signal",
    "squared",
    "error",
    "steep",
    "gradient",
    "sure",
    "wrong",
    "about",
    "near",
    "barely",
    "moves",
]


def hand_in_class(course, size):
    """Each student's words are their own."""
    notebook, rng = submission(), random.Random(0)
    notebook.cells = [c for c in notebook.cells if "demo" not in c.metadata.get("tags", [])]
    for number in range(size):
        for cell in (cell for cell in notebook.cells if cell.id.startswith("question-")):
            cell.source = f"Number {number} says $z = -10$: " + " ".join(rng.choices(WORDS, k=40))
        hand_in(course, f"s{number:04}", notebook)


@contextmanager
def marking(course):
    command = [sys.executable, "-m", "autograder", "mark", A, "--no-browser"]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().split()[-1]
        finally:
            server.kill()


# How long the page takes from each Enter to the frame that shows the next answer.
STOPWATCH = """
window.waits = [];
addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const answer = document.getElementById("answer"), before = answer.dataset.id;
  const look = () => requestAnimationFrame(() => (
    answer.dataset.id && answer.dataset.id !== before ? waits.push(performance.now() - event.timeStamp) : look()));
  look();
}, true);
"""


def mark_next(page, keys):
    """Returns the number of the student whose answer was marked."""
    page.wait_for_selector("#answer[data-id]")
    text = page.inner_text("#answer")
    for key in (*keys, "Enter"):
        page.keyboard.press(key)
    return int(text.split()[1])
