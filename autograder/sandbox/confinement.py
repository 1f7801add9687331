"""Landlock for files, seccomp for everything else, and resource limits. Linux only."""

import contextlib
import ctypes
import errno
import fcntl
import os
import pwd
import resource
import signal
import socket
import termios
from pathlib import Path

import landlockpy
import seccompy
from landlockpy import AccessFS as Access
from seccompy import Action, ArgCmp, CmpOp, Filter

from autograder.sandbox.readable import Grants

PR_SET_PDEATHSIG = 1
CLONE_THREAD = 0x10000
FIOCLEX, FIONCLEX = 0x5451, 0x5450
# Every other call fails, so there is no socket, new process, signal, trace, mount or key ring.
ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile fsync
    fdatasync ftruncate stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename
    renameat renameat2 umask mmap munmap mremap mprotect msync brk futex rseq set_robust_list
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getrandom getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getcpu
    sched_getaffinity sched_yield poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait
    epoll_pwait eventfd2 getsockname recvfrom sendto exit exit_group
""".split()  # noqa: SIM905
# Landlock does not cover these. They report success and do nothing, so that `shutil.copy` works.
IGNORED = ["chmod", "fchmod", "fchmodat", "utimensat", "flock"]
FCNTL_COMMANDS = (
    *(fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC),
    *(fcntl.F_GETLK, fcntl.F_SETLK),  # SQLite locks its files
)
ACCESS_MODE = os.O_WRONLY | os.O_RDWR
# The flags, as a mask and a value, with which an `open` gets past Landlock.
UNCHECKED_OPENS = (
    (ACCESS_MODE | os.O_TRUNC, os.O_TRUNC),  # before Linux 6.2, the right to read is enough
    (ACCESS_MODE, ACCESS_MODE),  # neither reads nor writes, so needs no right, yet can truncate
    (os.O_PATH, os.O_PATH),
)
READ = Access.READ_FILE | Access.READ_DIR
WRITE = Access.WRITE_FILE | Access.TRUNCATE
MANAGE = Access.MAKE_REG | Access.MAKE_DIR | Access.REMOVE_FILE | Access.REMOVE_DIR | Access.REFER


class Confinement:
    """Prepared once in the warm process, and applied in each child."""

    def __init__(self, scratch: Path, grants: Grants, user: str) -> None:
        self.user = pwd.getpwnam(user) if user else None
        # Under another user, file permissions can stand in for Landlock.
        self.files = _file_rules(scratch, grants) if has_landlock() or not user else None
        # This also finds the C library, which takes programs and files that a child is refused.
        if not seccompy.supported():
            raise OSError("this kernel has no seccomp filters")
        self.calls = _call_filter()
        _ = self.calls.program  # assembled here, not in every child

    def apply(self) -> None:
        if self.user:
            os.setgroups([])
            os.setgid(self.user.pw_gid)
            os.setuid(self.user.pw_uid)
        die_with_parent()  # after setuid, which clears it
        if self.files:
            self.files.restrict()
            self.files.close()
        self.calls.load()


def has_landlock() -> bool:
    try:
        return landlockpy.supported()
    except landlockpy.LandlockError:  # a container's own filter may forbid even the question
        return False


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def limit_resources(memory_bytes: int, file_bytes: int) -> None:
    """The memory is on top of what the imported libraries have already mapped."""
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, limit in (
        (resource.RLIMIT_AS, mapped + memory_bytes),
        (resource.RLIMIT_FSIZE, file_bytes),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
        resource.setrlimit(kind, (limit, limit))


def _file_rules(scratch: Path, grants: Grants) -> landlockpy.Ruleset:
    rules = landlockpy.Ruleset()
    for path in grants.readable:
        rules.allow_path(path, READ if path.is_dir() else Access.READ_FILE)
    for path in grants.listable:
        rules.allow_path(path, Access.READ_DIR)
    rules.allow_path(os.devnull, Access.READ_FILE | WRITE)
    rules.allow_path(scratch, READ | WRITE | MANAGE)
    return rules


def _call_filter() -> Filter:
    calls = Filter(default=Action.ERRNO | errno.EPERM)

    def masked(index: int, mask: int, value: int) -> list[ArgCmp]:
        return [ArgCmp(index, CmpOp.MASKED_EQ, value, mask=mask)]

    for name in ALLOWED + IGNORED:
        with contextlib.suppress(ValueError, KeyError):  # Arm has no `stat`, `pipe` and the like
            calls.allow(name) if name in ALLOWED else calls.errno(name, 0)
    for name, flags in (("openat", 2), ("open", 1)):
        with contextlib.suppress(ValueError, KeyError):
            for mask, value in UNCHECKED_OPENS:
                calls.errno(name, errno.EACCES, args=masked(flags, mask, value))
            calls.allow(name)
    calls.allow("clone", args=masked(0, CLONE_THREAD, CLONE_THREAD))
    calls.errno("clone3", errno.ENOSYS)  # its flags cannot be seen; the C library then uses `clone`
    calls.allow("prlimit64", args={0: 0, 2: 0})  # reading one's own limits
    calls.allow("madvise", args=[ArgCmp(2, CmpOp.LT, 100)])  # from 100 on they poison pages
    calls.allow("socketpair", args=masked(1, 0xF, socket.SOCK_STREAM))  # asyncio talks to itself
    for request in (termios.TCGETS, termios.TIOCGWINSZ, termios.FIONBIO, FIOCLEX, FIONCLEX):
        calls.allow("ioctl", args={1: request})
    for command in FCNTL_COMMANDS:
        calls.allow("fcntl", args={1: command})
    return calls
