"""The SQL that empties the outbox. The lanes fill it."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, select

from app.store.changes import Notice
from app.store.tables import MOVES, OUTBOX, SESSIONS

_C = OUTBOX.c


def waiting(connection: Connection, except_sessions: Collection[str], limit: int) -> list[Notice]:
    query = select(OUTBOX).where(_C.session_id.not_in(except_sessions)).order_by(_C.session_id, _C.seq).limit(limit)
    return [Notice(**row) for row in connection.execute(query).mappings()]


def take(connection: Connection, session_id: str, up_to: int) -> list[Notice]:
    """Delete a session's notices, and give those that no other node took first."""
    # The session is locked before its notices, as deleting it does, so the two cannot deadlock.
    session = select(SESSIONS.c.id).where(SESSIONS.c.id == session_id).with_for_update(read=True, key_share=True)
    if connection.execute(session).first() is None:
        return []
    free = select(_C.seq).where(_C.session_id == session_id, _C.seq <= up_to).with_for_update(skip_locked=True)
    taken = connection.execute(delete(OUTBOX).where(_C.session_id == session_id, _C.seq.in_(free)).returning(OUTBOX))
    return sorted((Notice(**row) for row in taken.mappings()), key=lambda notice: notice.seq)


def events_mentioning(connection: Connection, session_id: str, word: str) -> list[str]:
    """The stored event lists of a session's moves that hold this word."""
    found = MOVES.c.events.contains(word, autoescape=True)
    return list(connection.scalars(select(MOVES.c.events).where(MOVES.c.session_id == session_id, found)))
