"""The SQL of API keys, and of the receipts of idempotency keys."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from app.server.access.tables import KEYS, OLD_SECRETS, RECEIPTS, KeyRow
from app.server.kit.database.statements import fetch_all

_OLD = OLD_SECRETS.c
_ACTIVE_IDS = select(KEYS.c.id).where(KEYS.c.revoked_at.is_(None))
_BY_SECRET = _ACTIVE_IDS.where(KEYS.c.token_hash == bindparam("hash"))
_BY_OLD_SECRET = _ACTIVE_IDS.join(OLD_SECRETS).where(
    _OLD.token_hash == bindparam("hash"), _OLD.expires_at > bindparam("now")
)


class Receipt(Struct, frozen=True, gc=False):
    """A `ReceiptRow`, as a plain struct, since one is made for every move."""

    scope: str
    key: str
    fingerprint: str
    created_at: int
    session_id: str | None
    reply: str | None


def insert_key(connection: Connection, key: KeyRow) -> None:
    connection.execute(insert(KEYS), key.model_dump())


def active_key_id(connection: Connection, token_hash: str, now: int) -> str | None:
    """Find the key that a secret stands for: its present one, or an old one that has not expired."""
    given = {"hash": token_hash, "now": now}
    found: str | None = connection.scalar(_BY_SECRET, given) or connection.scalar(_BY_OLD_SECRET, given)
    return found


def replace_secret(connection: Connection, key_id: str, token_hash: str, old_expire_at: int) -> None:
    """Give a key a new secret. None of its older ones outlasts `old_expire_at`."""
    old_hash = connection.scalar(select(KEYS.c.token_hash).where(KEYS.c.id == key_id).with_for_update())
    outlasting = (_OLD.key_id == key_id, _OLD.expires_at > old_expire_at)
    connection.execute(update(OLD_SECRETS).where(*outlasting).values(expires_at=old_expire_at))
    connection.execute(insert(OLD_SECRETS).values(token_hash=old_hash, key_id=key_id, expires_at=old_expire_at))
    connection.execute(update(KEYS).where(KEYS.c.id == key_id).values(token_hash=token_hash))


def overlaps(connection: Connection, now: int) -> dict[str, int]:
    """Give, for each active key with an old secret that still works, when the last of those expires."""
    query = select(_OLD.key_id, func.max(_OLD.expires_at)).where(_OLD.expires_at > now, _OLD.key_id.in_(_ACTIVE_IDS))
    return dict(connection.execute(query.group_by(_OLD.key_id)).tuples().all())


def all_keys(connection: Connection) -> Sequence[KeyRow]:
    return fetch_all(connection, KeyRow, select(KEYS).order_by(KEYS.c.id))


def revoke(connection: Connection, key_id: str, at: int) -> None:
    connection.execute(update(KEYS).where(KEYS.c.id == key_id, KEYS.c.revoked_at.is_(None)).values(revoked_at=at))


def count_dead_secrets(connection: Connection, now: int) -> int:
    """Count the revoked keys and the expired secrets. Neither is ever deleted, so each death changes the count."""
    expired = select(func.count()).where(_OLD.expires_at <= now).scalar_subquery()
    return connection.scalar(select(func.count(KEYS.c.revoked_at) + expired)) or 0


def is_active_key(connection: Connection, key_id: str) -> bool:
    return connection.scalar(_ACTIVE_IDS.where(KEYS.c.id == key_id)) is not None


def read_receipts(connection: Connection, keys: Collection[tuple[str, str]]) -> dict[tuple[str, str], Receipt]:
    if not keys:
        return {}
    # The two plain lists let SQLite use the primary key, which it does not do for a list of pairs.
    query = select(*RECEIPTS.c[Receipt.__struct_fields__]).where(
        RECEIPTS.c.scope.in_({scope for scope, _ in keys}), RECEIPTS.c.key.in_({key for _, key in keys})
    )
    return {(row.scope, row.key): Receipt(*row) for row in connection.execute(query)}


def insert_receipt(connection: Connection, receipt: Receipt) -> None:
    connection.execute(insert(RECEIPTS), asdict(receipt))


def last_of_oldest_receipts(connection: Connection, time: int, limit: int) -> int | None:
    """Find when the newest was made of the oldest `limit` receipts from before `time`."""
    query = select(RECEIPTS.c.created_at).where(RECEIPTS.c.created_at < time)
    return max(connection.scalars(query.order_by(RECEIPTS.c.created_at).limit(limit)), default=None)


def delete_receipts(connection: Connection, made_by: int) -> None:
    connection.execute(delete(RECEIPTS).where(RECEIPTS.c.created_at <= made_by))
