"""The loader of the text messages, against a server on loopback that offers three of them."""

import hashlib
import http.server
import io
import threading
import zipfile

import pytest

from lecture_lib import sms
from lecture_lib.downloads import DamagedCopy

TEXTS = ['"An open quote', "Win £5\tnow", "Odd \x85 and \u2028 breaks"]
CONTENT = "ham\t{}\nspam\t{}\r\nham\t{}\n".format(*TEXTS).encode()


def zipped(name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, CONTENT)
    return buffer.getvalue()


ARCHIVE = zipped(sms.FILE)


@pytest.fixture
def server(monkeypatch, tmp_path):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.asked += 1
            body = b"<html>Busy</html>" if httpd.fault == "html" else ARCHIVE
            self.send_response(404 if httpd.fault == "missing" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:50] if httpd.fault == "cut" else body)

        def log_message(self, *args):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.fault, httpd.asked = None, 0
        monkeypatch.setattr(sms, "ARCHIVE_URL", f"http://127.0.0.1:{httpd.server_port}/sms.zip")
        monkeypatch.setattr(sms, "ARCHIVE_SHA256", hashlib.sha256(ARCHIVE).hexdigest())
        monkeypatch.setattr(sms, "FILE_SHA256", hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setenv("COURSE_DATA", str(tmp_path))
        monkeypatch.delenv("COURSE_OFFLINE", raising=False)
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


def assert_whole(messages):
    assert list(messages.texts) == TEXTS and list(messages.labels) == [0, 1, 0]


def test_it_downloads_once(server, tmp_path):
    assert_whole(sms.load_messages())
    assert_whole(sms.load_messages())
    assert server.asked == 1 and [path.name for path in tmp_path.iterdir()] == [sms.ARCHIVE]


@pytest.mark.parametrize("fault", ["html", "cut", "missing"])
def test_a_bad_download_is_explained_and_never_kept(server, tmp_path, capsys, fault):
    server.fault = fault
    assert "made-up" in sms.load_messages().name
    assert ("checksum" if fault == "html" else "failed or was cut off") in capsys.readouterr().out
    assert list(tmp_path.iterdir()) == []
    server.fault = None
    assert_whole(sms.load_messages())


def test_offline_it_says_that_the_messages_are_made_up(server, monkeypatch, capsys):
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    messages = sms.load_messages()
    assert "Using made-up messages" in capsys.readouterr().out and server.asked == 0
    assert 0.05 < messages.labels.mean() < 0.2 and len(set(messages.texts)) < len(messages.texts)


@pytest.mark.parametrize(("name", "whole"), [(sms.FILE, CONTENT), (sms.ARCHIVE, ARCHIVE)])
def test_a_local_copy_is_used_if_it_is_whole(server, tmp_path, name, whole):
    for damaged in (whole[:-30], zipped("another file")):
        (tmp_path / name).write_bytes(damaged)
        with pytest.raises(DamagedCopy, match="Delete it"):
            sms.load_messages()
    (tmp_path / name).write_bytes(whole)
    assert_whole(sms.load_messages())
    assert server.asked == 0
