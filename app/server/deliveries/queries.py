"""The SQL of the delivery queue, and of emptying the outbox."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from msgspec.structs import asdict
from sqlalchemy import Connection, Select, Update, bindparam, delete, func, insert, select, update

from app.server.deliveries.tables import DELIVERIES, DeliveryRow
from app.server.kit.database import FastSql, Locked
from app.server.kit.database.statements import fetch_all, fetch_one, insert_new
from app.server.sessions.service import Notice
from app.server.sessions.tables import OUTBOX, SESSIONS

_C = DELIVERIES.c


class Backlog(NamedTuple):
    """A target that has pending deliveries. If none of them is due, the other fields are None."""

    target: str
    kind: str | None
    owner: str | None
    due_at: int | None


class Due(NamedTuple):
    """Which deliveries a node can send now."""

    now: int
    except_ids: Collection[str] = ()
    except_sessions: Collection[str] = ()


def _oldest_due(field: Any, target: Any) -> Select[Any]:
    """Select a field of a target's due deliveries, oldest first. Its parameters are the fields of a `Due`."""
    wanted = (
        _C.due_at <= bindparam("now"),
        _C.id.not_in(bindparam("except_ids", expanding=True)),
        func.coalesce(_C.session_id, "").not_in(bindparam("except_sessions", expanding=True)),
    )
    return select(field).where(_C.target == target, *wanted).order_by(_C.due_at, _C.id)


def _backlogs_query() -> Select[Any]:
    """Select each target's backlog by a loose index scan, so that the length of a backlog costs nothing.

    It has no joins, since PostgreSQL plans those as a scan of the whole table.
    """
    first = select(_C.target).where(_C.due_at.is_not(None)).order_by(_C.target).limit(1)
    targets = select(first.scalar_subquery().label("target")).cte("targets", recursive=True)
    following = first.where(_C.target > targets.c.target).correlate(targets).scalar_subquery()
    targets = targets.union_all(select(following).where(targets.c.target.is_not(None)))
    kind, session_id, due_at = (
        _oldest_due(field, targets.c.target).limit(1).correlate(targets).scalar_subquery()
        for field in (_C.kind, _C.session_id, _C.due_at)
    )
    owner = select(SESSIONS.c.owner).where(SESSIONS.c.id == session_id).scalar_subquery()
    return select(targets.c.target, kind, owner, due_at).where(targets.c.target.is_not(None))


_BACKLOGS = _backlogs_query()
_FREE_IDS = _oldest_due(_C.id, bindparam("target")).limit(bindparam("count")).with_for_update(skip_locked=True)


def insert_delivery(connection: Connection, delivery: DeliveryRow) -> None:
    connection.execute(insert_new(connection, DELIVERIES), delivery.model_dump())


def backlogs(connection: Connection, due: Due) -> list[Backlog]:
    return [Backlog._make(row) for row in connection.execute(_BACKLOGS, due._asdict())]


def lease(connection: Connection, due: Due, slots: Mapping[str, int], until: int) -> list[DeliveryRow]:
    """Take up to so many of each target's deliveries, of those that no other node has taken meanwhile."""
    ids: list[str] = []
    for target, count in slots.items():
        ids += connection.scalars(_FREE_IDS, {**due._asdict(), "target": target, "count": count})
    taking = update(DELIVERIES).where(_C.id.in_(ids))
    taking = taking.values(due_at=until, attempted_at=due.now, attempts=_C.attempts + 1)
    return sorted(fetch_all(connection, DeliveryRow, taking.returning(DELIVERIES)), key=lambda delivery: delivery.id)


def settle(connection: Connection, leased: DeliveryRow, status: str, detail: str, due_at: int | None) -> None:
    """Record how a try ended, unless the lease has passed to another."""
    connection.execute(_update_leased(leased).values(status=status, detail=detail, due_at=due_at))


def release(connection: Connection, leased: DeliveryRow, now: int) -> None:
    """Give up a lease without counting a try."""
    connection.execute(_update_leased(leased).values(due_at=now, attempts=leased.attempts - 1))


def _update_leased(leased: DeliveryRow) -> Update:
    return update(DELIVERIES).where(_C.id == leased.id, _C.attempts == leased.attempts, _C.status == "pending")


def read_delivery(connection: Connection, delivery_id: str) -> DeliveryRow | None:
    return fetch_one(connection, DeliveryRow, select(DELIVERIES).where(_C.id == delivery_id))


def deliveries_of_session(connection: Connection, session_id: str, kind: str) -> list[DeliveryRow]:
    """List a session's deliveries of one kind, oldest first."""
    return fetch_all(
        connection, DeliveryRow, select(DELIVERIES).where(_C.session_id == session_id, _C.kind == kind).order_by(_C.id)
    )


def deliveries_of_webhook(
    connection: Connection, webhook_id: str, status: str | None, after: str, limit: int
) -> list[DeliveryRow]:
    query = select(DELIVERIES).where(_C.webhook_id == webhook_id, _C.id > after)
    if status is not None:
        query = query.where(_C.status == status)
    return fetch_all(connection, DeliveryRow, query.order_by(_C.id).limit(limit))


def reopen_delivery(connection: Connection, delivery_id: str, now: int) -> None:
    """Make a delivery due now, whatever became of it."""
    connection.execute(update(DELIVERIES).where(_C.id == delivery_id).values(status="pending", due_at=now))


def delete_deliveries(connection: Connection, webhook_id: str, limit: int) -> int:
    """Delete some of a webhook's deliveries, and give their number."""
    some = select(_C.id).where(_C.webhook_id == webhook_id).order_by(_C.id).limit(limit)
    return connection.execute(delete(DELIVERIES).where(_C.id.in_(some))).rowcount


async def has_deliveries(fast_sql: FastSql, due_by: int) -> bool:
    return bool(await fast_sql.poll("SELECT 1 FROM deliveries WHERE due_at <= ? ORDER BY due_at LIMIT 1", due_by))


async def has_notices(fast_sql: FastSql) -> bool:
    return bool(await fast_sql.poll("SELECT 1 FROM outbox ORDER BY session_id LIMIT 1"))


def waiting_notices(
    connection: Connection, after_owner: str, except_sessions: Collection[str], limit: int
) -> list[Notice]:
    """List notices key by key, from the key that follows `after_owner`, and round again from the first."""
    query = (
        select(OUTBOX)
        .where(OUTBOX.c.session_id.not_in(except_sessions))
        .order_by(OUTBOX.c.owner, OUTBOX.c.session_id, OUTBOX.c.seq)
    )
    notices: list[Notice] = []
    for keys in (OUTBOX.c.owner > after_owner, OUTBOX.c.owner <= after_owner):
        rows = connection.execute(query.where(keys).limit(limit - len(notices))).mappings()
        notices += (Notice(**row) for row in rows)
    return notices


def take_notice(connection: Connection, notice: Notice) -> Notice:
    """Delete a notice and give it as it now stands. Raises `Locked` instead of waiting."""
    # The session is locked before its notice, as deleting it does, so the two cannot deadlock.
    session = select(SESSIONS.c.id).where(SESSIONS.c.id == notice.session_id)
    if connection.execute(session.with_for_update(read=True, key_share=True, skip_locked=True)).first() is None:
        raise Locked("The session is locked, or has been deleted.")
    its_session = OUTBOX.c.session_id == notice.session_id
    free = select(OUTBOX.c.seq).where(its_session, OUTBOX.c.seq == notice.seq).with_for_update(skip_locked=True)
    taken = connection.execute(delete(OUTBOX).where(its_session, OUTBOX.c.seq.in_(free)).returning(OUTBOX)).first()
    if taken is None:
        raise Locked("Another node has taken the notice.")
    return Notice(**taken._asdict())


def put_notice_back(connection: Connection, notice: Notice) -> None:
    connection.execute(insert(OUTBOX), asdict(notice))
