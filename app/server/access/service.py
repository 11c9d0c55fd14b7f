"""API keys, and telling a valid token from a dead one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from app.engine.errors import Forbidden, Unauthenticated
from app.server.access import queries
from app.server.access.idempotency import CreatedReply, Idempotency, IdempotencyClaim
from app.server.access.queries import Receipt, insert_receipt, is_active_key, read_receipts
from app.server.access.quotas import Quotas, Usage
from app.server.access.rates import OVER_LIMIT
from app.server.access.tables import KeyRow
from app.server.access.tokens import (
    KEY_PREFIX,
    PACK_PREFIX,
    SEAT_PREFIX,
    hash_ticket,
    hash_token,
    new_token,
    ticket_for,
)
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.ids import new_id
from app.settings import Settings

__all__ = [
    "OVER_LIMIT",
    "PACK_PREFIX",
    "SEAT_PREFIX",
    "AccessService",
    "Bearer",
    "CreatedReply",
    "Idempotency",
    "IdempotencyClaim",
    "Quotas",
    "Receipt",
    "Usage",
    "dead_key",
    "dead_token",
    "hash_ticket",
    "hash_token",
    "insert_receipt",
    "is_active_key",
    "new_token",
    "read_receipts",
    "required_token",
    "ticket_for",
]

TokenQuery = Callable[[Connection, str], bool]
"""Says whether one feature knows a token's hash."""


def create_key(connection: Connection, name: str, now: int) -> tuple[str, str]:
    """Store a new API key, and give its id and the key itself."""
    token = new_token(KEY_PREFIX)
    key = KeyRow(id=new_id("kid", now), name=name, token_hash=hash_token(token), created_at=now)
    queries.insert_key(connection, key)
    return key.id, token


def rotate_key(connection: Connection, key_id: str, overlap_ms: int, now: int) -> str:
    """Give a key a new secret, which is returned. Its old ones work for `overlap_ms` more at most."""
    token = new_token(KEY_PREFIX)
    # With no overlap they must die on every node, however its clock differs from this one.
    queries.replace_secret(connection, key_id, hash_token(token), now + overlap_ms if overlap_ms else 0)
    return token


def dead_key() -> Unauthenticated:
    return Unauthenticated("This API key is not valid, or has been revoked.", reason="key_invalid")


def dead_token() -> Unauthenticated:
    return Unauthenticated(
        "This token is not valid. Join again, or ask the host for a new one.", reason="token_invalid"
    )


def required_token(token: str | None) -> str:
    if token is None:
        raise Unauthenticated("This needs a token. Send `Authorization: Bearer TOKEN`.", reason="token_missing")
    return token


class Bearer(NamedTuple):
    """A request's token: an API key, which has been checked, or another token, which has not."""

    key: str | None
    token_hash: str

    def owns(self, owner: str | None, token_hash: str) -> bool:
        """Say whether this is the key that owns something, or that thing's own token."""
        return self.key == owner if self.key else self.token_hash == token_hash


class AccessService:
    def __init__(
        self, settings: Settings, clock: Clock, database: Database, token_queries: Sequence[TokenQuery]
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._database = database
        self._token_queries = token_queries

    async def bearer(self, token: str | None) -> Bearer:
        """Read a token. A key is looked up each time, so revoking or rotating one takes effect at once."""
        token = required_token(token)
        token_hash = hash_token(token)
        if not token.startswith(KEY_PREFIX):
            return Bearer(None, token_hash)
        if key := await self.key_of(token_hash):
            return Bearer(key, token_hash)
        raise dead_key()

    async def key_of(self, token_hash: str) -> str | None:
        """Give the id of the key that a secret stands for now, if any."""
        return await self._database.read(lambda c: queries.active_key_id(c, token_hash, self._clock.now()))

    async def require_alive(self, token_hash: str) -> None:
        """Refuse a token that no feature knows. One that is valid elsewhere gets a 403 or a 404 in place of a 401."""
        if not await self._database.read(lambda c: any(knows(c, token_hash) for knows in self._token_queries)):
            raise dead_token()

    async def valid_bearer(self, token: str | None) -> Bearer:
        """Read a token that must be a key, or valid somewhere."""
        bearer = await self.bearer(token)
        if bearer.key is None:
            await self.require_alive(bearer.token_hash)
        return bearer

    async def require_key(self, token: str | None) -> str:
        """Give the id of the API key that a token must be."""
        if token is None:
            raise Unauthenticated(
                "This needs an API key. Make one with `parlour keys create NAME`.", reason="key_missing"
            )
        if (key := (await self.valid_bearer(token)).key) is None:
            raise Forbidden("This needs an API key, and that is another kind of token.", reason="key_required")
        return key

    async def creator(self, token: str | None) -> str | None:
        """Give the key that will own what is made. In open access there may be none, but never a mistyped one."""
        if self._settings.needs_key:
            return await self.require_key(token)
        return None if token is None else (await self.valid_bearer(token)).key

    async def is_active(self, key: str) -> bool:
        return await self._database.read(lambda connection: queries.is_active_key(connection, key))

    async def count_dead_secrets(self) -> int:
        return await self._database.read(lambda connection: queries.count_dead_secrets(connection, self._clock.now()))
