"""A server on loopback that offers files, and fails in the ways that real ones do."""

import http.server
import threading
from contextlib import contextmanager
from types import SimpleNamespace

from lecture_lib import downloads

FAULTS = {  # each with what the learner must be told
    "html": "wrong checksum",
    "cut": "cut off",
    "missing": "answered 404",
    "busy": "answered 503",
    "silent": "timed out",
}


@contextmanager
def serving(files, monkeypatch, data_folder):
    """Turns downloads on. `faults` lists, by path, what goes wrong with the next requests."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.asked.append(self.path)
            fault = (httpd.faults.get(self.path) or [None]).pop()
            if fault == "silent":
                self.rfile.read()  # until the client gives up
                return
            body = b"<html>Busy</html>" if fault == "html" else files[self.path]
            self.send_response({"missing": 404, "busy": 503}.get(fault, 200))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

        def log_message(self, *args):
            pass

    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.setattr(downloads, "PATIENCE", 0.5)
    monkeypatch.setenv("COURSE_DATA", str(data_folder))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("COURSE_OFFLINE")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.faults, httpd.asked, httpd.url = {}, [], f"http://127.0.0.1:{httpd.server_port}/"
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()
