"""Deadlines fire with no traffic: every process sweeps what is due, and the row's version lets one win."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from app.engine.errors import NotFound, Unavailable, Unsupported
from app.server.kit.clock import Clock
from app.server.kit.database import Database
from app.server.sessions import queries
from app.server.sessions.edit import REWIND_AFTER_MS
from app.server.sessions.queries.fast_store import FastStore
from app.server.sessions.storage.cache import SessionCache
from app.server.sessions.writing.writer import Writer

log = logging.getLogger("parlour.runtime")
SWEEP_SECONDS = 0.05
_SESSIONS_PER_SWEEP = 1000
_PUT_OFF_MS = 60_000
_LEAVE_TO_OTHERS_SECONDS = 30


class Sweeper:
    def __init__(
        self, clock: Clock, database: Database, fast_store: FastStore, cache: SessionCache, writer: Writer
    ) -> None:
        self._clock = clock
        self._database = database
        self._fast_store = fast_store
        self._cache = cache
        self._writer = writer
        self._visits: dict[str, asyncio.Task[None]] = {}
        self._left_to_others: set[str] = set()
        self._was_steady = False

    async def sweep(self) -> None:
        """Start on each session that is due. One that is slow to load holds up no other."""
        for session_id in await self._fast_store.due(self._clock.now(), _SESSIONS_PER_SWEEP):
            if session_id not in self._visits and session_id not in self._left_to_others:
                self._visits[session_id] = asyncio.create_task(self._visit(session_id))

    async def find_sessions_ahead(self) -> None:
        """Once the clock has been set, make due the sessions that were played under a later one, to be rewound."""
        is_steady, now = self._clock.is_steady, self._clock.now()
        if is_steady and not self._was_steady:
            for session_id in await self._database.read(partial(queries.last_moved_after, at=now + REWIND_AFTER_MS)):
                await self._database.write(partial(queries.reschedule, session_id=session_id, due_at=now))
        self._was_steady = is_steady

    async def _visit(self, session_id: str) -> None:
        try:
            with suppress(Unavailable):  # it is still due at the next sweep
                await self._advance(session_id)
        finally:
            del self._visits[session_id]

    async def _advance(self, session_id: str) -> None:
        try:
            before = await self._cache.current(session_id)
            bots = None if before.is_overdue(self._writer.idle, self._clock.now()) else self._writer.wake_bots(before)
            after = (await asyncio.shield(bots or self._writer.tick(before))).session
        except Unsupported:  # it stays due, for a node that can play it
            self._left_to_others.add(session_id)
            asyncio.get_running_loop().call_later(_LEAVE_TO_OTHERS_SECONDS, self._left_to_others.discard, session_id)
            return
        except (NotFound, Unavailable):
            return
        except Exception:
            # A session that cannot be read or moved must not be in every sweep.
            log.warning("session %s is stuck, and will be tried again in a minute", session_id)
            later = self._clock.now() + _PUT_OFF_MS
            await self._database.write(lambda connection: queries.reschedule(connection, session_id, later))
            return
        if after is before:  # nothing was due after all, as when the idle time has been raised since
            due_at = after.due_at(self._writer.idle)
            await self._database.write(lambda c: queries.reschedule(c, session_id, due_at, after.version))

    async def close(self) -> None:
        await asyncio.gather(*self._visits.values(), return_exceptions=True)
