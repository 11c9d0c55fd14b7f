"""Each key's quotas: open sessions, running matches and stored bytes. They refuse new things, and never a move."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from operator import add
from time import monotonic
from typing import NamedTuple

from app.engine.errors import Conflict
from app.server.kit.database import Connection, Database
from app.settings import MIB, Settings

_RECOUNT_SECONDS = 10


class Usage(NamedTuple):
    open_sessions: int = 0
    running_matches: int = 0
    stored_bytes: int = 0


UsageQuery = Callable[[Connection, str], Usage]
"""Counts what a key uses of one feature."""


class Quotas:
    def __init__(self, settings: Settings, database: Database, usage_queries: Sequence[UsageQuery]) -> None:
        self._usage_queries = usage_queries
        self._database = database
        self._limits = Usage(
            settings.max_open_sessions_per_key,
            settings.max_running_matches_per_key,
            settings.max_stored_megabytes_per_key * MIB,
        )
        self._counted: dict[str, tuple[float, Usage]] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def room_for(self, owner: str | None, wanted: Usage) -> AsyncIterator[None]:
        """Refuse, or let something be made within the block.

        Counting reads all of a key's sessions, so a recent count serves while the key is under half of its quotas.
        Nearer to one, its creations take turns and each counts afresh.
        """
        if owner is None or self._is_far_below(owner, wanted):
            yield
            return
        async with self._locks[owner]:
            if not self._is_far_below(owner, wanted):
                self._require_room(await self._count(owner), wanted)
                if not self._is_far_below(owner, wanted):
                    yield
                    return
        yield

    async def has_storage_left(self, owner: str | None) -> bool:
        """Say, by a recent count, whether a key may store more."""
        if owner is None:
            return True
        used = self._recent_count(owner) or await self._count(owner)
        return used.stored_bytes <= self._limits.stored_bytes

    async def _count(self, owner: str) -> Usage:
        parts = await self._database.read(lambda connection: [each(connection, owner) for each in self._usage_queries])
        used = Usage(*map(sum, zip(*parts, strict=True)))
        self._counted[owner] = monotonic(), used
        return used

    def _recent_count(self, owner: str) -> Usage | None:
        counted_at, used = self._counted.get(owner, (0, None))
        return used if monotonic() - counted_at <= _RECOUNT_SECONDS else None

    def _is_far_below(self, owner: str, wanted: Usage) -> bool:
        """Say whether a key stays under half of its quotas. If so, what is wanted is added to the count."""
        if (used := self._recent_count(owner)) is None:
            return False
        after = Usage(*map(add, used, wanted))
        needed = wanted._replace(stored_bytes=1)  # everything takes up some
        if any(wants and 2 * each > limit for wants, each, limit in zip(needed, after, self._limits, strict=True)):
            return False
        self._counted[owner] = self._counted[owner][0], after
        return True

    def _require_room(self, used: Usage, wanted: Usage) -> None:
        limits = self._limits
        if wanted.open_sessions and used.open_sessions + wanted.open_sessions > limits.open_sessions:
            raise Conflict(
                "quota_exceeded",
                "A key may have {limit} open sessions. Finish or delete some.",
                reason="session_quota",
                limit=limits.open_sessions,
            )
        if wanted.running_matches and used.running_matches + wanted.running_matches > limits.running_matches:
            raise Conflict(
                "quota_exceeded",
                "A key may have {limit} running matches. Wait for one to end, or delete it.",
                reason="match_quota",
                limit=limits.running_matches,
            )
        if used.stored_bytes + wanted.stored_bytes > limits.stored_bytes:
            raise Conflict(
                "quota_exceeded",
                "A key may have {limit} MiB stored. Delete some sessions, matches or packs.",
                reason="storage_quota",
                limit=limits.stored_bytes // MIB,
            )
