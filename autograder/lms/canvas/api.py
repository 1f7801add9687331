"""The calls that concern one assignment in Canvas."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar
from urllib.parse import urljoin

import msgspec
import requests

from autograder.errors import CourseError
from autograder.lms.canvas.connection import CanvasError, Connection, origin
from autograder.lms.canvas.replies import Attachment, CanvasAssignment, Submission, Ticket, Uploaded

ADDRESS = re.compile(r"(\w+://[^/?#]+)/courses/([\d~]+)/assignments/([\d~]+)(?=$|[/?#])")
Kind = TypeVar("Kind")


def plain_address(url: str) -> str:
    """Without whatever follows the assignment's number."""
    if not (match := ADDRESS.match(url.strip())):
        raise CourseError(
            "Give the assignment's address as the browser shows it, in the form "
            "https://HOST/courses/12/assignments/34."
        )
    origin(match[0])
    return match[0]


class Canvas:
    def __init__(self, url: str, token: str) -> None:
        site, _, rest = plain_address(url).partition("/courses/")
        self._url = f"{site}/api/v1/courses/{rest}"
        self._connection = Connection(site, token)

    def close(self) -> None:
        self._connection.close()

    def assignment(self) -> CanvasAssignment:
        found = _read(self._connection.get(self._url), CanvasAssignment)
        if found.anonymize_students:
            raise CourseError(
                "Canvas hides the students' names in this assignment. Import its zip to grade "
                "meanwhile, and use the API once the names are shown: all marks stay."
            )
        return found

    def submissions(self, *included: str) -> list[Submission]:
        query = "".join(f"&include[]={name}" for name in included)
        pages = self._connection.pages(f"{self._url}/submissions?per_page=100{query}")
        return [*{s.user_id: s for page in pages for s in _read(page, list[Submission])}.values()]

    def deducts_for_lateness(self) -> bool | None:
        """None if Canvas does not tell."""
        try:
            reply = self._connection.get(f"{self._url.partition('/assignments/')[0]}/late_policy")
            policy = _read(reply, dict[str, dict[str, Any]]).get("late_policy", {})
        except CanvasError:
            return None
        return policy.get("late_submission_deduction_enabled")

    def download(self, file: Attachment) -> Iterator[bytes]:
        with self._connection.get(file.url, stream=True) as reply:
            try:
                yield from reply.iter_content(2**16)
            except requests.RequestException:
                raise CanvasError("The download broke off.") from None

    def upload_page(self, user: int, name: str, page: bytes) -> int:
        """The file's id. Nobody sees it until a comment names it, so a repeat does no harm."""
        described = {"name": name, "size": len(page), "content_type": "text/html"}
        url, send = f"{self._url}/submissions/{user}/comments/files", self._connection.send
        ticket = _read(send("POST", url, data=described), Ticket)
        files = {"file": (name, page, "text/html")}
        reply = send(
            "POST", ticket.upload_url, signed=False, data=ticket.upload_params, files=files
        )
        if "Location" in reply.headers and (reply.is_redirect or b'"id"' not in reply.content):
            reply = self._connection.get(urljoin(ticket.upload_url, reply.headers["Location"]))
        return _read(reply, Uploaded).id

    def update(self, user: int, fields: dict[str, Any]) -> None:
        """If the reply is lost the comment may be there, so this is never repeated blindly."""
        url = f"{self._url}/submissions/{user}"
        _read(self._connection.send("PUT", url, repeatable=False, data=fields), Submission)


def _read(reply: requests.Response, kind: type[Kind]) -> Kind:
    try:
        return msgspec.json.decode(reply.content, type=kind, strict=False)
    except msgspec.DecodeError:
        raise CanvasError(
            "The reply is not in the form of Canvas's API. Check the address."
        ) from None
