"""Waiting for locks on the event loop, where a wait takes no thread and no connection."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import TypeVar

from app.store.deadline import Deadline
from app.store.faults import Locked, log, timed_out

T = TypeVar("T")

LOCK_TIMEOUT_MS = 100
_SHORTEST_LOCK_TIMEOUT_MS = 5
_FIRST_PAUSE_SECONDS = 0.02
_PAUSE_SECONDS_PER_WAITER = 0.02
_LAST_TRY_SECONDS = 0.4  # one that began later would run into its deadline, and lose its connection


class WriteLock:
    """The queue for SQLite's one writer. It is fair, where SQLite's own busy handler sleeps and polls."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def acquire(self, deadline: Deadline) -> None:
        try:
            async with asyncio.timeout(deadline.seconds_left):
                await self._lock.acquire()
        except TimeoutError:
            raise timed_out("the write lock") from None

    def release(self) -> None:
        self._lock.release()

    async def __aenter__(self) -> None:
        await self.acquire(Deadline())

    async def __aexit__(self, *error: object) -> None:
        self.release()


class LockRetries:
    """Runs again what met a lock on PostgreSQL.

    The more operations are waiting, the shorter and rarer their tries, so that together they cost about the same.
    """

    def __init__(self) -> None:
        self._waiters = 0

    @property
    def lock_timeout_ms(self) -> int:
        return max(_SHORTEST_LOCK_TIMEOUT_MS, 2 * LOCK_TIMEOUT_MS // max(2, self._waiters))

    async def run(self, attempt: Callable[[], Awaitable[T]], deadline: Deadline) -> T:
        """Our own code's time in tries that failed counts too: it was spent on waiting."""
        tries, give_up_at = 0, monotonic() + deadline.seconds_left - _LAST_TRY_SECONDS
        try:
            while True:
                try:
                    return await attempt()
                except Locked:
                    if monotonic() >= give_up_at:
                        log.warning("database unavailable: timed out waiting for a locked row or table")
                        raise
                self._waiters += tries == 0
                pause = min(_FIRST_PAUSE_SECONDS * 2**tries, _PAUSE_SECONDS_PER_WAITER * self._waiters)
                tries += 1
                await asyncio.sleep(min(pause * random.uniform(1, 2), give_up_at - monotonic()))
        finally:
            self._waiters -= tries > 0
