"""Passes on the notices that the writer leaves in the outbox, each exactly once.

A consumer is a plain function of a connection and a `Notice`. It runs in a database thread, in the transaction that
deletes the notice, so it should only read a few rows and call `enqueue_delivery`. If it raises, that session's notices
stay, and are offered again later. Keys take turns, and a transaction lasts about one slice of the time budget.
One process at a time holds the lease on the outbox.

The topics are `session.started`, `player.finished` and `session.finished`, for sessions that a key owns. Whoever
completed a game without a `player.finished` of their own gets one just before `session.finished`, with the same `seq`.
An opt-in topic, such as `turn.ready`, has notices only while one of the key's webhooks asks for it.
"""

import asyncio
import logging
from collections.abc import Callable, Sequence
from time import monotonic

from msgspec.structs import replace

from app.engine import sight
from app.engine.errors import Damaged, NotFound, Unavailable, Unsupported
from app.server.deliveries import queries
from app.server.kit.budget import TimeBudget
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database, FastSql
from app.server.kit.leases.service import Leases
from app.server.sessions.service import Notice, SessionCache, read_finishers

log = logging.getLogger("parlour.outbox")
Consumer = Callable[[Connection, Notice], None]

PLAYER_FINISHED = "player.finished"
SESSION_FINISHED = "session.finished"

POLL_SECONDS = 0.2
_NOTICES_PER_BATCH = 25
_PAUSE_SECONDS = 0.01  # between transactions, so that other processes get SQLite's write lock too
_LEASE = "outbox"
_LEASE_MS = 1000
_HAND_OVER_SECONDS = 0.6  # long enough for the lease to be flushed, and for another process to poll
_HOLD_MS = 60_000


class Outbox:
    def __init__(
        self,
        clock: Clock,
        budget: TimeBudget,
        database: Database,
        leases: Leases,
        fast_sql: FastSql,
        cache: SessionCache,
        consumers: Sequence[Consumer],
    ) -> None:
        self._clock = clock
        self._budget = budget
        self._database = database
        self._leases = leases
        self._fast_sql = fast_sql
        self._cache = cache
        self.consumers = list(consumers)
        self._last_owner = ""
        self._met_unsupported = False
        # Sessions that are passed over so that they block no other, and until when.
        self._failed_until_ms: dict[str, int] = {}
        self._locked_until: dict[str, float] = {}
        self._unannounced: dict[str, list[str]] = {}  # kept between the transactions that one session's end takes

    async def drain(self) -> None:
        """Pass on all that is waiting."""
        self._unannounced.clear()  # and not at the end, when a cancelled drain's thread may still be reading it
        while await queries.has_notices(self._fast_sql) and await self._drain_some() and not self._met_unsupported:
            rest_seconds = max(self._budget.rest_seconds, _PAUSE_SECONDS)
            await asyncio.sleep(rest_seconds)
        if self._met_unsupported:  # let a node that can play that session take the outbox
            self._met_unsupported = False
            self._leases.release(_LEASE)
            await asyncio.sleep(_HAND_OVER_SECONDS)

    async def _drain_some(self) -> bool:
        """Pass on one transaction's worth, and say whether more is waiting."""
        now = self._clock.now()
        self._failed_until_ms = {session: until for session, until in self._failed_until_ms.items() if until > now}
        self._locked_until = {session: until for session, until in self._locked_until.items() if until > monotonic()}
        held = [*self._failed_until_ms, *self._locked_until]
        notices = await self._database.read(
            lambda c: queries.waiting_notices(c, self._last_owner, held, _NOTICES_PER_BATCH)
        )
        if not notices or not await self._leases.claim([_LEASE], _LEASE_MS):
            return False
        ready, slice_seconds = await self._prepare(notices), self._budget.slice_seconds

        def pass_on(connection: Connection) -> tuple[int, float]:
            began = monotonic()
            return self._pass_on(connection, ready, began + slice_seconds), monotonic() - began

        handled, seconds = await self._database.write(pass_on, wait_for_locks=False)
        self._budget.charge(seconds)
        return handled < len(notices) or len(notices) == _NOTICES_PER_BATCH

    async def _prepare(self, notices: list[Notice]) -> list[Notice]:
        """Read what the notices need before the write lock is taken. Gives as many as there was time for."""
        deadline = monotonic() + self._budget.slice_seconds
        for count, notice in enumerate(notices, start=1):
            if notice.topic == SESSION_FINISHED and notice.session_id not in self._unannounced:
                try:
                    self._unannounced[notice.session_id] = await self._find_unannounced(notice.session_id)
                except Exception as error:
                    if isinstance(error, Unavailable) and not isinstance(error, Unsupported):
                        raise
                    self._hold(notice.session_id, error)
                if monotonic() > deadline:
                    return notices[:count]
        return notices

    async def _find_unannounced(self, session_id: str) -> list[str]:
        """List those who completed an ended session with no event of their finish, in their seats' order."""
        try:
            session = await self._cache.current(session_id)
        except (NotFound, Damaged):
            return []

        def find(connection: Connection) -> list[str]:
            told = read_finishers(connection, session_id)
            seats = sight.results(session.table, session.people.names).seats
            unannounced = (
                player for player, seat in seats.items() if seat.status == "completed" and player not in told
            )
            return sorted(unannounced, key=_seat_order)

        return await self._database.read(find)

    def _pass_on(self, connection: Connection, notices: Sequence[Notice], deadline: float) -> int:
        """Give notices to the consumers until the deadline, and say how many were dealt with."""
        for count, notice in enumerate(notices):
            if count and monotonic() > deadline:
                return count
            self._last_owner = notice.owner
            if notice.session_id in self._failed_until_ms or notice.session_id in self._locked_until:
                continue
            try:
                with self._database.savepoint(connection):
                    if not self._pass_on_one(connection, queries.take_notice(connection, notice), deadline):
                        return count
            except Exception as error:
                if connection.invalidated:  # the database has gone, which is no fault of this session's
                    raise
                self._hold(notice.session_id, error)
        return len(notices)

    def _pass_on_one(self, connection: Connection, notice: Notice, deadline: float) -> bool:
        """Pass on a notice. If time runs out among its finishers, put it back naming the last, and give False."""
        if notice.topic == SESSION_FINISHED:
            last_told = _seat_order(notice.player_id or "")
            for player in (each for each in self._unannounced[notice.session_id] if _seat_order(each) > last_told):
                for consumer in self.consumers:
                    consumer(connection, replace(notice, topic=PLAYER_FINISHED, player_id=player))
                if monotonic() > deadline:
                    queries.put_notice_back(connection, replace(notice, player_id=player))
                    return False
            del self._unannounced[notice.session_id]
            notice = replace(notice, player_id=None)
        for consumer in self.consumers:
            consumer(connection, notice)
        return True

    def _hold(self, session_id: str, error: Exception) -> None:
        self._unannounced.pop(session_id, None)
        if isinstance(error, Unsupported):
            self._met_unsupported = True
        elif isinstance(error, Unavailable):  # a lock or another passing fault of the database
            self._locked_until[session_id] = monotonic() + POLL_SECONDS
            return
        else:
            log.error("the notices of session %s could not be passed on", session_id, exc_info=error)
        self._failed_until_ms[session_id] = self._clock.now() + _HOLD_MS


def _seat_order(player_id: str) -> tuple[int, str]:
    return len(player_id), player_id
