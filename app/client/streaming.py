"""Following a stream of turns across drops, without I/O."""

import json

import httpx

from app.client.errors import ApiError, BadReply
from app.client.flows import Caller
from app.client.reading import Turn


class Follower:
    """Follows a stream of turns. Each event is the whole turn, so it resumes by skipping what it has seen."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._cursor: str | None = None
        self._failures = 0
        self._unread = b""

    def feed(self, chunk: bytes) -> list[Turn]:
        """The new turns that this chunk completes. Only a line feed ends a line: players' text may hold U+2028."""
        *lines, self._unread = (self._unread + chunk).split(b"\n")
        turns = []
        for line in lines:
            if not line.startswith(b"data:"):
                continue
            try:
                turn = self._caller.newest(json.loads(line[5:]))
            except ValueError:
                raise BadReply("An event of the stream is not JSON.") from None
            self._failures = 0
            if turn.cursor != self._cursor:
                self._cursor = turn.cursor
                turns.append(turn)
        return turns

    def pause_after(self, failure: httpx.RequestError | ApiError | None) -> float:
        """Seconds until the next connection. Without a failure, the server ended the stream."""
        pause = self._caller.server.pause_after(failure or httpx.ReadError("the stream ended"), self._failures)
        self._failures += 1
        self._unread = b""
        return pause.seconds
