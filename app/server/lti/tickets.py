"""Things that may be done once, and for a while. They are kept hashed, in the database, so any node can take one."""

import secrets
from typing import Any, ClassVar, TypeVar

import msgspec

from app.engine.model import Record
from app.server.access.service import hash_token
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.lti import queries
from app.server.lti.tables import TicketRow


class Ticket(Record, frozen=True):
    seconds: ClassVar[int]


class Invitation(Ticket, frozen=True, tag="invitation"):
    """Lets one platform register for an API key."""

    seconds = 7 * 24 * 3600
    owner: str


class Login(Ticket, frozen=True, tag="login"):
    """Lets one launch come back. Its token is the `state`, and one browser has the secret of `browser_hash`."""

    seconds = 600
    platform_id: str
    nonce: str
    browser_hash: str
    target: str
    storage_frame: str | None = None


class Return(Record, frozen=True):
    """Where a Deep Linking response goes, and what that platform wants in it."""

    url: str
    deployment_id: str
    data: Any
    takes_line_item: bool
    wants_url: bool
    family: str | None = None
    context_id: str = ""


class Choosing(Ticket, frozen=True, tag="choosing"):
    """Lets a teacher choose an activity: for a Deep Linking response, or for a link that has none."""

    seconds = 4 * 3600
    platform_id: str
    language: str
    back: Return | None = None
    link_id: str | None = None


TicketT = TypeVar("TicketT", bound=Ticket)
_decode = msgspec.json.Decoder(Invitation | Login | Choosing).decode


def issue(connection: Connection, ticket: Ticket, now: int) -> str:
    token = secrets.token_hex(24)
    body = msgspec.json.encode(ticket).decode()
    queries.insert_ticket(
        connection, TicketRow(hash=hash_token(token), body=body, expires_at=now + 1000 * ticket.seconds)
    )
    return token


def take(connection: Connection, token: str) -> TicketRow | None:
    return queries.take_ticket(connection, hash_token(token))


class TicketStore:
    def __init__(self, clock: Clock, database: Database) -> None:
        self._clock = clock
        self._database = database

    async def issue(self, ticket: Ticket) -> str:
        return await self._database.write(lambda connection: issue(connection, ticket, self._clock.now()))

    async def read(self, token: str, kind: type[TicketT]) -> TicketT | None:
        row = await self._database.read(lambda c: queries.read_ticket(c, hash_token(token), self._clock.now()))
        ticket = _decode(row.body) if row else None
        return ticket if isinstance(ticket, kind) else None

    async def take(self, token: str) -> TicketRow | None:
        return await self._database.write(lambda connection: take(connection, token))
