"""A time budget for work that is no person's move: house bots, replays, reports and large bodies.

A process has one interpreter, so such work slows every move, in a thread too. While people are playing it runs in
short slices, one at a time, and rests after each. With nobody playing it runs at full speed.
"""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable, Hashable, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import chain
from time import monotonic
from typing import TypeVar
from weakref import WeakValueDictionary

from app.engine.errors import Unavailable

T = TypeVar("T")
SMALL_JSON_BYTES = 32 * 1024  # read and checked in a few milliseconds
_PLAYING_SECONDS = 10
_SLICE_SECONDS = 0.005
_SLICE_SECONDS_ALONE = 0.03
_REST_FACTOR = 3  # so the work gets a quarter of the time
_MAX_REST_SECONDS = 1
_MAX_WAIT_SECONDS = 10
_YOUNG_COLLECTIONS_PER_FULL = 500
_DONE = object()


class Activity:
    """Whether people have lately moved in this process."""

    def __init__(self) -> None:
        self._until = 0.0

    def note_move(self) -> None:
        self._until = monotonic() + _PLAYING_SECONDS

    @property
    def people_are_playing(self) -> bool:
        return monotonic() < self._until

    async def collect_garbage_if_idle(self) -> None:
        """Run a full collection if nobody is playing. Walking every cached pack can take a third of a second."""
        if gc.get_count()[2] >= _YOUNG_COLLECTIONS_PER_FULL and not self.people_are_playing:
            gc.collect()


class TimeBudget:
    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._rest_until = 0.0
        self._lock = asyncio.Lock()
        self._owner_locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    @property
    def slice_seconds(self) -> float:
        """How long a slice should be, for work that can stop at any point."""
        return _SLICE_SECONDS if self._activity.people_are_playing else _SLICE_SECONDS_ALONE

    @property
    def rest_seconds(self) -> float:
        """How long until the next slice may begin."""
        return max(0, self._rest_until - monotonic())

    def charge(self, seconds: float) -> None:
        """Count a slice that has just ended."""
        if self._activity.people_are_playing:
            self._rest_until = monotonic() + min(seconds * _REST_FACTOR, _MAX_REST_SECONDS)

    @asynccontextmanager
    async def slice(self, owner: Hashable) -> AsyncIterator[None]:
        """Wait for a slice. Owners, such as keys, take turns, however many requests each has waiting."""
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(_MAX_WAIT_SECONDS):
                    await held.enter_async_context(self._owner_locks.setdefault(owner, asyncio.Lock()))
                    await held.enter_async_context(self._lock)
            except TimeoutError:
                raise Unavailable(
                    "The server is busy with other long requests. Retry.", retry_after=5, reason="server_busy"
                ) from None
            await asyncio.sleep(self.rest_seconds)
            began = monotonic()
            try:
                yield
            finally:
                self.charge(monotonic() - began)

    async def run(self, owner: Hashable, work: Callable[[], T], *, size: int | None = None) -> T:
        """Do work in a thread, as one slice. Work on a small `size` of JSON does not wait for one."""
        if size is not None and size <= SMALL_JSON_BYTES:
            return await asyncio.to_thread(work)
        async with self.slice(owner):
            return await asyncio.to_thread(work)

    async def run_steps(self, owner: Hashable, steps: Iterator[object]) -> None:
        """Take short steps on the event loop: a slice of them at once, and any others in slices that wait."""

        def finishes() -> bool:
            return any(step is _DONE for step in self.timed(chain(steps, [_DONE])))

        finished = finishes()
        while not finished:
            async with self.slice(owner):
                finished = finishes()

    def timed(self, items: Iterable[T]) -> Iterator[T]:
        """The items that fit in a slice, counting the time that their consumer takes. There is one at least."""
        until = monotonic() + self.slice_seconds
        for item in items:
            yield item
            if monotonic() >= until:
                return
