"""What instructors run: building assignments, grading a class, and returning the grades."""

import sys

# jsonschema imports this optional checker of IRIs if it can, which takes over a second and would
# be half the start-up of most commands. No notebook schema uses it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
