"""Formgrader shows a notebook's text as our own pages do, so its mathematics needs no network."""

from pathlib import Path
from typing import Any

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from autograder.grading.sanitize import AS_WRITTEN
from autograder.pages import rendering

STYLE = (
    "<style>.course-text th, .course-text td { padding: .3em .8em; border: 1px solid #ddd; }"
    ".course-text .formula { display: block; margin: .8em 0; text-align: center; }"
    ".course-text table { margin: .8em 0; } .course-text img { max-width: 100%; }</style>"
)
# Formgrader reads the result as Markdown. It leaves one line of HTML alone, if it sees no formula.
NOT_MARKDOWN = {ord(character): f"&#{ord(character)};" for character in "\n\r$\\"}


class RenderText(Preprocessor):
    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, index: int
    ) -> tuple[NotebookNode, Any]:
        if cell.cell_type == "markdown":
            folder = resources.get("metadata", {}).get("path")
            shown = rendering.markdown_cell(
                cell, AS_WRITTEN not in cell.metadata, Path(folder) if folder else None
            )
            line = str(shown).translate(NOT_MARKDOWN)
            # The second class keeps MathJax, which can make links, away from a student's text.
            cell.source = f'<div class="course-text tex2jax_ignore">{STYLE}{line}</div>'
        return cell, resources
