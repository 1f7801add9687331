"""What a course's `nbgrader_config.py` changes in nbgrader."""

from traitlets.config import Config


def configure(config: Config) -> None:
    pass
