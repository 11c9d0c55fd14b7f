"""Our own keys. They are read from the database at each use, so all nodes agree as soon as one is rotated."""

import asyncio
import secrets
from functools import lru_cache
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from app.server.kit.clock import DAY_MS, Clock
from app.server.kit.database import Connection, Database
from app.server.kit.ids import new_id
from app.server.lti import queries
from app.server.lti.tables import SigningKeyRow

GRACE_DAYS = 7
_LIFE_SECONDS = 300
_BACKDATING_SECONDS = 30  # Moodle and Canvas refuse an `iat` that is ahead of their own clock


def new_private_key() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()


def rotate(connection: Connection, private_key: str, now: int, grace_days: int = GRACE_DAYS) -> SigningKeyRow:
    """Sign with a new key from now on. The older ones stay published for `grace_days`."""
    made = max([now, *(key.created_at + 1 for key in queries.signing_keys(connection, now))])
    queries.expire_signing_keys(connection, now + grace_days * DAY_MS)
    key = SigningKeyRow(id=new_id("sig", made), private_key=private_key, created_at=made)
    queries.insert_signing_key(connection, key)
    return key


@lru_cache(maxsize=16)
def _loaded(pem: str) -> rsa.RSAPrivateKey:
    # We made the key ourselves, and checking it would hold the event loop.
    key = serialization.load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True)
    assert isinstance(key, rsa.RSAPrivateKey)
    return key


def public_pem(connection: Connection, now: int) -> str:
    """Give the public key that signs, for a platform that cannot fetch the key set."""
    key = next(iter(queries.signing_keys(connection, now)), None) or rotate(connection, new_private_key(), now)
    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    return _loaded(key.private_key).public_key().public_bytes(*form).decode()


def _public_jwk(key: SigningKeyRow) -> dict[str, str]:
    numbers = RSAAlgorithm.to_jwk(_loaded(key.private_key).public_key(), as_dict=True)
    return {"kty": "RSA", "alg": "RS256", "use": "sig", "kid": key.id, "n": numbers["n"], "e": numbers["e"]}


class MessageSigner:
    """Signs our messages to platforms, and publishes the keys that check them."""

    def __init__(self, clock: Clock, database: Database) -> None:
        self._clock = clock
        self._database = database

    async def _keys(self) -> list[SigningKeyRow]:
        """Read the keys. The first is made when it is first needed. Racing nodes make one each, and publish all."""
        now = self._clock.now()
        if keys := await self._database.read(lambda connection: queries.signing_keys(connection, now)):
            return keys
        first = SigningKeyRow(
            id=new_id("sig", now), private_key=await asyncio.to_thread(new_private_key), created_at=now
        )

        def keep(connection: Connection) -> list[SigningKeyRow]:
            if not queries.signing_keys(connection, now):
                queries.insert_signing_key(connection, first)
            return queries.signing_keys(connection, now)

        return await self._database.write(keep)

    async def key_set(self) -> dict[str, Any]:
        return {"keys": [_public_jwk(key) for key in await self._keys()]}

    async def sign(self, claims: dict[str, Any]) -> str:
        key, now = (await self._keys())[0], self._clock.now() // 1000
        stamps = {"iat": now - _BACKDATING_SECONDS, "exp": now + _LIFE_SECONDS, "jti": secrets.token_hex(16)}
        return jwt.encode({**claims, **stamps}, _loaded(key.private_key), "RS256", {"kid": key.id})
