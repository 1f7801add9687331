"""What instructors run: building assignments, grading a class, and returning the grades."""
