"""The SQL of erasing a person."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, bindparam, delete, or_, select, update

from app.server.access.tables import RECEIPTS
from app.server.sessions.tables import MOVES, PLAYERS, SESSIONS


def sessions_of(
    connection: Connection, owner: str, external_id: str, *, waiting_rooms_only: bool = False
) -> Sequence[str]:
    query = select(SESSIONS.c.id).join(PLAYERS, PLAYERS.c.session_id == SESSIONS.c.id)
    query = query.where(PLAYERS.c.external_id == external_id, SESSIONS.c.owner == owner)
    query = query.where(SESSIONS.c.is_waiting_room) if waiting_rooms_only else query
    return connection.scalars(query.distinct().order_by(SESSIONS.c.id)).all()


def seats_named(connection: Connection, session_id: str, name: str) -> set[str]:
    """List the seats that have this name and no token."""
    named = (PLAYERS.c.session_id == session_id, PLAYERS.c.name == name, PLAYERS.c.token_hash.is_(None))
    return set(connection.scalars(select(PLAYERS.c.id).where(*named)))


def rewrite_moves(connection: Connection, session_id: str, texts: Mapping[int, str]) -> None:
    statement = update(MOVES).where(MOVES.c.session_id == session_id, MOVES.c.seq == bindparam("number"))
    if texts:
        connection.execute(statement, [{"number": seq, "move": text} for seq, text in texts.items()])


def delete_sealed_replies(connection: Connection, session_id: str) -> None:
    """Delete a session's encrypted replies, since any could hold a name. A move's receipt has none, and stays."""
    of_session = or_(RECEIPTS.c.scope == session_id, RECEIPTS.c.session_id == session_id)
    connection.execute(delete(RECEIPTS).where(of_session, RECEIPTS.c.reply.is_not(None)))
