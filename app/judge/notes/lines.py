"""Keeps the lines of a note in which nothing was recognised, so that the referee can still mark them."""

import re
from collections.abc import Sequence

from app.judge.notes.headings import Heading
from app.judge.notes.raw_entry import RawEntry

_LINE = re.compile(r"\S[^\n\r]*")


def with_unread_lines(entries: list[RawEntry], headings: Sequence[Heading], text: str, places: int) -> list[RawEntry]:
    """Add an entry for each such line. It may be mere chatter, so it goes last unless there is a place to spare."""
    read = {place for entry in entries for place in range(entry.start, entry.end)}
    read.update(heading.start - 1 for heading in headings)
    unread = [RawEntry(None, *line.span()) for line in _LINE.finditer(text) if read.isdisjoint(range(*line.span()))]
    spare = max(0, places - len(entries))
    return sorted(entries + unread[:spare], key=lambda entry: entry.start) + unread[spare:]
