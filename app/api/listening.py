"""Waiting for a caller's turn to change: the long poll, and the stream of server-sent events."""

import asyncio
from contextlib import suppress

from fastapi import Response
from starlette.types import Receive, Scope, Send

from app.api.auth import Caller
from app.runtime.live import Live
from app.runtime.rooms import Listener
from app.runtime.service import Runtime
from app.runtime.sessions import no_such_session
from app.runtime.turns import render_turn
from app.runtime.writer import dead_token

_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"x-accel-buffering", b"no"),  # or nginx would hold the events back
]


def _is_alive(caller: Caller, live: Live) -> bool:
    return caller.token_hash is None or caller.token_hash in live.people.by_token


def _newest(runtime: Runtime, caller: Caller) -> Live:
    return runtime.sessions.cached(caller.live.id) or caller.live


async def long_poll(runtime: Runtime, caller: Caller, after: str, seconds: float) -> Live:
    """The session once the caller's cursor differs from `after`, or when the time is up."""
    rooms = runtime.sessions.rooms
    with rooms.listen(_newest(runtime, caller), caller.viewer) as listener, suppress(TimeoutError):
        room = listener.room
        async with asyncio.timeout(seconds):
            while not (rooms.closing or room.deleted) and _is_alive(caller, room.live):
                if render_turn(rooms, room.live, caller.viewer).cursor != after:
                    break
                await listener.wait()
    if room.deleted:
        raise no_such_session()
    if not _is_alive(caller, room.live):
        raise dead_token()
    return room.live


class TurnStream(Response):
    """Each event is the whole turn, so a reader that is slow or comes back has missed nothing that it needs."""

    media_type = "text/event-stream"

    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self.background = None
        self._runtime = runtime
        self._caller = caller
        self._gone = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        with self._runtime.sessions.rooms.listen(_newest(self._runtime, self._caller), self._caller.viewer) as listener:
            hang_up = asyncio.create_task(self._notice_hang_up(receive, listener))
            try:
                await self._send_turns(listener, send)
            finally:
                hang_up.cancel()
        await send({"type": "http.response.body", "body": b""})

    async def _notice_hang_up(self, receive: Receive, listener: Listener) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self._gone = True
        listener.wake()

    async def _send_turns(self, listener: Listener, send: Send) -> None:
        caller, room, rooms = self._caller, listener.room, self._runtime.sessions.rooms
        cursor, beats = None, rooms.beats
        while not (self._gone or rooms.closing or room.deleted) and _is_alive(caller, room.live):
            turn = render_turn(rooms, room.live, caller.viewer)
            if turn.cursor != cursor:
                cursor = turn.cursor
                body = b"data: %b\n\n" % turn.json(room.live.version, self._runtime.clock.now())
                await send({"type": "http.response.body", "body": body, "more_body": True})
            elif beats != rooms.beats:
                await send({"type": "http.response.body", "body": b": heartbeat\n\n", "more_body": True})
            beats = rooms.beats
            await listener.wait()
