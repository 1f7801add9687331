"""Workers on another machine, spoken to over the standard input and output of one `ssh`."""

import io
import itertools
import pickle
import shutil
import subprocess
import tarfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from importlib import metadata
from typing import IO, Any

from packaging.utils import canonicalize_name

from autograder.classroom.packing import PYTHON, package_files, pinned_requirements
from autograder.classroom.ssh_host import READY
from autograder.errors import CourseError
from autograder.files import digest_of
from autograder.grading.intake import code_of
from autograder.grading.job import Job
from autograder.names import imported_modules
from autograder.pages.templating import render
from autograder.records.facts import Grading
from autograder.results import ExerciseResult, Measure, StudentResult
from lecture_lib.judge.records import Place

# No terminal, and nothing forwarded, whatever ssh's config says. A dead line is noticed.
OPTIONS = "-T -a -x -C -o ClearAllForwardings=yes -o RemoteCommand=none -o ServerAliveInterval=20"
SEND_PACKAGE = "classifier-course: send the package"
CLOSING_SECONDS = 10
# The project requires these for its servers, pages, records and downloads.
NOT_FOR_WORKERS = "arro3-io jupyterlab latex2mathml nbconvert nbgrader pooch requests sqlalchemy"
REPLY_CLASSES = {
    (kind.__module__, kind.__name__): kind
    for kind in (Grading, StudentResult, ExerciseResult, Measure, Place)
}


@contextmanager
def ssh_executor(
    host: str, job: Job, jobs: int | None, orders: int
) -> Iterator[tuple[Executor, int]]:
    if not (program := shutil.which("ssh")):
        raise CourseError("--ssh needs the `ssh` command. Install OpenSSH's client.")
    archive = _tar(package_files())
    requirements = pinned_requirements(_needed_by(job), without=NOT_FOR_WORKERS.split())
    script = render(
        "ssh_host.sh",
        version=digest_of(PYTHON, requirements, archive),
        python=PYTHON,
        requirements=requirements,
        send_package=SEND_PACKAGE,
        size=len(archive),
    )
    # The script goes by standard input, so no login shell's way of quoting matters.
    command = [program, *OPTIONS.split(), "--", host, "sh"]
    ssh = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert ssh.stdin and ssh.stdout
    try:
        _write(ssh.stdin, script.encode())
        for line in ssh.stdout:  # a login script may print what it likes first
            if line.endswith(f"{SEND_PACKAGE}\n".encode()):
                _write(ssh.stdin, archive)
            elif line.endswith(READY):
                break
        else:
            failed = "ssh could not reach" if ssh.wait() == 255 else "The grader could not start on"
            raise CourseError(f"{failed} {host}. The cause is above.")
        pool = _Connection(host, ssh.stdin, ssh.stdout)
        yield pool, pool.start(jobs, orders)
    finally:
        with suppress(OSError):
            ssh.stdin.close()  # at which the host ends its workers and deletes their files
        with suppress(subprocess.TimeoutExpired):
            ssh.wait(CLOSING_SECONDS)
        ssh.kill()


class _Connection(Executor):
    """For functions that take the packed job first. It is large, so it is sent only once."""

    def __init__(self, host: str, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._host, self._requests, self._replies = host, requests, replies
        self._numbers, self._job = itertools.count(), b""
        self._awaited: dict[int, Future[Any]] = {}
        self._lock, self._failure = threading.Lock(), ""
        threading.Thread(target=self._listen, daemon=True).start()

    def start(self, jobs: int | None, orders: int) -> int:
        """Returns the number of workers."""
        return self._ask(jobs, orders).result()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        job, *rest = args
        news, self._job = None if job is self._job else job, job
        return self._ask(function, news, rest, kwargs)

    def _ask(self, *request: Any) -> Future[Any]:
        number = next(self._numbers)
        with self._lock:
            if self._failure:
                raise CourseError(self._failure)
            future = self._awaited[number] = Future()
        _write(self._requests, pickle.dumps((number, *request)))
        return future

    def _listen(self) -> None:
        failure = f"The connection to {self._host} was lost. The next run goes on from here."
        try:
            while True:
                if not (reply := _Reply(self._replies).load()):
                    continue
                number, error, value = reply
                future = self._awaited.pop(number)
                if error:
                    future.set_exception(CourseError(f"On {self._host}: {error}"))
                else:
                    future.set_result(value)
        except CourseError as error:
            failure = f"{self._host} {error}"
        except Exception:  # a pickle that is cut short can fail in many ways
            pass
        with self._lock:
            self._failure = failure
            for future in self._awaited.values():
                future.set_exception(CourseError(failure))
        self._replies.close()  # or a host that goes on writing could stop reading


class _Reply(pickle.Unpickler):
    """Whoever controls the host must not get to run code on this computer."""

    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in REPLY_CLASSES:
            raise CourseError(f"sent {f'{module}.{name}'!r}, which is no part of a result.")
        return REPLY_CLASSES[module, name]


def _write(pipe: IO[bytes], content: bytes) -> None:
    with suppress(OSError):  # that ssh has ended shows at the other pipe
        pipe.write(content)
        pipe.flush()


def _needed_by(job: Job) -> set[str]:
    """An instructor's own assignment may use libraries that the project does not."""
    code = job.given_code()
    code += [code_of(name, data) for name, data in (job.files | job.lessons).items()]
    modules = {m.partition(".")[0] for c in code + job.reference_cells for m in imported_modules(c)}
    modules -= {"autograder", "lecture_lib"}
    if any(test.grade_id not in job.suites for t in job.templates for test in t.tests):
        modules.add("nbgrader")  # whose rule scores a plain test
    providers = metadata.packages_distributions()
    return {
        canonicalize_name(name)
        for module in modules
        for name in providers.get(module, [])
        # One from a folder or a URL is not what an index has under that name.
        if not metadata.distribution(name).read_text("direct_url.json")
    }


def _tar(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
