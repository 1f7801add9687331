"""The wheel, installed in a venv inside the course, used by the current and by an ordinary user.

The venv borrows this environment's libraries, so that nothing is downloaded but the build backend.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest
from confinement_probes import needs_landlock, probe_notebook, probes, succeeded  # noqa: F401
from support import ROOT, hand_in, submission

from autograder.course import Course

pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
# Python may live in root's home, which the ordinary user must be able to reach, in a private mount.
AS_NOBODY = """
mkdir -p {root}/home/view && mount --bind {python} {root}/home/view &&
{{ [ "${{0#/root/}}" = "$0" ] || {{ mount -t tmpfs none /root && mkdir -p $0 && mount --bind {root}/home/view $0; }}; }} &&
exec setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
"""


@pytest.fixture(scope="module")
def installed():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        root.chmod(0o755)
        venv = root / "course" / ".venv"
        subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", root, ROOT], check=True)
        subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, venv], check=True)
        packages = next(venv.glob("lib/*/site-packages"))

        def link(source, target):
            if not os.path.exists(target):
                (os.link if os.stat(source).st_dev == root.stat().st_dev else shutil.copy)(
                    source, target
                )

        ours = shutil.ignore_patterns("*classifier_course*")
        shutil.copytree(
            sysconfig.get_path("purelib"),
            packages,
            ignore=ours,
            copy_function=link,
            dirs_exist_ok=True,
        )
        shutil.copytree(Path(sys.prefix, "share"), venv / "share")
        shutil.copy(Path(sys.prefix, "bin", "alembic"), venv / "bin")
        subprocess.run(
            ["uv", "pip", "install", "--quiet", "--no-deps", "--python", venv, *root.glob("*.whl")],
            check=True,
        )
        subprocess.run(
            [venv / "bin" / "course", "init", root / "course", "01_logistic"],
            check=True,
            cwd=root,
            env=os.environ | {"PATH": os.defpath},
        )
        yield root, venv / "bin" / "course", packages


@pytest.mark.parametrize("user", ["current", "ordinary"])
def test_student_code_is_confined(installed, user):
    root, command, packages = installed
    course, prefix = Course.open(root / "course"), []
    solutions = packages / "autograder" / "packaged" / "solutions"
    assert (solutions / "01_logistic.py").exists()
    with socket.create_server(("127.0.0.1", 0)) as server:
        found = probes(course.root, solutions, server.getsockname()[1])
        hand_in(course, "classmate", submission())
        hand_in(course, "prober", probe_notebook(found))
        environment = os.environ | {"LMS_TOKEN": "a secret"}
        if user == "ordinary":
            if os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "true"]).returncode:
                pytest.skip("becoming another user needs root and a mount namespace")
            (root / "home").mkdir()
            for path in (
                root / "home",
                course.root,
                *course.root.glob("[!.]*"),
                *course.root.glob("[!.]*/**/*"),
            ):
                os.chown(path, 65534, 65534)
            script = AS_NOBODY.format(root=root, python=sys.base_prefix)
            prefix = ["unshare", "--mount", "sh", "-c", script, sys.base_prefix]
            environment |= {"HOME": str(root / "home"), "COURSE_DATA": str(root / "home")}
        grading = [*prefix, command, "grade", "01_logistic", "--force", "--json", f"{user}.json"]
        subprocess.run(grading, check=True, cwd=course.root, env=environment)
    assert succeeded(course.root, found) == set()
    report = course.root / f"{user}.json"
    assert json.loads(report.read_text())["students"]["classmate"]["score"] == 15
    assert report.stat().st_uid == (65534 if user == "ordinary" else os.geteuid())


def test_the_packaged_course_is_neither_at_the_top_nor_in_gradescope_s_package(installed):
    root, command, packages = installed
    assert not (packages / "solutions").exists() and not (packages / "notebooks").exists()
    out = root / "gradescope.zip"
    making = [command, "gradescope", "01_logistic", "--out", out]
    subprocess.run(making, check=True, cwd=root / "course")
    with zipfile.ZipFile(out) as archive:
        sources = [name for name in archive.namelist() if name.endswith("01_logistic.py")]
    assert sources and all(name.startswith("course/solutions/") for name in sources)


def test_the_learners_commands_find_the_packaged_course(installed):
    root, command, _ = installed
    subprocess.run([command, "lab", "--version"], check=True, cwd=root)
    subprocess.run([command, "solution", "01_logistic"], check=True, cwd=root)
    subprocess.run([command, "check", "work/worked/01_logistic.ipynb"], check=True, cwd=root)
    assert subprocess.run([command, "check", "work/01_logistic.ipynb"], cwd=root).returncode == 1
