"""What the notebooks import: checks and hints, data sets, plots and sliders."""

from lecture_lib.checking import check, hint, own_loss, ready
from lecture_lib.demonstrations import remembered
from lecture_lib.gradients import gradient_check, numerical_gradient
from lecture_lib.history import explain_missing_names
from lecture_lib.sliders import slider
from lecture_lib.written import review

explain_missing_names()

__all__ = [
    "check",
    "gradient_check",
    "hint",
    "numerical_gradient",
    "own_loss",
    "ready",
    "remembered",
    "review",
    "slider",
]
