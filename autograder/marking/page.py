"""The marking page. With a share's answers in it, it needs no server."""

import base64
import hashlib

from markupsafe import Markup

from autograder.marking.queues import Json
from autograder.pages import rendering
from autograder.pages.templating import render


def marking_page(assignment: str, share: Json | None = None) -> str:
    script = render("mark.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render(
        "mark.html",
        assignment=assignment,
        share=share,
        script=Markup(script),
        script_hash=digest,
        code_styles=rendering.code_styles(),
    )
