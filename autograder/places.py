"""Where the installed code and the packaged assignments lie."""

from pathlib import Path

INSTALLED = Path(__file__).parents[1]  # holds `autograder/` and `lecture_lib/`
LIBRARY = INSTALLED / "lecture_lib"
IN_WHEEL = Path("autograder", "packaged")
# Holds `solutions/` and `notebooks/`.
PACKAGED = INSTALLED / IN_WHEEL if (INSTALLED / IN_WHEEL).is_dir() else INSTALLED
