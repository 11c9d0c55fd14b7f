"""The public keys of platforms: a pasted one, or a key set that is fetched and kept for a while."""

import json
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
from jwt import PyJWTError
from jwt.algorithms import RSAAlgorithm

from app.server.kit.clock import HOUR_MS
from app.server.kit.outgoing import CallFailed, Outgoing
from app.server.kit.single_flight import SingleFlight

_FRESH_MS = HOUR_MS
_MIN_BITS = 2048


class PublicKey(NamedTuple):
    kid: str | None
    key: RSAPublicKey


def _from_jwks(document: Any) -> list[PublicKey]:
    """Read the RSA signing keys of a JWK or a key set, and pass over any others."""
    listed = document.get("keys", [document]) if isinstance(document, dict) else None
    found = []
    for jwk in listed if isinstance(listed, list) else ():
        if isinstance(jwk, dict) and jwk.get("use", "sig") == "sig":
            with suppress(PyJWTError, ValueError, TypeError):
                if isinstance(key := RSAAlgorithm.from_jwk(jwk), RSAPublicKey) and key.key_size >= _MIN_BITS:
                    found.append(PublicKey(jwk.get("kid"), key))
    return found


def read_pasted(text: str) -> list[PublicKey]:
    """Read a PEM public key or certificate, a JWK or a key set. Raises ValueError for anything else."""
    found: list[PublicKey] = []
    with suppress(ValueError, UnsupportedAlgorithm):
        if text.lstrip().startswith("{"):
            found = _from_jwks(json.loads(text))
        else:
            pem, is_certificate = text.encode(), "BEGIN CERTIFICATE" in text
            key = (
                x509.load_pem_x509_certificate(pem).public_key()
                if is_certificate
                else serialization.load_pem_public_key(pem)
            )
            found = [PublicKey(None, key)] if isinstance(key, RSAPublicKey) and key.key_size >= _MIN_BITS else []
    if not found:
        raise ValueError(f"must be an RSA public key of {_MIN_BITS} bits or more, as PEM or JWK")
    return found


class _Fetched(NamedTuple):
    keys: list[PublicKey]
    at: int

    def named(self, kid: str | None) -> list[PublicKey]:
        return [each for each in self.keys if kid is None or each.kid in (kid, None)]


class KeySets:
    def __init__(self, outgoing: Outgoing) -> None:
        self._outgoing = outgoing
        self._known: dict[str, _Fetched] = {}
        self._fetches: SingleFlight[_Fetched] = SingleFlight()

    async def named(self, url: str, kid: str | None, now: int) -> list[PublicKey]:
        """Give the keys with this `kid`. An unknown one fetches the set again, once for all who ask together."""
        known = self._known.get(url)
        kept = known.named(kid) if known else []
        if known and kept and now - known.at < _FRESH_MS:
            return kept
        try:
            return (await self._fetches.run(url, partial(self._fetch, url, now))).named(kid)
        except CallFailed:
            if kept:
                return kept
            raise

    async def _fetch(self, url: str, now: int) -> _Fetched:
        reply = await self._outgoing.request("GET", url, headers={"Accept": "application/json"})
        if reply.status_code != 200:
            raise CallFailed(f"The key set's address answered {reply.status_code}.")
        try:
            keys = _from_jwks(reply.json())
        except (ValueError, RecursionError):
            keys = []
        if not keys:
            raise CallFailed(f"The key set's address gave no RSA signing key of {_MIN_BITS} bits or more.")
        self._known[url] = fetched = _Fetched(keys, now)
        return fetched
