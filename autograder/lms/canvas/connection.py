"""Requests to Canvas and its file stores. The token goes to Canvas's own origin and no other."""

import re
from collections.abc import Iterator
from http.cookiejar import DefaultCookiePolicy
from time import sleep
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from autograder.errors import CourseError

TIMEOUTS = (10, 60)  # seconds to connect, and to wait for more of a reply
PAUSES = (1, 2, 4, 8, 16)  # seconds before each retry
MAX_REDIRECTS = 8
AT_ONCE = 4  # requests; Canvas throttles a token that has many more under way
LOOPBACK = ("localhost", "127.0.0.1", "::1")
HINTS = {401: " Check the token.", 404: " Check the address, and that you teach this course."}


class CanvasError(CourseError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def origin(url: str) -> tuple[str, str, int]:
    """Of an address that is safe to use. None is ever quoted, as it may hold a secret."""
    try:
        parts = urlsplit(url)
        scheme, host, port = parts.scheme, parts.hostname, parts.port
    except ValueError:
        raise CanvasError("An address is malformed.") from None
    if not host or re.search(r"[@\\\s]", parts.netloc):
        raise CanvasError("An address must start with https:// and a plain host name.")
    if scheme != "https" and not (scheme == "http" and host in LOOPBACK):
        raise CanvasError(f"The address on {host} is not https, so it was not used.")
    return scheme, host, port or (443 if scheme == "https" else 80)


class Connection:
    def __init__(self, url: str, token: str) -> None:
        if not re.fullmatch(r"[!-~]+", token):
            raise CourseError("The token is empty, or has spaces or odd characters. Copy it again.")
        self._home, self._token, self._session = origin(url), token, requests.Session()
        self._is_local = self._home[1] in LOOPBACK
        self._session.trust_env = not self._is_local  # a proxy could read plain http
        self._session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))

    def close(self) -> None:
        self._session.close()

    def send(
        self, method: str, url: str, *, signed: bool = True, repeatable: bool = True, **options: Any
    ) -> requests.Response:
        """Follows no redirect. What is not `repeatable` is sent again only if it was throttled."""
        target = origin(url)
        if target[1] in LOOPBACK and not self._is_local:
            raise CanvasError("Canvas named an address on this computer, which was not used.")

        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if signed and origin(request.url or "") == self._home:
                request.headers["Authorization"] = f"Bearer {self._token}"
            return request

        for pause in (*PAUSES, None):
            try:
                reply = self._session.request(
                    method, url, auth=sign, timeout=TIMEOUTS, allow_redirects=False, **options
                )
                if reply.status_code < 400:
                    return reply
                failure = self._refusal(target[1], reply)
                retry = _is_throttled(reply) or repeatable and reply.status_code >= 500
            except (requests.RequestException, ValueError) as error:
                failure = CanvasError(f"No reply from {target[1]} ({type(error).__name__}).")
                retry = repeatable and not isinstance(error, requests.exceptions.SSLError)
            if not retry or pause is None:
                break
            sleep(pause)
        raise failure

    def get(self, url: str, stream: bool = False) -> requests.Response:
        for _ in range(MAX_REDIRECTS):
            reply = self.send("GET", url, stream=stream)
            if not reply.is_redirect:
                return reply
            url = urljoin(url, reply.headers["Location"])
        raise CanvasError("Canvas redirects without end.")

    def pages(self, url: str) -> Iterator[requests.Response]:
        seen = set()
        while url:
            if url in seen or origin(url) != self._home:
                raise CanvasError("Canvas's next page is on another host, or was read already.")
            seen.add(url)
            yield (reply := self.get(url))
            links = re.findall(r"<([^>]*)>([^<]*)", reply.headers.get("Link", ""))
            onward = [link for link, rest in links if re.search(r'(?i)rel="?next\b', rest)]
            url = urljoin(url, onward[0]) if onward else ""

    def _refusal(self, host: str, reply: requests.Response) -> CanvasError:
        """The body is left out, as a server may echo the request in it."""
        status = reply.status_code
        hint = " It limits requests: try later." if _is_throttled(reply) else HINTS.get(status, "")
        return CanvasError(f"{host} answered with status {status}.{hint}", status)


def _is_throttled(reply: requests.Response) -> bool:
    status = reply.status_code
    return status == 429 or status == 403 and b"Rate Limit Exceeded" in reply.content
