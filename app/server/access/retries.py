"""The `Idempotency-Key` of a request, and running a session's work under it."""

from collections.abc import Awaitable

from fastapi import Request

from app.engine.errors import InvalidRequest
from app.server.access.idempotency import IdempotencyClaim
from app.server.access.routes import Caller
from app.server.kit.http.bodies import canonical_body, runtime_of
from app.server.sessions.writing.jobs import Committed, Work

HEADER = "Idempotency-Key"
MAX_KEY_LENGTH = 255
SECRET_KEY_LENGTH = 32  # a UUID without its dashes


def retry_of(
    request: Request, caller: Caller | str | None, *, holds_tokens: bool = False, body: bytes | None = None
) -> IdempotencyClaim | None:
    """`caller` is someone in a session, an API key's id, or None for anyone. Call it once the body is read.

    `body` stands in for one that differs each time that the same thing is sent.
    """
    key = request.headers.get("idempotency-key")
    if key is None or request.method != "POST":
        return None
    if not 0 < len(key) <= MAX_KEY_LENGTH:
        raise InvalidRequest(f"must be 1 to {MAX_KEY_LENGTH} characters", field=HEADER)
    if holds_tokens and len(key) < SECRET_KEY_LENGTH:
        raise InvalidRequest("must be as long as a UUID here, since it gives the reply's tokens again", field=HEADER)
    scope, who = "", caller
    if isinstance(caller, Caller):
        scope, who = ("", caller.key) if caller.key else (caller.session.id, caller.token_hash)
    body = canonical_body(request) if body is None else body
    sent = b" ".join((request.scope["path"].encode(), request.scope["query_string"], body))
    return IdempotencyClaim.of(scope, str(who), key, sent)


def write(request: Request, caller: Caller, work: Work, *, holds_tokens: bool = False) -> Awaitable[Committed]:
    """Queue a caller's work on their session. It is done once it has been committed."""
    claim = retry_of(request, caller, holds_tokens=holds_tokens)
    return runtime_of(request).writer.submit(caller.session, work, token_hash=caller.token_hash, claim=claim)
