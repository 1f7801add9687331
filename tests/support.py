"""What the tests share."""

from pathlib import Path

from autograder.authoring.assignment import find_assignments

ROOT = Path(__file__).parents[1]
ASSIGNMENTS = {a.id: a for a in find_assignments(ROOT / "solutions")}


def reference(assignment_id):
    """The reference functions of an assignment, by name."""
    return ASSIGNMENTS[assignment_id].reference
