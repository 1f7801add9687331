"""JupyterLab, set up for a learner's second sitting. Start it with `python -m lecture_lib.lab`."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from lecture_lib.messages import WIDGET

PRIVATE = ".course"  # beside the notebooks
NBGRADER_SERVERS = ("formgrader", "validate_assignment", "assignment_list", "course_list")


def environment(folder: Path) -> dict[str, str]:
    """The variables that make JupyterLab and its kernels read the settings written here."""
    settings = folder.resolve() / PRIVATE / "jupyter"
    files = {
        "jupyter_server_config.py": "from lecture_lib.lab import configure\n\nconfigure(c)\n",
        "labconfig/page_config.json": json.dumps(
            {"disabledExtensions": {"@jupyter/nbgrader": True}}
        ),
        "startup.py": "__import__('lecture_lib')  # so that a new kernel can explain a NameError\n",
    }
    for name, text in files.items():
        (settings / name).parent.mkdir(parents=True, exist_ok=True)
        (settings / name).write_text(text, encoding="utf-8")
    paths = filter(None, [str(settings), os.environ.get("JUPYTER_CONFIG_PATH")])
    return {
        "JUPYTER_CONFIG_PATH": os.pathsep.join(paths),
        "PYTHONSTARTUP": str(settings / "startup.py"),
    }


def configure(config: Any) -> None:
    config.FileContentsManager.pre_save_hook = _without_live_widgets
    off = {f"nbgrader.server_extensions.{name}": False for name in NBGRADER_SERVERS}
    config.ServerApp.jpserver_extensions.update(off)


def _without_live_widgets(model: dict[str, Any], **_: Any) -> None:
    """A saved widget reopens as an error. Ours each have a still picture or text beside them."""
    cells = model["content"].get("cells", []) if model.get("type") == "notebook" else []
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        output.get("data", {}).pop(WIDGET, None)


def start(options: list[str]) -> None:
    """In place of this process, so that Ctrl+C is JupyterLab's to answer."""
    command = [sys.executable, "-m", "jupyterlab", *options]
    if os.name == "nt":  # where `execv` would hand the terminal back at once
        server = subprocess.Popen(command)
        while True:
            with suppress(KeyboardInterrupt):
                sys.exit(server.wait())
    os.execv(sys.executable, command)


if __name__ == "__main__":
    os.environ |= environment(Path())
    start(sys.argv[1:])
