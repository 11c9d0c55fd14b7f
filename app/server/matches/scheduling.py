"""When each match is moved on, and by which process. With none running, it is one indexed read a second.

One process holds each running match's lease. Another takes it over when the match needs a step there, as when one
of its games ends, since that is where its games are in memory.
"""

import asyncio
import logging
from contextlib import suppress

from app.engine.errors import NotFound, Unavailable, Unsupported
from app.server.kit.database import Database
from app.server.kit.leases.service import Leases
from app.server.matches import queries
from app.server.matches.director import Director
from app.server.matches.signals import MatchSignals

log = logging.getLogger("parlour.runtime")
_LEASE_MS = 1000
_BUSY_SECONDS = 0.25
_IDLE_SECONDS = 1
_PUT_OFF_SECONDS = 30
_REST_SECONDS = 10


class MatchScheduler:
    """Looks at a match when one of its games ends here, and at those that it has leased now and then.

    Each has a task of its own, so that one which waits for a lock or for its key's turn holds up no other.
    """

    def __init__(self, database: Database, leases: Leases, signals: MatchSignals, director: Director) -> None:
        self._database = database
        self._leases = leases
        self._signals = signals
        self._director = director
        self._next_round = 0.0
        self._visiting: set[str] = set()
        self._wanted: set[str] = set()
        self._left_to_others: set[str] = set()
        self._resting: set[str] = set()  # left out of the rounds for a while, since they may wait for months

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
            with suppress(Unavailable):
                await self._leases.claim(due - self._left_to_others, _LEASE_MS, take_over=True)
        if time() >= self._next_round:
            running: set[str] = set()
            with suppress(Unavailable):
                running = set(await self._database.read(queries.running)) - self._resting
                due |= await self._leases.claim(running - self._left_to_others, _LEASE_MS)
            self._next_round = time() + (_BUSY_SECONDS if due or running else _IDLE_SECONDS)
        return due

    async def _visit(self, match_id: str) -> None:
        try:
            while match_id in self._wanted:
                self._wanted.remove(match_id)
                await asyncio.sleep(await self._advance(match_id))
                self._left_to_others.discard(match_id)
        finally:
            self._visiting.remove(match_id)

    async def _advance(self, match_id: str) -> float:
        """Move a match on, and give the seconds to wait before the next look."""
        try:
            with suppress(NotFound):  # deleted meanwhile
                if await self._director.advance(match_id):
                    self._resting.add(match_id)
                    asyncio.get_running_loop().call_later(_REST_SECONDS, self._resting.discard, match_id)
        except Unsupported:  # a node that has its game will move it on
            pass
        except Unavailable:
            return _BUSY_SECONDS
        except Exception:
            log.exception("match %s is stuck, and will be tried again", match_id)
        else:
            return 0
        self._left_to_others.add(match_id)
        self._leases.release(match_id)
        return _PUT_OFF_SECONDS
