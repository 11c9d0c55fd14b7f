"""Reading a long log, the events or many sessions a page at a time, so that neither memory nor time runs out."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

import msgspec
from pydantic import BaseModel

from app.contract.sessions import Event, EventPage
from app.contract.times import timestamp
from app.engine.errors import Damaged, Unsupported
from app.server.kit.budget import TimeBudget
from app.server.kit.database import Connection, Database
from app.server.kit.replies import cut_page, page_json, to_json
from app.server.sessions import queries
from app.server.sessions.queries.fast_store import LoggedMove
from app.server.sessions.queries.lists import ListFilter, ids_of_owner
from app.server.sessions.state import SessionState
from app.server.sessions.storage.cache import no_such_session
from app.server.sessions.storage.loader import SessionLoader

T = TypeVar("T")
_MOVES_PER_PAGE = 100


class SessionRecords:
    """Reads from the database, past the cache."""

    def __init__(self, database: Database, budget: TimeBudget, loader: SessionLoader) -> None:
        self._database = database
        self._budget = budget
        self._loader = loader

    async def map_log(
        self, session: SessionState, tenant: str, work: Callable[[Sequence[LoggedMove]], T]
    ) -> AsyncIterator[T]:
        """Run `work` on each page of a session's log, up to this version, in the time budget."""
        for start in range(0, session.move_count, _MOVES_PER_PAGE):
            last = min(start + _MOVES_PER_PAGE, session.move_count)
            rows = await self._database.read(partial(queries.read_moves, session_id=session.id, after=start, last=last))
            if len(rows) < last - start:
                raise no_such_session()  # it has just been deleted
            yield await self._budget.run(tenant, partial(work, rows))

    async def _map_sessions(
        self, owner: str, session_ids: Sequence[str], work: Callable[[SessionState], T]
    ) -> AsyncGenerator[T]:
        """Run `work` on each session that can be read. None is cached, and no pack is loaded unless it asks."""

        def read(connection: Connection, session_ids: Sequence[str]) -> tuple[int, list[T]]:
            count, made = 0, []
            for session_id in self._budget.timed(session_ids):
                count += 1
                try:
                    with suppress(Damaged):
                        if session := self._loader.load(connection, session_id):
                            made.append(work(session))
                except Unsupported as error:  # leaving it out would pass for its having been deleted
                    raise Unsupported(
                        "Session {session_id}: {cause}",
                        retry_after=error.retry_after,
                        reason="session_unsupported",
                        session_id=session_id,
                        cause=error.message,
                    ) from error
            return count, made

        while session_ids:
            count, made = await self._database.read_paced(owner, partial(read, session_ids=session_ids))
            session_ids = session_ids[count:]
            for each in made:
                yield each

    async def page_of_sessions(
        self, key: str, wanted: ListFilter, limit: int, describe: Callable[[SessionState], BaseModel]
    ) -> bytes:
        """Give the JSON of a page about a key's sessions. It ends early once it is large."""
        found = await self._database.read(lambda connection: ids_of_owner(connection, key, wanted, limit + 1))
        described = partial(self._map_sessions, key, work=lambda each: (each.id, to_json(describe(each))))
        return await page_json(found, limit, described)

    async def page_of_events(self, session_id: str, after: int, limit: int) -> EventPage:
        def read(connection: Connection) -> list[Event]:
            events = []
            for row in queries.read_events(connection, session_id, after, limit + 1):
                logged = msgspec.json.decode(row.events or "[]")
                for seq, fields in enumerate(logged, start=row.last_event - len(logged) + 1):
                    if seq > after:
                        events.append(Event(seq=seq, at=timestamp(row.at), **fields))
            return events

        items, following = cut_page(await self._database.read(read), limit, lambda event: event.seq)
        return EventPage(items=items, next=following)
