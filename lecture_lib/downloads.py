"""Where data sets are kept on this computer, and how one is downloaded."""

import os
from pathlib import Path

RETRIES = 2
PATIENCE = 20  # seconds of silence from a server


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
    source = pooch.Pooch(folder, "", {sha256: sha256}, {sha256: url}, retry_if_failed=RETRIES)
    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**16, timeout=PATIENCE)
    try:
        return Path(source.fetch(sha256, downloader=downloader))
    except (ValueError, OSError) as error:
        raise Unavailable(f"The download failed: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    from requests import exceptions

    # The libraries wrap one another's errors, and the innermost has the plainest words.
    root: BaseException = error
    while inner := root.__cause__ or root.__context__:
        root = inner
    match error:
        case exceptions.HTTPError(response=response) if response is not None:
            return f"the server answered {response.status_code} {response.reason}"
        case exceptions.ProxyError() | exceptions.InvalidProxyURL():
            return f"this computer's proxy did not pass it on ({root})"
        case exceptions.SSLError():
            return f"no secure connection could be made ({root})"
        case exceptions.ChunkedEncodingError():
            return "it was cut off"
        case ValueError() if type(error) is ValueError:  # pooch's own
            return "what arrived has the wrong checksum (another file, an error page, or cut short)"
        case ValueError():
            return "that is not a well-formed address starting with https:// or http://"
        case exceptions.RequestException():
            return f"the connection failed ({root})"
    return f"the file could not be saved ({error})"
