"""Reading a long log, or many sessions, a page at a time, so that neither memory nor the games' time runs out."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection

from app.engine.errors import Damaged, Unsupported
from app.server.runtime import Runtime
from app.server.sessions.queries import sessions as stored
from app.server.sessions.queries.sessions import AnyRow
from app.server.sessions.state import SessionState
from app.server.sessions.storage.cache import no_such_session

T = TypeVar("T")
_MOVES_PER_PAGE = 100


async def map_log(
    runtime: Runtime, session: SessionState, tenant: str, work: Callable[[Sequence[AnyRow]], T]
) -> AsyncIterator[T]:
    """What `work` makes of each page of a session's log, up to this version. It runs in the time budget."""
    for start in range(0, session.move_count, _MOVES_PER_PAGE):
        last = min(start + _MOVES_PER_PAGE, session.move_count)
        rows = await runtime.database.read(partial(stored.read_moves, session_id=session.id, after=start, last=last))
        if len(rows) < last - start:
            raise no_such_session()  # it has just been deleted
        yield await runtime.budget.run(tenant, partial(work, rows))


async def map_sessions(
    runtime: Runtime, owner: str, session_ids: Sequence[str], work: Callable[[SessionState], T]
) -> AsyncGenerator[T]:
    """What `work` makes of each session that can be read. None is cached, and no pack is loaded unless it asks."""

    def read(connection: Connection, session_ids: Sequence[str]) -> tuple[int, list[T]]:
        count, made = 0, []
        for session_id in runtime.budget.timed(session_ids):
            count += 1
            try:
                with suppress(Damaged):
                    if session := runtime.loader.load(connection, session_id):
                        made.append(work(session))
            except Unsupported as error:  # leaving it out would pass for its having been deleted
                raise Unsupported(f"Session {session_id}: {error.detail}", retry_after=error.retry_after) from error
        return count, made

    while session_ids:
        async with runtime.budget.slice(owner):
            count, made = await runtime.database.read(partial(read, session_ids=session_ids))
        session_ids = session_ids[count:]
        for each in made:
            yield each
