"""An assignment as it is authored: one notebook source and one rubric."""

import linecache
import re
import runpy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from autograder.authoring.answer_cells import AnswerCell, read_answer_cell
from autograder.authoring.blame import CELL_FILE, blaming
from autograder.authoring.fingerprint import fingerprint_of, helpers_used
from autograder.authoring.source_check import read_source
from autograder.authoring.surroundings import Surroundings
from autograder.cells import DEMO_TAG
from autograder.errors import CourseError
from autograder.files import read_text
from autograder.names import names_in
from autograder.rubric import AnyExercise, Exercise, Key, Mistake
from lecture_lib.judge.stated import form_of
from lecture_lib.judge.structures import plain

KINDS = {
    "function": "Exercise(...) with no `calls`",
    "class": "Exercise(..., calls=[...])",
    "variable": "Value(...) or Choice(...)",
}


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
        texts = [read_text(p) for p in (self.rubric_path, *self.helpers.values())]
        return fingerprint_of([*texts, *map(self._public, self.reference_cells)], self.path.parent)

    def _public(self, source: str) -> str:
        """Students get the fingerprint, and could try each option of a graded choice against it."""
        answer = read_answer_cell(source)
        if not (answer and answer.kind == "variable" and self.exercises[answer.name].points):
            return source
        if any(answer.name in names_in(cell).reads for cell in self.reference_cells):
            return source  # other results depend on it
        return repr(form_of(plain(self.reference[answer.name])))

    @cached_property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.path.parent)

    @cached_property
    def helpers(self) -> dict[str, Path]:
        """The modules beside the rubric that it imports."""
        rubric = read_text(self.rubric_path)
        return helpers_used(rubric, self.surroundings.helpers())

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.cell_type == "code"]

    @cached_property
    def cells(self) -> list[NotebookNode]:
        return read_source(self.path)

    @cached_property
    def exercises(self) -> dict[str, AnyExercise]:
        """In the order of the notebook."""
        listed = self._rubric()
        checked = [name for cell in self.cells if (name := checked_name(cell))]
        answered = [name for cell in self.cells if (name := answered_name(cell))]
        # Deleting its cells is enough to drop a problem of one's own.
        unused = {e.name for e in listed if isinstance(e, Key)} - {*answered, *checked}
        listed = [e for e in listed if not unused & {e.name, getattr(e, "key", "")}]
        for name in dict.fromkeys([*answered, *checked, *(e.name for e in listed)]):
            for found, what, cure in (
                (answered, "answer cells", "with `### BEGIN SOLUTION`"),
                (
                    checked,
                    "check cells",
                    f"that holds only `{self.check_call(name)}`, below a `# %%` of its own",
                ),
                ([e.name for e in listed], "rubric entries", f"in EXERCISES of {self.rubric_path}"),
            ):
                if found.count(name) != 1:
                    raise CourseError(
                        f"In {self.path}, {name} has {found.count(name) or 'no'} {what}. It needs "
                        f"exactly one, {cure}. Or is its name misspelt somewhere?"
                    )
        for exercise in listed:
            self._require_fitting(exercise)
        return {name: next(e for e in listed if e.name == name) for name in checked}

    def _rubric(self) -> list[AnyExercise]:
        if not self.rubric_path.exists():
            raise CourseError(f"{self.path.name} has no rubric. Write {self.rubric_path}.")
        cure = "Mend that line. docs/writing.md lists the fields."
        with (
            blaming(self.path, f"The rubric of {self.id} cannot be loaded", cure),
            self.surroundings.entered(),
        ):
            listed = runpy.run_path(str(self.rubric_path)).get("EXERCISES")
        if not isinstance(listed, list | tuple) or not all(
            isinstance(e, AnyExercise) for e in listed
        ):
            raise CourseError(
                f"{self.rubric_path} must set EXERCISES to a list of Exercise, Value and Choice."
            )
        return list(listed)

    def _require_fitting(self, exercise: AnyExercise) -> None:
        name, kind = exercise.name, self.answers[exercise.name].kind
        written = "variable"
        if isinstance(exercise, Exercise):
            written = "class" if exercise.calls else "function"
        if written != kind:
            raise CourseError(
                f"The answer cell of {name} holds a {kind}, so its entry in {self.rubric_path} must "
                f"be {KINDS[kind]}."
            )
        if (
            isinstance(exercise.hints, str)
            or not isinstance(exercise.points, int | float)
            or exercise.points < 0
        ):
            raise CourseError(
                f"In {self.rubric_path}, give {name} its `points` as a number and its `hints` as a list."
            )

    def check_call(self, name: str) -> str:
        """A variable goes by its name, as it may hold anything or nothing."""
        is_variable = name in self.answers and self.answers[name].kind == "variable"
        return f'check("{name}")' if is_variable else f"check({name})"

    @cached_property
    def answers(self) -> dict[str, AnswerCell]:
        cells = map(read_answer_cell, self.code)
        return {cell.name: cell for cell in cells if cell}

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
        cure = "Mend that line."
        with (
            blaming(self.path, f"The answers of {self.id} cannot be run", cure),
            self.surroundings.entered(),
        ):
            return define(self.reference_cells)

    def solution_body(self, name: str) -> str:
        return self.answers[name].body

    def answer_cell(self, name: str, answer: str | Mistake) -> str:
        return self.answers[name].holding(answer)

    def namespace_with(self, name: str, answer: str | Mistake) -> dict[str, Any]:
        """The reference, with one answer replaced."""
        cure = "Mend it in the rubric."
        with (
            blaming(self.path, f"One of the rubric's answers to {name} cannot be run", cure),
            self.surroundings.entered(),
        ):
            return define([self.answer_cell(name, answer)], dict(self.reference))


def define(cells: list[str], namespace: dict[str, Any] | None = None) -> dict[str, Any]:
    namespace = {"__name__": "__main__"} if namespace is None else namespace
    for source in cells:
        filename = CELL_FILE.format(hash(source))
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        exec(compile(source, filename, "exec"), namespace)
    return namespace


def is_demo(cell: NotebookNode) -> bool:
    return DEMO_TAG in cell.metadata.get("tags", [])


def answered_name(cell: NotebookNode) -> str | None:
    answer = read_answer_cell(cell.source) if cell.cell_type == "code" else None
    return answer.name if answer else None


def checked_name(cell: NotebookNode) -> str | None:
    match = re.fullmatch(r"""check\((["']?)(\w+)\1\)""", cell.source.strip())
    return match[2] if match and cell.cell_type == "code" else None


def find_assignments(solutions: Path, only: tuple[str, ...] = ()) -> list[Assignment]:
    solutions = solutions.absolute()  # its code runs in another working folder
    found = {path.stem: Assignment(path) for path in sorted(solutions.glob("[!_.]*.py"))}
    for name in only:
        if name not in found:
            raise CourseError(f"There is no assignment {name}. There are: {', '.join(found)}.")
    return [found[name] for name in only or found]
