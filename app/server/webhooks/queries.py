"""The SQL of webhooks."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, text, update

from app.server.access.tables import KEYS
from app.server.kit.database import Locked
from app.server.kit.database.statements import fetch_all, fetch_one
from app.server.lessons.tables import PUPILS
from app.server.sessions.tables import PLAYERS, SESSIONS
from app.server.webhooks.tables import WEBHOOKS, WebhookRow

_C = WEBHOOKS.c
_ACTIVE = select(WEBHOOKS).join(KEYS).where(_C.disabled_at.is_(None), KEYS.c.revoked_at.is_(None))
# Spelled as in its index: SQLite would not use that for `has_opt_in = 1`.
_OPTED_IN = _ACTIVE.with_only_columns(_C.owner, _C.topics).where(text("has_opt_in"))


class Subject(NamedTuple):
    """What a call is about, as it stands now. All but the first two are null for a call about no player."""

    lesson_id: str | None
    config: str
    name: str | None
    token_hash: str | None
    external_id: str | None
    percent: float | None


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


def subscriptions(connection: Connection) -> set[tuple[str, str]]:
    """List the key and each topic of the active webhooks that want an opt-in topic."""
    return {(owner, topic) for owner, topics in connection.execute(_OPTED_IN) for topic in topics.split()}


def read_subject(connection: Connection, session_id: str, player_id: str | None) -> Subject | None:
    seat = (PLAYERS.c.session_id == SESSIONS.c.id) & (PLAYERS.c.id == player_id)
    pupil = (PUPILS.c.lesson_id == SESSIONS.c.lesson_id) & (PUPILS.c.id == player_id)
    columns = (*SESSIONS.c["lesson_id", "config"], *PLAYERS.c["name", "token_hash", "external_id"], PUPILS.c.percent)
    query = select(*columns).select_from(SESSIONS.outerjoin(PLAYERS, seat).outerjoin(PUPILS, pupil))
    return fetch_one(connection, Subject, query.where(SESSIONS.c.id == session_id))


def change(connection: Connection, webhook_id: str, **values: Any) -> None:
    if values:
        connection.execute(update(WEBHOOKS).where(_C.id == webhook_id).values(**values))


def remove(connection: Connection, webhook_id: str) -> None:
    connection.execute(delete(WEBHOOKS).where(_C.id == webhook_id))
