"""The notebook that a marker sees: the rebuilt cells made inert, with the outputs of the run."""

import json
from dataclasses import dataclass
from typing import Any

from autograder.authoring.notebooks import KERNEL
from autograder.grading.examining import Examination
from autograder.grading.sanitize import AS_WRITTEN, note, safe_bundle, safe_markdown, safe_outputs
from autograder.grading.steps import Step


@dataclass
class GradedNotebook:
    text: str
    scores: dict[str, float | None]  # by grade id; None awaits a marker
    answers: dict[str, str | None]  # by grade id; None was left blank


def graded_notebook(run: Examination) -> GradedNotebook:
    book = run.book
    cells = [_cell(step, run) | {"id": f"cell-{n}"} for n, step in enumerate(book.steps)]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    text = json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})
    graded = GradedNotebook(text, {}, {})
    for step, cell in zip(book.steps, cells):
        if step.is_answer:
            graded.answers[step.grade_id] = cell["source"] if step.is_own or not step.run else None
        if step.is_test:
            graded.scores[step.grade_id] = run.results[step].score
        elif step.given and step.given.roles.get("grade"):
            graded.scores[step.grade_id] = 0.0 if step.is_answer and not step.is_own else None
    return graded


def _cell(step: Step, run: Examination) -> dict[str, Any]:
    book, given, own = run.book, step.given, step.cell
    metadata = dict(given.metadata) if given else {}
    if given and step.grade_id in book.template.checksums:
        metadata["nbgrader"] = given.roles | {"checksum": book.template.checksums[step.grade_id]}
    cell: dict[str, Any] = {"cell_type": own.kind, "metadata": metadata, "source": own.source}
    if given and not step.is_own and own.kind == given.kind:
        cell["source"] = book.template.full_source(given)
        if given.attachments:
            cell["attachments"] = given.attachments
    elif own.kind != "code":
        cell |= {"cell_type": "markdown", "source": safe_markdown(own.source)}
        if cell["source"] != own.source:
            metadata[AS_WRITTEN] = own.source
        if own.attachments:
            bundles = {name: safe_bundle(bundle) for name, bundle in own.attachments.items()}
            pictures = {
                name: {m: v for m, v in b.items() if m != "text/plain"}
                for name, b in bundles.items()
            }
            cell["attachments"] = {name: bundle for name, bundle in pictures.items() if bundle}
    if own.kind == "code":
        outputs = run.outputs.get(step)
        if outputs is None and (outputs := safe_outputs(own.outputs)):
            outputs.insert(0, note("Saved with the notebook, and not run again."))
        cell |= {"outputs": outputs, "execution_count": None}
    return cell
