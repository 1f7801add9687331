"""Studying alone: the work folder, and grading one's own notebooks."""
