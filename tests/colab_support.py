"""A stand-in for Colab: its libraries without this package, and a bundle opened by its README."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

PINS = Path(__file__).with_name("colab.txt")
# What google.colab does to a kernel, as far as it concerns us.
START = """
import importlib.util, sys, types
assert not importlib.util.find_spec("autograder")
sys.modules["google.colab"] = types.ModuleType("google.colab")
get_ipython().set_custom_exc((ImportError,), lambda *_, **__: print("Colab's own advice"))
"""
MOVE_SLIDERS = """
import sys, ipywidgets
sys.last_value = None
for box in list(ipywidgets.Widget.widgets.values()):
    if isinstance(box, ipywidgets.VBox):
        *controls, _, image, _ = box.children
        pictures = {bytes(image.value)}
        for control in controls:
            for index in (0, len(control.options) - 1, control.index):
                control.set_state({"index": index})
                pictures.add(bytes(image.value))
        assert sys.last_value is None, repr(sys.last_value)  # a slider catches its errors
        assert len(pictures) > 1, controls
        print("moved")
"""


class Colab:
    def __init__(self, folder, bundle, python=sys.executable, pins=PINS):
        self.folder = folder
        self.python, self.content = folder / "venv" / "bin" / "python", folder / "content"
        self._uv("venv", "--python", python, folder / "venv")
        self._uv("pip", "install", "-q", "--python", self.python, "-r", Path(pins).resolve())
        self.content.mkdir()
        shutil.copy(bundle, self.content)
        readme = zipfile.Path(bundle, f"{bundle.stem}/README.md").read_text(encoding="utf-8")
        steps = re.search(r"(?s)## On Google Colab.*?```\n(.*?)```", readme)[1]
        self.steps = steps.replace("/content", str(self.content))

    def _uv(self, *args):
        """Run outside the project, whose settings leave packages out."""
        return subprocess.check_output(["uv", *args], cwd=self.folder, text=True)

    def installed(self):
        return set(self._uv("pip", "freeze", "--python", self.python).split())

    def run(self, sources):
        """Each cell's outputs, from a new kernel in which the README's cell has been run."""
        notebook = new_notebook(cells=[*map(new_code_cell, [START, self.steps, *sources])])
        manager = AsyncKernelManager()
        manager.kernel_spec.argv[0] = str(self.python)
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        environment |= {"PYDEVD_DISABLE_FILE_VALIDATION": "1"}
        environment |= {"COURSE_OFFLINE": "1", "IPYTHONDIR": str(self.content / ".ipython")}
        client = NotebookClient(notebook, manager, timeout=600, allow_errors=True)
        client.execute(cwd=self.content, env=environment, cleanup_kc=True)
        start, steps, *outputs = (cell.outputs for cell in notebook.cells)
        assert not start and not re.search("(?i)error", text_of(steps)), text_of(start + steps)
        return outputs


def code_of(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def text_of(outputs):
    return "\n".join(
        output.get("text") or output.get("evalue") or output.get("data", {}).get("text/plain", "")
        for output in outputs
    )


def complaints(outputs):
    """Errors and warnings, among the outputs of many cells."""
    every = (output for cell in outputs for output in cell)
    return [text_of([o]) for o in every if o.output_type == "error" or o.get("name") == "stderr"]
