"""The SQL of API keys, and of the receipts of idempotency keys."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from app.server.access.tables import KEYS, RECEIPTS, KeyRow
from app.server.kit.database.statements import fetch_all


class Receipt(NamedTuple):
    """A `ReceiptRow`, as a plain tuple, since one is made for every move."""

    scope: str
    key: str
    fingerprint: str
    created_at: int
    session_id: str | None
    reply: str | None


def insert_key(connection: Connection, key: KeyRow) -> None:
    connection.execute(insert(KEYS), key.model_dump())


def active_key_id(connection: Connection, token_hash: str) -> str | None:
    query = select(KEYS.c.id).where(KEYS.c.token_hash == token_hash, KEYS.c.revoked_at.is_(None))
    found: str | None = connection.scalar(query)
    return found


def all_keys(connection: Connection) -> Sequence[KeyRow]:
    return fetch_all(connection, KeyRow, select(KEYS).order_by(KEYS.c.id))


def revoke(connection: Connection, key_id: str, at: int) -> None:
    connection.execute(update(KEYS).where(KEYS.c.id == key_id, KEYS.c.revoked_at.is_(None)).values(revoked_at=at))


def count_revoked(connection: Connection) -> int:
    return connection.scalar(select(func.count(KEYS.c.revoked_at))) or 0


def is_active_key(connection: Connection, key_id: str) -> bool:
    return connection.scalar(select(KEYS.c.id).where(KEYS.c.id == key_id, KEYS.c.revoked_at.is_(None))) is not None


def read_receipts(connection: Connection, keys: Collection[tuple[str, str]]) -> dict[tuple[str, str], Receipt]:
    if not keys:
        return {}
    # The two plain lists let SQLite use the primary key, which it does not do for a list of pairs.
    query = select(*RECEIPTS.c[Receipt._fields]).where(
        RECEIPTS.c.scope.in_({scope for scope, _ in keys}), RECEIPTS.c.key.in_({key for _, key in keys})
    )
    return {(row.scope, row.key): Receipt(*row) for row in connection.execute(query)}


def insert_receipt(connection: Connection, receipt: Receipt) -> None:
    connection.execute(insert(RECEIPTS), receipt._asdict())


def last_of_oldest_receipts(connection: Connection, time: int, limit: int) -> int | None:
    """Find when the newest was made of the oldest `limit` receipts from before `time`."""
    query = select(RECEIPTS.c.created_at).where(RECEIPTS.c.created_at < time)
    return max(connection.scalars(query.order_by(RECEIPTS.c.created_at).limit(limit)), default=None)


def delete_receipts(connection: Connection, made_by: int) -> None:
    connection.execute(delete(RECEIPTS).where(RECEIPTS.c.created_at <= made_by))
