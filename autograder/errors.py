"""The one exception that the command line shows as a plain message."""


class CourseError(Exception):
    """Something that the user can put right. The message says what and how."""
