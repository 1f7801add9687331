"""Where data sets are kept on this computer, and how one is downloaded."""

import os
from pathlib import Path


class Unavailable(Exception):
    """There is no copy here, and none could be downloaded."""


class DamagedCopy(Exception):
    """The copy on this computer is not whole."""


def data_folder() -> Path:
    import platformdirs

    chosen = os.environ.get("COURSE_DATA") or platformdirs.user_cache_dir("classifier-course")
    return Path(chosen).expanduser().absolute()


def require_online() -> None:
    if os.environ.get("COURSE_OFFLINE", "0") not in ("", "0"):
        raise Unavailable("Downloads are off (COURSE_OFFLINE is set).")


def fetch(title: str, url: str, sha256: str, folder: Path) -> Path:
    """Download a file into `folder`. It is kept only if it has the checksum."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    print(f"Downloading {title} from {url}")
    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**16, timeout=20)
    try:
        return Path(pooch.retrieve(url, sha256, path=folder, downloader=downloader))
    except ValueError as error:
        raise Unavailable(
            "what arrived has the wrong checksum (an error page, or cut short)"
        ) from error
    except OSError as error:
        raise Unavailable(f"the download failed or was cut off ({str(error)[:120]})") from error
