"""The warm process: imports the libraries once, then forks a child for each notebook.

It is a new interpreter with a clean environment, and never sees a reference answer, a seed or a
submission. Its children therefore have none of these in their memory.
"""

import contextlib
import gc
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

import autograder.sandbox.probes  # noqa: F401  (a child whose grants fail could not import it)
from autograder.sandbox.confinement import Confinement, die_with_parent, limit_resources
from autograder.sandbox.control import FAILED, FORK, SIZE
from autograder.sandbox.kernel import Kernel, silence_standard_streams
from autograder.sandbox.readable import find_grants
from autograder.sandbox.unlisted_imports import import_without_listing


def serve(control: socket.socket, plan: dict[str, Any]) -> None:
    kernel = Kernel(plan["modules"], plan["lessons"])
    kernel.warm_up(plan["draws"])
    try:
        confinement = _prepare_confinement(plan) if plan["confined"] else None
    except OSError as error:
        control.recv(SIZE)
        control.sendall(FAILED + str(error).encode(errors="replace"))
        return
    gc.freeze()  # or each child's collector would copy every page of the libraries
    gc.set_threshold(100_000)  # and most children end before they have much to collect
    while True:
        request, descriptors, *_ = socket.recv_fds(control, SIZE, 1)
        if not request:
            return
        if (pid := int.from_bytes(request)) != FORK:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        elif (pid := os.fork()) == 0:
            control.close()
            _be_child(kernel, confinement, socket.socket(fileno=descriptors[0]), plan)
        else:
            os.close(descriptors[0])
        control.sendall(pid.to_bytes(SIZE))


def _prepare_confinement(plan: dict[str, Any]) -> Confinement:
    grants = find_grants(plan["private"], plan["personal"])
    Path(plan["granted_list"]).write_text(json.dumps([str(path) for path in grants.readable]))
    grants.readable += [Path(plan["read_only"]), Path(plan["lessons"])]
    import_without_listing(grants.unlisted)
    return Confinement(Path(plan["scratch"]), grants, plan["user"])


def _be_child(
    kernel: Kernel, confinement: Confinement | None, pipe: socket.socket, plan: dict[str, Any]
) -> NoReturn:
    try:
        os.chdir(plan["scratch"])
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = plan["scratch"]
        limit_resources(plan["memory_bytes"], plan["scratch_bytes"])
        silence_standard_streams()
        confinement.apply() if confinement else die_with_parent()
        kernel.serve(pipe.makefile("rb"), pipe.makefile("wb"))
    finally:
        os._exit(0)


if __name__ == "__main__":
    given = json.loads(sys.argv.pop())
    with contextlib.suppress(ConnectionError):
        serve(socket.socket(fileno=given["control"]), given)
    # The launcher does this too, unless the grader has been killed.
    shutil.rmtree(Path(given["scratch"]).parent, ignore_errors=True)
    os._exit(0)
