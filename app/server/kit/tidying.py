"""Tidying up when a runtime stops."""

import asyncio
from collections.abc import Awaitable, Callable

from app.server.runtime import Runtime


def at_shutdown(runtime: Runtime, tidy: Callable[[], Awaitable[object]]) -> None:
    """Run this when the chores are cancelled, while the database is still open."""

    async def wait_then_tidy() -> None:
        try:
            await asyncio.Event().wait()
        finally:
            await tidy()

    runtime.repeat(0, wait_then_tidy)
