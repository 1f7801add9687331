"""Writing a graded submission to nbgrader's gradebook, to `autograded/` and to `results/`."""

import shutil
from datetime import datetime
from typing import Any

from nbgrader import api
from nbgrader.utils import parse_utc
from sqlalchemy import event, insert, select, update
from sqlalchemy.exc import OperationalError

from autograder.course import SECRET, TIMESTAMP, Course
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.grading.cells import read_cells
from autograder.grading.intake import Upload
from autograder.grading.submission import Graded, GradedNotebook
from autograder.results import save_result

BUSY_MILLISECONDS = 60_000  # formgrader can hold the database for seconds on a large class


class Recorder:
    """The one writer.

    It selects columns, not nbgrader's objects: loading one of those sums the scores of the whole
    class, which makes grading quadratic.
    """

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.gradebook = course.gradebook()
        self.db = self.gradebook.db
        if self.gradebook.engine.name == "sqlite":
            pragma = f"PRAGMA busy_timeout = {BUSY_MILLISECONDS}"
            event.listen(self.gradebook.engine, "checkout", lambda raw, *_: raw.execute(pragma))
        stored = self.gradebook.find_assignment(assignment)
        self.assignment_id = stored.id
        self.notebooks = {
            notebook.name: (
                notebook.id,
                {cell.name: cell.id for cell in (*notebook.grade_cells, *notebook.task_cells)},
                {cell.name: cell.id for cell in (*notebook.solution_cells, *notebook.task_cells)},
            )
            for notebook in stored.notebooks
        }
        self.db.rollback()

    def close(self) -> None:
        self.gradebook.close()

    def recorded_students(self) -> set[str]:
        rows = select(api.SubmittedAssignment.student_id).filter_by(
            assignment_id=self.assignment_id
        )
        return set(self.db.scalars(rows))

    def record(self, student: str, upload: Upload, graded: Graded) -> None:
        """The result is written last: until it is, the next run grades this student again."""
        timestamp = _timestamp(upload, graded)
        try:
            self._write_marks(student, timestamp, graded)
            self.db.commit()
        except OperationalError as error:
            self.db.rollback()
            raise CourseError(
                f"The gradebook could not be written: {error.orig}. It is as it was before this "
                "student, and the next run goes on from here."
            ) from error
        receipts = [SECRET, TIMESTAMP] if timestamp else [SECRET]
        self._write_files(
            student, graded, {n: upload.files[n] for n in receipts if n in upload.files}
        )
        self._apply_late_plugin(student, graded)
        save_result(self.course, self.assignment, student, graded.result)

    def _write_marks(self, student: str, timestamp: datetime | None, graded: Graded) -> None:
        self._row(api.Student, id=student)
        keys = {"assignment_id": self.assignment_id, "student_id": student}
        if graded.result.failure and not self.db.scalar(
            select(api.SubmittedAssignment.id).filter_by(**keys)
        ):
            return
        submission = self._row(api.SubmittedAssignment, **keys)
        self._set(api.SubmittedAssignment, submission, timestamp=timestamp)
        for name, (notebook_id, grade_cells, comment_cells) in self.notebooks.items():
            notebook = self._row(
                api.SubmittedNotebook, notebook_id=notebook_id, assignment_id=submission
            )
            marks = graded.notebooks.get(name, GradedNotebook("", {}, {}))
            for title in self._write_grades(student, name, notebook, grade_cells, marks):
                graded.result.concerns.append(f"{title} has changed since it was marked by hand.")
            comments = {
                cell: {
                    "auto_comment": "No response." if marks.answers.get(title, "") is None else None
                }
                for title, cell in comment_cells.items()
            }
            self._write_cells(api.Comment, notebook, comments)
            if graded.result.status != "graded":
                self._set(api.SubmittedNotebook, notebook, flagged=True)

    def _write_grades(
        self, student: str, name: str, notebook: str, cells: dict[str, str], marks: GradedNotebook
    ) -> list[str]:
        """Returns the cells whose manual mark, which is kept, was given for something else."""
        query = select(api.Grade.cell_id, api.Grade.auto_score, api.Grade.needs_manual_grade).where(
            api.Grade.notebook_id == notebook,
            api.Grade.cell_id.in_(cells.values()),
            api.Grade.manual_score.is_not(None),
        )
        marked = {row.cell_id: row for row in self.db.execute(query)}
        before = self._answers_as_marked(student, name) if marked else {}
        rows, outdated = {}, []
        for title, cell in cells.items():
            score, answer = marks.scores.get(title), marks.answers.get(title)
            waiting = score is None
            if cell in marked:
                changed = marked[cell].auto_score != score or (
                    answer and before.get(title, answer) != answer
                )
                waiting = bool(changed or marked[cell].needs_manual_grade)
                outdated += [title] if changed and marks.text else []
            rows[cell] = {"auto_score": score, "needs_manual_grade": waiting}
        self._write_cells(api.Grade, notebook, rows)
        return outdated

    def _answers_as_marked(self, student: str, name: str) -> dict[str, str]:
        path = self.course.autograded(student, self.assignment) / f"{name}.ipynb"
        return (
            {c.grade_id: c.source for c in read_cells(path.read_bytes())} if path.exists() else {}
        )

    def _row(self, model: Any, **keys: str) -> str:
        """The id of the row with these keys, which is made if there is none."""
        if found := self.db.scalar(select(model.id).filter_by(**keys)):
            return found
        values = {"id": api.new_uuid()} | keys
        self.db.execute(insert(model.__table__), values)
        return values["id"]

    def _set(self, model: Any, row: str, **values: Any) -> None:
        self.db.execute(update(model.__table__).filter_by(id=row), values)

    def _write_cells(self, model: Any, notebook: str, rows: dict[str, dict[str, Any]]) -> None:
        query = select(model.cell_id, model.id).where(
            model.notebook_id == notebook, model.cell_id.in_(rows)
        )
        existing = {cell: row for cell, row in self.db.execute(query)}  # noqa: C416
        if new := [
            {"cell_id": c, "notebook_id": notebook} | rows[c] for c in rows if c not in existing
        ]:
            self.db.execute(insert(model.__table__), new)
        for cell, row in existing.items():
            self._set(model, row, **rows[cell])

    def _write_files(self, student: str, graded: Graded, receipts: dict[str, bytes]) -> None:
        folder = self.course.autograded(student, self.assignment)
        if folder.exists():
            shutil.rmtree(folder)
        if graded.result.failure:
            return
        for name, content in (graded.files | receipts).items():
            if not name.startswith("lecture_lib/"):
                write_atomically(folder / name, content)
        for name, notebook in graded.notebooks.items():
            write_atomically(folder / f"{name}.ipynb", notebook.text)

    def _apply_late_plugin(self, student: str, graded: Graded) -> None:
        """nbgrader's own late penalty, for a course that has configured one."""
        if not any(
            self.course.config.get(key) for key in ("LateSubmissionPlugin", "AssignLatePenalties")
        ):
            return
        from nbformat.v4 import new_notebook
        from nbgrader.preprocessors import AssignLatePenalties

        for name in graded.notebooks:
            where = {"notebook": name, "assignment": self.assignment, "student": student}
            resources = {"nbgrader": where | {"db_url": self.course.directory.db_url}}
            AssignLatePenalties(config=self.course.config).preprocess(new_notebook(), resources)


def _timestamp(upload: Upload, graded: Graded) -> datetime | None:
    if TIMESTAMP not in upload.files:
        return None
    try:
        return parse_utc(upload.files[TIMESTAMP].decode().strip())
    except (ValueError, OverflowError):
        graded.result.concerns.append(f"{TIMESTAMP} does not hold a time, so lateness is unknown.")
        return None
