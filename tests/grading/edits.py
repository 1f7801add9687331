"""Ways in which students change a notebook."""

import copy

from nbformat import v4


def index(notebook, cell_id):
    return [cell.get("id") for cell in notebook.cells].index(cell_id)


def cell(notebook, cell_id):
    return notebook.cells[index(notebook, cell_id)]


def add(notebook, source, after="check-sigmoid", markdown=False):
    new = (v4.new_markdown_cell if markdown else v4.new_code_cell)(source)
    notebook.cells.insert(index(notebook, after) + 1, new)
    return notebook


def duplicate(notebook, position):
    notebook.cells.insert(position + 1, copy.deepcopy(notebook.cells[position]))
    return notebook


def split(notebook, position, line):
    lines = notebook.cells[position].source.split("\n")
    first, second = duplicate(notebook, position).cells[position : position + 2]
    first.source, second.source, second.id = (
        "\n".join(lines[:line]),
        "\n".join(lines[line:]),
        "half",
    )
    return notebook


def delete(notebook, cell_id):
    del notebook.cells[index(notebook, cell_id)]
    return notebook


def strip(notebook, ids=True):
    notebook.metadata = {}
    for each in notebook.cells:
        each.metadata = {}
        if ids:
            each.pop("id", None)
    return notebook


def to_markdown(notebook, cell_id, fence=False):
    target = cell(notebook, cell_id)
    target.cell_type = "markdown"
    del target["outputs"], target["execution_count"]
    if fence:
        target.source = f"```python\n{target.source}\n```"
    return notebook


def prepend(notebook, cell_id, source):
    cell(notebook, cell_id).source = f"{source}\n{cell(notebook, cell_id).source}"
    return notebook


def without_demonstrations(notebook):
    notebook.cells = [c for c in notebook.cells if "demo" not in c.metadata.get("tags", [])]
    return notebook
