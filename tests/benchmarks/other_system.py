"""Use the installed course as a student and an instructor would, on whatever system this is.

    python tests/benchmarks/other_system.py [PART ...]

Prints a line for each step, and exits with 1 if any failed. The class and the seed are fixed, so
the line with the scores must be the same on every system.
"""

import argparse
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

import nbformat
import psutil
import requests
from nbclient import NotebookClient

from autograder.authoring.assignment import find_assignments
from autograder.classroom.demo import DOWNLOAD, GRADEBOOK, write_class
from autograder.course import SEED_FILE, Course
from autograder.files import digest_of
from autograder.places import PACKAGED
from autograder.samples import filled_in, solved
from autograder.study.workspace import packaged_notebooks, write_worked_solution

FIRST = "01_logistic"
AWKWARD = "Zoë's 课程 (1)"  # no legacy code page has all of it
SECONDS = 600
failures = []


@contextmanager
def step(name):
    """What is appended to the list is shown after the name."""
    start, said, verdict = time.perf_counter(), [], "ok"
    try:
        yield said
    except Exception as error:
        failures.append(name)
        said, verdict = [f"{type(error).__name__}: {str(error)[-1500:]}"], "FAILED"
    line = f"{verdict:7}{time.perf_counter() - start:6.1f} s  {name}  {' '.join(said)}"
    print(line.rstrip().encode("ascii", "backslashreplace").decode(), flush=True)


def course(*words, status=0):
    """Its output goes to a pipe, for which Windows takes the legacy code page."""
    command = [sys.executable, "-m", "autograder", *words]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=SECONDS)
    said = (done.stdout + done.stderr).decode("ascii", "replace")
    assert done.returncode == status and "Traceback" not in said, said
    return said


def command_step(*words, expect="", status=0):
    with step(" ".join(words)):
        said = course(*words, status=status)
        assert expect in said, said


@contextmanager
def server(*words):
    """The address of `python -m WORDS --port N`, once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, "-m", *words, "--no-browser", f"--port={port}"]
        process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + SECONDS
            while not listens(port):
                log.seek(0)
                assert process.poll() is None and time.monotonic() < deadline, log.read()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            with suppress(psutil.NoSuchProcess):
                family = [*process.children(recursive=True), process]
                for member in family:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                psutil.wait_procs(family, 30)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def fetched(url, **request):
    reply = requests.request("POST" if request else "GET", url, timeout=SECONDS, **request)
    assert reply.ok, f"{url}: {reply.status_code} {reply.text}"
    return reply


def lab_serves(words, *names):
    with server(*words, "--ip=127.0.0.1", "--allow-root", "--IdentityProvider.token=t") as url:
        assert "jupyter-config-data" in fetched(f"{url}/lab/tree/{names[0]}?token=t").text
        for name in names:
            assert fetched(f"{url}/api/contents/{name}?token=t").json()["content"]["cells"]


def answered(blank, path, written="", **changes):
    """The first assignment solved, but for these answers, with Windows' line ends."""
    (assignment,) = find_assignments(PACKAGED / "solutions", (FIRST,))
    answers = solved(assignment) | changes
    notebook = filled_in(nbformat.read(blank, as_version=4), assignment, answers, written)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(nbformat.writes(notebook), encoding="utf-8", newline="\r\n")


def results_in(path):
    return json.loads(Path(path).read_bytes())["students"]


def notebooks():
    for packaged in packaged_notebooks():
        with step(f"solved {packaged.stem}") as said:
            path = write_worked_solution(packaged.stem, Path())
            notebook = nbformat.read(path, as_version=4)
            place = {"metadata": {"path": str(path.parent)}}
            NotebookClient(notebook, timeout=SECONDS, resources=place).execute()
            checks = [cell for cell in notebook.cells if cell.id.startswith("check-")]
            for cell in checks:
                shown = "".join(o.get("data", {}).get("text/plain", "") for o in cell.outputs)
                assert re.match("[✓✎]", shown), f"{cell.id}: {shown}"
            outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
            said.append(f"{len(checks)} checks pass")
            said += [f"stderr: {o.text[:200]!r}" for o in outputs if o.get("name") == "stderr"]


def student():
    work, mine = AWKWARD, str(Path(AWKWARD, f"{FIRST}.ipynb"))
    with step("lab"):
        lab_serves(("autograder", "lab", work), "start.ipynb", f"{FIRST}.ipynb")
    answered(mine, mine, sigmoid="θ = z\nreturn 1 / (1 + np.exp(θ))")
    command_step("check", mine, expect="17 of 19", status=1)
    answered(mine, mine, "Because θ → ∞.")
    command_step("check", mine, expect="automatic points")
    command_step("status", work, expect="automatic points")
    command_step("solution", FIRST, work, expect="worked")
    with step("update"):
        notebook = nbformat.read(mine, as_version=4)
        notebook.metadata.course.digest = "earlier"
        nbformat.write(notebook, mine)
        assert "Updated" in course("update", work)
        assert "θ → ∞" in Path(mine).read_text(encoding="utf-8")


@contextmanager
def new_course():
    command_step("init", AWKWARD, FIRST)
    with chdir(AWKWARD):
        Path(SEED_FILE).write_bytes(b"the same everywhere\r\n")
        for path in (*Path("solutions").rglob("*.py"), Path("course.toml")):  # as Notepad saves
            path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
        command_step("build")
        yield Path("release", FIRST, f"{FIRST}.ipynb")


def week():
    with new_course() as blank:
        command_step("build", "--check")
        command_step("bundle", FIRST)
        with step("python -m lecture_lib.lab, in the bundle"):
            with zipfile.ZipFile(f"handouts/{FIRST}.zip") as bundle:
                bundle.extractall("..")
            with chdir(Path("..", FIRST)):
                lab_serves(("lecture_lib.lab",), f"{FIRST}.ipynb")
        write_class(Course.open(Path()), FIRST, 15)
        command_step("import", FIRST, DOWNLOAD, "--grades", GRADEBOOK, expect="15 new")
        for _ in range(2):
            command_step("grade", FIRST, "--unconfined", "--json", "scores.json")
            with step("scores") as said:
                results = sorted(results_in("scores.json").items())
                parts = [(s, [e["score"] for e in r["exercises"].values()]) for s, r in results]
                said += [*(str(result["score"]) for _, result in results), digest_of(parts)]
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = f"--port={taken.getsockname()[1]}"
            command_step("mark", FIRST, "--no-browser", port, expect="Error", status=1)
        with step("mark"):
            mark_one_answer()
        command_step("report", FIRST)
        command_step("similar", FIRST, expect="Compared")
        command_step("export", FIRST, "--into", GRADEBOOK, "--out", "canvas.csv", "--provisional")
        with open("canvas.csv", "rb"):  # as Excel holds it
            refused = dict(expect="close it there", status=1) if sys.platform == "win32" else {}
            command_step("export", "--out", "canvas.csv", **refused)
        command_step("feedback", FIRST)
        command_step("term")
        # Canvas takes no zip of feedback, so one more student comes from Brightspace.
        folder = "12-34 - Łucja 王 - Mar 1, 2027 1100 AM"
        answered(blank, "answers.ipynb", "Because θ → ∞.")
        with zipfile.ZipFile("second.zip", "w") as download:
            download.write("answers.ipynb", f"{folder}/作业.ipynb")
            download.writestr(f"{folder}/aux.py", "")
        command_step("import", FIRST, "second.zip", expect="1 new")
        command_step("grade", FIRST, "--unconfined")
        command_step("feedback", FIRST, "--zip", "pages.zip", "--provisional", expect="1 student")


def mark_one_answer():
    records = Path("records")
    with server("autograder", "mark", FIRST) as url:
        assert FIRST in fetched(url).text
        token = json.loads((records / "marking" / f"{FIRST}.json").read_bytes())["token"]

        def ask(**request):
            headers = {"Authorization": f"Bearer {token}"}
            return fetched(url, json={"marker": "me", **request}, headers=headers).json()

        task = ask()["queues"][0]["key"]
        item = ask(queue=task)["items"][0]
        mark = {"score": 1, "out_of": 2, "comment": "Très bien: θ"}
        ask(messages=[dict(works=item["works"], task=task, answer=item["answer"], mark=mark)])
        deadline = time.monotonic() + 60
        while any((records / "inbox" / FIRST).iterdir()):
            assert time.monotonic() < deadline, "The mark was not filed."
            time.sleep(0.2)
    assert b"s bien" in (records / "assignments" / f"{FIRST}.json").read_bytes()


def limits():
    misdeeds = {
        "crashes": ("import os; os._exit(3)", "crashed"),
        "sleeps": ("import time; time.sleep(1e6)", "did not finish"),
        "hoards": ("return [b'x' * 2**25 for _ in range(40)]", "emory"),
    }
    with new_course() as blank:
        settings = "format = 1\n[limits]\nexercise_seconds = 2\nmemory_mb = 600\n"
        Path("course.toml").write_text(settings, encoding="utf-8")
        for name, (code, _) in misdeeds.items():
            answered(blank, Path("..", "download", f"{name}.ipynb"), predict=code)
        with zipfile.ZipFile(Path("..", "download", "zipped.zip"), "w") as packed:
            answered(blank, "answers.ipynb")
            packed.write("answers.ipynb")
            for name in ("why?.txt", "aux.py", "Data", "data/a.csv"):  # as Linux allows them
                packed.writestr(name, "")
        command_step("import", FIRST, str(Path("..", "download")), expect="4 new")
        before = set(psutil.pids())
        command_step("grade", FIRST, "--unconfined", "--json", "scores.json")
        for name, (_, expected) in misdeeds.items():
            with step(f"an answer that {name}") as said:
                result = results_in("scores.json")[name]
                said += [f"{result['score']}:", result["exercises"]["predict"]["message"]]
                assert expected in said[1] and result["score"], said
        with step("a zip with names that Windows and macOS refuse") as said:
            result = results_in("scores.json")["zipped"]
            said += [str(result["score"]), *result["notes"]]
            assert result["score"] == result["max_score"], said
        with step("no process is left"):
            # Without a fork, the only kind that runs student code.
            running = psutil.process_iter(["cmdline"])
            new = (" ".join(p.info["cmdline"] or ()) for p in running if p.pid not in before)
            assert not (left := [line for line in new if "autograder.sandbox" in line]), left


def demo():
    command_step("demo", AWKWARD, expect="To try the marking page")


PARTS = {part.__name__: part for part in (notebooks, student, week, limits, demo)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Of {', '.join(PARTS)}.")
    for name in parser.parse_args().parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="my cours é ") as scratch, chdir(scratch):
            PARTS[name]()
    sys.exit(bool(failures))
