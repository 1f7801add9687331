"""A course that commit ed2e77c wrote in the middle of a term. `write_format1.py` made it."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from classroom_support import A, build, cells, do, edit, exported, page_of, standing
from support import grade, hand_in, run_course, submission

from autograder.course import Course
from autograder.places import PACKAGED


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return Course.open(tmp_path / "course")


def table(path):
    return {(row[0], row[1]): row[2:11] for row in cells(path.read_text(encoding="utf-8"))}


def test_it_opens_whole_and_stays_so_when_built_and_graded_again(old):
    expected = table(old.root.parent / "expected.csv")
    expected[A, "eve_5"][2] = "graded"  # its flag had been taken off
    expected[A, "cy_3"][3:] = ["15", "19", "15", "0", "0", "2"]  # its mark was for other words
    out = old.root / "now.csv"
    assert "an earlier release" in run_course("export", "--out", out, "--course", old.root)
    assert table(out) == expected

    build(old)
    for name in (A, "02_regularization"):
        grade(old, assignment_id=name)
    assert "an earlier release" not in run_course("export", "--out", out, "--course", old.root)
    assert table(out) == expected
    do(old, "feedback")
    assert "Say <em>why</em>." in page_of(old, "ada_1").read_text(encoding="utf-8")
    assert len(do(old, "attempts", "ada_1").splitlines()) == 2
    with old.gradebook() as gradebook:
        assert gradebook.find_submission(A, "bo_2").extension.days == 1
        assert (
            "2 of 2. On the first words."
            in gradebook.find_comment("confidently_wrong", A, A, "cy_3").comment
        )


def test_its_marks_stay_with_their_answers_when_the_first_command_meets_new_work(old):
    hand_in(old, "ada_1", submission(written="A third try."), name=f"{A}-1.ipynb")
    assert standing(old, "ada_1")[0] == "waiting"
    grade(old, "--student", "ada_1")
    assert standing(old, "ada_1") == ("needs_review", "15", "2")
    do(old, "attempts", "ada_1", "--use", 2)
    grade(old, "--student", "ada_1")
    assert standing(old, "ada_1") == ("graded", "19", "0")


def test_grades_that_were_outdated_do_not_become_current(old):
    edit(old.solutions / "rubrics" / f"{A}.py", "(2, 3, 5, 8)", "(2, 3, 5, 9)")
    assert "no current grades" in do(old, "report", expect=1)
    grade(old)
    assert exported(old)[0]["ada_1"]["score"] == "19"


def test_the_first_build_keeps_edits_and_renews_only_what_is_untouched(old):
    lessons, rubrics = old.solutions / "lessons", old.solutions / "rubrics"
    library = old.source(A) / "lecture_lib"
    for name, line in ((A, "FIRST = 1"), ("05_kernel_svm", "SECOND = 2")):
        with (old.source(name) / "lecture_lib" / "lessons" / "logistic.py").open("a") as lesson:
            lesson.write(line)
    (library / "mine.py").write_text("MINE = 1")
    edit(rubrics / "04_hinge_svm.py", "import numpy", "import  numpy")
    edit(old.solutions / "05_kernel_svm.py", "import numpy", "import  numpy")
    before = {path.name: path.read_bytes() for path in rubrics.glob("*.py")}

    said = run_course("init", old.root, A)
    assert f"Replaced solutions/rubrics/{A}.py" in said
    assert (rubrics / f"{A}.py").read_bytes() == (
        PACKAGED / "solutions" / "rubrics" / f"{A}.py"
    ).read_bytes()
    assert (rubrics / f"{A}.py.before-upgrade").read_bytes() == before[f"{A}.py"]
    for name in ("04_hinge_svm.py", "05_kernel_svm.py"):
        assert (rubrics / name).read_bytes() == before[name]
    assert "FIRST" in (old.release(A) / "lecture_lib" / "lessons" / "logistic.py").read_text()
    assert "SECOND" in (lessons / "logistic.py.from-05_kernel_svm").read_text()
    assert (lessons / "risk.py").exists() and (library / "mine.py").exists()
    assert not (library / "lessons" / "risk.py").exists() and not list(library.rglob("*.txt"))
    assert run_course("build", A, "--course", old.root) == "Everything is up to date.\n"


def test_it_grades_before_any_build(old):
    assert grade(old, "--force", "--student", "ada_1")["ada_1"]["score"] == 15


def test_a_student_s_notebook_runs_with_today_s_library(old, tmp_path):
    cells = json.loads(next(old.submitted("ada_1", A).glob("*.ipynb")).read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    script = tmp_path / "notebook.py"
    script.write_text("\n".join(["import matplotlib; matplotlib.use('agg')", *code]))
    said = subprocess.check_output([sys.executable, script], cwd=tmp_path, encoding="utf-8")
    assert said.count("passes") == 5
