"""From the instructor's notebook to the student's, by nbgrader's own steps and in memory."""

import logging
import re
import textwrap
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions, SaveCells
from traitlets.config import Config

from autograder.authoring.answer_cells import STARTER, starter_code

Whole = dict[str, tuple[str, str]]  # by grade id: source and checksum before the tests are hidden
CODE_STUB = re.compile(r"^# YOUR CODE HERE\nraise NotImplementedError\(\)$", re.MULTILINE)


def release(notebook: NotebookNode, config: Config, folder: str = ".") -> tuple[str, Whole]:
    """The text of the student's notebook. `folder` is the one that holds the instructor's."""
    whole: Whole = {}

    def keep_whole(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        # It was taken over the answers, so a student could try guesses against it.
        notebook.metadata.get("course", {}).pop("digest", None)
        for cell in notebook.cells:
            if (roles := cell.metadata.get("nbgrader", {})).get("checksum"):
                whole[roles["grade_id"]] = cell.source, roles["checksum"]
        return notebook, resources

    def hand_out_starters(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        stub = ClearSolutions(parent=generator).code_stub[resources["language"]]
        for cell in notebook.cells:
            cell.source = _with_starter(cell.source, stub)
        return notebook, resources

    quiet = logging.Logger("nbgrader", logging.CRITICAL)
    generator = GenerateAssignment(coursedir=CourseDirectory(), config=config, log=quiet)
    exporter = NotebookExporter(parent=generator, config=generator.config)
    for step in generator.preprocessors:
        exporter.register_preprocessor(keep_whole if _is(step, SaveCells) else step)
        if _is(step, ClearSolutions):
            exporter.register_preprocessor(_stub_variables)
            exporter.register_preprocessor(hand_out_starters)
    text, _ = exporter.from_notebook_node(notebook, {"metadata": {"path": folder}, "nbgrader": {}})
    return str(text), whole


def _is(step: Any, kind: type) -> bool:
    return step is kind or str(step).endswith(f".{kind.__name__}")


def _with_starter(source: str, stub: str) -> str:
    """nbgrader has already taken the solution out, and has yet to compute its checksums."""
    if not (region := STARTER.search(source)):
        return source
    stubbed = region[0] + "\n".join(region[1] + line for line in stub.split("\n"))
    return source.replace(stubbed, textwrap.indent(starter_code(region), region[1]))


def _stub_variables(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
    """nbgrader's stub raises, which outside a function would stop Run All."""
    for cell in notebook.cells:
        if name := cell.metadata.get("course", {}).get("variable"):
            cell.source = CODE_STUB.sub(f"{name} = None  # YOUR ANSWER HERE", cell.source)
    return notebook, resources
