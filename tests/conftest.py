import os

os.environ.update(COURSE_OFFLINE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import pytest


@pytest.fixture(scope="session", autouse=True)
def no_cached_cifar(tmp_path_factory):
    os.environ["COURSE_DATA"] = str(tmp_path_factory.mktemp("data"))
