"""Idempotency: the same caller, key and body has one effect, and succeeds again."""

import base64
import hashlib
import os
from collections.abc import Callable
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from app.engine.errors import KeyReused, Unavailable
from app.server.kit.database.transactions import Database
from app.server.sessions.queries import sessions as stored
from app.server.sessions.queries.changes import Receipt

_NONCE_BYTES = 12


class IdempotencyClaim(NamedTuple):
    """A request's claim to an idempotency key. `secret` is derived from the key, and never stored."""

    scope: str
    key: str
    fingerprint: str
    secret: bytes

    @classmethod
    def of(cls, scope: str, caller: str, key: str, request: bytes) -> "IdempotencyClaim":
        digest = hashlib.blake2b(f"{caller} {key}".encode(), digest_size=48).digest()
        secret = digest[16:]
        return cls(scope, digest[:16].hex(), hashlib.blake2b(request, key=secret, digest_size=12).hexdigest(), secret)

    @property
    def address(self) -> tuple[str, str]:
        return self.scope, self.key

    def receipt(self, reply: bytes | None, session_id: str | None, now: int) -> Receipt:
        """A reply may hold tokens and names, so the database alone must not be able to read it."""
        sealed = None
        if reply is not None:
            nonce = os.urandom(_NONCE_BYTES)
            sealed = base64.b64encode(nonce + AESGCM(self.secret).encrypt(nonce, reply, None)).decode()
        return Receipt(self.scope, self.key, self.fingerprint, now, None if self.scope else session_id, sealed)

    def reply_from(self, receipt: Receipt) -> bytes | None:
        if receipt.fingerprint != self.fingerprint:
            raise KeyReused("This key was used for another request. Send a new key with each new request.")
        if receipt.reply is None:
            return None
        sealed = base64.b64decode(receipt.reply)
        return AESGCM(self.secret).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)


class CreatedReply(NamedTuple):
    """The reply to a request that created something, and the session that it speaks of, if any."""

    reply: bytes
    session_id: str | None = None


def _earlier_reply(connection: Connection, claim: IdempotencyClaim) -> bytes | None:
    receipt = stored.read_receipts(connection, [claim.address]).get(claim.address)
    return None if receipt is None else claim.reply_from(receipt)


async def earlier_reply(database: Database, claim: IdempotencyClaim | None) -> bytes | None:
    return None if claim is None else await database.read(lambda connection: _earlier_reply(connection, claim))


async def create_once(
    database: Database, claim: IdempotencyClaim | None, now: int, create: Callable[[Connection], CreatedReply]
) -> bytes:
    """Create something outside any session, in one transaction with its receipt."""

    def attempt(connection: Connection) -> bytes:
        if claim is not None and (reply := _earlier_reply(connection, claim)) is not None:
            return reply
        made = create(connection)
        if claim is not None:
            stored.insert_receipt(connection, claim.receipt(made.reply, made.session_id, now))
        return made.reply

    try:
        return await database.write(attempt)
    except IntegrityError as error:  # a racing retry got there first, or a racing session took the join code
        if (reply := await earlier_reply(database, claim)) is not None:
            return reply
        raise Unavailable("Another request got in the way. Retry with the same Idempotency-Key.") from error
