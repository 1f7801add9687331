"""The data sets and figures that belong to one assignment each."""
