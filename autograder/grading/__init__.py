"""Grading one submission: find its notebook, rebuild it, and run it confined."""
