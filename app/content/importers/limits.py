"""Bounds on the work that one file can cause. Each leaves room for a pack of the largest size."""

from app.content.importers.result import FileTooLarge
from app.engine.messages import Message

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 40 * MEGABYTE
MAX_UNPACKED_BYTES = 64 * MEGABYTE
MAX_ARCHIVE_MEMBERS = 10_000
MAX_XML_ELEMENTS = 1_000_000
MAX_WORD_ELEMENTS = 600_000
MAX_LINES = 200_000
MAX_ROWS = 20_000
MAX_CELL = 4000
"""Longer than any text that a pack takes, so a cell or line that is cut here is always refused as too long."""
MAX_CELLS = 500_000
MAX_FILLED_CELLS = 150_000
MAX_FORMAT_CHARACTERS = 3_000_000
"""The lengths of all cells' number formats together, since each cell's is parsed anew."""
MAX_MARKUP_CHARACTERS = 50_000
MAX_MARKUP_TOKENS = 500_000
"""Tags, entities, escapes and the like, each of which costs a step in Python."""


def too_many(limit: int, things: Message) -> FileTooLarge:
    return FileTooLarge(
        Message(
            "The file holds more than {limit:,} {things}; split it into smaller files.",
            reason="file_holds_too_many",
            limit=limit,
            things=things,
        )
    )


class Quota:
    """A count that may not pass its limit."""

    def __init__(self, limit: int, things: Message) -> None:
        self._limit = limit
        self._things = things
        self._spent = 0

    def spend(self, amount: int = 1) -> None:
        self._spent += amount
        if self._spent > self._limit:
            raise too_many(self._limit, self._things)
