"""The one owner of a course's records. It stores facts, and derives every grade from them."""
