"""An instructor's steps on a whole class: hand out, grade, export, and nbgrader's buttons."""
