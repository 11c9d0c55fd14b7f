"""Waiting for a caller's turn to change: the long poll, and the stream of server-sent events."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, suppress

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from app.engine.errors import RateLimited, Unavailable
from app.server.access import revocations
from app.server.access.routes import Caller, bearer_token, dead_key
from app.server.kit.http.bodies import runtime_of
from app.server.kit.logs import current_request
from app.server.kit.serving.connections import ON_HANG_UP
from app.server.runtime import Runtime
from app.server.sessions.listening.rooms import Listener
from app.server.sessions.state import SessionState
from app.server.sessions.storage.cache import no_such_session
from app.server.sessions.writing.jobs import dead_token

_REVOCATION_SECONDS = 1
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"x-accel-buffering", b"no"),  # or nginx would hold the events back
]


def watch_revocations(runtime: Runtime) -> None:
    """A key is revoked by another process, and changes no session, so nothing else would wake its listeners."""
    rooms, seen = runtime.sessions.rooms, 0

    async def look() -> None:
        nonlocal seen
        if rooms.by_session and (revoked := await runtime.database.read(revocations.count_revoked)) != seen:
            seen = revoked
            rooms.beat()

    runtime.repeat(_REVOCATION_SECONDS, look)


def _is_alive(caller: Caller, session: SessionState) -> bool:
    return caller.token_hash is None or caller.token_hash in session.people.by_token


async def _is_revoked(runtime: Runtime, key: str) -> bool:
    return not await runtime.database.read(lambda connection: revocations.is_active(connection, key))


def _listen(runtime: Runtime, caller: Caller) -> AbstractContextManager[Listener]:
    rooms, settings = runtime.sessions.rooms, runtime.settings
    room, most = rooms.by_session.get(caller.session.id), settings.max_streams_per_token
    if room and len(room.listeners.get(caller.viewer, ())) >= most and settings.rate_limits == "on":
        raise RateLimited(f"This token has {most} streams and long polls open in this session. Close one first.")
    return rooms.listen(runtime.sessions.cached(caller.session.id) or caller.session, caller.viewer)


class OpenRequests:
    """A dependency that limits a token's requests under way, for routes that wait outside any session."""

    def __init__(self, beyond_streams: int) -> None:
        self._beyond_streams = beyond_streams
        self._open: Counter[str] = Counter()

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        settings = runtime_of(request).settings
        if request.method != "GET" or settings.rate_limits == "off" or (token := bearer_token(request)) is None:
            yield
            return
        if self._open[token] >= (most := settings.max_streams_per_token + self._beyond_streams):
            raise RateLimited(f"This token has {most} requests open. Wait for one to end.")
        self._open[token] += 1
        try:
            yield
        finally:
            self._open[token] -= 1
            if not self._open[token]:
                del self._open[token]


async def long_poll(runtime: Runtime, caller: Caller, after: str, seconds: float) -> SessionState:
    """The session once the caller's cursor differs from `after`, or when the time is up."""
    rooms, request, gone = runtime.sessions.rooms, current_request.get(), False

    def hang_up() -> None:
        """A poll that its client gave up must not count against the token for the rest of its time."""
        nonlocal gone
        gone = True
        listener.wake()

    with _listen(runtime, caller) as listener, suppress(TimeoutError):
        room, request[ON_HANG_UP] = listener.room, hang_up
        async with asyncio.timeout(seconds):
            while not (gone or rooms.closing or room.deleted) and _is_alive(caller, room.session):
                if (await runtime.sessions.turn(room.session, caller.viewer)).cursor != after:
                    break
                await listener.wait()
                if caller.key and await _is_revoked(runtime, caller.key):
                    raise dead_key()
    if room.deleted:
        raise no_such_session()
    if not _is_alive(caller, room.session):
        raise dead_token()
    return room.session


class TurnStream(Response):
    """Each event is the whole turn, so a reader that is slow or comes back has missed nothing that it needs."""

    media_type = "text/event-stream"

    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self.background = None
        self._runtime = runtime
        self._caller = caller
        self._gone = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with _listen(self._runtime, self._caller) as listener:
            await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
            hang_up = asyncio.create_task(self._notice_hang_up(receive, listener))
            try:
                await self._send_turns(listener, send)
            except Unavailable:
                pass  # a key that cannot be checked is sent nothing more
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
        while not (self._gone or rooms.closing or room.deleted) and _is_alive(caller, room.session):
            session = room.session
            turn = await self._runtime.sessions.turn(session, caller.viewer)
            if turn.cursor != cursor:
                cursor = turn.cursor
                body = b"data: %b\n\n" % turn.json(session.version, self._runtime.clock.now())
                await send({"type": "http.response.body", "body": body, "more_body": True})
            elif beats != rooms.beats:
                await send({"type": "http.response.body", "body": b": heartbeat\n\n", "more_body": True})
            beats = rooms.beats
            await listener.wait()
            if caller.key and await _is_revoked(self._runtime, caller.key):
                return
