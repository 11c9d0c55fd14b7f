"""The SQL that empties the outbox. The lanes fill it."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select

from app.server.kit.database.transactions import Locked
from app.server.sessions.queries.changes import Notice
from app.server.sessions.tables import MOVES, OUTBOX, SESSIONS

_C = OUTBOX.c


def waiting(connection: Connection, after_owner: str, except_sessions: Collection[str], limit: int) -> list[Notice]:
    """Notices key by key, from the key that follows `after_owner`, and round again from the first."""
    query = select(OUTBOX).where(_C.session_id.not_in(except_sessions)).order_by(_C.owner, _C.session_id, _C.seq)
    notices: list[Notice] = []
    for keys in (_C.owner > after_owner, _C.owner <= after_owner):
        rows = connection.execute(query.where(keys).limit(limit - len(notices))).mappings()
        notices += (Notice(**row) for row in rows)
    return notices


def take(connection: Connection, notice: Notice) -> Notice:
    """Delete a notice and give it as it now stands. Raises `Locked` instead of waiting."""
    # The session is locked before its notice, as deleting it does, so the two cannot deadlock.
    session = select(SESSIONS.c.id).where(SESSIONS.c.id == notice.session_id)
    if connection.execute(session.with_for_update(read=True, key_share=True, skip_locked=True)).first() is None:
        raise Locked("The session is locked, or has been deleted.")
    its_session = _C.session_id == notice.session_id
    free = select(_C.seq).where(its_session, _C.seq == notice.seq).with_for_update(skip_locked=True)
    taken = connection.execute(delete(OUTBOX).where(its_session, _C.seq.in_(free)).returning(OUTBOX)).first()
    if taken is None:
        raise Locked("Another node has taken the notice.")
    return Notice(**taken._asdict())


def put_back(connection: Connection, notice: Notice) -> None:
    connection.execute(insert(OUTBOX), notice._asdict())


def events_mentioning(connection: Connection, session_id: str, word: str) -> list[str]:
    """The stored event lists of a session's moves that hold this word."""
    found = MOVES.c.events.contains(word, autoescape=True)
    return list(connection.scalars(select(MOVES.c.events).where(MOVES.c.session_id == session_id, found)))
