"""An ordinary nbgrader assignment, in which every cell runs: python tests/benchmarks/plain.py

It has five exercises with assert cells, and is timed without figures and with one under each.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import nbformat
from grading import first, scaled, scores, timed
from nbformat import v4

sys.path.insert(0, str(Path(__file__).parents[1] / "grading"))
from test_plain_nbgrader import HIDDEN, marked, notebook

STUDENTS, SAMPLE = 300, 10
BODIES = {
    "centre": "x - x.mean()",
    "spread": "np.sqrt(np.mean((x - x.mean()) ** 2))",
    "sigmoid": "1 / (1 + np.exp(-x))",
    "hinge": "np.maximum(0, 1 - x)",
    "softmax": "np.exp(x) / np.exp(x).sum()",
}
FIGURE = "plt.plot(grid, {0}(grid) + 0 * grid)\nplt.title('{0}')\nplt.show()"


def source(figures):
    imports = "import numpy as np\n" + "import matplotlib.pyplot as plt\n" * figures
    cells = [v4.new_code_cell(imports + "grid = np.linspace(-3, 3, 200)")]
    for name, body in BODIES.items():
        test = f"x = np.arange({{}})\nassert np.allclose({name}(x), {body})"
        answer = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"
        cells += [v4.new_markdown_cell(f"Write `{name}`."), marked(name, answer, solution=True)]
        cells.append(marked(f"{name}_test", test.format(3.0) + HIDDEN.format(test.format(7.0)), 2))
        cells += [v4.new_code_cell(FIGURE.format(name))] * figures
    return notebook(*cells)


def make_class(root, figures):
    (root / "source" / "ps").mkdir(parents=True)
    (root / "nbgrader_config.py").write_text("c = get_config()")
    nbformat.write(source(figures), root / "source" / "ps" / "ps.ipynb")
    timed(root, "nbgrader", "generate_assignment", "ps")
    rng = random.Random(1)
    for number in range(STUDENTS):
        work = nbformat.read(root / "release" / "ps" / "ps.ipynb", as_version=4)
        for cell in (cell for cell in work.cells if cell.id in BODIES):
            slip = " + 1" * (rng.random() < 0.15)
            cell.source = (
                f"def {cell.id}(x):  # student {number}\n    return {BODIES[cell.id]}{slip}"
            )
        (folder := root / "submitted" / f"s{number:04}" / "ps").mkdir(parents=True)
        (folder / "ps.ipynb").write_text(json.dumps(work))


if __name__ == "__main__":
    for figures in (False, True):
        with tempfile.TemporaryDirectory() as scratch:
            make_class(root := Path(scratch, "ours"), figures)
            theirs = first(root, SAMPLE, "theirs")
            ours = timed(root, "autograder", "grade", "ps")[0]
            slow = scaled(theirs, STUDENTS / SAMPLE, "nbgrader", "autograde", "ps")
            agree = scores(theirs, "ps").items() <= scores(root, "ps").items()
            print(
                f"| {5 * figures} figures | {slow:.0f} s | {ours:.1f} s | {slow / ours:.1f}x | "
                f"{'equal' if agree else 'DIFFERENT'} |"
            )
