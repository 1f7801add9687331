"""The pictures that a text links to, from the files that lie beside its notebook."""

import base64
from pathlib import Path
from urllib.parse import unquote

# In an <img>, the scripts of an SVG cannot run.
KINDS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".svg": "svg+xml"}
BYTES_PER_TEXT = 10_000_000  # one file can be linked any number of times


class LinkedPictures:
    def __init__(self, folder: Path) -> None:
        self._folder, self._room = folder.resolve(), BYTES_PER_TEXT

    def embed(self, link: str) -> str | None:
        """A data URL, or None unless the link is to a picture inside the folder."""
        try:
            path = (self._folder / unquote(link)).resolve()
            kind = KINDS.get(path.suffix.lower())
            if not (kind and path.is_relative_to(self._folder)) or path.stat().st_size > self._room:
                return None
            content = path.read_bytes()
        except (OSError, ValueError):
            return None
        self._room -= len(content)
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
