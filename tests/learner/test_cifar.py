"""The downloader, against a server on loopback. The batches are shrunk to 20 images."""

import hashlib
import io
import socket
import sys
import tarfile

import numpy as np
import pytest
from arro3.core import Array, DataType, Field, Table, struct_array
from arro3.io import write_parquet
from download_server import FAULTS, serving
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
        return buffer.getvalue()

    pictures = Array([png(pixels) for pixels in PIXELS[rows]], DataType.binary())
    images = struct_array([pictures], fields=[Field("bytes", DataType.binary())])
    labels = Array(RECORDS[rows, 0].astype(np.int64))
    write_parquet(Table.from_pydict({"img": images, "label": labels}), buffer := io.BytesIO())
    return buffer.getvalue()


FILES = {"/archive": archive(), "/train": parquet(slice(100)), "/test": parquet(slice(100, None))}


@pytest.fixture
def server(monkeypatch, tmp_path):
    with serving(FILES, monkeypatch, tmp_path) as httpd:
        sums = {name[1:]: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
        monkeypatch.setattr(cifar, "ARCHIVE_SHA256", sums.pop("archive"))
        monkeypatch.setattr(cifar, "PARQUET_SHA256", sums)
        monkeypatch.setattr(cifar, "ARCHIVE_URL", httpd.url + "slow")
        monkeypatch.setattr(cifar, "PARQUET_URL", httpd.url)
        monkeypatch.setattr(cifar, "BATCH_SHAPE", (20, 3073))
        monkeypatch.delenv("COURSE_CIFAR_URL", raising=False)
        yield httpd


def assert_whole(images):
    assert images.is_cifar
    np.testing.assert_array_equal(np.vstack([images.train_images, images.test_images]), PIXELS)
    np.testing.assert_array_equal(images.test_labels, RECORDS[100:, 0])


def test_it_downloads_once_with_a_progress_bar(server, capsys):
    assert_whole(load_images())
    assert_whole(load_images())
    assert server.asked == ["/train", "/test"] and "100%" in capsys.readouterr().err


@pytest.mark.parametrize("fault", FAULTS)
def test_a_download_that_fails_twice_is_tried_again(server, fault):
    server.faults["/test"] = [fault] * 2
    assert_whole(load_images())
    assert server.asked == ["/train"] + ["/test"] * 3


@pytest.mark.parametrize(("fault", "cause"), FAULTS.items())
def test_a_bad_download_is_explained_and_the_slow_server_only_offered(
    server, tmp_path, capsys, fault, cause
):
    server.faults["/test"] = [fault] * 3
    assert "digits" in load_images().name
    said = capsys.readouterr().out
    assert cause in said and cifar.ARCHIVE_URL in said and "/slow" not in server.asked
    assert list(tmp_path.iterdir()) == []
    assert_whole(load_images())


def test_a_mirror_goes_first(server, monkeypatch):
    monkeypatch.setenv("COURSE_CIFAR_URL", server.url + "archive")
    assert_whole(load_images())
    assert server.asked == ["/archive"]


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("127.0.0.1:{port}/archive", "not a well-formed address"),
        ("htp://127.0.0.1:{port}/archive", "not a well-formed address"),
        ("http://127.0.0.1:{port}x/archive", "not a well-formed address"),
        ("http:///archive", "not a well-formed address"),
        ("/srv/archive", "not a well-formed address"),
        ("https://127.0.0.1:{port}/archive", "no secure connection"),
        ("http://127.0.0.1:{closed}/archive", "refused"),
    ],
)
def test_a_bad_mirror_is_named_and_passed_over(server, monkeypatch, capsys, address, cause):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        mirror = address.format(port=server.server_port, closed=deaf.getsockname()[1])
        monkeypatch.setenv("COURSE_CIFAR_URL", mirror)
        assert_whole(load_images())
    said = capsys.readouterr().out
    assert "COURSE_CIFAR_URL" in said and cause in said and "checksum" not in said


def test_a_missing_reader_is_named_before_anything_is_downloaded(server, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "arro3.io", None)
    assert "digits" in load_images().name
    assert "pip install arro3-io" in capsys.readouterr().out and server.asked == []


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
