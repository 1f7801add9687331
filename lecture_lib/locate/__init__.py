"""Finding the line at fault by experiments on a copy of the learner's own code."""
