"""Waiting for locks on the event loop, where a wait takes no thread and no connection."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from time import monotonic
from typing import TypeVar

from app.server.kit.database.deadline import Deadline
from app.server.kit.database.faults import Locked, log, timed_out

T = TypeVar("T")

LOCK_TIMEOUT_MS = 100
_SHORTEST_LOCK_TIMEOUT_MS = 5
_RETRIES_AT_ONCE = 2
_FIRST_PAUSE_SECONDS = 0.02
_PAUSE_SECONDS_PER_WAITER = 0.02
_LAST_TRY_SECONDS = 0.4  # one that began later would run into its deadline, and lose its connection


class WriteLock:
    """The queue for SQLite's one writer. It is fair, where SQLite's own busy handler sleeps and polls."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._takers = 0  # its holder and those who wait

    async def acquire(self, deadline: Deadline) -> None:
        self._takers += 1
        try:
            # A timer costs every move something, so there is none unless there is a wait.
            async with asyncio.timeout(deadline.seconds_left) if self._takers > 1 else nullcontext():
                await self._lock.acquire()
        except BaseException as error:
            self._takers -= 1
            if isinstance(error, TimeoutError):
                raise timed_out("the write lock") from None
            raise

    def release(self) -> None:
        self._takers -= 1
        self._lock.release()

    async def __aenter__(self) -> None:
        await self.acquire(Deadline())

    async def __aexit__(self, *error: object) -> None:
        self.release()


class LockRetries:
    """Runs again what met a lock on PostgreSQL.

    Few retries run at once, which leaves the threads to others. The more are waiting, the shorter and rarer they are.
    """

    def __init__(self) -> None:
        self._waiters = 0
        self._slots = asyncio.Semaphore(_RETRIES_AT_ONCE)

    @property
    def lock_timeout_ms(self) -> int:
        return max(_SHORTEST_LOCK_TIMEOUT_MS, 2 * LOCK_TIMEOUT_MS // max(2, self._waiters))

    async def run(self, attempt: Callable[[], Awaitable[T]], deadline: Deadline) -> T:
        """Run `attempt` until it meets no lock or the time is up, counting the time of tries that failed."""
        give_up_at = monotonic() + deadline.seconds_left - _LAST_TRY_SECONDS
        try:
            return await attempt()
        except Locked as error:
            locked = error
        self._waiters += 1
        try:
            pause = _FIRST_PAUSE_SECONDS
            while await self._take_slot(pause * random.uniform(1, 2), give_up_at):
                try:
                    return await attempt()
                except Locked:
                    pause = min(2 * pause, _PAUSE_SECONDS_PER_WAITER * self._waiters)
                finally:
                    self._slots.release()
        finally:
            self._waiters -= 1
        log.warning("database unavailable: timed out waiting for a locked row or table")
        raise locked

    async def _take_slot(self, pause_seconds: float, give_up_at: float) -> bool:
        try:
            async with asyncio.timeout(give_up_at - monotonic()):
                await asyncio.sleep(pause_seconds)
                return await self._slots.acquire()
        except TimeoutError:
            return False
