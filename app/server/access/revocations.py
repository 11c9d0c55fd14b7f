"""The SQL that tells an open stream that its key has been revoked."""

from sqlalchemy import Connection, func, select

from app.server.sessions.tables import KEYS


def count_revoked(connection: Connection) -> int:
    return connection.scalar(select(func.count(KEYS.c.revoked_at))) or 0


def is_active(connection: Connection, key_id: str) -> bool:
    return connection.scalar(select(KEYS.c.id).where(KEYS.c.id == key_id, KEYS.c.revoked_at.is_(None))) is not None
