"""Run every notebook from a bundle, blank and solved, on Colab's library versions.

    python tests/benchmarks/colab.py [ASSIGNMENT...] [--python PYTHON] [--pins FILE]

Moves every slider, and exits with 1 on any error, warning, failed check or changed library.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from colab_support import MOVE_SLIDERS, PINS, Colab, code_of, complaints, text_of
from support import ASSIGNMENTS, blank, run_course

from autograder.authoring.notebooks import worked_notebook


def faults_in(colab, name):
    for kind, notebook in ("blank", blank(name)), ("solved", worked_notebook(ASSIGNMENTS[name])):
        outputs = colab.run([*code_of(notebook), MOVE_SLIDERS])
        faults, said = complaints(outputs), [*map(text_of, outputs)]
        if kind == "solved":
            faults += [text for text in said if text.startswith(("✗", "◐", "○", "This cell waits"))]
        passed, moved = sum(text.startswith("✓") for text in said), said[-1].count("moved")
        print(f"{name}, {kind}: {passed} checks pass, {moved} sliders", *faults, sep="\n  ")
        yield from faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=list(ASSIGNMENTS))
    parser.add_argument("--python", default="3.13")
    parser.add_argument("--pins", default=PINS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        run_course("init", folder / "course", *arguments.assignments)
        run_course("bundle", "--course", folder / "course")
        (bundle,) = folder.glob("course/handouts/*.zip")
        colab = Colab(folder, bundle, arguments.python, arguments.pins)
        before = colab.installed()
        faults = [fault for name in arguments.assignments for fault in faults_in(colab, name)]
        after = colab.installed()
        print("added:", sorted(after - before), "replaced:", sorted(before - after))
        sys.exit(bool(faults or before - after))
