"""Run one assignment in a real kernel, and save what it shows for reading.

    python tests/benchmarks/run_notebook.py 01_logistic OUT [--blank]

Writes OUT/outputs.txt and each figure, and prints the run's time and memory, its slowest cells,
and the slowest check and slider.
"""

import argparse
import base64
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from autograder.authoring.assignment import find_assignments
from autograder.authoring.notebooks import student_notebook, worked_notebook

SOLUTIONS = Path(__file__).parents[2] / "solutions"
MEASURE = """
import resource, time, ipywidgets
usage = resource.getrusage(resource.RUSAGE_SELF)
print(f"kernel CPU {usage.ru_utime + usage.ru_stime:.1f} s, peak memory {usage.ru_maxrss / 1e6:.2f} GB")
for control in list(ipywidgets.widgets.widget._instances.values()):
    if isinstance(control, ipywidgets.SelectionSlider):
        times, first = [], control.index
        for index in [i for i in range(len(control.options)) if i != first]:
            start = time.perf_counter(), time.thread_time()
            control.index = index
            times.append((time.perf_counter() - start[0], time.thread_time() - start[1]))
        control.index = first
        wall, cpu = zip(*times)
        print(f"slider {control.description}: median {sorted(wall)[len(wall) // 2]:.3f} s, "
              f"slowest {max(wall):.3f} s (CPU {max(cpu):.3f} s)")
"""


def run(assignment_id, out, blank=False):
    (assignment,) = find_assignments(SOLUTIONS, (assignment_id,))
    notebook = (student_notebook if blank else worked_notebook)(assignment)
    notebook.cells.append(nbformat.v4.new_code_cell(MEASURE))
    out.mkdir(parents=True, exist_ok=True)
    for old in out.glob("cell*.png"):
        old.unlink()
    clock = {}
    NotebookClient(
        notebook,
        timeout=600,
        allow_errors=True,
        resources={"metadata": {"path": str(out)}},
        on_cell_execute=lambda cell_index, **_: clock.update({cell_index: time.perf_counter()}),
        on_cell_executed=lambda cell_index, **_: clock.update(
            {cell_index: time.perf_counter() - clock[cell_index]}
        ),
    ).execute()
    measured = notebook.cells.pop()
    del clock[len(notebook.cells)]
    lines = []
    for index, cell in enumerate(notebook.cells):
        for number, output in enumerate(cell.get("outputs", [])):
            if "image/png" in output.get("data", {}):
                text = f"cell{index:03}_{number}.png"
                (out / text).write_bytes(base64.b64decode(output.data["image/png"]))
            elif output.output_type == "error":
                text = "ERROR " + "\n".join(output.traceback)
            else:
                text = output.get("text") or output.data.get("text/plain", "")
            lines.append(f"[{index}]{' STDERR' * (output.get('name') == 'stderr')} {text.rstrip()}")
    (out / "outputs.txt").write_text("\n".join(lines) + "\n")
    checks = [s for i, s in clock.items() if notebook.cells[i].source.startswith("check(")]
    slowest = sorted(clock, key=clock.get)[:-4:-1]
    print(f"{assignment_id}: cells {sum(clock.values()):.1f} s, slowest check {max(checks):.3f} s")
    print("slowest cells:", ", ".join(f"[{index}] {clock[index]:.1f} s" for index in slowest))
    print("errors or stderr:", sum("] ERROR" in line or "] STDERR" in line for line in lines))
    print("".join(output.get("text", str(output.get("evalue", ""))) for output in measured.outputs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment")
    parser.add_argument("out", type=Path)
    parser.add_argument("--blank", action="store_true", help="run the student's untouched copy")
    arguments = parser.parse_args()
    run(arguments.assignment, arguments.out, arguments.blank)
