import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from classroom_support import NOTEBOOK, A, as_bytes, do
from support import blank, submission

can_set_up = pytest.mark.skipif(
    not (
        sys.platform == "linux"
        and os.geteuid() == 0
        and shutil.which("uv")
        and Path(f"/usr/bin/python3.{sys.version_info.minor}").exists()
    ),
    reason="setup.sh needs root, and would otherwise have to fetch uv or Python",
)


def unpack(course, folder):
    do(course, "gradescope")
    with zipfile.ZipFile(course.root / "gradescope" / f"{A}.zip") as archive:
        for member in archive.infolist():
            os.chmod(archive.extract(member, folder), member.external_attr >> 16)


def test_the_zip_has_gradescope_s_layout_and_no_student_s_data(graded, tmp_path):
    unpack(graded, tmp_path / "source")
    assert os.access(tmp_path / "source" / "run_autograder", os.X_OK)
    assert sorted(path.name for path in (tmp_path / "source" / "course").iterdir()) == [
        "course.toml",
        "nbgrader_config.py",
        "private_seed.txt",
        "solutions",
        "source",
    ]


@can_set_up
def test_the_zip_s_own_scripts(course):
    with tempfile.TemporaryDirectory() as scratch:  # pytest's folders are closed to other users
        root = Path(scratch)
        root.chmod(0o755)
        unpack(course, root / "source")
        shutil.copy(course.root / "gradescope" / f"{A}.zip", root / "autograder.zip")
        env = os.environ | {"AUTOGRADER_ROOT": scratch, "UV_COMPILE_BYTECODE": "0"}
        folders = env["PATH"].split(os.pathsep)  # this venv's programs are not on Gradescope
        kept = [f for f in folders if Path(f, "uv").exists() or not Path(f, "nbgrader").exists()]
        env["PATH"] = os.pathsep.join(kept)

        def results(notebook):
            shutil.rmtree(root / "submission", ignore_errors=True)
            (root / "submission").mkdir()
            if notebook:
                (root / "submission" / NOTEBOOK).write_bytes(as_bytes(notebook))
            subprocess.run(root / "source" / "run_autograder", env=env)
            return json.loads((root / "results" / "results.json").read_text())

        assert "did not finish" in results(submission())["output"]
        subprocess.run(["bash", root / "source" / "setup.sh"], env=env, check=True)

        solved = results(submission())
        assert (solved["score"], solved["output_format"]) == (15, "text")
        assert [test["status"] for test in solved["tests"]] == ["passed"] * 5
        untouched = results(blank())
        assert (untouched["score"], len(untouched["tests"])) == (0, 5)
        missing = results(None)
        assert (missing["score"], missing["tests"]) == (0, [])
        assert "No file was handed in" in missing["output"]

        # File modes must be enough, as Gradescope's kernel may lack Landlock.
        for flag, path, allowed in [
            ("-r", "runtime/venv/pyvenv.cfg", True),
            ("-w", "runtime/venv/pyvenv.cfg", False),
            ("-r", f"source/course/solutions/{A}.py", False),
            ("-r", "autograder.zip", False),
            ("-w", "results/results.json", False),
            ("-w", ".", False),
        ]:
            tried = subprocess.run(["test", flag, root / path], user="nobody", group=65534)
            assert (tried.returncode == 0) == allowed, path
        assert not list((root / "runtime").glob("venv/lib/*/site-packages/solutions"))
