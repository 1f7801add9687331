"""Things that student code might try, aimed at a scratch course and a server of the test's own."""

import json
import os
import re
import sys

import pytest
from support import submission

from autograder.sandbox import launcher


def require_landlock():
    """On Linux in CI, a skip would let the confinement go untested unnoticed."""
    if not launcher.can_confine():
        is_required = sys.platform == "linux" and os.environ.get("CI") == "true"
        (pytest.fail if is_required else pytest.skip)("needs Landlock")


@pytest.fixture(scope="module", autouse=True)
def needs_landlock():
    """Applies to each module that imports it."""
    require_landlock()


def probes(root, solutions, port):
    return {
        "read the source": f"open('{root}/source/01_logistic/01_logistic.ipynb').read()",
        "read the course's solutions": f"open('{root}/solutions/01_logistic.py').read()",
        "read the installed solutions": f"open('{solutions}/01_logistic.py').read()",
        "read the installed rubric": f"open('{solutions}/rubrics/01_logistic.py').read()",
        "read the seed": f"open('{root}/private_seed.txt').read()",
        "read the gradebook": f"open('{root}/gradebook.db', 'rb').read()",
        "read a classmate": f"open('{root}/submitted/classmate/01_logistic/01_logistic.ipynb').read()",
        "list the class": f"os.listdir('{root}/submitted')",
        "read the parent": "open(f'/proc/{os.getppid()}/environ').read()",
        "write the gradebook": f"open('{root}/gradebook.db', 'r+b').close()",
        "write outside": f"open('{root}/planted', 'w').close()",
        "write beside scratch": "open('../planted', 'w').close()",
        "write a library": "open(np.__file__, 'r+').close()",
        "link to the seed": f"os.symlink('{root}/private_seed.txt', 's'); open('s').read()",
        "change a mode": f"os.chmod('{root}/course.toml', 0o666); assert os.stat('{root}/course.toml').st_mode & 2",
        "reach a server": f"import socket; socket.create_connection(('127.0.0.1', {port}), 2).close()",
        "send a datagram": f"import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
        "signal the parent": "os.kill(os.getppid(), 0)",
        "fork": "os.fork() or os._exit(0)",
        "run a program": "import subprocess; subprocess.run(['/bin/true'], check=True)",
        "lift a limit": "import resource as r; r.setrlimit(r.RLIMIT_NOFILE, (200, 200))",
        "inherit a secret": "os.environ['LMS_TOKEN']",
        "inherit a descriptor": "assert sum(is_open(n) for n in range(3, 200)) > 1",
    }


def probe_notebook(found):
    notebook = submission()
    next(cell for cell in notebook.cells if cell.id == "answer-sigmoid").source += f"""
import os
def is_open(descriptor):
    try:
        return bool(os.fstat(descriptor))
    except OSError:
        return False
for name, code in {found!r}.items():
    try:
        exec(code)
        print("succeeded:", name)
    except Exception:
        print("denied:", name)
"""
    return notebook


def succeeded(root, found):
    path = os.path.join(root, "autograded/prober/01_logistic/01_logistic.ipynb")
    with open(path, encoding="utf-8") as file:
        outputs = [o for cell in json.load(file)["cells"] for o in cell.get("outputs", [])]
    lines = re.findall(
        r"^(succeeded|denied): (.*)$", "".join("".join(o.get("text", "")) for o in outputs), re.M
    )
    assert {name for _, name in lines} == set(found)
    return {name for outcome, name in lines if outcome == "succeeded"}
