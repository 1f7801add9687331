"""An answer cell: which exercise it holds, of what kind, and the cell with another answer in it."""

import ast
import re
import textwrap
from dataclasses import dataclass
from functools import cache
from typing import Literal

from autograder.errors import CourseError
from autograder.rubric import Mistake

SOLUTION = re.compile(
    r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION", re.DOTALL | re.MULTILINE
)
# Code that students get in place of the stub. It is written as comments, so the cell still runs.
STARTER = re.compile(
    r"^( +)### BEGIN STARTER\n((?:\1#(?: .*)?\n)+)\1### END STARTER\n", re.MULTILINE
)


@dataclass(frozen=True)
class AnswerCell:
    name: str
    kind: Literal["function", "class", "variable"]
    source: str  # without its starter
    starter: str = ""  # the body that students get, if it is not the stub

    @property
    def body(self) -> str:
        """What a rubric's answers stand in for: the solution, or a class as a whole."""
        if self.kind == "class":
            return SOLUTION.sub(lambda region: region[2].rstrip("\n"), self.source)
        return textwrap.dedent(SOLUTION.findall(self.source)[0][1])

    def holding(self, answer: str | Mistake) -> str:
        """The cell as a student would leave it, with this body or this mistake."""
        body = answer if isinstance(answer, str) else answer.body or self.body
        for old, new in {}.items() if isinstance(answer, str) else answer.swap.items():
            if old not in body:
                raise CourseError(
                    f"A mistake of {self.name} swaps {old!r}, which its answer lacks. Copy the "
                    "text exactly from the answer cell."
                )
            body = body.replace(old, new)
        body = textwrap.dedent(body).strip("\n")
        if self.kind == "class":
            return body
        return SOLUTION.sub(lambda region: textwrap.indent(body, region[1]), self.source)


def starter_code(region: re.Match[str]) -> str:
    """The lines of a match of `STARTER`, as code with no indent."""
    return re.sub(r"^ *# ?", "", region[2], flags=re.MULTILINE).rstrip("\n")


@cache
def read_answer_cell(source: str) -> AnswerCell | None:
    """None if it holds no solution. Raises ValueError, with the cure, if it is malformed."""
    if not (regions := SOLUTION.findall(source)):
        return None
    statements = ast.parse(source).body
    defined = [s for s in statements if isinstance(s, ast.FunctionDef | ast.ClassDef)]
    is_inside = all(indent for indent, _ in regions)
    if is_inside and len(defined) != 1:
        raise ValueError(
            "An answer cell holds exactly one function or class. Give each its own `# %%`."
        )
    if is_inside and isinstance(defined[0], ast.ClassDef):
        return AnswerCell(defined[0].name, "class", source)
    if len(regions) > 1:
        raise ValueError("Only a class can hold several solutions. Join them, or split the cell.")
    if is_inside:
        starter = starter_code(region) if (region := STARTER.search(source)) else ""
        return AnswerCell(defined[0].name, "function", STARTER.sub("", source), starter)
    match ast.parse(textwrap.dedent(regions[0][1])).body:
        case [
            *_,
            ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)),
        ]:
            return AnswerCell(name, "variable", source)
    raise ValueError(
        "For a value or a choice, end the solution with `name = ...`. For a function or a method, "
        "indent the markers and put them below its `def` line."
    )
