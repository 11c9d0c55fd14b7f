"""Waiting for a caller's turn to change: the long poll, and the stream of server-sent events."""

import asyncio
from contextlib import AbstractContextManager, suppress

from app.engine.errors import RateLimited
from app.engine.seats import PlayerId
from app.server.access.service import AccessService, dead_key, dead_token
from app.server.kit.clock import Clock
from app.server.kit.replies import EventSender
from app.server.sessions.callers import Caller
from app.server.sessions.listening.rooms import Listener
from app.server.sessions.state import SessionState
from app.server.sessions.storage.cache import SessionCache, no_such_session
from app.settings import Settings

HEARTBEAT_SECONDS = 10


def _is_alive(caller: Caller, session: SessionState) -> bool:
    return caller.token_hash is None or caller.token_hash in session.people.by_token


class ListeningService:
    def __init__(self, settings: Settings, clock: Clock, access: AccessService, cache: SessionCache) -> None:
        self._settings = settings
        self._clock = clock
        self._access = access
        self._cache = cache
        self._rooms = cache.rooms
        self._dead_secrets = 0

    async def turn(self, session: SessionState, viewer: PlayerId, *, text: bool = False) -> bytes:
        """Give the JSON of someone's turn. Its plain text, where that is wanted, has no part in its cursor."""
        return (await self._cache.turn(session, viewer, text=text)).json(session.version, self._clock.now())

    def listen(self, caller: Caller) -> AbstractContextManager[Listener]:
        """Enter the session's room, unless the caller has too many listeners there."""
        room, most = self._rooms.by_session.get(caller.session.id), self._settings.max_streams_per_token
        if room and len(room.listeners.get(caller.viewer, ())) >= most and self._settings.rate_limits == "on":
            raise RateLimited(
                "This token has {limit} streams and long polls open in this session. Close one first.",
                reason="too_many_streams",
                limit=most,
            )
        return self._rooms.listen(self._cache.cached(caller.session.id) or caller.session, caller.viewer)

    def _goes_on(self, caller: Caller, listener: Listener) -> bool:
        room = listener.room
        # A spectator who is made a player keeps their token, and must listen again in their new seat.
        in_seat = caller.token_hash is None or room.session.people.by_token.get(caller.token_hash) == caller.viewer
        return in_seat and not (listener.gone or self._rooms.closing or room.deleted)

    async def _key_has_died(self, caller: Caller) -> bool:
        return caller.key_hash is None or await self._access.key_of(caller.key_hash) is None

    async def long_poll(self, caller: Caller, listener: Listener, after: str, seconds: float) -> SessionState:
        """Give the session once the caller's cursor differs from `after`, or when the time is up."""
        room = listener.room
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._goes_on(caller, listener):
                    if (await self._cache.turn(room.session, caller.viewer)).cursor != after:
                        break
                    await listener.wait()
                    if caller.key and await self._key_has_died(caller):
                        raise dead_key()
        if room.deleted:
            raise no_such_session()
        if not _is_alive(caller, room.session):
            raise dead_token()
        return room.session

    async def stream(self, caller: Caller, listener: Listener, events: EventSender) -> None:
        """Send server-sent events. Each is the whole turn, so a reader that is slow or comes back misses nothing."""
        room, cursor, beats = listener.room, None, self._rooms.beats

        def push() -> bool:
            """Send the usual turn without waking this task, which takes over whenever there is more to do."""
            nonlocal cursor
            if caller.key or not self._goes_on(caller, listener):
                return False
            try:
                turn = room.renderer.turn(caller.viewer)
            except Exception:
                return False  # the task meets it too, and loads the content or ends the stream
            if turn.cursor != cursor and events.send_at_once(turn.event(room.session.version, self._clock.now())):
                cursor = turn.cursor
            return turn.cursor == cursor

        listener.push = push
        while self._goes_on(caller, listener):
            session = room.session
            turn = await self._cache.turn(session, caller.viewer)
            if turn.cursor != cursor:
                cursor = turn.cursor
                await events.send(turn.event(session.version, self._clock.now()))
            elif beats != self._rooms.beats:
                await events.send(b": heartbeat\n\n")
            beats = self._rooms.beats
            await listener.wait()
            if caller.key and await self._key_has_died(caller):
                return

    async def lasts(self, caller: Caller, listener: Listener, seconds: float) -> bool:
        """Wait for so long, and say whether a stream may still go on. If it may not, that is said sooner."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._goes_on(caller, listener):
                    await listener.wait()
        return self._goes_on(caller, listener) and not (caller.key and await self._key_has_died(caller))

    async def send_heartbeats(self) -> None:
        self._rooms.beat()

    async def watch_revocations(self) -> None:
        """Wake the listeners once a key is revoked or a secret expires. No session changes, so nothing else would."""
        if self._rooms.by_session and (dead := await self._access.count_dead_secrets()) != self._dead_secrets:
            self._dead_secrets = dead
            self._rooms.beat()
