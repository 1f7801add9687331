"""The data sets and figures that belong to one assignment each, written in `solutions/lessons/`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

_installed = Path(__file__).parents[2]
# After a bundle's own copies, which lie in this folder.
__path__ += [
    str(Path("lessons").absolute()),  # for an author who works in solutions/
    str(_installed / "autograder" / "packaged" / "solutions" / "lessons"),  # in a wheel
    str(_installed / "solutions" / "lessons"),  # in a checkout
]

if TYPE_CHECKING:  # a type checker does not follow `__path__`

    def __getattr__(name: str) -> Any: ...
