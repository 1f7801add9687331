"""The exceptions that cross from one part of the grader to another."""


class CourseError(Exception):
    """Something that the user can put right. The message says what and how."""


class Stopped(Exception):
    """Student code crashed or passed a limit. The message completes "It ..."."""

    def __init__(self, reason: str, timed_out: bool = False) -> None:
        super().__init__(reason)
        self.timed_out = timed_out
