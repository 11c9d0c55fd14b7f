"""The SQL of LTI registrations, our signing keys and one-time tickets."""

from typing import Any

from sqlalchemy import Connection, delete, exists, insert, or_, select, update

from app.server.lti.tables import PLATFORMS, SIGNING_KEYS, TICKETS, PlatformRow, SigningKeyRow, TicketRow
from app.server.sessions.tables import KEYS


def _platforms(connection: Connection, query: Any) -> list[PlatformRow]:
    return [PlatformRow(**row) for row in connection.execute(query.order_by(PLATFORMS.c.id)).mappings()]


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


def is_live_key(connection: Connection, key_id: str) -> bool:
    return bool(connection.scalar(select(exists().where(KEYS.c.id == key_id, KEYS.c.revoked_at.is_(None)))))


def signing_keys(connection: Connection, now: int) -> list[SigningKeyRow]:
    """Newest first."""
    unexpired = or_(SIGNING_KEYS.c.expires_at.is_(None), SIGNING_KEYS.c.expires_at > now)
    query = select(SIGNING_KEYS).where(unexpired).order_by(SIGNING_KEYS.c.id.desc())
    return [SigningKeyRow(**row) for row in connection.execute(query).mappings()]


def insert_signing_key(connection: Connection, key: SigningKeyRow) -> None:
    connection.execute(insert(SIGNING_KEYS), key.model_dump())


def expire_signing_keys(connection: Connection, at: int) -> None:
    later = or_(SIGNING_KEYS.c.expires_at.is_(None), SIGNING_KEYS.c.expires_at > at)
    connection.execute(update(SIGNING_KEYS).where(later).values(expires_at=at))


def insert_ticket(connection: Connection, ticket: TicketRow) -> None:
    connection.execute(insert(TICKETS), ticket.model_dump())


def read_ticket(connection: Connection, ticket_hash: str, now: int) -> TicketRow | None:
    query = select(TICKETS).where(TICKETS.c.hash == ticket_hash, TICKETS.c.expires_at > now)
    row = connection.execute(query).mappings().first()
    return TicketRow(**row) if row else None


def take_ticket(connection: Connection, ticket_hash: str) -> TicketRow | None:
    """Of those who race for a ticket, one gets it."""
    taking = delete(TICKETS).where(TICKETS.c.hash == ticket_hash).returning(TICKETS)
    row = connection.execute(taking).mappings().first()
    return TicketRow(**row) if row else None


def any_expired(connection: Connection, now: int) -> bool:
    expired = (exists().where(table.c.expires_at <= now) for table in (TICKETS, SIGNING_KEYS))
    return bool(connection.scalar(select(or_(*expired))))


def delete_expired(connection: Connection, now: int) -> None:
    for table in (TICKETS, SIGNING_KEYS):
        connection.execute(delete(table).where(table.c.expires_at <= now))
