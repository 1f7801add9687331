"""Feedback, the class report, and the templates of all text that is handed out."""
