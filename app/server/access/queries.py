"""The SQL of API keys."""

from collections.abc import Sequence

from sqlalchemy import Connection, insert, select, update

from app.server.sessions.tables import KEYS, KeyRow


def insert_key(connection: Connection, key: KeyRow) -> None:
    connection.execute(insert(KEYS), key.model_dump())


def live_key_id(connection: Connection, token_hash: str) -> str | None:
    query = select(KEYS.c.id).where(KEYS.c.token_hash == token_hash, KEYS.c.revoked_at.is_(None))
    found: str | None = connection.scalar(query)
    return found


def all_keys(connection: Connection) -> Sequence[KeyRow]:
    return [KeyRow(**row._mapping) for row in connection.execute(select(KEYS).order_by(KEYS.c.id))]


def revoke(connection: Connection, key_id: str, at: int) -> None:
    connection.execute(update(KEYS).where(KEYS.c.id == key_id, KEYS.c.revoked_at.is_(None)).values(revoked_at=at))
