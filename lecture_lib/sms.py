"""The SMS Spam Collection, or made-up messages where it cannot be had.

It was collected and labelled by Tiago A. Almeida and José María Gómez Hidalgo (CC BY 4.0).
"""

import hashlib
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lecture_lib.downloads import DamagedCopy, Unavailable, data_folder, fetch, require_online

TITLE = "the SMS Spam Collection"
ARCHIVE = "sms+spam+collection.zip"
ARCHIVE_URL = f"https://archive.ics.uci.edu/static/public/228/{ARCHIVE}"
ARCHIVE_SHA256 = "1587ea43e58e82b14ff1f5425c88e17f8496bfcdb67a583dbff9eefaf9963ce3"
FILE = "SMSSpamCollection"
FILE_SHA256 = "7d039a24a6083ed9ef0f806ebad56bbb976e3aeb8de05669173bfdc4996c239d"


@dataclass(frozen=True)
class Messages:
    """`texts` is an array of strings, repeats included. A label is 1 for spam, and otherwise 0."""

    name: str  # for figure titles
    texts: np.ndarray
    labels: np.ndarray


def load_messages() -> Messages:
    """The collection, downloaded on first use. Without it, made-up messages and a note."""
    try:
        content = _content()
    except (Unavailable, OSError) as reason:
        print(
            f"Using made-up messages in place of {TITLE}: {reason}\n"
            "Your marks do not depend on this, but the pictures and figures will differ from "
            "those in the text.\n"
            f"To get the real ones, run this cell again online, or put {ARCHIVE_URL}\n"
            f"in {data_folder()}"
        )
        return _made_up()
    # Quotes mean nothing in this file, so a CSV reader would lose rows.
    rows = [line.decode().split("\t", 1) for line in content.splitlines()]
    texts = np.array([text for _, text in rows], dtype=object)
    return Messages("SMS Spam Collection", texts, np.array([int(k == "spam") for k, _ in rows]))


def _content() -> bytes:
    folder = data_folder()
    for path in (folder / FILE, folder / ARCHIVE):
        if path.exists():
            return _read(path)
    require_online()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        fetch(TITLE, ARCHIVE_URL, ARCHIVE_SHA256, Path(temporary)).replace(folder / ARCHIVE)
    return _read(folder / ARCHIVE)


def _read(path: Path) -> bytes:
    try:
        content = (zipfile.Path(path, FILE) if path.name == ARCHIVE else path).read_bytes()
    except (zipfile.BadZipFile, zlib.error, FileNotFoundError, KeyError):
        content = b""
    if hashlib.sha256(content).hexdigest() != FILE_SHA256:
        raise DamagedCopy(
            f"{path} is not {TITLE} as it was published: it may be cut short, edited, or a saved "
            "error page. Delete it and run this cell again."
        )
    return content


_FRIENDLY = (
    "see you at the library|the dragon ate my homework|are you free for lunch|call me later|"
    "I am on the moon bus|sorry I am late|we won the quiz|bring the purple teapot|"
    "my goldfish says hello|is the lecture at 10|thanks for the soup|text me when you are home"
)
_PUSHY = (
    "WIN a free unicorn|claim your prize now|call 00000 000000|URGENT offer ends today|"
    "you have won 500 moon coins|text YES to 00000|cheap castles for sale|reply STOP to end"
)


def _made_up() -> Messages:
    """Stock phrases strung together. Each class borrows some of the other's, so they overlap."""
    rng = np.random.default_rng(0)
    phrases = _FRIENDLY.split("|"), _PUSHY.split("|")
    labels = (rng.random(1500) < 0.13).astype(int)
    texts = []
    for label in labels:
        pushy = rng.random(rng.integers(2, 6)) < (0.75 if label else 0.07)
        chosen = [phrases[kind][rng.integers(len(phrases[kind]))] for kind in pushy.astype(int)]
        texts.append(", ".join(chosen))
    return Messages("made-up messages", np.array(texts, dtype=object), labels)
