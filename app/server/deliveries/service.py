"""A durable queue of calls to outside systems, each made at least once.

A feature gives the `Outbox` a consumer, which hears of sessions' events and calls `enqueue_delivery`, and gives the
`Courier` a sender for its kind of delivery. Tries back off for about three days, and deliveries are not ordered.
The rows are also the log, and go with their session or webhook.
"""

import itertools
import secrets

from app.server.deliveries import queries
from app.server.deliveries.courier import LEASE_SECONDS, DeliveryOutcome, delivered, failed, try_again
from app.server.deliveries.outbox import PLAYER_FINISHED
from app.server.deliveries.queries import (
    delete_deliveries,
    deliveries_of_session,
    deliveries_of_webhook,
    read_delivery,
    reopen_delivery,
)
from app.server.deliveries.tables import DeliveryRow
from app.server.kit.database import Connection

__all__ = [
    "LEASE_SECONDS",
    "PLAYER_FINISHED",
    "DeliveryOutcome",
    "DeliveryRow",
    "delete_deliveries",
    "delivered",
    "deliveries_of_session",
    "deliveries_of_webhook",
    "enqueue_delivery",
    "failed",
    "read_delivery",
    "reopen_delivery",
    "try_again",
]


_serial = itertools.count()  # in ids, so that the log keeps the order of one millisecond's events


def enqueue_delivery(
    connection: Connection,
    *,
    kind: str,
    target: str,
    topic: str,
    payload: str,
    now: int,
    session_id: str | None = None,
    player_id: str | None = None,
    webhook_id: str | None = None,
    dedupe_key: str | None = None,
) -> DeliveryRow:
    """Queue a call, due `now`. `target` is any name for the receiver, and `payload` any text without people's names.

    It is dropped if the target's log holds a call with the same `dedupe_key`.
    """
    delivery = DeliveryRow(
        id=f"msg_{now:011x}{next(_serial) % 2**32:08x}{secrets.token_hex(8)}",
        kind=kind,
        target=target,
        topic=topic,
        session_id=session_id,
        webhook_id=webhook_id,
        player_id=player_id,
        payload=payload,
        status="pending",
        attempts=0,
        created_at=now,
        due_at=now,
        dedupe_key=dedupe_key,
    )
    queries.insert_delivery(connection, delivery)
    return delivery
