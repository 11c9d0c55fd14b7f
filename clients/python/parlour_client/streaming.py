"""Following a stream of turns across drops, without I/O."""

import json
from typing import Any, Generic

import httpx

from parlour_client.errors import ApiError, BadReply
from parlour_client.flows import Caller
from parlour_client.readers import TurnT


class Follower(Generic[TurnT]):
    """Follows a stream of turns. Each event is the whole turn, so it resumes by skipping what it has seen."""

    def __init__(self, caller: Caller[TurnT, Any, Any, Any]) -> None:
        self._caller = caller
        self._cursor: str | None = None
        self._failures = 0
        self._unread = b""
        self._session_id = caller.session_id

    @property
    def moved(self) -> bool:
        """Whether the seat has left the session that this connection is to."""
        return self._session_id != self._caller.session_id

    def feed(self, chunk: bytes) -> list[TurnT]:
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
            if self.moved:
                break
            if turn.cursor != self._cursor:
                self._cursor = turn.cursor
                turns.append(turn)
        return turns

    def pause_after(self, failure: httpx.RequestError | ApiError | None) -> float:
        """Seconds until the next connection. Without a failure, the server ended the stream."""
        self._unread = b""
        if self.moved:
            self._session_id = self._caller.session_id
            return 0
        pause = self._caller.server.pause_after(failure or httpx.ReadError("the stream ended"), self._failures)
        self._failures += 1
        return pause.seconds
