"""The downloader, against a server on loopback. The batches are shrunk to 20 images."""

import hashlib
import http.server
import io
import tarfile
import threading

import numpy as np
import pyarrow.parquet
import pytest
from PIL import Image

from lecture_lib import cifar
from lecture_lib.images import load_images

RECORDS = np.random.default_rng(0).integers(0, 256, (120, 3073), dtype=np.uint8)
RECORDS[:, 0] %= 10
PIXELS = RECORDS[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)


def archive():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, batch in zip(cifar.BATCHES, np.split(RECORDS, 6)):
            member = tarfile.TarInfo(f"{cifar.FOLDER}/{name}")
            member.size = batch.size
            tar.addfile(member, io.BytesIO(batch.tobytes()))
    return buffer.getvalue()


def parquet(rows):
    def png(pixels):
        Image.fromarray(pixels).save(buffer := io.BytesIO(), "png")
        return {"bytes": buffer.getvalue()}

    table = pyarrow.table({"img": [png(p) for p in PIXELS[rows]], "label": RECORDS[rows, 0]})
    pyarrow.parquet.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


FILES = {"/archive": archive(), "/train": parquet(slice(100)), "/test": parquet(slice(100, None))}


@pytest.fixture
def server(monkeypatch, tmp_path):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.asked.append(self.path)
            fault = httpd.faults.get(self.path)
            body = {"html": b"<html>Busy</html>", "short": FILES["/archive"][:999]}.get(
                fault, FILES.get(self.path, FILES["/archive"])
            )
            self.send_response(404 if fault == "missing" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

        def log_message(self, *args):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.faults, httpd.asked, httpd.url = {}, [], f"http://127.0.0.1:{httpd.server_port}/"
        sums = {name[1:]: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
        monkeypatch.setattr(cifar, "ARCHIVE_SHA256", sums.pop("archive"))
        monkeypatch.setattr(cifar, "PARQUET_SHA256", sums)
        monkeypatch.setattr(cifar, "ARCHIVE_URL", httpd.url + "archive")
        monkeypatch.setattr(cifar, "PARQUET_URL", httpd.url)
        monkeypatch.setattr(cifar, "BATCH_SHAPE", (20, 3073))
        monkeypatch.setenv("COURSE_DATA", str(tmp_path))
        monkeypatch.delenv("COURSE_OFFLINE")
        monkeypatch.delenv("COURSE_CIFAR_URL", raising=False)
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


def assert_whole(images):
    assert images.is_cifar
    np.testing.assert_array_equal(np.vstack([images.train_images, images.test_images]), PIXELS)
    np.testing.assert_array_equal(images.test_labels, RECORDS[100:, 0])


def test_it_downloads_once_with_a_progress_bar(server, capsys):
    assert_whole(load_images())
    assert_whole(load_images())
    assert server.asked == ["/train", "/test"] and "100%" in capsys.readouterr().err


@pytest.mark.parametrize("fault", ["html", "short", "cut", "missing"])
def test_a_bad_download_is_explained_and_never_kept(server, tmp_path, capsys, fault):
    server.faults = {"/test": fault, "/archive": fault}
    assert "digits" in load_images().name
    assert (
        "checksum" if fault in ("html", "short") else "failed or was cut off"
    ) in capsys.readouterr().out
    assert list(tmp_path.iterdir()) == []
    del server.faults["/archive"]
    assert_whole(load_images())


def test_a_mirror_goes_first(server, monkeypatch):
    monkeypatch.setenv("COURSE_CIFAR_URL", server.url + "mirror")
    assert_whole(load_images())
    assert server.asked == ["/mirror"]


def test_offline_uses_a_local_archive_or_says_that_it_uses_digits(
    server, monkeypatch, tmp_path, capsys
):
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    assert load_images().train_images.shape[1:] == (8, 8, 3)
    assert "To get CIFAR-10" in capsys.readouterr().out
    (tmp_path / cifar.ARCHIVE).write_bytes(FILES["/archive"][:-5000])
    with pytest.raises(cifar.DamagedCopy, match="cut short"):
        load_images()
    (tmp_path / cifar.ARCHIVE).write_bytes(FILES["/archive"])
    assert_whole(load_images())
    (tmp_path / cifar.FOLDER / "test_batch.bin").write_bytes(b"short")
    with pytest.raises(cifar.DamagedCopy, match="test_batch.bin"):
        load_images()
    assert server.asked == []
