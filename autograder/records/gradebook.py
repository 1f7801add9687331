"""nbgrader's gradebook as a view of the records, in which people can also enter marks.

A table of ours in the same database holds what was last shown there. Whatever differs from that
was entered by a person. Columns are selected, not nbgrader's objects: loading one of those sums
the scores of the whole class.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import msgspec
from nbgrader import api
from sqlalchemy import Column, MetaData, String, Table, Text, delete, false, insert, select, update
from sqlalchemy.exc import DatabaseError

from autograder.errors import CourseError
from autograder.records.tasks import notebook_of

SHOWN = Table(
    "course_shown",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),  # empty for the assignment's due date
    Column("view", Text),
)
STUDENT, SUBMISSION, NOTEBOOK, GRADE, COMMENT = (
    model.__table__
    for model in (
        api.Student,
        api.SubmittedAssignment,
        api.SubmittedNotebook,
        api.Grade,
        api.Comment,
    )
)
STUDENT_FIELDS = ("first_name", "last_name", "email", "lms_user_id")


@dataclass
class Entry:
    """One task of one submission."""

    answer: str = ""
    points: float = 0
    automatic: float | None = None
    manual: float | None = None
    extra: float | None = None
    unmarked: bool = False
    comment: str = ""
    note: str = ""  # formgrader shows it in an empty comment box


@dataclass
class View:
    """One submission."""

    attempt: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)
    time: datetime | None = None
    extension: float = 0
    penalty: float = 0
    flags: dict[str, bool] = field(default_factory=dict)  # by notebook
    doubts: list[str] = field(default_factory=list)  # those that taking a flag off settles
    current: int = 0  # the number of the attempt that was in submitted/

    @property
    def scores(self) -> dict[str, tuple[float, float]]:
        """The automatic points, as a grading holds them."""
        entries = self.entries.items()
        return {task: (e.automatic, e.points) for task, e in entries if e.automatic is not None}


@dataclass
class _Rows:
    """The ids of a submission's rows."""

    submission: str = ""
    notebooks: dict[str, str] = field(default_factory=dict)
    cells: dict[tuple[Table, str], str] = field(default_factory=dict)


class Mirror:
    """One assignment in the gradebook, within one transaction."""

    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        self.db, self.name = gradebook.db, assignment
        self.assignment = self.db.query(api.Assignment).filter_by(name=assignment).one_or_none()
        if not self.assignment:
            self.assignment = api.Assignment(assignment, course_id=gradebook.course_id)
            self.db.add(self.assignment)
            self.db.flush()
        self._rows: dict[str, _Rows] = defaultdict(_Rows)
        self.list_cells()

    def list_cells(self) -> None:
        self._notebooks = {notebook.name: notebook.id for notebook in self.assignment.notebooks}
        self._cells: dict[Table, dict[str, tuple[str, float]]] = {GRADE: {}, COMMENT: {}}
        for notebook in self.assignment.notebooks:
            for table, cells in ((GRADE, notebook.grade_cells), (COMMENT, notebook.solution_cells)):
                for cell in (*cells, *notebook.task_cells):
                    points = getattr(cell, "max_score", 0)
                    self._cells[table][f"{notebook.name}/{cell.name}"] = cell.id, points

    def shown(self, students: Collection[str] | None) -> dict[str, View]:
        query = select(SHOWN.c.student, SHOWN.c.view).filter_by(assignment=self.name)
        if students is not None:
            query = query.where(SHOWN.c.student.in_(["", *students]))
        return {
            name: msgspec.convert(json.loads(view), View) for name, view in self.db.execute(query)
        }

    def live(self, students: Collection[str] | None) -> dict[str, View]:
        """What nbgrader's own tables hold now. They know no answers, attempts or doubts."""
        mine = [SUBMISSION.c.assignment_id == self.assignment.id]
        mine += [] if students is None else [SUBMISSION.c.student_id.in_(students)]
        views = {}
        for row in self.db.execute(select(SUBMISSION).where(*mine)):
            days = round(row.extension / timedelta(days=1), 6) if row.extension else 0
            views[row.student_id] = View(time=row.timestamp, extension=days)
            self._rows[row.student_id].submission = row.id
        mine.append(NOTEBOOK.c.assignment_id == SUBMISSION.c.id)
        names = {notebook: name for name, notebook in self._notebooks.items()}
        for row in self.db.execute(select(SUBMISSION.c.student_id, NOTEBOOK).where(*mine)):
            views[row.student_id].flags[names[row.notebook_id]] = bool(row.flagged)
            views[row.student_id].penalty += row.late_submission_penalty or 0
            self._rows[row.student_id].notebooks[names[row.notebook_id]] = row.id
        for table, cells in self._cells.items():
            tasks = {cell: (task, points) for task, (cell, points) in cells.items()}
            query = select(SUBMISSION.c.student_id, table)
            for row in self.db.execute(query.where(table.c.notebook_id == NOTEBOOK.c.id, *mine)):
                task, points = tasks[row.cell_id]
                self._rows[row.student_id].cells[table, task] = row.id
                entry = views[row.student_id].entries.setdefault(task, Entry(points=points))
                if table is COMMENT:
                    entry.comment, entry.note = row.manual_comment or "", row.auto_comment or ""
                else:
                    entry.automatic, entry.manual = row.auto_score, row.manual_score
                    entry.extra, entry.unmarked = row.extra_credit, row.needs_manual_grade
        return views

    def show_due_date(self, due: datetime | None) -> None:
        self.assignment.duedate = due
        self._remember("", View(time=due))

    def show(self, student: str, view: View, before: View | None) -> None:
        """After `live`. The row of an answer that has changed gets a new id, so that a page of
        formgrader's that still shows the old answer can no longer save a mark."""
        rows = self._rows[student]
        rows.submission = self._put(
            SUBMISSION,
            rows.submission,
            assignment_id=self.assignment.id,
            student_id=student,
            timestamp=view.time,
            extension=timedelta(days=view.extension) if view.extension else None,
        )
        for position, (name, notebook) in enumerate(self._notebooks.items()):
            rows.notebooks[name] = self._put(
                NOTEBOOK,
                rows.notebooks.get(name),
                assignment_id=rows.submission,
                notebook_id=notebook,
                flagged=view.flags[name],
                late_submission_penalty=view.penalty if view.penalty and not position else None,
            )
        for table, cells in self._cells.items():
            values = []
            for task, (cell, _) in cells.items():
                entry, old = view.entries[task], before and before.entries.get(task)
                same = not old or (old.answer, old.points) == (entry.answer, entry.points)
                row = same and rows.cells.get((table, task)) or api.new_uuid()
                notebook = rows.notebooks[notebook_of(task)]
                values.append(
                    {"id": row, "cell_id": cell, "notebook_id": notebook, **_columns(table, entry)}
                )
            # By id: nbgrader has no index on the notebook, so that would read the whole term.
            if earlier := [row for (kind, _), row in rows.cells.items() if kind is table]:
                self.db.execute(delete(table).where(table.c.id.in_(earlier)))
            if values:
                self.db.execute(insert(table), values)
        self._remember(student, view)

    def _put(self, table: Table, row: str | None, **values: Any) -> str:
        if row:
            self.db.execute(update(table).filter_by(id=row), values)
        else:
            self.db.execute(insert(table), {"id": (row := api.new_uuid()), **values})
        return str(row)

    def _remember(self, student: str, view: View) -> None:
        keys = {"assignment": self.name, "student": student}
        self.db.execute(delete(SHOWN).filter_by(**keys))
        self.db.execute(insert(SHOWN), keys | {"view": json.dumps(msgspec.to_builtins(view))})


def _columns(table: Table, entry: Entry) -> dict[str, Any]:
    if table is COMMENT:
        return {"manual_comment": entry.comment or None, "auto_comment": entry.note or None}
    return {
        "auto_score": entry.automatic,
        "manual_score": entry.manual,
        "extra_credit": entry.extra,
        "needs_manual_grade": entry.unmarked,
    }


@contextmanager
def transaction(gradebook: api.Gradebook) -> Iterator[None]:
    """It takes the write lock at once, so that no mark is entered between reading and writing."""
    try:
        SHOWN.create(gradebook.db.connection(), checkfirst=True)
        gradebook.db.execute(delete(SHOWN).where(false()))
        yield
        gradebook.db.commit()
    except DatabaseError as error:
        raise CourseError(
            f"The gradebook could not be written: {error.orig}. Nothing is lost, and the next "
            "command goes on from here."
        ) from error
    finally:
        gradebook.db.rollback()


def read_students(gradebook: api.Gradebook) -> dict[str, tuple[str, ...]]:
    rows = gradebook.db.execute(select(STUDENT))
    return {row.id: tuple(getattr(row, name) or "" for name in STUDENT_FIELDS) for row in rows}


def write_students(gradebook: api.Gradebook, students: dict[str, tuple[str, ...]]) -> None:
    known = set(gradebook.db.scalars(select(STUDENT.c.id)))
    for student, fields in students.items():
        values = {name: text or None for name, text in zip(STUDENT_FIELDS, fields)}
        statement = update(STUDENT).filter_by(id=student) if student in known else insert(STUDENT)
        gradebook.db.execute(statement, {"id": student, **values})
