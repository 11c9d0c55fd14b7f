"""The background work of matches. With none running, it is one indexed read a second."""

import asyncio
import logging

from app.engine.errors import NotFound, Unavailable
from app.runtime import retention
from app.runtime.matches import creating, director
from app.runtime.matches.signals import signals_of
from app.runtime.service import Runtime
from app.store import matches as stored

log = logging.getLogger("parlour.runtime")
_BUSY_SECONDS = 0.25
_IDLE_SECONDS = 1
_PUT_OFF_SECONDS = 30
_MATCHES_A_PURGE = 100


class _Rounds:
    """Looks at a match when one of its games ends here, and at them all now and then."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._signals = signals_of(runtime)
        self._next_round = 0.0
        self._put_off: dict[str, float] = {}

    async def go(self) -> None:
        time = asyncio.get_running_loop().time
        due = await self._signals.due(self._next_round - time())
        if due:
            self._next_round = min(self._next_round, time() + _BUSY_SECONDS)
        if time() >= self._next_round:
            due.update(await self._runtime.database.read(stored.running))
            self._next_round = time() + (_BUSY_SECONDS if due else _IDLE_SECONDS)
            self._put_off = {match_id: until for match_id, until in self._put_off.items() if until > time()}
        for match_id in sorted(due - self._put_off.keys()):
            try:
                await director.advance(self._runtime, match_id)
            except NotFound:
                pass  # deleted meanwhile
            except Unavailable:
                raise
            except Exception:
                log.exception("match %s is stuck, and will be tried again", match_id)
                self._put_off[match_id] = time() + _PUT_OFF_SECONDS


async def _purge(runtime: Runtime) -> None:
    """A match is kept as long after its end as a session is."""
    by = max(stored.DELETED, retention.cutoff(runtime) or stored.DELETED)
    while ended := await runtime.database.read(lambda connection: stored.ended_by(connection, by, _MATCHES_A_PURGE)):
        for match_id in ended:
            await creating.delete(runtime, match_id)


def start(runtime: Runtime) -> None:
    runtime.repeat(0, _Rounds(runtime).go)
    retention.every_minute(runtime, _purge)
