"""Canvas by its REST API: submissions in, grades and pages out."""
