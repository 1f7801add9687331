import os
import shutil

os.environ.update(COURSE_OFFLINE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import pytest
from support import run_course

from autograder.course import Course


@pytest.fixture(scope="session", autouse=True)
def no_cached_cifar(tmp_path_factory):
    os.environ["COURSE_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def pristine_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("pristine")
    run_course("init", root, "01_logistic")
    return root


@pytest.fixture
def course(pristine_course, tmp_path):
    """A fresh course that holds 01_logistic."""
    return Course.open(shutil.copytree(pristine_course, tmp_path / "course"))
