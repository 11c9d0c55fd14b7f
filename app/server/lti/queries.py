"""The SQL of LTI: platforms, signing keys, tickets, activities, links and grades."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, delete, exists, func, insert, or_, select, update

from app.server.deliveries.tables import DELIVERIES, DeliveryRow
from app.server.kit.database.statements import fetch_all, fetch_one, insert_new
from app.server.lessons.tables import PUPILS
from app.server.lti.tables import (
    ACTIVITIES,
    LINKS,
    PLATFORMS,
    SIGNING_KEYS,
    TICKETS,
    ActivityRow,
    LinkRow,
    PlatformRow,
    SigningKeyRow,
    TicketRow,
)
from app.server.sessions.tables import MOVES, PLAYERS, SESSIONS


def _platforms(connection: Connection, query: Any) -> list[PlatformRow]:
    return fetch_all(connection, PlatformRow, query.order_by(PLATFORMS.c.id))


def all_platforms(connection: Connection) -> list[PlatformRow]:
    return _platforms(connection, select(PLATFORMS))


def of_issuer(connection: Connection, issuer: str, client_id: str | None) -> list[PlatformRow]:
    query = select(PLATFORMS).where(PLATFORMS.c.issuer == issuer)
    return _platforms(connection, query if client_id is None else query.where(PLATFORMS.c.client_id == client_id))


def read_platform(connection: Connection, platform_id: str, *, lock: bool = False) -> PlatformRow | None:
    query = select(PLATFORMS).where(PLATFORMS.c.id == platform_id)
    return next(iter(_platforms(connection, query.with_for_update(key_share=True) if lock else query)), None)


def insert_platform(connection: Connection, platform: PlatformRow) -> None:
    connection.execute(insert(PLATFORMS), platform.model_dump())


def update_platform(connection: Connection, platform_id: str, **values: Any) -> None:
    connection.execute(update(PLATFORMS).where(PLATFORMS.c.id == platform_id).values(values))


def delete_platform(connection: Connection, platform_id: str) -> None:
    connection.execute(delete(PLATFORMS).where(PLATFORMS.c.id == platform_id))


def signing_keys(connection: Connection, now: int) -> list[SigningKeyRow]:
    """List the keys that have not expired, newest first."""
    unexpired = or_(SIGNING_KEYS.c.expires_at.is_(None), SIGNING_KEYS.c.expires_at > now)
    query = select(SIGNING_KEYS).where(unexpired).order_by(SIGNING_KEYS.c.id.desc())
    return fetch_all(connection, SigningKeyRow, query)


def insert_signing_key(connection: Connection, key: SigningKeyRow) -> None:
    connection.execute(insert(SIGNING_KEYS), key.model_dump())


def expire_signing_keys(connection: Connection, at: int) -> None:
    later = or_(SIGNING_KEYS.c.expires_at.is_(None), SIGNING_KEYS.c.expires_at > at)
    connection.execute(update(SIGNING_KEYS).where(later).values(expires_at=at))


def insert_ticket(connection: Connection, ticket: TicketRow) -> None:
    connection.execute(insert(TICKETS), ticket.model_dump())


def read_ticket(connection: Connection, ticket_hash: str, now: int) -> TicketRow | None:
    query = select(TICKETS).where(TICKETS.c.hash == ticket_hash, TICKETS.c.expires_at > now)
    return fetch_one(connection, TicketRow, query)


def take_ticket(connection: Connection, ticket_hash: str) -> TicketRow | None:
    """Delete a ticket and give it. Of those who race, one gets it."""
    taking = delete(TICKETS).where(TICKETS.c.hash == ticket_hash).returning(TICKETS)
    return fetch_one(connection, TicketRow, taking)


def any_expired(connection: Connection, now: int) -> bool:
    expired = (exists().where(table.c.expires_at <= now) for table in (TICKETS, SIGNING_KEYS))
    return bool(connection.scalar(select(or_(*expired))))


def delete_expired(connection: Connection, now: int) -> None:
    for table in (TICKETS, SIGNING_KEYS):
        connection.execute(delete(table).where(table.c.expires_at <= now))


def insert_activity(connection: Connection, activity: ActivityRow) -> None:
    connection.execute(insert(ACTIVITIES), activity.model_dump())


def read_activity(connection: Connection, activity_id: str, owner: str) -> str | None:
    query = select(ACTIVITIES.c.body).where(ACTIVITIES.c.id == activity_id, ACTIVITIES.c.owner == owner)
    body: str | None = connection.scalar(query)
    return body


def awaited_activities(connection: Connection, course: str, limit: int) -> Sequence[str]:
    query = select(ACTIVITIES.c.id).where(ACTIVITIES.c.awaited_in == course)
    return connection.scalars(query.order_by(ACTIVITIES.c.id.desc()).limit(limit)).all()


def note_activity_linked(connection: Connection, activity_id: str) -> None:
    connection.execute(update(ACTIVITIES).where(ACTIVITIES.c.id == activity_id).values(awaited_in=None))


def lock_or_add(connection: Connection, new: LinkRow) -> LinkRow:
    """Give the link at the same place as `new`, locked until the transaction ends."""
    connection.execute(insert_new(connection, LINKS), new.model_dump())
    query = select(LINKS).where(LINKS.c.platform_id == new.platform_id, LINKS.c.place == new.place)
    return LinkRow(**connection.execute(query.with_for_update()).mappings().one())


def read_link(connection: Connection, link_id: str, *, lock: bool = False) -> LinkRow | None:
    query = select(LINKS).where(LINKS.c.id == link_id)
    return fetch_one(connection, LinkRow, query.with_for_update() if lock else query)


def link_to(connection: Connection, session_id: str) -> LinkRow | None:
    return fetch_one(connection, LinkRow, select(LINKS).where(LINKS.c.session_id == session_id))


def origin_of(connection: Connection, session_id: str) -> LinkRow | None:
    """Find the link that a single session or its rematch was made for, unless that now leads to a lesson."""
    room = SESSIONS.alias()
    has_lesson = exists().where(room.c.id == LINKS.c.session_id, room.c.lesson_id.is_not(None))
    query = select(LINKS).join(SESSIONS, SESSIONS.c.origin_id == LINKS.c.id).where(SESSIONS.c.id == session_id)
    return fetch_one(connection, LinkRow, query.where(~has_lesson))


def links_of_context(connection: Connection, platform_id: str, context_id: str, limit: int) -> list[LinkRow]:
    """List the links that have a game, the last chosen first."""
    its = (LINKS.c.platform_id == platform_id, LINKS.c.context_id == context_id, LINKS.c.activity_id.is_not(None))
    return fetch_all(connection, LinkRow, select(LINKS).where(*its).order_by(LINKS.c.activity_id.desc()).limit(limit))


def update_link(connection: Connection, link_id: str, **values: Any) -> None:
    connection.execute(update(LINKS).where(LINKS.c.id == link_id).values(values))


def any_host_seed_before(connection: Connection, moment: int) -> bool:
    return bool(connection.scalar(select(exists().where(LINKS.c.hosted_at < moment))))


def forget_host_seeds_before(connection: Connection, moment: int) -> None:
    connection.execute(update(LINKS).where(LINKS.c.hosted_at < moment).values(host_seed=None, hosted_at=None))


def update_unless_moved(connection: Connection, link: LinkRow, **values: Any) -> None:
    """Change a link, unless it has been led to another session since it was read."""
    connection.execute(update(LINKS).where(LINKS.c.id == link.id, LINKS.c.session_id == link.session_id).values(values))


def later_session(connection: Connection, link: LinkRow, owner: str) -> str | None:
    """Find the newest session that a link led to, among those made after the one that the link knows."""
    query = select(func.max(SESSIONS.c.id)).where(
        SESSIONS.c.origin_id == link.id, SESSIONS.c.id > link.session_id, SESSIONS.c.owner == owner
    )
    found: str | None = connection.scalar(query)
    return found


def events_before_move(connection: Connection, session_id: str, move: int) -> int:
    query = select(MOVES.c.last_event).where(MOVES.c.session_id == session_id, MOVES.c.seq == move - 1)
    return int(connection.scalar(query) or 0)


def percents(connection: Connection, lesson_id: str) -> dict[str, float]:
    graded = select(PUPILS.c.id, PUPILS.c.percent).where(PUPILS.c.lesson_id == lesson_id, PUPILS.c.percent.is_not(None))
    return {row.id: row.percent for row in connection.execute(graded)}


def with_external_id(connection: Connection, session_id: str, players: Collection[str]) -> Sequence[str]:
    its = (PLAYERS.c.session_id == session_id, PLAYERS.c.id.in_(players), PLAYERS.c.external_id.is_not(None))
    return connection.scalars(select(PLAYERS.c.id).where(*its).order_by(PLAYERS.c.position)).all()


def deliveries_about(connection: Connection, kind: str, target: str, external_id: str) -> list[DeliveryRow]:
    """List a target's deliveries about one person, oldest first."""
    seat = (DELIVERIES.c.session_id == PLAYERS.c.session_id) & (DELIVERIES.c.player_id == PLAYERS.c.id)
    theirs = (PLAYERS.c.external_id == external_id, DELIVERIES.c.kind == kind, DELIVERIES.c.target == target)
    query = select(DELIVERIES).join(PLAYERS, seat).where(*theirs).order_by(DELIVERIES.c.id)
    return fetch_all(connection, DeliveryRow, query)


def make_due(connection: Connection, kind: str, link: LinkRow, now: int, lease_ms: int) -> None:
    """Make due the newest delivery of each seat in a link's sessions, unless it has arrived or is under way."""
    single_sessions = connection.scalars(select(SESSIONS.c.id).where(SESSIONS.c.origin_id == link.id)).all()
    own = DELIVERIES.alias()
    newest = select(func.max(own.c.id)).where(own.c.session_id.in_([link.session_id, *single_sessions]))
    newest = newest.where(own.c.kind == kind).group_by(own.c.session_id, own.c.player_id)
    waits = (DELIVERIES.c.status == "pending") & (DELIVERIES.c.due_at != DELIVERIES.c.attempted_at + lease_ms)
    stalled = (DELIVERIES.c.id.in_(newest), or_(DELIVERIES.c.status == "failed", waits))
    connection.execute(update(DELIVERIES).where(*stalled).values(status="pending", due_at=now))
