"""Ways of working that earn full marks in a student's own kernel. `habits_in_a_kernel` confirms it."""

import io
import json
from dataclasses import dataclass, field

import numpy as np
from edits import add, cell, prepend, without_demonstrations
from nbformat import v4
from support import blank, submission

SET_UP = next(c.id for c in blank().cells if c.cell_type == "code")
LIBRARY = "installed_at_home"  # stands for any library that the student has and the grader lacks
SQUASH = "import numpy as np\ndef squash(z):\n    return 1 / (1 + np.exp(-z))\n"
LIBRARY_SOURCE = SQUASH + "def njit(function):\n    return function\n"
PLAIN = "return 1 / (1 + np.exp(-z))"
WITH_ONE = "return ONE / (1 + np.exp(-z))"
CLIPPED = "return 1 / (1 + np.exp(-np.clip(z, -LIMIT, LIMIT)))"
LOADS = "return np.load('one.npy') / (1 + np.exp(-z))"
CALLS = "return squash(z)"


@dataclass
class Habit:
    """The body of `sigmoid`, and what the student has typed around it."""

    body: str = PLAIN
    set_up: str = ""  # at the end of the set-up cell
    above: tuple[str, ...] = ()  # new cells
    before: str = ""  # in the answer's cell
    after: str = ""
    check: str = ""  # in place of the check cell's source
    below: tuple[str, ...] = ()
    files: dict[str, bytes | str] = field(default_factory=dict)
    flag: str = ""  # what the note must name, if the grader cannot give full marks

    def notebook(self):
        notebook = submission("01_logistic", answers={"sigmoid": self.body})
        if self.set_up:
            cell(notebook, SET_UP).source += f"\n{self.set_up}"
        if self.before:
            prepend(notebook, "answer-sigmoid", self.before)
        cell(notebook, "answer-sigmoid").source += f"\n{self.after}"
        cell(notebook, "check-sigmoid").source = self.check or "check(sigmoid)"
        for sources, anchor in ((self.above, SET_UP), (self.below, "check-sigmoid")):
            for source in reversed(sources):
                add(notebook, source, after=anchor)
        return without_demonstrations(notebook)

    def write_files(self, folder):
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def saved(value):
    buffer = io.BytesIO()
    np.save(buffer, value)
    return buffer.getvalue()


def notebook_of(*sources):
    return json.dumps(v4.new_notebook(cells=[v4.new_code_cell(source) for source in sources]))


# fmt: off
HABITS = {
    "absent library in the set-up": Habit("return lib.squash(z)", set_up=f"import {LIBRARY} as lib", flag=f"import {LIBRARY} as lib"),
    "absent decorator": Habit(set_up=f"from {LIBRARY} import njit", before="@njit", flag=f"from {LIBRARY} import njit"),
    "absent library, all names": Habit(CALLS, above=(f"from {LIBRARY} import *",), flag=LIBRARY),
    "absent library, over lines": Habit(CALLS, above=(f"from {LIBRARY} import (\n    squash,\n)",), flag=LIBRARY),
    "absent library inside the answer": Habit(f"import {LIBRARY}\nreturn {LIBRARY}.squash(z)", flag=LIBRARY),
    "absent library behind a helper": Habit(CALLS, above=("from helper import squash",), files={"helper.py": f"from {LIBRARY} import squash"}, flag=LIBRARY),
    "absent library behind a script": Habit(CALLS, above=("%run helper.py",), files={"helper.py": f"from {LIBRARY} import squash"}, flag=LIBRARY),
    "absent library, not used": Habit(set_up=f"import {LIBRARY}"),
    "absent library, with a fallback": Habit(CALLS, above=(f"try:\n    from {LIBRARY} import squash\nexcept ImportError:\n    from scipy.special import expit as squash",)),
    "path appended": Habit(CALLS, above=("import sys", "sys.path.append('utils')"), before="from helper import squash", files={"utils/helper.py": SQUASH}),
    "path built from parts": Habit(CALLS, above=("import sys, pathlib\nsys.path.insert(0, str(pathlib.Path.cwd() / 'my code' / 'v2'))", "from helper import squash"), files={"my code/v2/helper.py": SQUASH}),
    "package": Habit(CALLS, set_up="from tools import squash", files={"tools/__init__.py": "from .inner import squash", "tools/inner.py": SQUASH}),
    "folder with no init": Habit(CALLS, before="from utils.helper import squash", files={"utils/helper.py": SQUASH}),
    "helper with a helper": Habit(CALLS, before="from outer import squash", files={"outer.py": "from deep.inner import *", "deep/inner.py": SQUASH}),
    "changes folder": Habit(LOADS, above=("%cd arrays",), files={"arrays/one.npy": saved(1.0)}),
    "saves and loads": Habit(LOADS, above=("np.save('one.npy', 1.0)",)),
    "pickles": Habit(WITH_ONE, above=("import pickle", "with open('p', 'wb') as f:\n    pickle.dump(1, f)"), before="ONE = pickle.load(open('p', 'rb'))"),
    "data file": Habit(LOADS, files={"one.npy": saved(1.0)}),
    "data files by pattern": Habit(WITH_ONE, before="import glob\nONE = sum(map(np.loadtxt, glob.glob('*.csv')))", files={"half-1.csv": "0.5", "half-2.csv": "0.5"}),
    "writes a module": Habit(CALLS, above=(f"%%writefile made.py\n{SQUASH}", "from made import squash")),
    "runs a script": Habit(CALLS, above=("%run helper.py",), files={"helper.py": SQUASH}),
    "runs a script in the namespace": Habit(CALLS, before="%run -i helper", files={"helper.py": SQUASH}),
    "runs a notebook": Habit(CALLS, above=("%run helper.ipynb",), files={"helper.ipynb": notebook_of(SQUASH)}),
    "runs a notebook of drafts": Habit(CALLS, above=("%run ./drafts/first.ipynb",), files={"drafts/first.ipynb": notebook_of(SQUASH, "def sigmoid(z): pass", "def predict(theta, X): pass")}),
    "executes a file": Habit(CALLS, above=("exec(open('helper.py').read())",), files={"helper.py": SQUASH}),
    "reloads": Habit("return helper.squash(z)", above=("%load_ext autoreload\n%autoreload 2", "import helper, importlib\nimportlib.reload(helper)"), files={"helper.py": SQUASH}),
    "helper in the check cell": Habit(CALLS, check=f"{SQUASH}\ncheck(sigmoid)"),
    "import in the check cell": Habit("return expit(z)", check="from scipy.special import expit; check(sigmoid)"),
    "decorated helper in the check cell": Habit(CALLS, check="\n\n@np.vectorize\ndef squash(z):\n    return 1 / (1 + np.exp(-z))\nprint(sigmoid(0.0))\ncheck(sigmoid)"),
    "times six lines": Habit(CLIPPED, before="LIMIT = 700", after="%timeit sigmoid(0.5)\n" * 6),
    "keeps a timing": Habit(WITH_ONE, before="timing = %timeit -q -n 10 -r 2 -o np.exp(1)\nONE = int(timing.best > 0)"),
    "times an assignment": Habit(WITH_ONE, above=("%time ONE = 1",)),
    "captures its cell": Habit(CLIPPED, before="%%capture quiet\nLIMIT = 700\nprint(LIMIT)"),
    "slow experiment in the answer cell": Habit(CLIPPED, before="import time\nLIMIT = float(np.abs(-700))", after="for _ in range(6):\n    time.sleep(0.5)"),
    "slow constant": Habit(WITH_ONE, before="import time\nONE = time.sleep(3) or 1", flag="ONE = time.sleep(3)"),
    "settings changed by a call": Habit("return SETTINGS['one'] / (1 + np.exp(-z))", above=("SETTINGS = {}", "SETTINGS.update(one=1)")),
    "settings changed through an alias": Habit("return BOX[0] / (1 + np.exp(-z))", above=("BOX = []\nsame = BOX", "same.append(1)")),
    "environment variable": Habit("return int(os.environ['ONE']) / (1 + np.exp(-z))", above=("import os", "%env ONE=1")),
    "name looked up by string": Habit("return globals()['ONE'] / (1 + np.exp(-z))", above=("ONE = 1",)),
    "previous output": Habit(WITH_ONE, above=("2 - 1", "ONE = _")),
    "class with a method added later": Habit("return Unit().squash(z)", above=(SQUASH + "class Unit: pass", "Unit.squash = staticmethod(squash)")),
    "answer rebound to a lambda": Habit("pass", after="sigmoid = lambda z: 1 / (1 + np.exp(-z))"),
    "answer wrapped": Habit("return 1 / (1 + np.exp(-z))", after="sigmoid = np.vectorize(sigmoid, otypes=[float])"),
    "help and inspection": Habit(above=("np.exp?", "%whos", "%pwd"), before="np.clip??"),
    "top-level await": Habit(WITH_ONE, before="import asyncio\nONE = await asyncio.sleep(0, 1)"),
    "threads": Habit("with ThreadPoolExecutor(1) as pool:\n    return 1 / (1 + pool.submit(np.exp, -z).result())", above=("from concurrent.futures import ThreadPoolExecutor",)),
    "main guard": Habit(WITH_ONE, before="if __name__ == '__main__':\n    ONE = 1"),
    "pasted prompts": Habit(WITH_ONE, above=(">>> ONE = 1",)),
    "indented scratch cell": Habit(WITH_ONE, above=("  ONE = 1\n  TWO = 2",)),
    "display without an import": Habit("display(z)\n" + PLAIN),
    "logs to a file": Habit("logging.warning(z)\n" + PLAIN, above=("import logging\nlogging.basicConfig(filename='log.txt')",)),
    "temporary file": Habit(WITH_ONE, before="import tempfile\nwith tempfile.TemporaryFile() as f:\n    ONE = f.write(b'x')"),
    "cleans up after the check": Habit(WITH_ONE, before="ONE = 1", below=("del ONE\nsigmoid = lambda z: 1 / (1 + np.exp(-z))",)),
    "shell output": Habit(WITH_ONE, before="out = !echo 1\nONE = int(out[0])", flag="out = !echo 1"),
    "shell writes a file": Habit("return np.loadtxt('one.txt') / (1 + np.exp(-z))", above=("!echo 1 > one.txt",), flag="!echo 1 > one.txt"),
    "bash cell": Habit("return np.loadtxt('one.txt') / (1 + np.exp(-z))", above=("%%bash\necho 1 > one.txt",), flag="%%bash"),
    "starts a program": Habit(WITH_ONE, above=("import subprocess\nONE = int(subprocess.check_output(['echo', '1']))",), flag="subprocess.check_output"),
}
# fmt: on
