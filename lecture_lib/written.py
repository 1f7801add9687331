"""Marking one's own written answer. The model answers are not here, and are in no bundle."""

import os
import pkgutil

from lecture_lib import messages

MARKER = "COURSE_SELF_MARKER"  # `course lab` names the function that has them


def review(question: str) -> None:
    """If you study alone, compare your saved answer with the model answer, and mark it."""
    if marker := os.environ.get(MARKER):
        pkgutil.resolve_name(marker)(question)
    else:
        note = "In a class, this cell needs nothing from you. People who study alone get the model answer here."
        messages.show(messages.card(messages.GREY, "A person marks this answer", note))
