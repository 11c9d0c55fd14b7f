"""The SQL of who was seen when."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, select

from app.server.kit.database.statements import upsert_highest
from app.server.sessions.tables import PRESENCE, SESSIONS


def write_seen(connection: Connection, sightings: Sequence[tuple[str, str, int]]) -> None:
    """Store each session's id, seat and time, but for the sessions that have been deleted."""
    stored = set(connection.scalars(select(SESSIONS.c.id).where(SESSIONS.c.id.in_({each[0] for each in sightings}))))
    if rows := [dict(zip(PRESENCE.c.keys(), each, strict=True)) for each in sightings if each[0] in stored]:
        connection.execute(upsert_highest(connection, PRESENCE, "seen_at"), rows)


def read_seen(connection: Connection, session_ids: Collection[str]) -> dict[str, dict[str, int]]:
    seen: dict[str, dict[str, int]] = defaultdict(dict)
    for session_id, player_id, at in connection.execute(select(PRESENCE).where(PRESENCE.c.session_id.in_(session_ids))):
        seen[session_id][player_id] = at
    return seen
