"""Idempotency keys: the same caller, key and body has one effect, and succeeds again."""

import base64
import hashlib
import os
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec.structs import asdict

from app.engine.errors import Conflict, KeyReused, Refusal, Unavailable
from app.server.access.queries import Receipt, delete_receipts, insert_receipt, last_of_oldest_receipts, read_receipts
from app.server.access.quotas import Quotas, Usage
from app.server.kit.clock import DAY_MS, Clock
from app.server.kit.database import Connection, Database, FastSql, IntegrityError, Rows

_NONCE_BYTES = 12
_KEPT_MS = DAY_MS
_RECEIPTS_PER_PURGE = 1000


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
        """Make the receipt. Its reply is encrypted with the key, since it may hold tokens and names."""
        sealed = None
        if reply is not None:
            nonce = os.urandom(_NONCE_BYTES)
            sealed = base64.b64encode(nonce + AESGCM(self.secret).encrypt(nonce, reply, None)).decode()
        return Receipt(self.scope, self.key, self.fingerprint, now, None if self.scope else session_id, sealed)

    def reply_from(self, receipt: Receipt) -> bytes | None:
        if receipt.fingerprint != self.fingerprint:
            raise KeyReused(
                "This key was used for another request. Send a new key with each new request.",
                reason="idempotency_key_reused",
            )
        if receipt.reply is None:
            return None
        sealed = base64.b64decode(receipt.reply)
        return AESGCM(self.secret).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)


class CreatedReply(NamedTuple):
    """The reply to a request that created something, and the session that it speaks of, if any."""

    reply: bytes
    session_id: str | None = None


def _earlier_reply(connection: Connection, claim: IdempotencyClaim) -> bytes | None:
    receipt = read_receipts(connection, [claim.address]).get(claim.address)
    return None if receipt is None else claim.reply_from(receipt)


class Idempotency:
    """Makes requests outside any session safe to retry. Within one, `Job._run_once` does."""

    def __init__(self, database: Database, fast_sql: FastSql, clock: Clock, quotas: Quotas) -> None:
        self._fast_sql = fast_sql
        self._database = database
        self._clock = clock
        self._quotas = quotas

    async def earlier_reply(self, claim: IdempotencyClaim | None) -> bytes | None:
        return None if claim is None else await self._database.read(partial(_earlier_reply, claim=claim))

    async def earlier_reply_or_raise(self, claim: IdempotencyClaim | None, refusal: Refusal) -> bytes:
        """Give the reply that this request got before. A retry succeeds although it would be refused now."""
        if (reply := await self.earlier_reply(claim)) is None:
            raise refusal
        return reply

    async def create_once(self, claim: IdempotencyClaim | None, create: Callable[[Connection], CreatedReply]) -> bytes:
        """Create something in one transaction with its receipt, and give the reply."""

        def attempt(connection: Connection) -> bytes:
            if claim is not None and (reply := _earlier_reply(connection, claim)) is not None:
                return reply
            created = create(connection)
            if claim is not None:
                insert_receipt(connection, claim.receipt(created.reply, created.session_id, self._clock.now()))
            return created.reply

        try:
            return await self._database.write(attempt)
        except IntegrityError:  # a racing retry got there first, or a racing session took the join code
            in_the_way = Unavailable(
                "Another request got in the way. Retry with the same Idempotency-Key.", reason="request_raced"
            )
            return await self.earlier_reply_or_raise(claim, in_the_way)

    async def create_within_quota(
        self,
        owner: str | None,
        wanted: Usage,
        claim: IdempotencyClaim | None,
        create: Callable[[Connection], CreatedReply],
        ready: tuple[Rows, CreatedReply] | None = None,
    ) -> bytes:
        """As `create_once`, if the key has room for it. A retry succeeds although what it made has filled the quota.

        Rows that are `ready` are first simply inserted, with no thread. `create` is for when that is refused.
        """
        try:
            async with self._quotas.room_for(owner, wanted):
                if ready is not None and await self._insert(claim, *ready):
                    return ready[1].reply
                return await self.create_once(claim, create)
        except Conflict as conflict:
            return await self.earlier_reply_or_raise(claim, conflict)

    async def _insert(self, claim: IdempotencyClaim | None, rows: Rows, created: CreatedReply) -> bool:
        receipts = [asdict(claim.receipt(*created, self._clock.now()))] if claim else []
        return await self._fast_sql.insert({**rows, "receipts": receipts})

    async def purge(self) -> None:
        """Delete the receipts that are over a day old."""
        find = partial(last_of_oldest_receipts, time=self._clock.now() - _KEPT_MS, limit=_RECEIPTS_PER_PURGE)
        while (last := await self._database.read(find)) is not None:
            await self._database.write_paced("purge", partial(delete_receipts, made_by=last))
