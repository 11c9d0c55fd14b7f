"""Our own keys. They are read from the database at each use, so all nodes agree as soon as one is rotated."""

import asyncio
import secrets
from functools import lru_cache
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm
from sqlalchemy import Connection

from app.server.access import tokens
from app.server.lti.queries import platforms as stored
from app.server.lti.tables import SigningKeyRow
from app.server.runtime import Runtime

GRACE_DAYS = 7
_LIFE_SECONDS = 300
_BACKDATING_SECONDS = 30  # Moodle and Canvas refuse an `iat` that is ahead of their own clock


def new_private_key() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()


def rotate(connection: Connection, private_key: str, now: int, grace_days: int = GRACE_DAYS) -> SigningKeyRow:
    """Sign with a new key from now on. The older ones stay published for `grace_days`."""
    made = max([now, *(key.created_at + 1 for key in stored.signing_keys(connection, now))])
    stored.expire_signing_keys(connection, now + grace_days * 86_400_000)
    key = SigningKeyRow(id=tokens.new_id("sig", made), private_key=private_key, created_at=made)
    stored.insert_signing_key(connection, key)
    return key


@lru_cache(maxsize=16)
def _loaded(pem: str) -> rsa.RSAPrivateKey:
    # We made the key ourselves, and checking it would hold the event loop.
    key = serialization.load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True)
    assert isinstance(key, rsa.RSAPrivateKey)
    return key


async def _keys(runtime: Runtime) -> list[SigningKeyRow]:
    """The first is made when it is first needed. Nodes that race here make one each, and all are published."""
    now = runtime.clock.now()
    if keys := await runtime.database.read(lambda connection: stored.signing_keys(connection, now)):
        return keys
    first = SigningKeyRow(
        id=tokens.new_id("sig", now), private_key=await asyncio.to_thread(new_private_key), created_at=now
    )

    def keep(connection: Connection) -> list[SigningKeyRow]:
        if not stored.signing_keys(connection, now):
            stored.insert_signing_key(connection, first)
        return stored.signing_keys(connection, now)

    return await runtime.database.write(keep)


def public_pem(connection: Connection, now: int) -> str:
    """Of the key that signs, for a platform that cannot fetch the key set."""
    key = next(iter(stored.signing_keys(connection, now)), None) or rotate(connection, new_private_key(), now)
    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    return _loaded(key.private_key).public_key().public_bytes(*form).decode()


def _public_jwk(key: SigningKeyRow) -> dict[str, str]:
    numbers = RSAAlgorithm.to_jwk(_loaded(key.private_key).public_key(), as_dict=True)
    return {"kty": "RSA", "alg": "RS256", "use": "sig", "kid": key.id, "n": numbers["n"], "e": numbers["e"]}


async def key_set(runtime: Runtime) -> dict[str, Any]:
    return {"keys": [_public_jwk(key) for key in await _keys(runtime)]}


async def sign(runtime: Runtime, claims: dict[str, Any]) -> str:
    key, now = (await _keys(runtime))[0], runtime.clock.now() // 1000
    stamps = {"iat": now - _BACKDATING_SECONDS, "exp": now + _LIFE_SECONDS, "jti": secrets.token_hex(16)}
    return jwt.encode({**claims, **stamps}, _loaded(key.private_key), "RS256", {"kid": key.id})
