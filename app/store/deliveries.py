"""The SQL of the delivery queue."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, insert, select, update

from app.store.delivery_tables import DELIVERIES, DeliveryRow

_C = DELIVERIES.c


def add(connection: Connection, delivery: DeliveryRow) -> None:
    connection.execute(insert(DELIVERIES), delivery.model_dump())


def due(
    connection: Connection, now: int, kinds: Collection[str], busy_targets: Collection[str], limit: int
) -> list[tuple[str, str]]:
    """The ids and targets of what has waited longest."""
    query = select(_C.id, _C.target).where(_C.due_at <= now, _C.kind.in_(kinds), _C.target.not_in(busy_targets))
    return [(row.id, row.target) for row in connection.execute(query.order_by(_C.due_at, _C.id).limit(limit))]


def lease(connection: Connection, ids: Collection[str], now: int, until: int) -> list[DeliveryRow]:
    """Take those that no other node has taken meanwhile."""
    free = select(_C.id).where(_C.id.in_(ids), _C.due_at <= now).with_for_update(skip_locked=True)
    taking = update(DELIVERIES).where(_C.id.in_(free)).values(due_at=until, attempted_at=now, attempts=_C.attempts + 1)
    return sorted(_rows(connection, taking.returning(DELIVERIES)), key=lambda delivery: delivery.id)


def settle(connection: Connection, leased: DeliveryRow, status: str, detail: str, due_at: int | None) -> None:
    """Record how a try ended, unless the lease has passed to another."""
    ours = (_C.id == leased.id, _C.attempts == leased.attempts, _C.status == "pending")
    connection.execute(update(DELIVERIES).where(*ours).values(status=status, detail=detail, due_at=due_at))


def read(connection: Connection, delivery_id: str) -> DeliveryRow | None:
    return next(iter(_rows(connection, select(DELIVERIES).where(_C.id == delivery_id))), None)


def of_session(connection: Connection, session_id: str, kind: str) -> list[DeliveryRow]:
    """Oldest first."""
    return _rows(connection, select(DELIVERIES).where(_C.session_id == session_id, _C.kind == kind).order_by(_C.id))


def of_webhook(
    connection: Connection, webhook_id: str, status: str | None, after: str, limit: int
) -> list[DeliveryRow]:
    query = select(DELIVERIES).where(_C.webhook_id == webhook_id, _C.id > after)
    if status is not None:
        query = query.where(_C.status == status)
    return _rows(connection, query.order_by(_C.id).limit(limit))


def reopen(connection: Connection, delivery_id: str, now: int) -> None:
    """Make a delivery due now, whatever became of it."""
    connection.execute(update(DELIVERIES).where(_C.id == delivery_id).values(status="pending", due_at=now))


def _rows(connection: Connection, statement: Any) -> list[DeliveryRow]:
    return [DeliveryRow(**row) for row in connection.execute(statement).mappings()]
