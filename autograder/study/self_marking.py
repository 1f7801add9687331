"""Marking one's own written answers. Each model answer opens only once that question is answered."""

import os
from pathlib import Path
from typing import Any

from autograder.authoring.assignment import Assignment
from autograder.authoring.criteria import ModelAnswer, read_model_answer
from autograder.places import PACKAGED
from autograder.study.editions import steps_of, written_answers
from autograder.study.own_marks import keep_mark, own_mark
from autograder.study.workspace import packaged_notebooks
from autograder.wording import counted
from lecture_lib import messages
from lecture_lib.liveness import when_stale


def show(question: str) -> None:
    """What `review` does under `course lab`."""
    sign = f'"question-{question}"'.encode()
    packaged = next((path for path in packaged_notebooks() if sign in path.read_bytes()), None)
    if packaged is None:
        raise ValueError(f"The course has no question called {question!r}.")
    opened = Path(Path(os.environ.get("JPY_SESSION_NAME", "")).name)
    path = opened if opened.is_file() else Path(packaged.name)
    answer = written_answers(steps_of(path, packaged)).get(question) if path.exists() else ""
    if not answer:
        first = "Write a few sentences in the cell above, save the notebook (Ctrl+S), and run this cell."
        messages.show(messages.card(messages.GREY, "Answer first, then compare", first))
        return
    cells = Assignment(PACKAGED / "solutions" / f"{packaged.stem}.py").cells
    cell = next(cell for cell in cells if cell.metadata.get("question") == question)
    model = read_model_answer(cell.source, cell.metadata["points"])
    messages.show_markdown(f"**A model answer**\n\n{model.text}\n\n{model.advice}".strip())
    _show_criteria(model, path.absolute().parent, question, answer)


def _show_criteria(model: ModelAnswer, folder: Path, question: str, answer: str) -> None:
    import ipywidgets

    mark, out_of = own_mark(folder, question, answer), sum(c.points for c in model.criteria)
    boxes = [
        ipywidgets.Checkbox(n in mark.get("met", []), indent=False, layout={"flex": "0 0 2em"})
        for n, _ in enumerate(model.criteria)
    ]
    keep, total = ipywidgets.Button(description="Keep my mark"), ipywidgets.Label()
    total.value = f"You gave yourself {mark['points']:g} of {out_of:g}." if mark else ""

    def store(_: Any) -> None:
        met = [number for number, box in enumerate(boxes) if box.value]
        points = sum(model.criteria[number].points for number in met)
        keep_mark(folder, question, answer, {"points": points, "out_of": out_of, "met": met})
        total.value = f"You gave yourself {points:g} of {out_of:g}."

    def retire(why: str) -> None:
        keep.disabled, total.value = True, why

    keep.on_click(store)
    when_stale(retire, on_answers=False)
    texts = [
        f"{counted(criterion.points, 'point')}: {criterion.text}" for criterion in model.criteria
    ]
    rows = [
        ipywidgets.HBox([box, ipywidgets.HTMLMath(messages.inline_html(text))])
        for box, text in zip(boxes, texts)
    ]
    form = [ipywidgets.Label("Tick what your answer does:"), *rows, ipywidgets.HBox([keep, total])]
    still = "\n".join(
        ["Run this cell to tick what your answer does:\n", *(f"- {t}" for t in texts)]
    )
    messages.show_widget(ipywidgets.VBox(form), {"text/markdown": still, "text/plain": still})
