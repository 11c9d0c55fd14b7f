"""The time, in Unix milliseconds."""

import time

from app.store.changes import Lane

_SLOWEST_USEFUL_ANSWER = 0.05


class Clock:
    """With a database server, every node follows that one clock, so a node's own may be wrong."""

    def __init__(self) -> None:
        self._offset: float | None = None

    def now(self) -> int:
        return int(1000 * (time.time() if self._offset is None else time.monotonic() + self._offset))

    async def follow(self, lane: Lane) -> None:
        asked = time.monotonic()
        server = await lane.time()
        answered = time.monotonic()
        if server is not None and (self._offset is None or answered - asked < _SLOWEST_USEFUL_ANSWER):
            self._offset = server - (asked + answered) / 2
