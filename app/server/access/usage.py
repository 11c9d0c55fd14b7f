"""The SQL that counts what a key uses."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select, union

from app.server.matches.tables import MATCHES
from app.server.sessions.tables import CONTENTS, PACKS, SESSION_CONTENTS, SESSIONS

# Besides the logs and the content: a session's own row with its seats, and a move's row with its receipt.
_BYTES_PER_SESSION = 4096
_BYTES_PER_MOVE = 200
_BYTES_PER_PACK = 400


class Usage(NamedTuple):
    open_sessions: int = 0
    running_matches: int = 0
    stored_bytes: int = 0


def read_usage(connection: Connection, owner: str) -> Usage:
    """Content counts once, for as long as any of the key's packs or sessions holds it."""
    size = SESSIONS.c.log_bytes + _BYTES_PER_MOVE * SESSIONS.c.move_count + _BYTES_PER_SESSION
    of_sessions = select(func.count() - func.count(SESSIONS.c.ended_at), func.sum(size))
    open_sessions, session_bytes = connection.execute(of_sessions.where(SESSIONS.c.owner == owner)).one()
    held = union(
        select(PACKS.c.content_hash).where(PACKS.c.owner == owner),
        select(SESSION_CONTENTS.c.hash).join(SESSIONS).where(SESSIONS.c.owner == owner),
    )
    content_bytes = connection.scalar(select(func.sum(CONTENTS.c.size)).where(CONTENTS.c.hash.in_(held)))
    packs = connection.scalars(select(func.count()).where(PACKS.c.owner == owner)).one()
    running = connection.scalars(select(func.count()).where(MATCHES.c.owner == owner, MATCHES.c.ended_at.is_(None)))
    stored_bytes = int(session_bytes or 0) + int(content_bytes or 0) + _BYTES_PER_PACK * packs
    return Usage(open_sessions, running.one(), stored_bytes)
