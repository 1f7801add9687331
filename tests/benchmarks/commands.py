"""Time the commands that `week.py` and `grading.py` do not: python tests/benchmarks/commands.py"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from autograder.study.workspace import fill_workspace, packaged_notebooks, write_worked_solution

IMPORT = """import numpy, matplotlib.pyplot, time
start = time.perf_counter()
import lecture_lib, lecture_lib.plots, lecture_lib.images
print(f"{time.perf_counter() - start:6.2f} s  import lecture_lib, after NumPy and Matplotlib")"""


def timed(folder, words, note=""):
    start = time.perf_counter()
    command = [sys.executable, "-m", "autograder", *words.split()]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    print(f"{time.perf_counter() - start:6.2f} s  course {words[:40]} {note}", flush=True)


if __name__ == "__main__":
    subprocess.run([sys.executable, "-c", IMPORT], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        timed(folder, "--help")
        fill_workspace(folder / "work")
        timed(folder, "status", "(nothing started)")
        timed(folder, "solution 01_logistic")
        timed(folder, "check work/worked/01_logistic.ipynb")
        for number in range(10):
            shutil.copy(folder / "work/worked/01_logistic.ipynb", folder / f"{number}.ipynb")
        timed(folder, "check " + " ".join(f"{number}.ipynb" for number in range(10)), "(ten)")
        for notebook in packaged_notebooks():
            write_worked_solution(notebook.stem, folder / "work")
        timed(folder, "status work/worked", "(all solved, the first time)")
        timed(folder, "status work/worked", "(nothing changed)")
        path = folder / "work/worked/04_hinge_svm.ipynb"
        for old, new, what in (("The ", "A ", "text"), ("import numpy", "import  numpy", "code")):
            notebook = nbformat.read(path, as_version=4)
            for cell in notebook.cells:
                if (cell.cell_type == "code") == (what == "code"):
                    cell.source = cell.source.replace(old, new)
            nbformat.write(notebook, path)
            timed(folder, "status work/worked", f"(one notebook's {what} changed)")
        timed(folder, "lab work --version", "(up to JupyterLab's own start)")
        timed(folder, "update")
        timed(folder, "init one 01_logistic")
        timed(folder, "init all")
        timed(folder, "demo")
        for words in ("build", "bundle", "gradescope 01_logistic", "audit 01_logistic"):
            timed(folder / "all", words)
