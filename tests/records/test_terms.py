"""Random terms, held against a small model of what every grade should be.

Set COURSE_TEST_TERMS to run more of them.
"""

import csv
import json
import math
import os
import re
import shutil
from concurrent.futures import Executor, Future
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import nbformat
import pytest
from classroom_support import make_zip, snapshot
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from nbgrader.api import MissingEntry
from nbgrader.apps import NbGraderAPI
from sqlalchemy.orm import Session
from support import run_course

from autograder.classroom import batch, buttons
from autograder.course import Course
from autograder.grading import session
from autograder.grading.submission import release_launcher
from autograder.records.office import open_office

A, STUDENTS, QUESTIONS, EXERCISES = "hw", ("ada", "bo"), ("why", "how"), ("double", "triple")
EXERCISE = """
# %%
def {name}(x):
    ### BEGIN SOLUTION
    return {factor} * x
    ### END SOLUTION

# %%
check({name})
"""
QUESTION = """
# %% [markdown]
# Say {name} it works, in your own words.

# %% [markdown] question="{name}" points={points}
# It does. *Marking: anything.*
"""
RUBRIC = """
from autograder.rubric import Aspect, Exercise, numbers
aspects = [Aspect("values", 1.0, lambda rng: [(numbers(rng, 3),), (numbers(rng, 2),)])]
EXERCISES = [Exercise(name, points, aspects, ["A hint."]) for name, points in {}]
"""
students, questions = st.sampled_from(STUDENTS), st.sampled_from(QUESTIONS)
texts, shares = st.sampled_from(["", "First words.", "Other words."]), st.sampled_from([0, 0.5, 1])
# After this many writes the command is killed, and a marker carries on before it is run again.
cuts = st.none() | st.none() | st.integers(0, 14)


class Killed(BaseException):
    pass


class InThisProcess(Executor):
    """Its launcher stays warm from one command to the next."""

    def submit(self, function, *args):
        future = Future()
        future.set_result(function(*args))
        return future


@contextmanager
def killed_after(writes):
    left = iter(range(writes))

    def counting(function):
        def counted(*args, **kwargs):
            if "course-" not in str(args[0]) and next(left, None) is None:
                raise Killed
            return function(*args, **kwargs)

        return counted

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for owner, name in ((os, "replace"), (os, "rename"), (Session, "commit")):
            patch.setattr(owner, name, counting(getattr(owner, name)))
        yield


def write_sources(root, points):
    cells = ["# %%\nfrom lecture_lib import check\n"]
    for factor, name in enumerate(EXERCISES, 2):
        cells += [EXERCISE.format(name=name, factor=factor)] * (name in points)
    cells += [
        QUESTION.format(name=name, points=points[name]) for name in QUESTIONS if name in points
    ]
    (root / "solutions" / f"{A}.py").write_text("".join(cells))
    exercises = [(name, points[name]) for name in EXERCISES if name in points]
    (root / "solutions" / "rubrics" / f"{A}.py").write_text(RUBRIC.format(exercises))


class Term(RuleBasedStateMachine):
    pristine: Path
    compared = 0

    def __init__(self):
        super().__init__()
        root = self.pristine.with_name("term")
        shutil.rmtree(root, ignore_errors=True)
        self.course = Course.open(shutil.copytree(self.pristine, root))
        self.blank = (self.course.release(A) / f"{A}.ipynb").read_text()
        self.points = dict.fromkeys((*EXERCISES, *QUESTIONS), 2)
        self.attempts = {student: [] for student in STUDENTS}
        self.extensions = dict.fromkeys(STUDENTS, 0)
        self.marks = {}  # by student, question and the words that the marker read
        self.page = None  # of formgrader's, which may stay open through anything
        self.is_graded = False

    def command(self, *words, cut=None):
        def run():
            return run_course(*words, "--course", self.course.root)

        if cut is not None:
            with killed_after(cut):
                run()
            self.open_formgrader("ada", "why")
            self.save_in_formgrader(1, 0)
        run()
        before = snapshot(self.course)
        run()
        assert snapshot(self.course) == before

    @initialize(first=texts, second=texts)
    def start(self, first, second):
        for student in STUDENTS:
            self.hand_in(student, 1, True, first, second, False, None)
        self.grade(False, None)

    @rule(
        student=students,
        days=st.integers(0, 4),
        right=st.booleans(),
        why=texts,
        how=texts,
        pdf=st.integers(0, 5).map(lambda n: n == 5),
        cut=cuts,
    )
    def hand_in(self, student, days, right, why, how, pdf, cut):
        attempts = self.attempts[student]
        day = days + (attempts[-1]["day"] if attempts else 0)
        attempts.append({"day": day, "right": right, "why": why, "how": how, "pdf": pdf})
        notebook = nbformat.reads(self.blank, as_version=4)
        for cell in notebook.cells:
            kind, _, name = cell.id.partition("-")
            if kind == "answer":
                factor = 2 if name == "double" else 3 * right
                cell.source = f"def {name}(x):\n    return {factor} * x"
            elif kind == "question":
                cell.source = attempts[-1][name] or cell.source
        moment = f"2020-{1 + day // 28:02}-{1 + day % 28:02}-10-{len(attempts):02}-00"
        files = {f"HW_{student}_attempt_{moment}_{A}.ipynb": b"%PDF" if pdf else notebook}
        path = make_zip(self.pristine.with_name("download.zip"), files)
        self.command("import", A, path, "--timezone=UTC", cut=cut)
        self.is_graded = False

    @rule(student=students, days=st.integers(0, 4), why=texts, how=texts, cut=cuts)
    def resubmit_and_grade(self, student, days, why, how, cut):
        self.hand_in(student, days, True, why, how, False, None)
        self.grade(False, cut)

    @rule(force=st.booleans(), cut=cuts)
    def grade(self, force, cut):
        self.command("grade", A, *["--force"] * force, cut=cut)
        self.is_graded = True

    @rule(student=students)
    def press_autograde(self, student):
        api = NbGraderAPI(self.course.directory, config=self.course.config)
        assert api.autograde(A, student)["success"]

    def on_screen(self, student, question):
        """The words and points that a marker sees."""
        path = self.course.autograded(student, A) / f"{A}.ipynb"
        for cell in json.loads(path.read_text())["cells"] if path.exists() else ():
            if (roles := cell["metadata"].get("nbgrader", {})).get("grade_id") == question:
                return cell["source"].replace("YOUR ANSWER HERE", ""), roles["points"]

    @rule(student=students, question=questions)
    def open_formgrader(self, student, question):
        if seen := self.on_screen(student, question):
            with self.course.gradebook() as gradebook, suppress(MissingEntry):
                row = gradebook.find_grade(question, A, A, student).id
                self.page = row, (student, question, seen[0]), seen[1]

    @precondition(lambda self: self.page)
    @rule(share=shares, extra=st.sampled_from([0, 0, 1]))
    def save_in_formgrader(self, share, extra):
        row, answer, points = self.page or (None, None, None)
        with self.course.gradebook() as gradebook, suppress(MissingEntry):
            found = gradebook.find_grade_by_id(row)
            found.manual_score, found.extra_credit = share * points, extra or None
            found.needs_manual_grade = False
            gradebook.db.commit()
            self.marks[answer] = share, extra

    @rule(student=students, question=questions, share=shares)
    def mark_in_formgrader(self, student, question, share):
        self.open_formgrader(student, question)
        self.save_in_formgrader(share, 0)

    @precondition(lambda self: self.is_graded)
    @rule(student=students, question=questions, share=shares)
    def mark_by_command(self, student, question, share):
        if question in self.points and (seen := self.on_screen(student, question)):
            run_course(
                "score",
                A,
                student,
                question,
                share * seen[1],
                "--extra=0",
                "--course",
                self.course.root,
            )
            self.marks[student, question, seen[0]] = share, 0

    @rule(
        task=st.sampled_from(["triple", *QUESTIONS]),
        points=st.sampled_from([0, 1, 2, 5]),
        cut=cuts,
        regrade=st.booleans(),
    )
    def reweight_drop_or_add(self, task, points, cut, regrade):
        self.points = {name: p for name, p in (self.points | {task: points}).items() if p}
        write_sources(self.course.root, self.points)
        self.command("build", cut=cut)
        self.is_graded = False
        if regrade:
            self.grade(False, None)

    @rule(student=students, days=st.integers(0, 5), cut=cuts)
    def extend(self, student, days, cut):
        self.extensions[student] = days
        self.command("extend", A, student, "--days", days, cut=cut)
        self.is_graded = False

    @rule(student=students)
    def leave_and_come_back(self, student):
        self.command("drop", student)
        self.command("drop", student, "--undo")

    def expected(self, student):
        def worth(attempt):
            total = self.points["double"] + self.points.get("triple", 0) * attempt["right"]
            for name in (name for name in QUESTIONS if name in self.points):
                share, extra = self.marks.get((student, name, attempt[name]), (0, 0))
                total += share * self.points[name] + extra
            return total

        attempts = self.attempts[student]
        gradable = (attempt for attempt in attempts if not attempt["pdf"])
        by_lateness = {max(0, a["day"] - 2 - self.extensions[student]): a for a in gradable}
        if not attempts[-1]["pdf"]:
            return max(worth(a) * max(0, 1 - d / 5) for d, a in by_lateness.items())

    @invariant()
    def every_view_shows_the_model_s_grade(self):
        root = self.course.root
        with open_office(self.course) as office:
            statuses = {s.student: s for s in office.ledger(A).overview().standings}
        if self.is_graded:
            assert "waiting" not in {standing.status for standing in statuses.values()}
        elif all(standing.status == "waiting" for standing in statuses.values()):
            return
        (root / "lms.csv").write_text("Username,HW [Total Pts: 100 Score] |1\nada,\nbo,\n")
        run_course("export", A, "--out", root / "plain.csv", "--course", root)
        run_course(
            "export", A, "--into", root / "lms.csv", "--out", root / "filled.csv", "--course", root
        )
        run_course("feedback", A, "--course", root)
        buttons.Export(
            parent=NbGraderAPI(self.course.directory, config=self.course.config),
            to=str(root / "theirs.csv"),
        ).export(None)

        def column(name, key, field):
            with open(root / name, encoding="utf-8-sig") as file:
                return {row[key]: row[field] for row in csv.DictReader(file)}

        most = sum(self.points.values())
        for student, standing in statuses.items():
            page = self.course.feedback(student, A) / f"{A}.html"
            shown = re.findall(r'id="score">([\d.]+)<', page.read_text() if page.exists() else "")
            views = [
                column("plain.csv", "student", "score")[student],
                column("theirs.csv", "student_id", "score")[student],
                "".join(shown),
            ]
            sent = column("filled.csv", "Username", "HW [Total Pts: 100 Score] |1")[student]
            if standing.status == "waiting" or (expected := self.expected(student)) is None:
                assert views == ["", "", ""] and not sent
                continue
            assert [float(view) for view in views] == pytest.approx([expected] * 3, abs=0.006)
            assert expected <= most + sum(extra for _, extra in self.marks.values())
            assert bool(sent) == standing.is_final
            if sent:
                assert math.isclose(float(sent), 100 * expected / most, abs_tol=0.006)
                with self.course.gradebook() as gradebook:
                    found = gradebook.find_submission(A, student)
                    assert found.score - found.late_submission_penalty == pytest.approx(expected)
            Term.compared += 1


def test_random_terms(course, tmp_path, monkeypatch):
    root = tmp_path / "pristine"
    (root / "solutions" / "rubrics").mkdir(parents=True)
    for name in ("nbgrader_config.py", "private_seed.txt"):
        shutil.copy(course.root / name, root)
    (root / "course.toml").write_text("[late]\npercent_per_day = 20\n")
    write_sources(root, dict.fromkeys((*EXERCISES, *QUESTIONS), 2))
    run_course("build", "--course", root)
    run_course("due", A, "2020-01-03", "--timezone=UTC", "--course", root)
    monkeypatch.setattr(batch, "local_executor", lambda _: nullcontext((InThisProcess(), 1)))
    # How far the search for a line gets depends on the clock, and a rerun must change no byte.
    monkeypatch.setattr(session, "LOCATE_SECONDS", 0)
    Term.pristine = root
    terms = int(os.environ.get("COURSE_TEST_TERMS", 6))
    try:
        run_state_machine_as_test(
            Term,
            settings=settings(
                max_examples=terms,
                stateful_step_count=20,
                derandomize=True,
                deadline=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            ),
        )
    finally:
        release_launcher()
    print(f"{Term.compared} grades compared")
    assert Term.compared > 5 * terms
