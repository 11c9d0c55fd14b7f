"""Whether moves can be stored, found out by storing something."""

import asyncio
import logging
import secrets
import time

from app.engine.errors import Unavailable
from app.server.kit.database import Database
from app.server.sessions.service import FastStore

log = logging.getLogger("parlour.store")
_ANSWER_SECONDS = 2
_REUSE_SECONDS = 1
_FULL_SECONDS = 5
_ROOM_BYTES = 128 * 1024


class Readiness:
    """Probes the database. Callers share one probe, and its result for a second, since each is a write."""

    def __init__(self, database: Database, fast_store: FastStore) -> None:
        self._database = database
        self._fast_store = fast_store
        self._probe: asyncio.Task[bool] | None = None
        self._began_at = self._ended_at = 0.0
        self._had_room_at = float("-inf")

    async def check(self) -> None:
        """Raise `Unavailable` unless the database takes writes, and has not been full in the last few seconds."""
        now, full_at = time.monotonic(), self._database.faults.full_at
        if full_at is not None and now < full_at + _FULL_SECONDS:
            raise Unavailable("The database is full.", reason="database_full")
        if self._probe is None or (self._probe.done() and now >= self._ended_at + _REUSE_SECONDS):
            self._probe, self._began_at = asyncio.create_task(self._run_probe()), now
        probe = self._probe
        if not probe.done():  # it runs on to its own deadline, which drops a connection that has stalled
            await asyncio.wait([probe], timeout=self._began_at + _ANSWER_SECONDS - now)
        if not probe.done():
            raise Unavailable("The database does not answer.", reason="database_silent")
        if not probe.result():
            raise Unavailable("The database cannot store moves.", reason="database_read_only")

    async def _run_probe(self) -> bool:
        """Try each kind of connection. A database that was full must take more than would fit in a page's gap."""
        began_at, full_at = time.monotonic(), self._database.faults.full_at
        was_full = full_at is not None and full_at > self._had_room_at
        outcomes = await asyncio.gather(
            self._fast_store.probe(secrets.token_urlsafe(_ROOM_BYTES) if was_full else ""),
            self._fast_store.versions([""]),
            self._database.ping(),
            return_exceptions=True,
        )
        self._ended_at = time.monotonic()
        errors = [each for each in outcomes if isinstance(each, BaseException)]
        for error in errors:
            if not isinstance(error, Unavailable):  # such as a privilege that was taken away
                log.error("the readiness probe failed", exc_info=error)
        if not errors:
            self._had_room_at = began_at
        return not errors
