"""Claiming background work in the database, so that two processes neither repeat nor race it.

A lease is short, and its holder claims it again as the work goes on. If the holder dies, it expires, and another
process takes the work. A holder that only stalled may then overlap with the next, so a lease saves work and proves
nothing: what must happen once in the database is also guarded by a version or a lock.
"""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

from app.engine.errors import Unavailable
from app.server.kit.clock import Clock
from app.server.kit.database import FastSql, Locked
from app.server.kit.leases import queries

FLUSH_SECONDS = 0.2


class Leases:
    def __init__(self, process_id: str, clock: Clock, fast_sql: FastSql) -> None:
        self._process_id = process_id
        self._clock = clock
        self._fast_sql = fast_sql
        self._held: dict[str, int] = {}  # and until when
        self._released: set[str] = set()

    async def claim(self, names: Collection[str], duration_ms: int, *, take_over: bool = False) -> set[str]:
        """Take or renew leases, and give the names that this process may work on.

        With `take_over` they are taken from any other holder, who finds out at their next renewal. If a row is locked,
        all the names are given: work done twice beats work left undone.
        """
        try:
            return await self._claim(names, duration_ms, take_over)
        except Locked:
            return set(names)

    async def _claim(self, names: Collection[str], duration_ms: int, take_over: bool = False) -> set[str]:
        """Give the leases that this process then holds. One that is under half spent costs no write."""
        now = self._clock.now()
        held = {name for name in names if duration_ms / 2 < self._held.get(name, 0) - now <= duration_ms}
        if wanted := set(names) - held:
            self._released -= wanted
            until = now + duration_ms
            won = await queries.claim(self._fast_sql, wanted, self._process_id, now, until, take_over=take_over)
            for name in wanted - won:
                self._held.pop(name, None)
            self._held.update(dict.fromkeys(won, until))
            held |= won
        return held

    def release(self, name: str) -> None:
        """Give up a lease. Its row goes at the next `flush`."""
        if self._held.pop(name, None) is not None:
            self._released.add(name)

    @asynccontextmanager
    async def hold(self, name: str, duration_ms: int) -> AsyncIterator[bool]:
        """Claim a lease, and keep renewing it within the block. Gives False if another process has it."""

        async def keep_renewing() -> None:
            while True:
                await asyncio.sleep(duration_ms / 4000)
                with suppress(Unavailable):
                    await self._claim([name], duration_ms)

        if not await self._claim([name], duration_ms):
            yield False
            return
        renewing = asyncio.create_task(keep_renewing())
        try:
            yield True
        finally:
            renewing.cancel()
            self.release(name)

    async def flush(self) -> None:
        """Delete the rows of the leases that this process has released, or has let expire."""
        now = self._clock.now()
        for name in [name for name, until in self._held.items() if until <= now]:
            self.release(name)
        if self._released:
            released, self._released = self._released, set()  # if this fails, they expire
            await queries.release(self._fast_sql, released, self._process_id, now)

    async def close(self) -> None:
        """Release everything, so that others need not wait for it to expire."""
        for name in list(self._held):
            self.release(name)
        with suppress(Unavailable):
            await self.flush()
