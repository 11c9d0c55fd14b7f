"""The one place that wires the runtime together, and runs its background work."""

import asyncio
import gc
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import TypeVar

from sqlalchemy import Connection

from app.engine.errors import Unavailable
from app.engine.game import AnyGame
from app.server.access.quotas import Quotas
from app.server.kit.budget import Activity, TimeBudget
from app.server.kit.clock import FOLLOW_SECONDS, Clock
from app.server.kit.database.transactions import Database, Locked
from app.server.packs.content_cache import ContentCache
from app.server.sessions.queries import sessions as stored
from app.server.sessions.queries.changes import FastStore
from app.server.sessions.queries.fast_sqlite import SqliteFastStore
from app.server.sessions.state import SessionState
from app.server.sessions.storage.cache import SessionCache
from app.server.sessions.storage.loader import SessionLoader
from app.server.sessions.writing.deadlines import SWEEP_SECONDS, Sweeper
from app.server.sessions.writing.writer import Writer
from app.settings import MIB, Settings

log = logging.getLogger("parlour.runtime")
T = TypeVar("T")
HEARTBEAT_SECONDS = 10
_BACKSTOP_SECONDS = 1
_YOUNG_COLLECTIONS_PER_FULL = 500


def _open_lane(database: Database, node: str) -> FastStore:
    if database.path:
        return SqliteFastStore(database)
    from app.server.sessions.queries.fast_postgres import (
        PostgresFastStore,  # the driver takes a tenth of a second to import
    )

    return PostgresFastStore(database, node)


class Runtime:
    def __init__(self, settings: Settings, games: Iterable[AnyGame], clock: Clock) -> None:
        node = secrets.token_hex(4)
        self.settings = settings
        self.games = {game.id: game for game in games}
        self.clock = clock
        self.database = database = Database(settings.database_url)
        self.fast_store = fast_store = _open_lane(database, node)
        activity, cache_bytes = Activity(), settings.cache_megabytes * MIB // 2
        self._activity = activity
        self.budget = TimeBudget(activity)
        self.quotas = Quotas(settings, database)
        self.content_cache = content_cache = ContentCache(database, self.budget, cache_bytes, self.games.values())
        self.loader = loader = SessionLoader(self.games, content_cache)
        self.sessions = sessions = SessionCache(
            database, fast_store, loader, content_cache, settings.cached_sessions, cache_bytes
        )
        self.writer = Writer(settings, node, clock, activity, database, fast_store, loader, content_cache, sessions)
        self._sweeper = Sweeper(clock, database, fast_store, sessions, self.writer)
        self._chores: list[asyncio.Task[None]] = []

    async def up_to_date(self, session: SessionState) -> SessionState:
        """A request that finds a deadline passed applies it first."""
        if not session.is_overdue(self.writer.idle, self.clock.now()):
            return session
        return (await asyncio.shield(self.writer.tick(session))).session

    async def write_paced(self, tenant: str | None, work: Callable[[Connection], T]) -> T:
        """Run one transaction of a long job in the time budget. A wait for a lock happens outside it."""
        try:
            async with self.budget.slice(tenant):
                return await self.database.write(work, wait_for_locks=False)
        except Locked:
            return await self.database.write(work)

    def repeat(self, seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
        """Run a chore now, and again `seconds` after each run, until shutdown. A failure does not end it."""

        async def keep_running() -> None:
            while True:
                try:
                    await chore()
                except Unavailable:
                    await asyncio.sleep(0.25)
                except Exception:
                    log.exception("a background task failed")
                    await asyncio.sleep(1)
                await asyncio.sleep(seconds)

        self._chores.append(asyncio.create_task(keep_running()))

    async def _look_for_missed_changes(self) -> None:
        self.sessions.hint(None)

    async def _collect_garbage_if_idle(self) -> None:
        """A full collection walks every cached pack, which can take a third of a second."""
        if gc.get_count()[2] >= _YOUNG_COLLECTIONS_PER_FULL and not self._activity.people_are_playing:
            gc.collect()

    async def _beat(self) -> None:
        self.sessions.rooms.beat()

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Runtime"]:
        """On the way out, everything that was queued is committed and answered."""
        writing = asyncio.create_task(self.writer.run())
        try:
            await self.clock.follow(self.fast_store)
            self.clock.check_against(await self.database.read(stored.newest_creation))
            self.repeat(FOLLOW_SECONDS, lambda: self.clock.follow(self.fast_store))
            self.repeat(_BACKSTOP_SECONDS, self._sweeper.find_sessions_ahead)
            self.repeat(SWEEP_SECONDS, self._sweeper.sweep)
            self.repeat(0, lambda: self.fast_store.watch(self.sessions.hint))
            self.repeat(0, self.sessions.follow_hints)
            self.repeat(_BACKSTOP_SECONDS, self._look_for_missed_changes)
            self.repeat(HEARTBEAT_SECONDS, self._beat)
            self.repeat(HEARTBEAT_SECONDS, self._collect_garbage_if_idle)
            yield self
        finally:
            self.sessions.rooms.close()
            for chore in self._chores:
                chore.cancel()
            await asyncio.gather(*self._chores, return_exceptions=True)
            self.writer.drain()
            await writing
            await self._sweeper.close()
            await self.fast_store.close()
            self.database.close()
