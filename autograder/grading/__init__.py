"""Grading a class: find each notebook, rebuild it, run it confined, and record the marks."""
