"""Deadlines and house bots' moves happen with no traffic: every process sweeps what is due, and leases what it takes.

The process that has a session's newest version in memory goes first, so the others need not load it. The waits, the
lease and two sweeps add up to less than the 250 ms by which a deadline may be late, even if that process dies.
"""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from app.engine.errors import NotFound, Unavailable, Unsupported
from app.server.kit.clock import Clock
from app.server.kit.database import Database
from app.server.kit.leases.service import Leases
from app.server.sessions import queries
from app.server.sessions.edit import REWIND_AFTER_MS
from app.server.sessions.queries.fast_store import DueSession, FastStore
from app.server.sessions.storage.cache import SessionCache
from app.server.sessions.writing.writer import Writer

log = logging.getLogger("parlour.runtime")
SWEEP_SECONDS = 0.05
_SESSIONS_PER_SWEEP = 1000
_LEASE_MS = 125
_WAIT_FOR_OWN_BOTS_MS = 50  # the writer wakes them itself, so they need a lease only once they are held up
_WAIT_FOR_OTHERS_MS = 125
_PUT_OFF_MS = 60_000
_UNSUPPORTED_SECONDS = 30
_UNAVAILABLE_SECONDS = 0.25


class Sweeper:
    def __init__(
        self,
        clock: Clock,
        database: Database,
        leases: Leases,
        fast_store: FastStore,
        cache: SessionCache,
        writer: Writer,
    ) -> None:
        self._clock = clock
        self._database = database
        self._leases = leases
        self._fast_store = fast_store
        self._cache = cache
        self._writer = writer
        self._visits: dict[str, asyncio.Task[None]] = {}
        self._writing: set[str] = set()  # visits past their load. A slow load lets its lease go to a quicker process
        self._left_to_others: set[str] = set()
        self._waited_ms: dict[DueSession, float] = {}
        self._was_steady = False

    async def sweep(self) -> None:
        """Lease the sessions that are due, and start on each. One that is slow to load holds up no other."""
        now = self._clock.now()
        self._waited_ms = {  # counted in sweeps too, in case the clock stands still or has been set back
            due: max(now - due.due_at, self._waited_ms[due] + 1000 * SWEEP_SECONDS if due in self._waited_ms else 0)
            for due in await self._fast_store.due(now, _SESSIONS_PER_SWEEP)
            if due.id not in self._visits and due.id not in self._left_to_others
        }
        wanted = {due.id for due, waited in self._waited_ms.items() if waited >= self._wait_ms(due)}
        for session_id in wanted & await self._leases.claim([*wanted, *self._writing], _LEASE_MS):
            self._visits[session_id] = asyncio.create_task(self._visit(session_id))

    def _wait_ms(self, due: DueSession) -> int:
        """How long a session must have been due before this process claims it."""
        if (known := self._cache.known(due.id)) is None or known.version != due.version:
            return _WAIT_FOR_OTHERS_MS
        return 0 if known.is_overdue(self._writer.idle, self._clock.now()) else _WAIT_FOR_OWN_BOTS_MS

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
            self._writing.discard(session_id)
            self._leases.release(session_id)

    async def _advance(self, session_id: str) -> None:
        try:
            before = await self._cache.current(session_id)
            self._writing.add(session_id)
            bots = None if before.is_overdue(self._writer.idle, self._clock.now()) else self._writer.wake_bots(before)
            after = (await asyncio.shield(bots or self._writer.tick(before))).session
        except Unsupported:  # it stays due, for a node that can play it
            self._leave_to_others(session_id, _UNSUPPORTED_SECONDS)
            return
        except Unavailable:  # as when this process's queue is full
            self._leave_to_others(session_id, _UNAVAILABLE_SECONDS)
            return
        except NotFound:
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

    def _leave_to_others(self, session_id: str, seconds: float) -> None:
        self._left_to_others.add(session_id)
        asyncio.get_running_loop().call_later(seconds, self._left_to_others.discard, session_id)

    async def close(self) -> None:
        await asyncio.gather(*self._visits.values(), return_exceptions=True)
