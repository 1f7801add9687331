"""An assignment as it is authored: one notebook source and one rubric."""

import ast
import linecache
import re
import runpy
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from autograder.authoring.fingerprint import fingerprint_of, helpers_used
from autograder.authoring.source_check import DEMO_TAG, read_source
from autograder.authoring.surroundings import Surroundings
from autograder.errors import CourseError
from autograder.rubric import Exercise, Mistake

SOLUTION = re.compile(r"^ *### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Assignment:
    path: Path

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def rubric_path(self) -> Path:
        return self.path.parent / "rubrics" / self.path.name

    @cached_property
    def fingerprint(self) -> str:
        """Changes with all that the suites are drawn from, and not with the teaching text."""
        texts = [p.read_text(encoding="utf-8") for p in (self.rubric_path, *self.helpers.values())]
        return fingerprint_of([*texts, *self.reference_cells], self.path.parent)

    @cached_property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.path.parent)

    @cached_property
    def helpers(self) -> dict[str, Path]:
        """The modules beside the rubric that it imports."""
        rubric = self.rubric_path.read_text(encoding="utf-8")
        return helpers_used(rubric, self.surroundings.helpers())

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.cell_type == "code"]

    @cached_property
    def cells(self) -> list[NotebookNode]:
        return read_source(self.path)

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        """In the order of the notebook."""
        if not self.rubric_path.exists():
            raise CourseError(f"{self.path.name} has no rubric. Write {self.rubric_path}.")
        with self.surroundings.entered():
            listed = {e.name: e for e in runpy.run_path(str(self.rubric_path))["EXERCISES"]}
        checked = [name for cell in self.cells if (name := checked_name(cell))]
        if not sorted(listed) == sorted(self.answers) == sorted(checked):
            raise CourseError(
                f"In {self.id}, each exercise needs one rubric entry, one answer cell and one "
                f"check cell.\n  rubric:  {sorted(listed)}\n  answers: {sorted(self.answers)}"
                f"\n  checks:  {sorted(checked)}"
            )
        return {name: listed[name] for name in checked}

    @cached_property
    def answers(self) -> dict[str, str]:
        """The source of each answer cell."""
        return {name: cell.source for cell in self.cells if (name := answered_name(cell))}

    @cached_property
    def reference_cells(self) -> list[str]:
        """The code that defines the reference answers: all but the demonstrations and checks."""
        return [
            cell.source
            for cell in self.cells
            if cell.cell_type == "code" and not is_demo(cell) and not checked_name(cell)
        ]

    @cached_property
    def reference(self) -> dict[str, Any]:
        with self.surroundings.entered():
            return define(self.reference_cells)

    def solution_body(self, name: str) -> str:
        return textwrap.dedent(SOLUTION.findall(self.answers[name])[0])

    def answer_cell(self, name: str, answer: str | Mistake) -> str:
        """The answer cell as a student would leave it, with this body or this mistake."""
        if isinstance(answer, str):
            body = answer
        else:
            body = answer.body or self.solution_body(name)
            for old, new in answer.swap.items():
                if old not in body:
                    raise CourseError(f"A mistake of {name} swaps {old!r}, which its answer lacks.")
                body = body.replace(old, new)
        indented = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
        return SOLUTION.sub(lambda _: indented, self.answers[name])

    def namespace_with(self, name: str, answer: str | Mistake) -> dict[str, Any]:
        """The reference, with one answer replaced."""
        with self.surroundings.entered():
            return define([self.answer_cell(name, answer)], dict(self.reference))


def define(cells: list[str], namespace: dict[str, Any] | None = None) -> dict[str, Any]:
    namespace = {"__name__": "__main__"} if namespace is None else namespace
    for source in cells:
        filename = f"<cell {hash(source)}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        exec(compile(source, filename, "exec"), namespace)
    return namespace


def is_demo(cell: NotebookNode) -> bool:
    return DEMO_TAG in cell.metadata.get("tags", [])


def answered_name(cell: NotebookNode) -> str | None:
    if cell.cell_type != "code" or "BEGIN SOLUTION" not in cell.source:
        return None
    functions = [node for node in ast.parse(cell.source).body if isinstance(node, ast.FunctionDef)]
    if len(functions) != 1 or len(SOLUTION.findall(cell.source)) != 1:
        raise CourseError(
            "An answer cell holds one function, with one region from `### BEGIN SOLUTION` to "
            f"`### END SOLUTION`. This one does not:\n{cell.source}"
        )
    return functions[0].name


def checked_name(cell: NotebookNode) -> str | None:
    match = re.fullmatch(r"check\((\w+)\)", cell.source.strip())
    return match[1] if match and cell.cell_type == "code" else None


def find_assignments(solutions: Path, only: tuple[str, ...] = ()) -> list[Assignment]:
    solutions = solutions.absolute()  # its code runs in another working folder
    found = {path.stem: Assignment(path) for path in sorted(solutions.glob("[!_.]*.py"))}
    for name in only:
        if name not in found:
            raise CourseError(f"There is no assignment {name}. There are: {', '.join(found)}.")
    return [found[name] for name in only or found]
