"""Marking one question across the class, in a local page or in a share that is sent away."""
