"""The parts of Canvas's replies that are used."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass
class CanvasAssignment:
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    published: bool = True
    anonymize_students: bool = False


@dataclass
class Attachment:
    id: int
    display_name: str
    url: str = ""


@dataclass(kw_only=True)
class Version:
    """One attempt, or the lack of any."""

    attempt: int | None = None
    submitted_at: datetime | None = None
    late: bool | None = None
    attachments: list[Attachment] | None = None
    body: str | None = None
    url: str | None = None

    @property
    def order(self) -> int:
        """As a zip of the same attempt would give it."""
        return max((file.id for file in self.attachments or ()), default=0)


@dataclass
class User:
    sortable_name: str = ""
    name: str = ""
    login_id: str | None = None
    sis_user_id: str | None = None


@dataclass
class Group:
    id: int | None = None


@dataclass
class Comment:
    id: int
    comment: str = ""
    author_id: int | None = None


@dataclass(kw_only=True)
class Submission(Version):
    user_id: int
    user: User = field(default_factory=User)
    group: Group | None = None
    excused: bool | None = None
    score: float | None = None
    points_deducted: float | None = None
    grade_matches_current_submission: bool | None = True
    submission_history: list[Version] = field(default_factory=list)
    submission_comments: list[Comment] = field(default_factory=list)

    @property
    def versions(self) -> list[Version]:
        """The history may list an attempt several times, or lack the current one."""
        found = {v.attempt: v for v in (*self.submission_history, self) if v.submitted_at}
        return sorted(found.values(), key=lambda version: version.attempt or 0)


@dataclass
class Ticket:
    upload_url: str
    upload_params: dict[str, Any]


@dataclass
class Uploaded:
    id: int
