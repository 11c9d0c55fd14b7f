"""What the features' routes ask of a request: its token, its API key and its idempotency key."""

from collections import Counter
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from app.engine.errors import InvalidRequest, RateLimited, Unauthenticated
from app.server.access.idempotency import IdempotencyClaim
from app.server.access.rates import TOKEN_READ
from app.server.access.service import AccessService
from app.server.kit.http.bodies import canonical_body
from app.server.kit.http.headers import header
from app.server.kit.http.services import get_service, provided
from app.settings import Settings

IDEMPOTENCY_HEADER = "Idempotency-Key"
MAX_KEY_LENGTH = 255
_SECRET_KEY_LENGTH = 32  # a UUID without its dashes


class _Bearer(HTTPBearer):
    async def __call__(self, request: Request) -> str | None:  # type: ignore[override]
        return bearer_token(request)


def bearer_token(request: Request) -> str | None:
    if (given := header(request.scope, b"authorization")) is None:
        return None
    scheme, _, token = given.partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("Send the token as `Authorization: Bearer TOKEN`.", reason="authorization_malformed")
    request.scope[TOKEN_READ] = token = token.strip()
    return token


_TOKENS = "An API key, or the token of a session's or lesson's host, a player, spectator, pack, match or match's agent."
Token = Annotated[str | None, Depends(_Bearer(scheme_name="token", description=_TOKENS))]
Access = Annotated[AccessService, provided(AccessService)]


async def _key(access: Access, token: Token) -> str:
    return await access.require_key(token)


async def _creator(access: Access, token: Token) -> str | None:
    return await access.creator(token)


Key = Annotated[str, Depends(_key)]
"""The id of the caller's API key."""
Creator = Annotated[str | None, Depends(_creator)]
"""The id of the key that will own what the caller makes, if there is one."""


def idempotency_claim(
    request: Request, caller: str | None, *, scope: str = "", holds_tokens: bool = False, body: bytes | None = None
) -> IdempotencyClaim | None:
    """Give a POST's or a PUT's claim to its `Idempotency-Key`, once its body has been read.

    `caller` is an API key's id, a token's hash within the session `scope`, or None for anyone.
    `body` stands in for one that differs each time that the same thing is sent.
    """
    key = header(request.scope, b"idempotency-key")
    if key is None or request.method not in ("POST", "PUT"):
        return None
    if not 0 < len(key) <= MAX_KEY_LENGTH:
        raise InvalidRequest(
            "must be 1 to {max_length} characters",
            field=IDEMPOTENCY_HEADER,
            reason="idempotency_key_length",
            max_length=MAX_KEY_LENGTH,
        )
    if holds_tokens and len(key) < _SECRET_KEY_LENGTH:
        raise InvalidRequest(
            "must be as long as a UUID here, since it gives the reply's tokens again",
            field=IDEMPOTENCY_HEADER,
            reason="idempotency_key_guessable",
        )
    body = canonical_body(request) if body is None else body
    sent = b" ".join((request.scope["path"].encode(), request.scope["query_string"], body))
    return IdempotencyClaim.of(scope, str(caller), key, sent)


class OpenRequests:
    """A dependency that limits a token's requests under way, for routes that wait outside any session."""

    def __init__(self, beyond_streams: int) -> None:
        self._beyond_streams = beyond_streams
        self._open: Counter[str] = Counter()

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        settings = get_service(request, Settings)
        if request.method != "GET" or settings.rate_limits == "off" or (token := bearer_token(request)) is None:
            yield
            return
        if self._open[token] >= (most := settings.max_streams_per_token + self._beyond_streams):
            raise RateLimited(
                "This token has {limit} requests open. Wait for one to end.",
                reason="too_many_open_requests",
                limit=most,
            )
        self._open[token] += 1
        try:
            yield
        finally:
            self._open[token] -= 1
            if not self._open[token]:
                del self._open[token]
