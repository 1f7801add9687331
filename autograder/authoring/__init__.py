"""From the authored sources and rubrics to notebooks and suites."""
