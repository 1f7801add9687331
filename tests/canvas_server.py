"""A made-up Canvas on loopback, with its file store on a second port."""

import json
import re
import threading
import time
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from classroom_support import NOTEBOOK, as_bytes

TOKEN = "7~made-up-token"
API = "/api/v1/courses/7/assignments/9"


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not (reply := self.server.respond(self, body)):
            return
        status, content, headers = reply
        self.send_response(status)
        for name, value in {"Content-Length": len(as_bytes(content)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(as_bytes(content))

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *args):
        pass


class FakeCanvas:
    def __init__(self, page_size=2, latency=0):
        self.latency, self.lock = latency, threading.Lock()
        self.servers, self.page_size = [], page_size
        self.site, self.store = self._serve(self._canvas), self._serve(self._store)
        self.url = f"{self.site}/courses/7/assignments/9"
        self.assignment = dict(name="Homework 1", points_possible=38)
        self.students, self.files, self.store_saw, self.next_host = {}, {}, [], self.site
        self.faults = {}  # by method and the path's end: what to do to the next requests
        self.upload_status, self.deducts = 302, False

    def _serve(self, respond):
        def in_turn(*request):
            time.sleep(self.latency)
            with self.lock:
                return respond(*request)

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.respond = in_turn
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.servers.append(server)
        return f"http://127.0.0.1:{server.server_port}"

    def close(self):
        for server in self.servers:
            server.shutdown()
            server.server_close()

    def enrol(self, user, name, group=None):
        self.students[user] = dict(
            user_id=user,
            user=dict(sortable_name=name),
            group=dict(id=group),
            attempt=None,
            submitted_at=None,
            submission_history=[],
            submission_comments=[],
        )

    def hand_in(self, user, file, content, time="2020-03-01T10:00:00Z", late=False, name=NOTEBOOK):
        self.files[file], student = as_bytes(content), self.students[user]
        attached = dict(id=file, display_name=name, url=f"{self.site}/files/{file}")
        attempt = len(student["submission_history"]) + 1
        version = dict(attempt=attempt, submitted_at=time, late=late, attachments=[attached])
        student["submission_history"].append(version)
        student |= version

    def _canvas(self, request, body):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, dict(errors=request.headers["Authorization"]), {}
        url = urlsplit(request.path)
        faults = self.faults.get((request.command, url.path.rpartition("/")[2]))
        fault = faults.pop(0) if faults else None
        if isinstance(fault, int):
            return fault, b"403 Forbidden (Rate Limit Exceeded)" * (fault == 403), {}
        reply = self._route(request.command, url.path, parse_qs(url.query or body.decode()))
        return None if fault == "lose the reply" else reply

    def _route(self, method, path, form):
        last = path.rpartition("/")[2]
        if path == API:
            return 200, self.assignment, {}
        if last == "late_policy":
            return 200, dict(late_policy=dict(late_submission_deduction_enabled=self.deducts)), {}
        if path.startswith("/files/"):
            return 302, b"", {"Location": f"{self.store}/{last}"}
        if path.startswith("/confirm/"):
            return 200, dict(id=int(last)), {}
        if path == f"{API}/submissions":
            return self._page(int(form.get("from", [0])[0]), form["include[]"])
        if method == "POST" and re.fullmatch(rf"{API}/submissions/\d+/comments/files", path):
            return 200, dict(upload_url=self.store, upload_params=dict(key=form["size"][0])), {}
        student = self.students[int(last)]
        if "submission[posted_grade]" in form:
            student["score"] = float(form["submission[posted_grade]"][0])
        if "comment[text_comment]" in form:
            comments, files = (
                student["submission_comments"],
                [*map(int, form["comment[file_ids][]"])],
            )
            text = form["comment[text_comment]"][0]
            comments.append(dict(id=len(comments), author_id=99999, comment=text, files=files))
        return 200, student, {}

    def _page(self, start, included):
        left_out = {"user", "group", "submission_history", "submission_comments"} - {*included}
        end, query = start + self.page_size, "".join(f"&include[]={name}" for name in included)
        students = [*self.students.values()]
        page = [{k: v for k, v in s.items() if k not in left_out} for s in students[start:end]]
        link = f'<{self.site}/first>; rel="first"'
        if end < len(students):
            link += f',<{self.next_host}{API}/submissions?from={end}{query}>; rel="next"'
        return 200, page, {"link": link}

    def _store(self, request, body):
        self.store_saw.append(
            f"{request.path} {request.headers} {TOKEN * (TOKEN.encode() in body)}"
        )
        if request.command == "GET":
            return 200, self.files[int(request.path[1:])], {}
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        key, page = (
            p.get_payload(decode=True) for p in message_from_bytes(head + body).get_payload()
        )
        assert int(key) == len(page)
        self.files[file := max(self.files) + 1] = page
        if self.upload_status == 201:
            return 201, json.dumps(dict(id=file)).encode(), {}
        return 302, b"", {"Location": f"{self.site}/confirm/{file}"}
