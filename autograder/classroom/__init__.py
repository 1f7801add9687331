"""An instructor's week: hand out, import, give feedback, see the class, return grades."""
