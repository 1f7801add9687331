"""Libraries from outside site-packages can be imported, and open no way to the course."""

import os
import sys
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest
from confinement_probes import needs_landlock  # noqa: F401
from support import ROOT

from autograder.sandbox.inspection import inspect_confinement
from autograder.sandbox.launcher import Launcher, Policy
from autograder.sandbox.readable import find_grants


def write(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("VALUE = 1\n")
    return [root / name for name in names]


def test_libraries_are_imported_and_secrets_stay_shut(tmp_path, monkeypatch):
    course = tmp_path / "above" / "course"
    write(tmp_path, "libs/plain/__init__.py", "libs/namespace/part.py", "relative/near.py")
    write(tmp_path, "above/beside.py", "above/package/__init__.py", "above/package/inner.py")
    write(tmp_path, "store/linked/__init__.py")
    secrets = [
        *write(course, "__init__.py", "seed.txt", "solutions/rubrics/a.py", "source/a/helper.py"),
        *write(tmp_path, "above/downloads/class.zip", "above/notes.txt", "libs/.env"),
        ROOT / "solutions" / "01_logistic.py",
        ROOT / "solutions" / "rubrics" / "01_logistic.py",
        ROOT / "tests" / "support.py",
    ]
    (tmp_path / "libs" / "linked").symlink_to(tmp_path / "store" / "linked")
    (tmp_path / "libs" / "shortcut.py").symlink_to(course / "seed.txt")
    with zipfile.ZipFile(tmp_path / "library.zip", "w") as archive:
        archive.writestr("zipped.py", "VALUE = 1")
    entries = [tmp_path / "libs", tmp_path / "library.zip", "../../relative", "..", ".", ""]
    entries += [course, "source/a", "solutions/rubrics", ROOT, ROOT / "solutions" / "rubrics"]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, entries)))
    monkeypatch.chdir(course)
    libraries = ["plain", "namespace.part", "near", "beside", "package.inner", "linked", "zipped"]
    wanted = [f"import importlib; importlib.invalidate_caches(); import {n}" for n in libraries]
    unwanted = [
        *(f"open({str(path)!r})" for path in secrets),
        *(f"import os; os.listdir({str(path)!r})" for path in (course, course / "source")),
        "import helper",
    ]
    with closing(Launcher(Policy(private=(str(course),), modules=("helper",)))) as launcher:
        inspect_confinement(launcher)
        with closing(launcher.start(import_from_scratch=True)) as process:
            outputs = {code: process.request("run", code, False) for code in wanted + unwanted}
    worked = [code for code, shown in outputs.items() if not any("ename" in o for o in shown)]
    assert worked == wanted


@pytest.mark.parametrize("personal", [False, True])
def test_a_pth_files_folder_is_granted_but_of_a_home_only_the_code(tmp_path, monkeypatch, personal):
    module, table = write(tmp_path, "module.py", "table.csv")
    monkeypatch.syspath_prepend(tmp_path)
    grants = find_grants([], [str(tmp_path)] * personal)
    assert module in grants.readable
    assert (table in grants.readable) == (tmp_path in grants.listable) == (not personal)


def test_an_editable_install_with_a_finder_is_granted_outside_the_course(tmp_path, monkeypatch):
    write(tmp_path, "library/__init__.py", "course/source/__init__.py")
    mapping = {"library": f"{tmp_path}/library", "source": f"{tmp_path}/course/source"}
    monkeypatch.setitem(sys.modules, "__editable___x_finder", SimpleNamespace(MAPPING=mapping))
    readable = find_grants([str(tmp_path / "course")], []).readable
    assert [path for path in readable if path.is_relative_to(tmp_path)] == [tmp_path / "library"]
