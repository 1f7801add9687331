"""Confirm that each habit earns full marks in a real kernel: python tests/grading/habits_in_a_kernel.py"""

import os
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from habits import HABITS, LIBRARY, LIBRARY_SOURCE
from nbclient import NotebookClient


def points_in_a_kernel(habit, folder):
    habit.write_files(folder)
    notebook = habit.notebook()
    NotebookClient(notebook, allow_errors=True).execute(cwd=str(folder))
    checks = (cell for cell in notebook.cells if cell.id.startswith("check-"))
    outputs = (output for cell in checks for output in cell.outputs)
    return sum(float(o.data["text/plain"]) for o in outputs if o.output_type == "execute_result")


def main(names):
    short = []
    with tempfile.TemporaryDirectory() as home:
        Path(home, f"{LIBRARY}.py").write_text(LIBRARY_SOURCE)
        os.environ["PYTHONPATH"] = home
        for name in names:
            points = points_in_a_kernel(HABITS[name], Path(tempfile.mkdtemp(dir=home)))
            print(f"{points:5g}  {name}", flush=True)
            short += [name] * (points != 19)
    sys.exit(f"Not full marks: {short}" if short else 0)


if __name__ == "__main__":
    main(sys.argv[1:] or HABITS)
