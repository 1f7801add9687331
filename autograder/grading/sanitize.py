"""A student's text and outputs, made safe for formgrader to show with the instructor's rights."""

import re
from typing import Any

from autograder.cells import joined

Outputs = list[dict[str, Any]]
AS_WRITTEN = "as_written"  # in a cell's metadata: its text, if `safe_markdown` had to change it
IMAGES = ("image/png", "image/jpeg")
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
# A space breaks a tag, a link or a TeX link, and changes nothing in mathematics such as $a<b$.
ACTIVE = re.compile(
    r"<(?=[A-Za-z/!?])|\](?=\((?!attachment:|https?://|[\w./-]+\)))|\](?=:)|!(?=\[[^]]*\]\(https?:)"
    r"|\\(?=href|url|require|style|class|cssId|csname|def|let|(re)?newcommand|unicode|mmlToken)"
)


def safe_markdown(source: str) -> str:
    """Inert in any viewer. Marks are tied to a digest of the result, so only spaces are added."""
    return ACTIVE.sub(lambda match: match[0] + " ", source)


def safe_bundle(bundle: Any) -> dict[str, str]:
    """Plain text and bitmaps only."""
    if not isinstance(bundle, dict):
        return {}
    texts = {mime: joined(value) for mime, value in bundle.items()}
    return {
        mime: text
        for mime, text in texts.items()
        if mime == "text/plain" or (mime in IMAGES and BASE64.fullmatch(text))
    }


def safe_outputs(outputs: Any) -> Outputs:
    """Valid outputs, from a saved notebook or from the student's process."""
    kept: Outputs = []
    for output in outputs if isinstance(outputs, list) else []:
        kind = output.get("output_type") if isinstance(output, dict) else None
        if kind == "stream":
            name = "stderr" if output.get("name") == "stderr" else "stdout"
            kept.append({"output_type": kind, "name": name, "text": joined(output.get("text"))})
        elif kind == "error":
            lines = output.get("traceback")
            texts = {key: joined(output.get(key)) for key in ("ename", "evalue")}
            trace = [joined(line) for line in lines] if isinstance(lines, list) else []
            kept.append({"output_type": kind, **texts, "traceback": trace})
        elif kind in ("display_data", "execute_result") and (
            data := safe_bundle(output.get("data"))
        ):
            count = {"execution_count": None} if kind == "execute_result" else {}
            kept.append({"output_type": kind, "data": data, "metadata": {}, **count})
    return kept


def errors_in(outputs: Outputs) -> Outputs:
    return [output for output in outputs if output["output_type"] == "error"]


def note(text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": f"[{text}]\n"}
