"""Deadlines fire with no traffic: every process sweeps what is due, and the row's version lets one win."""

import asyncio
import logging
from contextlib import suppress

from app.engine.errors import NotFound, Unavailable
from app.runtime.clock import Clock
from app.runtime.sessions import Sessions
from app.runtime.writer import Writer
from app.store import sessions as stored
from app.store.changes import Lane
from app.store.database import Database

log = logging.getLogger("parlour.runtime")
SWEEP_SECONDS = 0.05
_SESSIONS_A_SWEEP = 1000
_PUT_OFF_MILLISECONDS = 60_000


class Sweeper:
    def __init__(self, clock: Clock, database: Database, lane: Lane, sessions: Sessions, writer: Writer) -> None:
        self._clock = clock
        self._database = database
        self._lane = lane
        self._sessions = sessions
        self._writer = writer
        self._visits: dict[str, asyncio.Task[None]] = {}

    async def sweep(self) -> None:
        """Start on each session that is due. One that is slow to load holds up no other."""
        for session_id in await self._lane.due(self._clock.now(), _SESSIONS_A_SWEEP):
            if session_id not in self._visits:
                self._visits[session_id] = asyncio.create_task(self._visit(session_id))

    async def _visit(self, session_id: str) -> None:
        try:
            with suppress(Unavailable):  # it is still due at the next sweep
                await self._advance(session_id)
        finally:
            del self._visits[session_id]

    async def _advance(self, session_id: str) -> None:
        try:
            before = self._sessions.cached(session_id) or await self._sessions.current(session_id)
            after = (await asyncio.shield(self._writer.tick(before))).live
        except (NotFound, Unavailable):
            return
        except Exception:
            # A session that cannot be read or moved must not stay at the head of every sweep.
            log.warning("session %s is stuck, and will be tried again in a minute", session_id)
            later = self._clock.now() + _PUT_OFF_MILLISECONDS
            await self._database.write(lambda connection: stored.reschedule(connection, session_id, later))
            return
        if after is before:  # nothing was due after all, as when the idle time has been raised since
            due_at = after.due_at(self._writer.idle)
            await self._database.write(lambda c: stored.reschedule(c, session_id, due_at, after.version))

    async def close(self) -> None:
        await asyncio.gather(*self._visits.values(), return_exceptions=True)
