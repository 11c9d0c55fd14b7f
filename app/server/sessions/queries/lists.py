"""The SQL of a key's lists. Each filter is served by an index."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Table, select, union_all

from app.server.sessions.queries import LAST_MOVED_AT
from app.server.sessions.tables import PLAYERS, SESSIONS


class ListFilter(NamedTuple):
    """Which of a key's sessions or lessons a page lists, and in what order."""

    after: str = ""
    newest_first: bool = False
    external_id: str | None = None
    game: str | None = None
    status: str | None = None
    changed_since: int | None = None


def page_of_ids(table: Table, owner: str, wanted: ListFilter, limit: int, among: Sequence[Any]) -> Select[str]:
    """Select a page of sessions or lessons. Each of `among` is a query for ids, of which a row's must be one."""
    columns = table.c
    query = select(columns.id).where(columns.owner == owner, *map(columns.id.in_, among))
    if wanted.game is not None:
        query = query.where(columns.game == wanted.game)
    if wanted.status is not None:
        query = query.where(columns.status == wanted.status)
    if wanted.after:
        query = query.where(columns.id < wanted.after if wanted.newest_first else columns.id > wanted.after)
    return query.order_by(columns.id.desc() if wanted.newest_first else columns.id).limit(limit)


def ids_of_owner(connection: Connection, owner: str, wanted: ListFilter, limit: int) -> Sequence[str]:
    among: list[Any] = []
    if wanted.external_id is not None:
        among.append(select(PLAYERS.c.session_id).where(PLAYERS.c.external_id == wanted.external_id))
    if (since := wanted.changed_since) is not None:
        own = select(SESSIONS.c.id).where(SESSIONS.c.owner == owner).correlate(None)
        moved = own.where(SESSIONS.c.status.in_(("lobby", "playing", "paused")), since <= LAST_MOVED_AT)
        among.append(union_all(own.where(SESSIONS.c.changed_at >= since), moved))
    query = page_of_ids(SESSIONS, owner, wanted, limit, among)
    return connection.scalars(query.where(~SESSIONS.c.is_waiting_room)).all()
