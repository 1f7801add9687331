"""Notebook cells as plain records, read without trusting anything in them."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

DEMO_TAG = "demo"
CONFLICT = re.compile(r"^<{7} .*$", re.MULTILINE)
CACHED_CELLS = 2**14  # or a notebook of the largest size would push out its own first cells


@dataclass
class Cell:
    """Its metadata is read once, so a cell with other metadata is made with `replace`."""

    kind: str  # code, markdown or raw
    source: str
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    outputs: list[Any] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def roles(self) -> dict[str, Any]:
        return _typed(self.metadata.get("nbgrader"), dict)

    @cached_property
    def grade_id(self) -> str:
        return _typed(self.roles.get("grade_id"), str)

    @property
    def text(self) -> str:
        """The source without the differences in white space that editors make."""
        return _tidied(self.source)

    # What follows is meaningful only for the instructor's cells.

    @cached_property
    def is_answer(self) -> bool:
        return bool(self.roles.get("solution"))

    @cached_property
    def is_test(self) -> bool:
        return self.kind == "code" and bool(self.roles.get("grade")) and not self.is_answer

    @cached_property
    def is_locked(self) -> bool:
        return not self.is_answer and any(
            self.roles.get(key) for key in ("grade", "locked", "task")
        )

    @cached_property
    def is_demo(self) -> bool:
        return DEMO_TAG in self.metadata.get("tags", []) and not (self.is_answer or self.is_test)

    @property
    def variable(self) -> str:
        """The name of an answer that is a value or a choice."""
        return self.metadata.get("course", {}).get("variable", "")

    @property
    def points(self) -> float:
        return float(self.roles.get("points", 0))


@lru_cache(maxsize=CACHED_CELLS)
def _tidied(source: str) -> str:
    return "\n".join(line.rstrip() for line in source.strip().splitlines())


def code_in(cells: list[Cell]) -> list[str]:
    return [cell.source for cell in cells if cell.kind == "code"]


def given_id(source: str) -> str:
    """The id of a cell that is handed out, by which any later edition knows it for ours."""
    return hashlib.sha256(source.encode()).hexdigest()[:10]


def read_cells(content: bytes) -> list[Cell]:
    """Raises ValueError, whose text completes "The file ...", if this is no notebook."""
    if not content.strip():
        raise ValueError("is empty")
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        if content.startswith(b"%PDF"):
            raise ValueError("is a PDF, not a notebook") from error
        if CONFLICT.search(content.decode(errors="replace")):
            raise ValueError(
                "holds the markers of a merge conflict that was not resolved"
            ) from error
        cut = b'"cells"' in content[:2000]
        raise ValueError(
            "is a notebook that is cut short or damaged" if cut else "is not a notebook"
        ) from error
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise ValueError("is not a notebook in format 4")
    return [_cell(cell) for cell in notebook["cells"] if isinstance(cell, dict)]


def _cell(raw: dict[str, Any]) -> Cell:
    kind = raw.get("cell_type")
    return Cell(
        kind=kind if kind in ("code", "markdown") else "raw",
        source=joined(raw.get("source")).replace("\r\n", "\n").replace("\0", "").lstrip("\ufeff"),
        id=_typed(raw.get("id"), str),
        metadata=_typed(raw.get("metadata"), dict),
        outputs=_typed(raw.get("outputs"), list),
        attachments=_typed(raw.get("attachments"), dict),
    )


def joined(text: Any) -> str:
    """Notebook text is a string or a list of them. Lone surrogates cannot be written out again."""
    if isinstance(text, str) and text.isascii():
        return text
    parts = text if isinstance(text, list) else [text]
    whole = "".join(part for part in parts if isinstance(part, str))
    return whole.encode(errors="replace").decode()


def _typed(value: Any, kind: type) -> Any:
    return value if isinstance(value, kind) else kind()
