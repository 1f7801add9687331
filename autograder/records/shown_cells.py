"""An edition's notebooks and cells, as nbgrader's gradebook lists them."""

import json
from typing import Any

from nbgrader import api
from sqlalchemy import delete

from autograder.grading.template import Template
from autograder.records.editions import Edition
from autograder.records.gradebook import COMMENT, GRADE, NOTEBOOK, Mirror


def show_cells(mirror: Mirror, edition: Edition) -> None:
    """Bring the gradebook's cells in line. nbgrader refuses to, once work has been graded."""
    db, notebooks = mirror.db, {notebook.name: notebook for notebook in mirror.assignment.notebooks}
    for template in edition.templates:
        notebook = notebooks.pop(template.name, None)
        if not notebook:
            db.add(notebook := api.Notebook(name=template.name, assignment=mirror.assignment))
            notebook.kernelspec = json.dumps(edition.metadata[template.name].get("kernelspec", {}))
        _show_notebook(mirror, notebook, _wanted_cells(template))
    for notebook in notebooks.values():
        _show_notebook(mirror, notebook, {})
        db.execute(delete(NOTEBOOK).filter_by(notebook_id=notebook.id))
        db.flush()
        db.expire(notebook)
        db.delete(notebook)
    db.flush()
    db.expire_all()
    mirror.list_cells()


def _wanted_cells(template: Template) -> dict[tuple[Any, str], dict[str, Any]]:
    wanted: dict[tuple[Any, str], dict[str, Any]] = {}
    for cell in (cell for cell in template.cells if cell.grade_id in template.checksums):
        worth = {"max_score": cell.points, "cell_type": cell.kind}
        for role, model, values in (
            ("grade", api.GradeCell, worth),
            ("task", api.TaskCell, worth),
            ("solution", api.SolutionCell, {}),
        ):
            if cell.roles.get(role):
                wanted[model, cell.grade_id] = values
        wanted[api.SourceCell, cell.grade_id] = {
            "cell_type": cell.kind,
            "locked": cell.is_locked,
            "source": template.full_source(cell),
            "checksum": template.checksums[cell.grade_id],
        }
    return wanted


def _show_notebook(
    mirror: Mirror, notebook: api.Notebook, wanted: dict[tuple[Any, str], dict[str, Any]]
) -> None:
    cells = (*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells)
    present = {(type(cell), cell.name): cell for cell in (*cells, *notebook.source_cells)}
    for (model, name), values in wanted.items():
        if not (cell := present.pop((model, name), None)):
            mirror.db.add(model(name=name, notebook=notebook, **values))
            continue
        for column, value in values.items():
            setattr(cell, column, value)
    for cell in present.values():
        for table in (GRADE, COMMENT):
            mirror.db.execute(delete(table).filter_by(cell_id=cell.id))
        mirror.db.delete(cell)
