"""What a launcher and its warm process say to each other: one number each way."""

SIZE = 4  # bytes
FORK = 0  # any other request is the id of a child to end
FAILED = bytes(SIZE)  # in place of a child's id, and followed by the cause
