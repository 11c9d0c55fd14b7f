"""Purging what is past its time. Every node may do it: a batch that another has deleted is deleted again in vain."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from app.server.kit.database.transactions import Database
from app.server.privacy import retention_queries as retention
from app.server.runtime import Runtime
from app.server.sessions import hosting
from app.server.sessions.queries.sessions import BEING_DELETED

log = logging.getLogger("parlour.runtime")
_TENANT = "purge"
_DAY_MS = 86_400_000
_POLL_SECONDS = 0.5
_LOOK_EVERY_MS = 60_000
_SESSIONS_PER_BATCH = 10
_RECEIPTS_PER_BATCH = 1000


def start(runtime: Runtime) -> None:
    every_minute(runtime, _purge)


def every_minute(runtime: Runtime, purge: Callable[[Runtime], Awaitable[None]]) -> None:
    """Run a purge once a minute by the service's clock, and never while that may be wrong."""
    looked_at: int | None = None

    async def purge_if_due() -> None:
        nonlocal looked_at
        now = runtime.clock.now()
        if now >= runtime.clock.trusted_from and (looked_at is None or abs(now - looked_at) >= _LOOK_EVERY_MS):
            await purge(runtime)
            looked_at = now

    runtime.repeat(_POLL_SECONDS, purge_if_due)


def cutoff(runtime: Runtime) -> int:
    """What had ended by this time is no longer kept. It always takes in what is half deleted."""
    days = runtime.settings.retention_days
    return BEING_DELETED if days == "forever" else max(BEING_DELETED, runtime.clock.now() - round(days * _DAY_MS))


async def _purge(runtime: Runtime) -> None:
    await _purge_receipts(runtime)
    find, purged = partial(retention.ended_by, time=cutoff(runtime), limit=_SESSIONS_PER_BATCH), 0
    while batch := await runtime.database.read(find):
        await hosting.delete_all(runtime, batch, _TENANT)
        purged += len(batch)
    if purged:
        await clear_old_pages(runtime.database)
        log.info("purged sessions", extra={"fields": {"count": purged}})


async def _purge_receipts(runtime: Runtime) -> None:
    find = partial(retention.last_of_oldest_receipts, time=runtime.clock.now() - _DAY_MS, limit=_RECEIPTS_PER_BATCH)
    while (last := await runtime.database.read(find)) is not None:
        await runtime.write_paced(_TENANT, partial(retention.delete_receipts, made_by=last))


async def clear_old_pages(database: Database) -> None:
    """On SQLite, so that what was deleted is gone from the files too."""
    if database.path:
        await asyncio.to_thread(retention.copy_write_ahead_log, database.path)
        async with database.write_lock:
            await asyncio.to_thread(retention.empty_write_ahead_log, database.path)
