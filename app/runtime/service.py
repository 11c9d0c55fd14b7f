"""The one place that wires the runtime together, and runs its background work."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager

from app.engine.errors import Unavailable
from app.engine.game import AnyGame
from app.runtime.budget import TimeBudget
from app.runtime.clock import Clock
from app.runtime.deadlines import SWEEP_SECONDS, Sweeper
from app.runtime.library import Library
from app.runtime.live import Live
from app.runtime.loading import Loader
from app.runtime.sessions import Sessions
from app.runtime.writer import Writer
from app.settings import Settings
from app.store.changes import Lane
from app.store.database import Database
from app.store.sqlite_lane import SqliteLane

log = logging.getLogger("parlour.runtime")
HEARTBEAT_SECONDS = 10
_BACKSTOP_SECONDS = 1
_CLOCK_SECONDS = 10


def _open_lane(database: Database, node: str) -> Lane:
    if database.path:
        return SqliteLane(database)
    from app.store.postgres_lane import PostgresLane  # the driver takes a tenth of a second to import

    return PostgresLane(database, node)


class Runtime:
    def __init__(self, settings: Settings, games: Iterable[AnyGame], clock: Clock) -> None:
        node = secrets.token_hex(4)
        self.settings = settings
        self.games = {game.id: game for game in games}
        self.clock = clock
        self.database = database = Database(settings.database_url)
        self.lane = lane = _open_lane(database, node)
        self.library = library = Library(database)
        self.loader = loader = Loader(self.games, library)
        self.sessions = sessions = Sessions(database, lane, loader, library, settings.cached_sessions)
        self.writer = Writer(settings, node, clock, database, lane, loader, library, sessions)
        self.budget = TimeBudget(self.writer.people_are_playing)
        self._sweeper = Sweeper(clock, database, lane, sessions, self.writer)
        self._chores: list[asyncio.Task[None]] = []

    async def up_to_date(self, live: Live) -> Live:
        """A request that finds a deadline passed applies it first."""
        due = live.clock_due_at(self.writer.idle)
        if due is None or due > self.clock.now():
            return live
        return (await asyncio.shield(self.writer.tick(live))).live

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

    async def _beat(self) -> None:
        self.sessions.rooms.beat()

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Runtime"]:
        """On the way out, everything that was queued is committed and answered."""
        writing = asyncio.create_task(self.writer.run())
        try:
            await self.clock.follow(self.lane)
            self.repeat(_CLOCK_SECONDS, lambda: self.clock.follow(self.lane))
            self.repeat(SWEEP_SECONDS, self._sweeper.sweep)
            self.repeat(0, lambda: self.lane.watch(self.sessions.hint))
            self.repeat(0, self.sessions.follow_hints)
            self.repeat(_BACKSTOP_SECONDS, self._look_for_missed_changes)
            self.repeat(HEARTBEAT_SECONDS, self._beat)
            yield self
        finally:
            self.sessions.rooms.close()
            for chore in self._chores:
                chore.cancel()
            await asyncio.gather(*self._chores, return_exceptions=True)
            self.writer.drain()
            await writing
            await self._sweeper.close()
            await self.lane.close()
            self.database.close()
