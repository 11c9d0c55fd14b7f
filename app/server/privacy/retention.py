"""Purging what is past its time. One process at a time does it, under a lease."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal

from app.engine.errors import Unavailable
from app.server.access.service import Idempotency
from app.server.kit.clock import DAY_MS, Clock
from app.server.kit.database import Database
from app.server.kit.leases.service import Leases
from app.server.sessions.service import BEING_DELETED, SessionDeleter
from app.settings import Settings

log = logging.getLogger("parlour.runtime")
POLL_SECONDS = 0.5
_LOOK_EVERY_MS = 60_000
_LEASE_MS = 5000
Purge = Callable[[int], Awaitable[object]]
"""Deletes what one feature holds that had ended by a time."""


def cutoff(days: float | Literal["forever"], now: int) -> int:
    """What had ended by this time is no longer kept. It always takes in what is half deleted."""
    return BEING_DELETED if days == "forever" else max(BEING_DELETED, now - round(days * DAY_MS))


class Retention:
    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        database: Database,
        leases: Leases,
        idempotency: Idempotency,
        deleter: SessionDeleter,
        other_purges: Sequence[Purge],
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._database = database
        self._leases = leases
        self._idempotency = idempotency
        self._deleter = deleter
        self._other_purges = other_purges
        self._looked_at: int | None = None

    async def purge_if_due(self) -> None:
        """Purge once a minute by the service's clock, and never while that may be wrong."""
        now, looked_at = self._clock.now(), self._looked_at
        if now >= self._clock.trusted_from and (looked_at is None or abs(now - looked_at) >= _LOOK_EVERY_MS):
            async with self._leases.hold("purge", _LEASE_MS) as held:
                if held:
                    await self._purge(cutoff(self._settings.retention_days, now))
            self._looked_at = now

    async def _purge(self, ended_by: int) -> None:
        """Run each feature's purge. One that keeps failing stops no other."""
        for purge in (self._purge_sessions, *self._other_purges):
            try:
                await purge(ended_by)
            except Unavailable:
                raise
            except Exception:
                log.exception("a purge failed")

    async def _purge_sessions(self, ended_by: int) -> None:
        await self._idempotency.purge()
        if purged := await self._deleter.purge(ended_by):
            await self._database.clear_old_pages()
            log.info("purged sessions", extra={"fields": {"count": purged}})
