"""The SQL of webhooks."""

from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from app.server.access.tables import KEYS
from app.server.kit.database import Locked
from app.server.kit.database.statements import fetch_all, fetch_one
from app.server.webhooks.tables import WEBHOOKS, WebhookRow

_C = WEBHOOKS.c
_ACTIVE = select(WEBHOOKS).join(KEYS).where(_C.disabled_at.is_(None), KEYS.c.revoked_at.is_(None))


def add(connection: Connection, webhook: WebhookRow) -> None:
    connection.execute(insert(WEBHOOKS), webhook.model_dump())


def count_for_adding(connection: Connection, owner: str) -> int:
    """Count a key's webhooks. The key is locked, so that racing requests count each other's."""
    connection.execute(select(KEYS.c.id).where(KEYS.c.id == owner).with_for_update(key_share=True))
    return connection.scalar(select(func.count()).where(_C.owner == owner)) or 0


def read(connection: Connection, owner: str, webhook_id: str) -> WebhookRow | None:
    return fetch_one(connection, WebhookRow, select(WEBHOOKS).where(_C.id == webhook_id, _C.owner == owner))


def of_owner(connection: Connection, owner: str, after: str, limit: int) -> list[WebhookRow]:
    return fetch_all(
        connection, WebhookRow, select(WEBHOOKS).where(_C.owner == owner, _C.id > after).order_by(_C.id).limit(limit)
    )


def read_active(connection: Connection, webhook_id: str) -> WebhookRow | None:
    """Read a webhook, or give None if it is switched off, or its key is revoked."""
    return fetch_one(connection, WebhookRow, _ACTIVE.where(_C.id == webhook_id))


def listening(connection: Connection, owner: str, topic: str) -> list[str]:
    """List the webhooks that want this topic. They cannot be deleted until the transaction ends.

    Raises `Locked` instead of waiting for one that is locked.
    """
    active = _ACTIVE.where(_C.owner == owner)
    wanted = {row.id for row in connection.execute(active) if topic in row.topics.split()}
    if not wanted:
        return []
    locking = select(_C.id).where(_C.id.in_(wanted)).with_for_update(read=True, key_share=True, skip_locked=True)
    if wanted != set(connection.scalars(locking)):
        raise Locked("A webhook is locked, or has been deleted.")
    return sorted(wanted)


def change(connection: Connection, webhook_id: str, **values: Any) -> None:
    if values:
        connection.execute(update(WEBHOOKS).where(_C.id == webhook_id).values(**values))


def remove(connection: Connection, webhook_id: str) -> None:
    connection.execute(delete(WEBHOOKS).where(_C.id == webhook_id))
