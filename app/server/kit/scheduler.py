"""Background tasks that repeat until the server stops."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from app.engine.errors import Unavailable

log = logging.getLogger("parlour.runtime")


class Scheduler:
    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[None]] = []

    def repeat(self, seconds: float, work: Callable[[], Awaitable[object]]) -> None:
        """Run `work` now, and again `seconds` after each run. A failure is logged, and does not end it."""

        async def keep_running() -> None:
            while True:
                try:
                    await work()
                except Unavailable:
                    await asyncio.sleep(0.25)
                except Exception:
                    log.exception("a background task failed")
                    await asyncio.sleep(1)
                await asyncio.sleep(seconds)

        self._tasks.append(asyncio.create_task(keep_running()))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def wait_for(event: asyncio.Event, seconds: float) -> None:
    """Sleep until the event is set or the time is up, and clear it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    event.clear()
