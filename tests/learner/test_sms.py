"""The loader of the text messages, against a server on loopback that offers three of them."""

import hashlib
import io
import zipfile

import pytest
from download_server import FAULTS, serving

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
    with serving({"/sms": ARCHIVE}, monkeypatch, tmp_path) as httpd:
        monkeypatch.setattr(sms, "ARCHIVE_URL", httpd.url + "sms")
        monkeypatch.setattr(sms, "ARCHIVE_SHA256", hashlib.sha256(ARCHIVE).hexdigest())
        monkeypatch.setattr(sms, "FILE_SHA256", hashlib.sha256(CONTENT).hexdigest())
        yield httpd


def assert_whole(messages):
    assert list(messages.texts) == TEXTS and list(messages.labels) == [0, 1, 0]


def test_it_downloads_once(server, tmp_path):
    assert_whole(sms.load_messages())
    assert_whole(sms.load_messages())
    assert len(server.asked) == 1 and [path.name for path in tmp_path.iterdir()] == [sms.ARCHIVE]


@pytest.mark.parametrize("fault", ["html", "cut", "busy"])
def test_a_bad_download_is_retried_explained_and_never_kept(server, tmp_path, capsys, fault):
    server.faults["/sms"] = [fault] * 5
    assert "made-up" in sms.load_messages().name
    assert FAULTS[fault] in capsys.readouterr().out
    assert list(tmp_path.iterdir()) == []
    assert_whole(sms.load_messages())


def test_offline_it_says_that_the_messages_are_made_up(server, monkeypatch, capsys):
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    messages = sms.load_messages()
    assert "Using made-up messages" in capsys.readouterr().out and server.asked == []
    assert 0.05 < messages.labels.mean() < 0.2 and len(set(messages.texts)) < len(messages.texts)


@pytest.mark.parametrize(("name", "whole"), [(sms.FILE, CONTENT), (sms.ARCHIVE, ARCHIVE)])
def test_a_local_copy_is_used_if_it_is_whole(server, tmp_path, name, whole):
    for damaged in (whole[:-30], zipped("another file")):
        (tmp_path / name).write_bytes(damaged)
        with pytest.raises(DamagedCopy, match="Delete it"):
            sms.load_messages()
    (tmp_path / name).write_bytes(whole)
    assert_whole(sms.load_messages())
    assert server.asked == []
