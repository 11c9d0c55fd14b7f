"""Passes on the notices that the writer leaves in the outbox, each exactly once.

Call `subscribe(runtime, consumer)` from a chore's `start`. A consumer is a plain function of a connection and a
`Notice` (session_id, seq, owner, topic, player_id, at). It runs in a database thread, in the transaction that deletes
the notice, so it should only read a few rows and call `deliveries.enqueue`. If it raises, that session's notices
stay, and are offered again later.

The topics are `session.started`, `player.finished` and `session.finished`, for sessions that a key owns. Whoever
completed a game without a `player.finished` of their own gets one just before `session.finished`, with the same `seq`.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from weakref import WeakKeyDictionary

import msgspec
from sqlalchemy import Connection

from app.classroom.shutdown import at_shutdown
from app.engine import sight
from app.engine.context import Event
from app.engine.errors import Damaged, NotFound
from app.runtime.service import Runtime
from app.store import outbox as stored
from app.store.changes import Notice

log = logging.getLogger("parlour.outbox")
Consumer = Callable[[Connection, Notice], None]

PLAYER_FINISHED = "player.finished"
SESSION_FINISHED = "session.finished"

_POLL_SECONDS = 0.2
_BATCH = 25  # small, since on SQLite the games' writer waits for this transaction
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
        self._held: dict[str, int] = {}  # sessions whose notices failed, and until when, so that they block no other

    async def run(self) -> None:
        while await self._runtime.lane.has_notices() and await self._drain_some():
            pass

    async def stop(self) -> None:
        _consumers.pop(self._runtime, None)  # they may refer to the runtime, and so keep it alive

    async def _drain_some(self) -> bool:
        database, now = self._runtime.database, self._runtime.clock.now()
        self._held = held = {session: until for session, until in self._held.items() if until > now}
        notices = await database.read(lambda connection: stored.waiting(connection, list(held), _BATCH))
        if not notices:
            return False
        consumers = _consumers.get(self._runtime, [])  # now, since the transaction can outlast `stop`
        last = {notice.session_id: notice.seq for notice in notices}
        untold = {n.session_id: await self._untold(n.session_id) for n in notices if n.topic == SESSION_FINISHED}
        failed = await database.write(lambda connection: self._pass_on(connection, consumers, last, untold))
        self._held.update(dict.fromkeys(failed, now + _HOLD_MS))
        return len(notices) == _BATCH

    async def _untold(self, session_id: str) -> list[str]:
        """Those who completed an ended session, and whose finish the game did not announce."""
        try:
            live = await self._runtime.sessions.current(session_id)
        except (NotFound, Damaged):
            return []

        def find(connection: Connection) -> list[str]:
            moves = stored.events_mentioning(connection, session_id, _FINISH_EVENT)
            events = [event for move in moves for event in msgspec.json.decode(move, type=list[Event])]
            told = {event.player_id for event in events if event.type == _FINISH_EVENT}
            seats = sight.results(live.table, live.people.names).seats
            return [player for player, seat in seats.items() if seat.status == "completed" and player not in told]

        return await self._runtime.database.read(find)

    def _pass_on(
        self,
        connection: Connection,
        consumers: Sequence[Consumer],
        last: Mapping[str, int],
        untold: Mapping[str, Sequence[str]],
    ) -> list[str]:
        failed = []
        for session_id, seq in last.items():
            try:
                with connection.begin_nested():
                    for notice in stored.take(connection, session_id, seq):
                        players = untold[session_id] if notice.topic == SESSION_FINISHED else ()
                        finishes = [notice._replace(topic=PLAYER_FINISHED, player_id=player) for player in players]
                        for each, consumer in product([*finishes, notice], consumers):
                            consumer(connection, each)
            except Exception:
                log.exception("the notices of session %s could not be passed on", session_id)
                failed.append(session_id)
        return failed
