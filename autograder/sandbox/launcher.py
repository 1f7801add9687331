"""Starting untrusted processes, each in an empty scratch folder with a clean environment."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError, Stopped
from autograder.files import write_atomically
from autograder.sandbox.control import FAILED, FORK, SIZE
from autograder.sandbox.process import Process
from autograder.sandbox.readable import python_path
from autograder.settings import MEGABYTE, Limits
from lecture_lib.downloads import data_folder

CAN_FORK = sys.platform == "linux"
INHERITED = (
    "PATH HOME LANG LC_ALL LD_LIBRARY_PATH OPENBLAS_CORETYPE MPLCONFIGDIR XDG_CACHE_HOME "
    "SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA TEMP"
)
ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")


@dataclass(frozen=True)
class Policy:
    limits: Limits = Limits()
    confined: bool = True
    user: str = ""  # run as this user; needs root
    private: tuple[str, ...] = ()  # folders to keep unreadable, even inside a library's
    modules: tuple[str, ...] = ()  # to import before the fork
    draws: bool = False
    lessons: tuple[tuple[str, bytes], ...] = ()  # the name and content of each file


def can_confine() -> bool:
    if sys.platform != "linux":
        return False
    from autograder.sandbox.confinement import has_landlock

    return has_landlock()


def require_confinement(policy: Policy) -> None:
    if policy.user and sys.platform == "linux":
        import pwd

        if os.geteuid() != 0 or policy.user not in {u.pw_name for u in pwd.getpwall() if u.pw_uid}:
            raise CourseError("--as-user needs root, and the name of a user other than root.")
    elif policy.confined and not can_confine():
        raise CourseError(
            "Student code cannot be confined here: that needs Linux 5.13 or later with Landlock, "
            "which some containers forbid. With --ssh HOST it is graded on such a machine. "
            "With --unconfined it runs with all your rights, and can read the solutions."
        )


class Launcher:
    """For one thread. The processes that it has started at one time share the scratch folder."""

    def __init__(self, policy: Policy) -> None:
        require_confinement(policy)
        self.policy = policy
        self.home = Path(tempfile.mkdtemp(prefix="course-")).resolve()
        self.scratch = self.home / "scratch"
        self.scratch.mkdir(mode=0o700)
        self.read_only = self.home / "read-only"  # granted like a library, for the self-test
        self.read_only.mkdir()
        # Not in scratch, where a student could change what the reference process imports.
        self._lessons = self.home / "lessons"
        self._lessons.mkdir()
        for name, content in policy.lessons:
            write_atomically(self._lessons / name, content)
        self._granted_list = self.home / "granted.json"
        if policy.user:
            self.home.chmod(0o711)
            for path in (self._lessons, *self._lessons.rglob("*")):
                path.chmod(0o755)
            shutil.chown(self.scratch, policy.user)
        self._warm = self._start_warm() if CAN_FORK else None

    def stock(self, files: Mapping[str, bytes]) -> None:
        """Empty the scratch folder and put these files in it. No student's process may be running."""
        if leftovers := list(self.scratch.iterdir()):
            # Moved out first, so that what resists deletion is still out of the next student's reach.
            with (
                contextlib.suppress(RecursionError),
                tempfile.TemporaryDirectory(dir=self.home, ignore_cleanup_errors=True) as rubbish,
            ):
                for entry in leftovers:
                    if not entry.is_symlink():
                        entry.chmod(0o700)
                    entry.rename(Path(rubbish, entry.name))
        for name, content in files.items():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / name).write_bytes(content)
        if self.policy.user:
            for path in self.scratch.rglob("*"):
                shutil.chown(path, self.policy.user)

    def start(self, import_from_scratch: bool) -> Process:
        process = self._fork() if self._warm else self._spawn()
        try:
            process.begin(import_from_scratch)
        except Stopped as stop:
            process.close()
            raise CourseError(
                "The process for student code could not be started and confined."
            ) from stop
        if not self._warm:
            process.watch_memory()
        return process

    def granted(self) -> list[Path]:
        """What confined code should be able to read. Known once a process has been started."""
        return [Path(path) for path in json.loads(self._granted_list.read_text())]

    def close(self) -> None:
        if self._warm:
            self._control.close()
            self._warm.wait()
        shutil.rmtree(self.home, ignore_errors=True)

    def _environment(self) -> dict[str, str]:
        return {
            **{name: os.environ[name] for name in INHERITED.split() if name in os.environ},
            **dict.fromkeys(ONE_THREAD, "1"),
            "COURSE_DATA": str(data_folder()),
            "COURSE_OFFLINE": "1",
            "IPYTHONDIR": str(self.home),
            "JOBLIB_MULTIPROCESSING": "0",
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "NBGRADER_EXECUTION": "autograde",
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": python_path(self.policy.private if self.policy.confined else ()),
        }

    def _start_warm(self) -> subprocess.Popen[bytes]:
        self._control, theirs = socket.socketpair()
        plan = vars(self.policy) | {
            "limits": None,
            "lessons": str(self._lessons),
            "memory_bytes": int(self.policy.limits.memory_mb * MEGABYTE),
            "scratch_bytes": int(self.policy.limits.scratch_mb * MEGABYTE),
            "scratch": str(self.scratch),
            "read_only": str(self.read_only),
            "granted_list": str(self._granted_list),
            "personal": [os.path.expanduser("~"), os.getcwd(), str(self.home)],
            "control": theirs.fileno(),
        }
        with theirs:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.sandbox.warm", json.dumps(plan)],
                cwd=self.scratch,
                env=self._environment(),
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

    def _ask_warm(self, request: int, descriptors: list[int]) -> int:
        with contextlib.suppress(ConnectionError):
            socket.send_fds(self._control, [request.to_bytes(SIZE)], descriptors)
            reply = self._control.recv(SIZE)
            if reply == FAILED:
                cause = self._control.recv(4096).decode(errors="replace")
                raise CourseError(f"The confinement could not be set up: {cause}")
            if reply:
                return int.from_bytes(reply)
        raise CourseError("The process that starts student code has died. Run the command again.")

    def _fork(self) -> Process:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            pid = self._ask_warm(FORK, [theirs.fileno()])
            reader, writer = ours.makefile("rb"), ours.makefile("wb")

        def end() -> None:
            self._ask_warm(pid, [])

        return Process(pid, reader, writer, end, self.policy.limits, self.scratch)

    def _spawn(self) -> Process:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.sandbox.kernel", str(self._lessons)],
            cwd=self.scratch,
            env=self._environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert child.stdin and child.stdout

        def end() -> None:
            child.kill()
            child.wait()

        return Process(child.pid, child.stdout, child.stdin, end, self.policy.limits, self.scratch)
