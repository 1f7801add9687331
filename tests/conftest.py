import os
import shutil

os.environ.update(COURSE_OFFLINE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import pytest
from classroom_support import HOSTILE_NAME, NOTEBOOK, SCRIPT, import_zip
from nbformat.v4 import new_code_cell, new_output
from support import grade, init_short_course, submission

from autograder.course import Course


@pytest.fixture(scope="session", autouse=True)
def no_cached_cifar(tmp_path_factory):
    os.environ["COURSE_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def pristine_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("pristine")
    init_short_course(root)
    return root


@pytest.fixture
def course(pristine_course, tmp_path):
    """A fresh course that holds 01_logistic."""
    return Course.open(shutil.copytree(pristine_course, tmp_path / "course"))


@pytest.fixture(scope="session")
def pristine_class(pristine_course, tmp_path_factory):
    course = Course.open(shutil.copytree(pristine_course, tmp_path_factory.mktemp("class") / "c"))
    swapped = {"predict": "return (X @ theta < 0).astype(int)"}
    damaged = submission(answers=swapped)
    damaged.cells = [cell for cell in damaged.cells if cell.id != "check-sigmoid"]
    hostile = submission(
        answers={"predict": f"raise ValueError({SCRIPT!r})"},
        written=f"{SCRIPT} $\\text{{{SCRIPT}}}$ [a](javascript:window.hacked=1)",
    )
    shown = new_output("display_data", data={"text/html": SCRIPT, "text/plain": SCRIPT})
    hostile.cells.append(new_code_cell(f"print({SCRIPT!r})", outputs=[shown]))
    import_zip(
        course,
        {
            f"ada_1_501_{NOTEBOOK}": submission(written="The slope is $-\\frac{1}{2}$."),
            f"bo_LATE_2_502_{NOTEBOOK}": submission(answers=swapped),
            "cy_3_503_Copy (1).ipynb": damaged,
            "di_4_504_=HYPERLINK(1).pdf": b"%PDF-1.7",
            f"eve_5_505_{NOTEBOOK}": hostile,
        },
    )
    with course.gradebook() as gradebook:
        gradebook.update_or_create_student("eve_5", last_name=HOSTILE_NAME)
        gradebook.add_student("absent", first_name="Al", last_name="Smith, Jr.")
    grade(course)
    return course.root


@pytest.fixture
def graded(pristine_class, tmp_path):
    """A graded class from Canvas. ada_1 has 15 of 19, di_4 no score, and the others 13."""
    return Course.open(shutil.copytree(pristine_class, tmp_path / "graded"))
