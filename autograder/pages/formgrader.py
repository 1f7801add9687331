"""Formgrader shows a notebook's text as our own pages do, so its mathematics needs no network.

It also gets the model answers. They are in no graded notebook, as those go to students.
"""

from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from autograder.course import Course
from autograder.grading.sanitize import AS_WRITTEN
from autograder.pages import rendering
from autograder.records.editions import source_notebooks

STYLE = (
    "<style>.course-text th, .course-text td { padding: .3em .8em; border: 1px solid #ddd; }"
    ".course-text .formula { display: block; margin: .8em 0; text-align: center; }"
    ".course-text table { margin: .8em 0; } .course-text img { max-width: 100%; }"
    ".course-text .model { margin-top: 1em; padding: .6em 1em; background: #eef6fb; }</style>"
)
# Formgrader reads the result as Markdown. It leaves one line of HTML alone, if it sees no formula.
NOT_MARKDOWN = {ord(character): f"&#{ord(character)};" for character in "\n\r$\\"}
MODEL = Markup('<details class="model" open><summary><b>Model answer</b></summary>{}</details>')


class RenderText(Preprocessor):
    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        return super().preprocess(nb, resources | {"model_answers": _model_answers(resources)})

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, index: int
    ) -> tuple[NotebookNode, Any]:
        if cell.cell_type == "markdown":
            folder = resources.get("metadata", {}).get("path")
            shown = rendering.markdown_cell(
                cell, AS_WRITTEN not in cell.metadata, Path(folder) if folder else None
            )
            if model := resources["model_answers"].get(rendering.grade_id(cell)):
                shown += MODEL.format(rendering.markdown(model, authored=True))
            line = str(shown).translate(NOT_MARKDOWN)
            # The second class keeps MathJax, which can make links, away from a student's text.
            cell.source = f'<div class="course-text tex2jax_ignore">{STYLE}{line}</div>'
        return cell, resources


def _model_answers(resources: Any) -> dict[str, str]:
    if "submission_id" not in resources:  # only formgrader gives one, and no page for students
        return {}
    course = Course(Path(resources["metadata"]["path"]).resolve().parents[2])
    cells = source_notebooks(course, resources["assignment_id"]).get(resources["notebook_id"], [])
    return {cell.grade_id: cell.source for cell in cells if cell.is_answer and cell.grade_id}
