"""Deleting sessions."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from app.server.kit.database import Database
from app.server.sessions import queries
from app.server.sessions.queries import deletion
from app.server.sessions.storage.cache import SessionCache

_SESSIONS_PER_PURGE = 10


class SessionDeleter:
    """Deletes in small steps, so that no move waits long behind one."""

    def __init__(self, database: Database, cache: SessionCache) -> None:
        self._database = database
        self._cache = cache
        self.before_deleting: list[Callable[[Sequence[str]], Awaitable[None]]] = []  # for what outlives them

    async def delete(self, session_id: str) -> None:
        """Delete a session. It is gone for everyone at the first commit, and the rest of a long log follows."""
        await self._give_notice([session_id])
        left = await self._database.write(partial(deletion.delete_some, session_ids=[session_id]))
        self._cache.forget(session_id)
        await self.delete_all(left, session_id)

    async def _give_notice(self, session_ids: Sequence[str]) -> None:
        for observer in self.before_deleting:
            await observer(session_ids)

    async def delete_all(self, session_ids: Sequence[str], tenant: str) -> None:
        """Delete sessions in the time budget."""
        left = session_ids
        while left:
            left = await self._database.write_paced(tenant, partial(deletion.delete_some, session_ids=left))
        for session_id in session_ids:
            self._cache.forget(session_id)

    async def purge(self, ended_by: int) -> int:
        """Delete the sessions that had ended by a time, and give their number."""
        find, purged = partial(queries.ended_by, time=ended_by, limit=_SESSIONS_PER_PURGE), 0
        while batch := await self._database.read(find):
            await self._give_notice(batch)
            await self.delete_all(batch, "purge")
            purged += len(batch)
        return purged
