"""Who was seen when. A request only notes it in memory, and each process stores its notes every few seconds."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from functools import partial

from cachetools import LRUCache

from app.engine.errors import Unavailable
from app.engine.seats import HOST, PlayerId
from app.server.kit.clock import Clock
from app.server.kit.database import Database, IntegrityError
from app.server.kit.scheduler import wait_for
from app.server.sessions.listening.rooms import Rooms
from app.server.sessions.queries import presence as queries
from app.server.sessions.state import SessionState, waiting_room_id

URGENT_FLUSH_SECONDS = 0.1
"""How soon a lesson's pupil who has just come is stored, since the host may be about to start on another node."""
_FLUSH_SECONDS = 5
_FRESH_MS = 9000  # with the wait for a flush, a listener's time is at most 15 s old
_ROWS_PER_WRITE = 300
_SEATS_REMEMBERED = 50_000


def _scope(session: SessionState) -> str:
    return waiting_room_id(session.lesson_id) if session.lesson_id else session.id


class Presence:
    def __init__(self, clock: Clock, database: Database, rooms: Rooms) -> None:
        self._clock = clock
        self._database = database
        self._rooms = rooms
        self._noted: dict[str, dict[PlayerId, int]] = defaultdict(dict)
        self._being_stored: dict[str, dict[PlayerId, int]] = {}
        self._stored: LRUCache[tuple[str, PlayerId], int] = LRUCache(_SEATS_REMEMBERED)
        self._urgent = asyncio.Event()

    def note(self, session: SessionState, viewer: PlayerId) -> None:
        if viewer != HOST and session.policy.is_played_by_people:
            scope = _scope(session)
            self._noted[scope][viewer] = self._clock.now()
            if session.lesson_id and self._is_stale(scope, viewer):
                self._urgent.set()

    def _is_stale(self, scope: str, viewer: PlayerId) -> bool:
        return abs(self._clock.now() - self._stored.get((scope, viewer), 0)) > _FRESH_MS

    async def last_seen(self, session: SessionState) -> dict[PlayerId, int]:
        """Give the time at which each seat was last seen, by any node. In a lesson, at any table."""
        scope = _scope(session)
        own = [self._being_stored.get(scope, {}), self._noted.get(scope, {})]
        seen = (await self._database.read(partial(queries.read_seen, session_ids=[scope])))[scope]
        for notes in own:
            seen.update({player: max(at, seen.get(player, 0)) for player, at in notes.items()})
        return seen

    async def flush_when_due(self) -> None:
        await wait_for(self._urgent, _FLUSH_SECONDS)
        for room in self._rooms.by_session.values():  # whoever listens is there
            for viewer in room.listeners:
                if self._is_stale(_scope(room.session), viewer):
                    self.note(room.session, viewer)
        await asyncio.sleep(URGENT_FLUSH_SECONDS / 2)
        self._urgent.clear()
        await self.flush()

    async def flush(self) -> None:
        """Store the notes. Those that meet a fault are dropped: whoever is still there is soon noted again."""
        self._being_stored, self._noted = self._noted, defaultdict(dict)
        rows = sorted((scope, *each) for scope, notes in self._being_stored.items() for each in notes.items())
        for start in range(0, len(rows), _ROWS_PER_WRITE):
            some = rows[start : start + _ROWS_PER_WRITE]
            with suppress(IntegrityError, Unavailable):
                await self._database.write(partial(queries.write_seen, sightings=some), wait_for_locks=False)
                self._stored.update({(scope, player): at for scope, player, at in some})
        self._being_stored = {}
