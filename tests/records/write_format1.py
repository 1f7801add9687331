"""Writes format1.tar.xz. Run it with commit ed2e77c first on PYTHONPATH, and from an empty folder.

The archive holds a course in the middle of a term, and `expected.csv`, that release's own export.
"""

import json
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import nbformat

from autograder.authoring.assignment import Assignment
from autograder.course import Course
from autograder.samples import filled_in, solved

A, B, ROOT = "01_logistic", "02_regularization", Path("course")


def run(*words):
    subprocess.run([sys.executable, "-m", "autograder", *words], cwd=ROOT, check=True)


def notebook(name, written, **answers):
    blank = nbformat.read(ROOT / "release" / name / f"{name}.ipynb", as_version=4)
    assignment = Assignment(ROOT / "solutions" / f"{name}.py")
    return json.dumps(filled_in(blank, assignment, solved(assignment) | answers, written))


def week(name, files):
    with zipfile.ZipFile("download.zip", "w") as archive:
        for file, content in files.items():
            archive.writestr(file, content)
    run("import", name, "../download.zip")
    run("grade", name)


def mark(name, student, task, score, extra=None, comment=None):
    with Course.open(ROOT).gradebook() as gradebook:
        grade = gradebook.find_grade(task, name, name, student)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra, False
        if comment:
            gradebook.find_comment(task, name, name, student).manual_comment = comment
        gradebook.db.commit()


ROOT.mkdir()
run("init", ".")
(ROOT / "course.toml").write_text("format = 1\n[late]\npercent_per_day = 10\n")
run("due", A, "2026-10-01", "--timezone", "UTC")
library = (
    "from sklearn.metrics import log_loss\nreturn log_loss(y, sigmoid(X @ theta), labels=[0, 1])"
)
week(
    A,
    {
        f"ada_1_501_{A}.ipynb": notebook(A, "A first try.", predict="return 0"),
        f"bo_LATE_2_502_{A}.ipynb": notebook(A, "Bo's words, where a<b."),
        f"cy_3_503_{A}.ipynb": notebook(A, "Cy's first words."),
        "di_4_504_work.pdf": "%PDF-1.7",
        f"eve_5_505_{A}.ipynb": notebook(A, "", logistic_loss=library),
        f"flo_6_506_{A}.ipynb": notebook(A, "", logistic_loss=library),
    },
)
mark(A, "cy_3", "confidently_wrong", 2, comment="On the first words.")
week(
    A,
    {
        f"ada_1_601_{A}-1.ipynb": notebook(A, "A second try."),
        f"cy_3_603_{A}-1.ipynb": notebook(A, "Cy's second words."),
    },
)
mark(A, "ada_1", "confidently_wrong", 1.5, comment="Say *why*.")
mark(A, "ada_1", "separable_data", 2, extra=0.5)
mark(A, "bo_2", "separable_data", 1)
mark(A, "eve_5", "logistic_loss", 1)
with Course.open(ROOT).gradebook() as gradebook:
    gradebook.find_submission_notebook(A, A, "eve_5").flagged = False
    gradebook.add_student("absent", first_name="Al", last_name="Absent", email="al@example.org")
    gradebook.db.commit()
run("late", A, "bo_2", "--days", "3")
run("extend", A, "bo_2", "--days", "1")
week(B, {f"Zoë Sample_7_assignsubmission_file/{B}.ipynb": notebook(B, "Zoë's words.")})
run("grade", A)
run("export", "--out", "../expected.csv")
with tarfile.open(Path(__file__).with_name("format1.tar.xz"), "w:xz") as archive:
    for path in (ROOT, "expected.csv"):
        archive.add(path, filter=lambda entry: None if "__pycache__" in entry.name else entry)
