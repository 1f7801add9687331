"""Evidence that work was copied, for a person to judge. Nothing here changes a record."""
