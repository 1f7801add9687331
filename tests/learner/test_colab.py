"""A bundle on Colab's library versions. `tests/benchmarks/colab.py` runs every notebook."""

import shutil
import sys

import pytest
from colab_support import MOVE_SLIDERS, PINS, Colab, code_of, complaints, text_of
from packaging.requirements import Requirement
from support import run_course, submission

from autograder.classroom.requirements import bundle_requirements
from autograder.places import LIBRARY

TRIALS = {
    "def predict(theta, X):\n    return (X @ theta < 0).astype(int)\ncheck(predict)": "^",
    "hint(predict)": "Look at `return (X @ theta < 0)",
    "def sigmoid(z):\n    while True:\n        z = z + 0\ncheck(sigmoid)": "did not finish",
    "never_defined": "choose Runtime > Run before",
    "import never_installed": "Colab's own advice",
    "review('any')": "A person marks this answer",
}


def test_no_bound_in_a_bundle_excludes_colab_s_version():
    files = {f"lecture_lib/{path.name}": path.read_bytes() for path in LIBRARY.glob("*.py")}
    wanted = bundle_requirements(files | {"a.py": b"import scipy, skimage"})
    pins = dict(line.split("==") for line in PINS.read_text().splitlines() if "==" in line)
    lacking = {r.name for r in map(Requirement, wanted) if pins.get(r.name, "0") not in r.specifier}
    assert lacking == {"arro3-io", "jupyterlab"}


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
@pytest.mark.skipif(sys.version_info >= (3, 14), reason="Colab's NumPy has no wheel for it")
def test_a_bundle_runs_by_its_readme(course, tmp_path):
    run_course("bundle", "01_logistic", "--course", course.root)
    colab = Colab(tmp_path, course.root / "handouts" / "01_logistic.zip")
    before, code = colab.installed(), code_of(submission())
    outputs = colab.run([*code, MOVE_SLIDERS, *TRIALS])
    assert colab.installed() == before
    assert complaints(outputs[: -len(TRIALS)]) == []
    assert text_of(outputs[len(code)]).count("moved") == "".join(code).count("slider(") > 0
    for expected, shown in zip(TRIALS.values(), outputs[-len(TRIALS) :]):
        assert expected in text_of(shown)
