"""Finding CIFAR-10 on this computer, or downloading it."""

import io
import os
import tarfile
import tempfile
from pathlib import Path

import numpy as np

from lecture_lib.downloads import DamagedCopy, Unavailable, data_folder, fetch, require_online

TITLE = "CIFAR-10"
ARCHIVE = "cifar-10-binary.tar.gz"
ARCHIVE_URL = f"https://www.cs.toronto.edu/~kriz/{ARCHIVE}"
ARCHIVE_SHA256 = "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd"
PARQUET_URL = (
    "https://huggingface.co/datasets/uoft-cs/cifar10/resolve/"
    "0b2714987fa478483af9968de7c934580d0bb9a2/plain_text/"
)
PARQUET_SHA256 = {
    "train-00000-of-00001.parquet": "8428b53a88a11ac374111006708df51469e315a22ac6d66470afd9c78d2ae883",
    "test-00000-of-00001.parquet": "841389e6f2d64f28bf17310e430aebac20ec3ba611a3c5e231dc93c645ce84de",
}
FOLDER = "cifar-10-batches-bin"
BATCHES = [f"data_batch_{number}.bin" for number in range(1, 6)] + ["test_batch.bin"]
BATCH_SHAPE = (10_000, 3073)  # a record is one label byte, then the red, green and blue planes


def records() -> tuple[np.ndarray, np.ndarray]:
    """The training records and the test records, as bytes."""
    folder = data_folder() / FOLDER
    if not folder.exists():
        _install(folder)
    _require_whole(folder)
    *train, test = (np.memmap(folder / name, np.uint8, "r", shape=BATCH_SHAPE) for name in BATCHES)
    return np.concatenate(train), np.asarray(test)


def _require_whole(folder: Path) -> None:
    size = BATCH_SHAPE[0] * BATCH_SHAPE[1]
    for path in (folder / name for name in BATCHES):
        if not path.is_file() or path.stat().st_size != size:
            raise DamagedCopy(
                f"{path.name} is missing or is not {size:,} bytes long. "
                f"Delete {data_folder() / FOLDER} and run this cell again."
            )


def _install(folder: Path) -> None:
    """Work in a temporary folder and rename last, so that nothing partial stays in the cache."""
    archive = folder.with_name(ARCHIVE)
    if not archive.exists():
        require_online()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        staging = Path(temporary, FOLDER)
        staging.mkdir()
        if archive.exists():
            _extract(archive, staging)
        else:
            _download(staging)
        if not folder.exists():  # another notebook may have been quicker
            staging.rename(folder)


def _download(staging: Path) -> None:
    """The makers' own server can take an hour, so it is asked only when named as the mirror."""
    if mirror := os.environ.get("COURSE_CIFAR_URL"):
        try:
            return _extract(fetch(TITLE, mirror, ARCHIVE_SHA256, staging.parent), staging)
        except Unavailable as problem:
            print(f"The mirror in COURSE_CIFAR_URL is of no use. {problem}")
    _download_parquet(staging)


def _extract(archive: Path, staging: Path) -> None:
    try:
        with tarfile.open(archive, "r|gz") as tar:
            for member in tar:
                if (name := Path(member.name).name) in BATCHES and (
                    data := tar.extractfile(member)
                ):
                    (staging / name).write_bytes(data.read())
        _require_whole(staging)
    except (tarfile.TarError, EOFError, DamagedCopy) as error:
        raise DamagedCopy(
            f"{archive} is not the whole CIFAR-10 archive: it may be cut short, or a saved error "
            "page. Delete it and run this cell again."
        ) from error


def _download_parquet(staging: Path) -> None:
    from PIL import Image

    try:
        from arro3.io import read_parquet
    except ImportError as error:
        raise Unavailable("Its reader is missing: run `%pip install arro3-io`.") from error

    rows = []
    for name, sha256 in PARQUET_SHA256.items():
        table = read_parquet(fetch(TITLE, PARQUET_URL + name, sha256, staging.parent)).read_all()
        for image, label in zip(table["img"].to_pylist(), table["label"].to_pylist()):
            pixels = np.asarray(Image.open(io.BytesIO(image["bytes"])).convert("RGB"))
            rows.append(np.append(np.uint8(label), pixels.transpose(2, 0, 1)))
    for name, batch in zip(BATCHES, np.split(np.stack(rows), len(BATCHES))):
        batch.tofile(staging / name)
