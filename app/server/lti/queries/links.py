"""The SQL of the links in courses, the activities behind them, and their grades."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, exists, func, insert, select, update

from app.server.deliveries.tables import DELIVERIES
from app.server.kit.database.transactions import insert_new
from app.server.lti.tables import ACTIVITIES, LINKS, ActivityRow, LinkRow
from app.server.sessions.tables import MOVES, PLAYERS, SESSIONS


def insert_activity(connection: Connection, activity: ActivityRow) -> None:
    connection.execute(insert(ACTIVITIES), activity.model_dump())


def read_activity(connection: Connection, activity_id: str, owner: str) -> str | None:
    query = select(ACTIVITIES.c.body).where(ACTIVITIES.c.id == activity_id, ACTIVITIES.c.owner == owner)
    body: str | None = connection.scalar(query)
    return body


def lock_or_add(connection: Connection, new: LinkRow) -> LinkRow:
    """The link at the same place as `new`, locked until the transaction ends."""
    connection.execute(insert_new(connection, LINKS), new.model_dump())
    query = select(LINKS).where(LINKS.c.platform_id == new.platform_id, LINKS.c.place == new.place)
    return LinkRow(**connection.execute(query.with_for_update()).mappings().one())


def read_link(connection: Connection, link_id: str, *, lock: bool = False) -> LinkRow | None:
    query = select(LINKS).where(LINKS.c.id == link_id)
    row = connection.execute(query.with_for_update() if lock else query).mappings().first()
    return LinkRow(**row) if row else None


def update_link(connection: Connection, link_id: str, **values: Any) -> None:
    connection.execute(update(LINKS).where(LINKS.c.id == link_id).values(values))


def any_host_seed_before(connection: Connection, moment: int) -> bool:
    return bool(connection.scalar(select(exists().where(LINKS.c.hosted_at < moment))))


def forget_host_seeds_before(connection: Connection, moment: int) -> None:
    connection.execute(update(LINKS).where(LINKS.c.hosted_at < moment).values(host_seed=None, hosted_at=None))


def move_on(connection: Connection, link_id: str, old_session: str | None, new_session: str) -> None:
    still_there = (LINKS.c.id == link_id, LINKS.c.session_id == old_session)
    connection.execute(update(LINKS).where(*still_there).values(session_id=new_session))


def later_session(connection: Connection, link: LinkRow, owner: str) -> str | None:
    """The newest session that names a link, among those made after the one that the link knows."""
    query = select(func.max(SESSIONS.c.id)).where(
        SESSIONS.c.owner == owner, SESSIONS.c.id > link.session_id, SESSIONS.c.config.contains(link.id, autoescape=True)
    )
    found: str | None = connection.scalar(query)
    return found


def events_before_move(connection: Connection, session_id: str, move: int) -> int:
    query = select(MOVES.c.last_event).where(MOVES.c.session_id == session_id, MOVES.c.seq == move - 1)
    return int(connection.scalar(query) or 0)


def later_payloads(connection: Connection, kind: str, session_id: str, external_id: str) -> Sequence[str]:
    """Of the deliveries about one person, from the sessions made after one."""
    seat = (DELIVERIES.c.session_id == PLAYERS.c.session_id) & (DELIVERIES.c.player_id == PLAYERS.c.id)
    query = select(DELIVERIES.c.payload).join(PLAYERS, seat)
    return connection.scalars(
        query.where(PLAYERS.c.external_id == external_id, PLAYERS.c.session_id > session_id, DELIVERIES.c.kind == kind)
    ).all()


def reopen_failed(connection: Connection, kind: str, session_id: str, now: int) -> None:
    failed = (DELIVERIES.c.session_id == session_id, DELIVERIES.c.kind == kind, DELIVERIES.c.status == "failed")
    connection.execute(update(DELIVERIES).where(*failed).values(status="pending", due_at=now))
