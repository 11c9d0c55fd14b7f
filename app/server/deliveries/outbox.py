"""Passes on the notices that the writer leaves in the outbox, each exactly once.

Call `subscribe(runtime, consumer)` from a chore's `start`. A consumer is a plain function of a connection and a
`Notice` (session_id, seq, owner, topic, player_id, at). It runs in a database thread, in the transaction that deletes
the notice, so it should only read a few rows and call `deliveries.enqueue`. If it raises, that session's notices
stay, and are offered again later. Keys take turns, and a transaction lasts about one slice of the time budget.

The topics are `session.started`, `player.finished` and `session.finished`, for sessions that a key owns. Whoever
completed a game without a `player.finished` of their own gets one just before `session.finished`, with the same `seq`.
"""

import asyncio
import logging
from collections.abc import Callable, Sequence
from time import monotonic
from weakref import WeakKeyDictionary

import msgspec
from sqlalchemy import Connection

from app.engine import sight
from app.engine.context import Event
from app.engine.errors import Damaged, NotFound, Unavailable, Unsupported
from app.server.deliveries import outbox_queries as stored
from app.server.kit.database.transactions import Locked
from app.server.kit.tidying import at_shutdown
from app.server.runtime import Runtime
from app.server.sessions.queries.changes import Notice

log = logging.getLogger("parlour.outbox")
Consumer = Callable[[Connection, Notice], None]

PLAYER_FINISHED = "player.finished"
SESSION_FINISHED = "session.finished"

_POLL_SECONDS = 0.2
_BATCH = 25
_PAUSE_SECONDS = 0.01  # between transactions, so that other processes get SQLite's write lock too
_HOLD_MS = 60_000
_FINISH_EVENT = "player_finished"
_consumers: WeakKeyDictionary[Runtime, list[Consumer]] = WeakKeyDictionary()


def subscribe(runtime: Runtime, consumer: Consumer) -> None:
    _consumers.setdefault(runtime, []).append(consumer)


def start(runtime: Runtime) -> None:
    drain = _Drain(runtime)
    runtime.repeat(_POLL_SECONDS, drain.run)
    at_shutdown(runtime, drain.stop)


class _Drain:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._last_owner = ""
        # Sessions that are passed over so that they block no other, and until when.
        self._failed_until_ms: dict[str, int] = {}
        self._locked_until: dict[str, float] = {}
        self._unannounced: dict[str, list[str]] = {}  # kept between the transactions that one session's end takes

    async def run(self) -> None:
        try:
            while await self._runtime.fast_store.has_notices() and await self._drain_some():
                rest_seconds = max(self._runtime.budget.rest_seconds, _PAUSE_SECONDS)
                await asyncio.sleep(rest_seconds)
        finally:
            self._unannounced.clear()

    async def stop(self) -> None:
        _consumers.pop(self._runtime, None)  # they may refer to the runtime, and so keep it alive

    async def _drain_some(self) -> bool:
        """Pass on one transaction's worth, and say whether more is waiting."""
        runtime, now = self._runtime, self._runtime.clock.now()
        self._failed_until_ms = {session: until for session, until in self._failed_until_ms.items() if until > now}
        self._locked_until = {session: until for session, until in self._locked_until.items() if until > monotonic()}
        held = [*self._failed_until_ms, *self._locked_until]
        notices = await runtime.database.read(lambda c: stored.waiting(c, self._last_owner, held, _BATCH))
        if not notices:
            return False
        consumers = _consumers.get(runtime, [])  # now, since the transaction can outlast `stop`
        ready, slice_seconds = await self._prepare(notices), runtime.budget.slice_seconds

        def pass_on(connection: Connection) -> tuple[int, float]:
            began = monotonic()
            return self._pass_on(connection, consumers, ready, began + slice_seconds), monotonic() - began

        handled, seconds = await runtime.database.write(pass_on, wait_for_locks=False)
        runtime.budget.charge(seconds)
        return handled < len(notices) or len(notices) == _BATCH

    async def _prepare(self, notices: list[Notice]) -> list[Notice]:
        """Read what the notices need before the write lock is taken. Gives as many as there was time for."""
        deadline = monotonic() + self._runtime.budget.slice_seconds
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
        """Those who completed an ended session, and whose finish the game did not announce, in their seats' order."""
        try:
            session = await self._runtime.sessions.current(session_id)
        except (NotFound, Damaged):
            return []

        def find(connection: Connection) -> list[str]:
            moves = stored.events_mentioning(connection, session_id, _FINISH_EVENT)
            events = [event for move in moves for event in msgspec.json.decode(move, type=list[Event])]
            told = {event.player_id for event in events if event.type == _FINISH_EVENT}
            seats = sight.results(session.table, session.people.names).seats
            unannounced = (
                player for player, seat in seats.items() if seat.status == "completed" and player not in told
            )
            return sorted(unannounced, key=_seat_order)

        return await self._runtime.database.read(find)

    def _pass_on(
        self, connection: Connection, consumers: Sequence[Consumer], notices: Sequence[Notice], deadline: float
    ) -> int:
        """Gives how many were dealt with before the deadline."""
        for count, notice in enumerate(notices):
            if count and monotonic() > deadline:
                return count
            self._last_owner = notice.owner
            if notice.session_id in self._failed_until_ms or notice.session_id in self._locked_until:
                continue
            try:
                with connection.begin_nested():
                    if not self._pass_on_one(connection, consumers, stored.take(connection, notice), deadline):
                        return count
            except Exception as error:
                self._hold(notice.session_id, error)
        return len(notices)

    def _pass_on_one(
        self, connection: Connection, consumers: Sequence[Consumer], notice: Notice, deadline: float
    ) -> bool:
        """False if time ran out among a session's finishers. Its notice then goes back, naming the last one told."""
        if notice.topic == SESSION_FINISHED:
            last_told = _seat_order(notice.player_id or "")
            for player in (each for each in self._unannounced[notice.session_id] if _seat_order(each) > last_told):
                for consumer in consumers:
                    consumer(connection, notice._replace(topic=PLAYER_FINISHED, player_id=player))
                if monotonic() > deadline:
                    stored.put_back(connection, notice._replace(player_id=player))
                    return False
            del self._unannounced[notice.session_id]
            notice = notice._replace(player_id=None)
        for consumer in consumers:
            consumer(connection, notice)
        return True

    def _hold(self, session_id: str, error: Exception) -> None:
        self._unannounced.pop(session_id, None)
        if isinstance(error, Locked):
            self._locked_until[session_id] = monotonic() + _POLL_SECONDS
            return
        if not isinstance(error, Unsupported):  # which another node will take
            log.error("the notices of session %s could not be passed on", session_id, exc_info=error)
        self._failed_until_ms[session_id] = self._runtime.clock.now() + _HOLD_MS


def _seat_order(player_id: str) -> tuple[int, str]:
    return len(player_id), player_id
