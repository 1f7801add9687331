"""nbgrader's own commands and formgrader's buttons, led to the same records as `course`."""

import functools
from collections.abc import Callable, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseAssignment
from nbgrader.plugins import ExportPlugin
from nbgrader.server_extensions.formgrader import apihandlers

from autograder.course import Course, gradebook_url
from autograder.errors import CourseError


@functools.cache
def install() -> None:
    """nbgrader names these classes in its code, so no setting can replace them."""
    for converter, step in (
        (Autograde, _autograde),
        (GenerateAssignment, _generate),
        (GenerateFeedback, _feedback),
    ):
        converter.start = _diverted(converter.start, step)
    apihandlers.GradeHandler.on_finish = _backing_up(Gradebook.find_grade_by_id)
    apihandlers.CommentHandler.on_finish = _backing_up(Gradebook.find_comment_by_id)
    CourseDirectory._db_url_default.func = lambda directory: gradebook_url(directory.root)


def _course_of(step: Any) -> Course:
    return Course(Path(step.coursedir.root).resolve(), step.config)


def _diverted(
    own: Callable[[Any], None], ours: Callable[[Any, Course], None]
) -> Callable[[Any], None]:
    def start(converter: Any) -> None:
        course = _course_of(converter)
        if not course.is_managed or getattr(converter, "no_database", False):
            return own(converter)
        try:
            ours(converter, course)
        except (CourseError, OSError) as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    return start


def _matching(names: Iterable[str], pattern: str, what: str) -> list[str]:
    if not (found := [name for name in names if name == pattern or fnmatchcase(name, pattern)]):
        raise CourseError(f"There is no {what} {pattern}.")
    return found


def _autograde(converter: Any, course: Course) -> None:
    from autograder.classroom.batch import Options, grade_class
    from autograder.classroom.summary import summary
    from autograder.records.office import open_office

    wanted, confined = converter.coursedir, not converter.config.ConfinedGrading.get("unconfined")
    with open_office(course) as office:
        for assignment in _matching(course.assignments(), wanted.assignment_id, "assignment"):
            ledger = office.ledger(assignment)
            works = _matching(ledger.active_works(), wanted.student_id, "submission by")
            options = Options(force=converter.force, students=tuple(works), confined=confined)
            for line in filter(None, summary(assignment, grade_class(ledger, options))):
                converter.log.info("%s", line)


def _generate(converter: Any, course: Course) -> None:
    from autograder.classroom.generating import generate
    from autograder.records.office import open_office

    sources = (path.name for path in course.source("x").parent.glob("[!.]*") if path.is_dir())
    with open_office(course) as office:
        for assignment in _matching(sources, converter.coursedir.assignment_id, "source of"):
            if converter.force or not course.release(assignment).exists():
                generate(office, assignment)
                converter.log.info("Generated %s.", assignment)
            else:
                converter.log.info("Skipping %s, which exists. --force generates it.", assignment)


def _feedback(converter: Any, course: Course) -> None:
    from autograder.pages.feedback import write_feedback
    from autograder.records.office import open_office

    wanted = converter.coursedir
    with open_office(course) as office:
        for assignment in _matching(course.assignments(), wanted.assignment_id, "assignment"):
            ledger = office.ledger(assignment)
            overview = ledger.graded_overview()
            overview.standings = [
                s
                for s in overview.standings
                if any(fnmatchcase(name, wanted.student_id) for name in (s.student, s.work))
            ]
            converter.log.info("Wrote feedback for %d.", write_feedback(ledger, overview))
            for warning in overview.warnings():
                converter.log.warning("%s", warning)


def _backing_up(find_row: Callable[[Gradebook, str], Any]) -> Callable[[Any], None]:
    def on_finish(handler: Any) -> None:
        from autograder.records.office import open_office

        course = Course(Path(handler.coursedir.root).resolve())
        if handler.request.method != "PUT" or handler.get_status() != 200 or not course.is_managed:
            return
        submission = find_row(handler.gradebook, handler.path_args[0]).notebook.assignment
        # The mark is safe in the gradebook, and the next command takes it in if this cannot.
        with suppress(CourseError), open_office(course, wait=False) as office:
            office.take_in(submission.name, [submission.student_id])

    return on_finish


class Export(ExportPlugin):
    """nbgrader's columns with the figures of `course export`. No score is left empty, not 0."""

    def export(self, gradebook: Gradebook) -> None:
        from autograder.classroom.export import USUAL_NAME, write_as_nbgrader
        from autograder.records.office import open_office

        course, students = _course_of(self.parent), {*map(str, self.student)}
        try:
            with open_office(course) as office:
                names = [*map(str, self.assignment)] or course.assignments()
                overviews = [office.ledger(course.require(name)).overview() for name in names]
                pairs = [(overview, s) for overview in overviews for s in overview.standings]
                pairs = [(o, s) for o, s in pairs if not students or s.student in students]
                write_as_nbgrader(course, pairs, Path(self.to or USUAL_NAME))
        except CourseError as error:
            self.parent.fail("%s", error)
        for overview in overviews:
            for warning in overview.warnings():
                self.log.warning("%s: %s", overview.assignment, warning)


class Release(ExchangeReleaseAssignment):
    """Refuses a release that has been edited, and clears one that has been run."""

    def init_src(self) -> None:
        from autograder.classroom.building import require_current
        from autograder.files import write_folder
        from autograder.records.office import open_office

        super().init_src()
        course, assignment = _course_of(self), self.coursedir.assignment_id
        try:
            with open_office(course) as office:
                write_folder(course.release(assignment), require_current(office, assignment))
        except CourseError as error:
            self.fail(str(error))


class Collect(ExchangeCollect):
    """Takes in each student's submissions in turn, as an earlier one may count."""

    src_records: list[dict[str, Any]]

    def init_src(self) -> None:
        self._sent: dict[str, list[dict[str, Any]]] = {}
        super().init_src()

    def _sort_by_timestamp(self, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
        self._sent[records[0]["username"]] = latest_first = super()._sort_by_timestamp(records)
        return latest_first

    def copy_files(self) -> None:
        from autograder.records.office import open_office

        course, assignment, queues = _course_of(self), self.coursedir.assignment_id, []
        if self.before_duedate or assignment not in course.assignments() or not self.src_records:
            return super().copy_files()
        updates = self.trait_values()["update"]
        for student, records in self._sent.items():
            if updates or not course.submitted(student, assignment).exists():
                queues.append(records)
            else:
                self.log.info("%s is collected already. --update takes newer work.", student)
        self.update = True
        try:
            with open_office(course) as office:
                ledger = office.ledger(assignment)
                while queues := [queue for queue in queues if queue]:
                    self.src_records = [queue.pop() for queue in queues]
                    super().copy_files()
                    ledger.catch_up()
        except CourseError as error:
            self.fail(str(error))
