"""The SQL of deleting sessions, in steps so small that no move waits long behind one."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, select, update

from app.server.access.tables import RECEIPTS
from app.server.packs.service import delete_unused_content
from app.server.packs.tables import SESSION_CONTENTS
from app.server.sessions.queries import BEING_DELETED, DELETED_VERSION, announce, lock_sessions
from app.server.sessions.tables import MOVES, PLAYERS, SESSIONS

MOVES_PER_STEP = 200


def delete_some(connection: Connection, session_ids: Sequence[str]) -> list[str]:
    """Delete some of these sessions, or a part of the first, and give those that are left."""
    sizes = select(SESSIONS.c.id, SESSIONS.c.move_count).where(SESSIONS.c.id.in_(session_ids)).order_by(SESSIONS.c.id)
    found, room, whole = connection.execute(sizes).all(), MOVES_PER_STEP, []
    for session_id, move_count in found:
        if (room := room - move_count) < 0:
            break
        whole.append(session_id)
    if whole:
        _delete_whole(connection, whole)
    elif found:
        _delete_part(connection, *found[0])
    return [session_id for session_id, _ in found[len(whole) :]]


def _delete_whole(connection: Connection, session_ids: Collection[str]) -> None:
    """Delete sessions with all that refers to them, and the content that nothing else needs."""
    lock_sessions(connection, session_ids)
    dealt = select(SESSION_CONTENTS.c.hash).where(SESSION_CONTENTS.c.session_id.in_(session_ids)).distinct()
    hashes = connection.scalars(dealt).all()
    connection.execute(delete(RECEIPTS).where(RECEIPTS.c.scope.in_(session_ids)))
    connection.execute(delete(SESSIONS).where(SESSIONS.c.id.in_(session_ids)))
    delete_unused_content(connection, hashes)
    announce(connection, dict.fromkeys(session_ids, DELETED_VERSION))


def hide_sessions(connection: Connection, session_ids: Collection[str]) -> None:
    """Make sessions gone for everyone, with their seats. If their deletion is cut short, the purge finishes it."""
    hidden = {
        "ended_at": BEING_DELETED,
        "version": DELETED_VERSION,
        "owner": None,
        "code": None,
        "due_at": None,
        "state": "",
    }
    lock_sessions(connection, session_ids)
    connection.execute(update(SESSIONS).where(SESSIONS.c.id.in_(session_ids)).values(**hidden))
    connection.execute(delete(PLAYERS).where(PLAYERS.c.session_id.in_(session_ids)))
    announce(connection, dict.fromkeys(session_ids, DELETED_VERSION))


def _delete_part(connection: Connection, session_id: str, move_count: int) -> None:
    """Delete the end of a long log, and hide its session."""
    kept = move_count - MOVES_PER_STEP
    hide_sessions(connection, [session_id])
    connection.execute(update(SESSIONS).where(SESSIONS.c.id == session_id).values(move_count=kept))
    connection.execute(delete(MOVES).where(MOVES.c.session_id == session_id, MOVES.c.seq > kept))
    keys = select(RECEIPTS.c.key).where(RECEIPTS.c.scope == session_id).limit(MOVES_PER_STEP)
    connection.execute(delete(RECEIPTS).where(RECEIPTS.c.scope == session_id, RECEIPTS.c.key.in_(keys)))
