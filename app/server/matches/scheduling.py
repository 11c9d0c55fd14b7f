"""The background work of matches. With none running, it is one indexed read a second."""

import asyncio
import logging
from contextlib import suppress

from app.engine.errors import NotFound, Unavailable, Unsupported
from app.server.matches import director
from app.server.matches import queries as stored
from app.server.matches import service as creating
from app.server.matches.signals import signals_of
from app.server.privacy import retention
from app.server.runtime import Runtime

log = logging.getLogger("parlour.runtime")
_BUSY_SECONDS = 0.25
_IDLE_SECONDS = 1
_PUT_OFF_SECONDS = 30
_MATCHES_PER_PURGE = 100


class _Rounds:
    """Looks at a match when one of its games ends here, and at them all now and then.

    Each has a task of its own, so that one which waits for a lock or for its key's turn holds up no other.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._signals = signals_of(runtime)
        self._next_round = 0.0
        self._visiting: set[str] = set()
        self._wanted: set[str] = set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as visits:
            while True:
                self._wanted |= await self._due()
                for match_id in self._wanted - self._visiting:
                    self._visiting.add(match_id)
                    visits.create_task(self._visit(match_id))

    async def _due(self) -> set[str]:
        time = asyncio.get_running_loop().time
        due = await self._signals.due(self._next_round - time())
        if due:
            self._next_round = min(self._next_round, time() + _BUSY_SECONDS)
        if time() >= self._next_round:
            with suppress(Unavailable):
                due.update(await self._runtime.database.read(stored.running))
            self._next_round = time() + (_BUSY_SECONDS if due else _IDLE_SECONDS)
        return due

    async def _visit(self, match_id: str) -> None:
        try:
            while match_id in self._wanted:
                self._wanted.remove(match_id)
                await asyncio.sleep(await self._advance(match_id))
        finally:
            self._visiting.remove(match_id)

    async def _advance(self, match_id: str) -> float:
        """Gives the seconds to wait before the next look."""
        try:
            with suppress(NotFound):  # deleted meanwhile
                await director.advance(self._runtime, match_id)
        except Unsupported:  # a node that has its game will move it on
            return _PUT_OFF_SECONDS
        except Unavailable:
            return _BUSY_SECONDS
        except Exception:
            log.exception("match %s is stuck, and will be tried again", match_id)
            return _PUT_OFF_SECONDS
        return 0


async def _purge(runtime: Runtime) -> None:
    """A match is kept as long after its end as a session is."""
    by = retention.cutoff(runtime)
    while ended := await runtime.database.read(lambda connection: stored.ended_by(connection, by, _MATCHES_PER_PURGE)):
        for match_id in ended:
            await creating.delete(runtime, match_id)


def start(runtime: Runtime) -> None:
    runtime.repeat(0, _Rounds(runtime).run)
    retention.every_minute(runtime, _purge)
