"""The marking page's server. It listens on loopback, and answers only to its token."""

import hmac
import json
import os
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from autograder import stored
from autograder.course import Course
from autograder.errors import CourseError
from autograder.marking.desk import Desk, Request
from autograder.marking.page import marking_page

MAX_REQUEST_BYTES = 2**23
FILING_SECONDS = 1
RECLAIM_SECONDS = 3  # after a crash, for open pages to say which answers they still hold


@dataclass
class Address:
    port: int
    token: str
    is_open: bool = True

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/#{self.token}"  # a browser keeps the token to itself


class Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # there it would share a port that is in use


def serve(
    course: Course, assignment: str, port: int | None, announce: Callable[[str, bool], None]
) -> None:
    """Until interrupted. `announce` gets the address, and whether this is the server behind it.

    The address stays the same from one start to the next, so an open page carries on.
    """
    folder = course.records / "marking"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path, lock = folder / f"{assignment}.json", FileLock(folder / f"{assignment}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        if not (address := stored.read(path, Address)):
            raise CourseError("Another `course mark` is starting. Try again in a moment.") from None
        return announce(address.url, False)
    try:
        before, desk = stored.read(path, Address), Desk(course, assignment)
        token = before.token if before else secrets.token_urlsafe(24)
        with _listen(port, before, _handler(desk, token)) as server:
            if before and before.is_open:
                desk.hand_out_from = time.monotonic() + RECLAIM_SECONDS
            stored.write(path, address := Address(server.server_port, token))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            announce(address.url, True)
            with suppress(KeyboardInterrupt):
                while True:
                    time.sleep(FILING_SECONDS)
                    desk.file_away()
            server.shutdown()
        desk.file_away()
        stored.write(path, Address(address.port, token, is_open=False))
    finally:
        lock.release()


def _listen(port: int | None, before: Address | None, handler: type) -> Server:
    if before and port is None:
        with suppress(OSError):
            return Server(("127.0.0.1", before.port), handler)
    return Server(("127.0.0.1", port or 0), handler)


def _handler(desk: Desk, token: str) -> type:
    page = marking_page(desk.assignment).encode()

    class Handler(BaseHTTPRequestHandler):
        timeout = 30

        def do_GET(self) -> None:
            """The page holds no answer and no name."""
            if self.path != "/":
                return self._reply(HTTPStatus.NOT_FOUND, b"")
            self._reply(HTTPStatus.OK, page, "text/html")

        def do_POST(self) -> None:
            given = self.headers.get("Authorization", "")
            size = self.headers.get("Content-Length", "")
            if not hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
                return self._reply(
                    HTTPStatus.FORBIDDEN, b"Open the address that `course mark` shows."
                )
            if not size.isdecimal() or int(size) > MAX_REQUEST_BYTES:
                return self._reply(HTTPStatus.BAD_REQUEST, b"The request is too large.")
            try:
                request = msgspec.convert(json.loads(self.rfile.read(int(size))), Request)
                reply = json.dumps(desk.answer(request)).encode()
            except (ValueError, msgspec.ValidationError, CourseError) as error:
                return self._reply(HTTPStatus.BAD_REQUEST, str(error).encode())
            except OSError as error:
                return self._reply(HTTPStatus.INSUFFICIENT_STORAGE, str(error.strerror).encode())
            self._reply(HTTPStatus.OK, reply, "application/json")

        def _reply(self, status: HTTPStatus, body: bytes, kind: str = "text/plain") -> None:
            self.send_response(status)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")
            self.send_header("X-Frame-Options", "DENY")
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    return Handler
