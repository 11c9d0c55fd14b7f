"""Purging what is past its time. Every node may do it: a batch that another has deleted is deleted again in vain."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from app.runtime.service import Runtime
from app.store import retention
from app.store.database import Database
from app.store.sessions import delete_sessions

log = logging.getLogger("parlour.runtime")
_DAY = 86_400_000
_LOOK_EVERY = 60_000
_SESSIONS_A_BATCH = 10
_RECEIPTS_A_BATCH = 1000
_BETWEEN_BATCHES_SECONDS = 0.02  # so that moves get the database, another process's too


def start(runtime: Runtime) -> None:
    every_minute(runtime, _purge)


def every_minute(runtime: Runtime, purge: Callable[[Runtime], Awaitable[None]]) -> None:
    """By the service's clock, which can jump either way."""
    looked_at: int | None = None

    async def purge_if_due() -> None:
        nonlocal looked_at
        now = runtime.clock.now()
        if looked_at is None or abs(now - looked_at) >= _LOOK_EVERY:
            await purge(runtime)
            looked_at = now

    runtime.repeat(0.5, purge_if_due)


def cutoff(runtime: Runtime) -> int | None:
    """What had ended by this time is no longer kept. None where all is kept for ever."""
    days = runtime.settings.retention_days
    return None if days == "forever" else runtime.clock.now() - round(days * _DAY)


async def _purge(runtime: Runtime) -> None:
    await _purge_receipts(runtime, runtime.clock.now() - _DAY)
    if (ended_by := cutoff(runtime)) is not None:
        await _purge_sessions(runtime, ended_by)


async def _purge_sessions(runtime: Runtime, ended_by: int) -> None:
    database, purged = runtime.database, 0
    while batch := await database.read(lambda connection: retention.ended_by(connection, ended_by, _SESSIONS_A_BATCH)):
        await database.write(partial(delete_sessions, session_ids=batch))
        for session_id in batch:
            runtime.sessions.forget(session_id)
        purged += len(batch)
        await asyncio.sleep(_BETWEEN_BATCHES_SECONDS)
    if purged:
        await clear_old_pages(database)
        log.info("purged sessions", extra={"fields": {"count": purged}})


async def _purge_receipts(runtime: Runtime, before: int) -> None:
    find = partial(retention.last_of_oldest_receipts, time=before, limit=_RECEIPTS_A_BATCH)
    while (last := await runtime.database.read(find)) is not None:
        await runtime.database.write(partial(retention.delete_receipts, made_by=last))
        await asyncio.sleep(_BETWEEN_BATCHES_SECONDS)


async def clear_old_pages(database: Database) -> None:
    """On SQLite, so that what was deleted is gone from the files too."""
    if database.path:
        async with database.write_lock:
            await asyncio.to_thread(retention.empty_write_ahead_log, database.path)
