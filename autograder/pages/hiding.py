"""Keeping hidden tests and marking schemes out of feedback."""

import re
from functools import cached_property, lru_cache
from typing import Any

from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor
from nbgrader.utils import is_solution

from autograder.pages.rendering import grade_id

WITHHELD = "This output is not shown, because it could give away a hidden test.\n"
FAILED = "A test in this cell failed. " + WITHHELD
SHORTEST_SECRET = 12  # shorter lines, such as `else:`, turn up in innocent output


class HideTests(NbGraderPreprocessor):
    """Unlike nbgrader's own steps, this also covers outputs, and no stray marker makes it fail."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        """`resources["judged"]` holds the grade ids of the judge's tests."""
        secrets: set[str] = set()
        for cell in nb.cells:
            public, hidden = _parted(self._regions, cell["source"])
            if not hidden or is_solution(cell):
                continue
            cell.source = public
            if cell.get("outputs"):
                judged = grade_id(cell) in resources.get("judged", ())
                cell.outputs = _safe_outputs(cell.outputs, judged)
            secrets.update(line.strip() for line in hidden.splitlines())

        # A later traceback, or a look at IPython's history, can quote hidden lines in any cell.
        shown = "\n".join(cell["source"] for cell in nb.cells)
        secrets = {line for line in secrets if len(line) >= SHORTEST_SECRET and line not in shown}
        for cell in (cell for cell in nb.cells if cell.get("outputs")):
            text = strip_ansi("\n".join(map(_text, cell.outputs)))
            if any(line in text for line in secrets):
                cell.outputs = [_notice(WITHHELD)]
        return nb, resources

    @cached_property
    def _regions(self) -> re.Pattern[str]:
        tests, scheme = ClearHiddenTests(parent=self), ClearMarkScheme(parent=self)
        return re.compile(
            _region(tests.begin_test_delimeter, tests.end_test_delimeter)
            + "|"
            + _region(scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
            re.MULTILINE,
        )


@lru_cache(maxsize=2048)  # a class shares nearly all of its cells
def _parted(regions: re.Pattern[str], source: str) -> tuple[str, str]:
    """What may be shown of it, and what is hidden."""
    return regions.sub("", source).rstrip("\n"), "".join(regions.findall(source))


def _safe_outputs(outputs: list[NotebookNode], judged: bool) -> list[NotebookNode]:
    if any(output.output_type == "error" for output in outputs):
        return [_notice(FAILED)]
    if judged:  # what the answer printed while it was judged could list the hidden inputs
        return [output for output in outputs if "data" in output]
    return [_notice(WITHHELD)]


def _region(begin: str, end: str) -> str:
    """From the line that holds `begin` to the one that holds `end`, or else to the cell's end."""
    return rf"^.*{re.escape(begin)}[\s\S]*?(?:{re.escape(end)}.*\n?|\Z)"


def _text(output: NotebookNode) -> str:
    texts = [str(value) for kind, value in output.get("data", {}).items() if "text/" in kind]
    texts += [output.get("text", ""), output.get("evalue", ""), *output.get("traceback", [])]
    return "\n".join(texts)


def _notice(text: str) -> NotebookNode:
    return new_output("stream", name="stdout", text=text)
