"""Who is calling. Permissions are typed dependencies: `Member`, `Host`, `Creator` and `Key`."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Request
from fastapi.security import HTTPBearer
from sqlalchemy import Connection
from starlette.types import Scope

from app.engine.errors import Forbidden, Unauthenticated
from app.engine.seats import HOST, PlayerId
from app.server.access import queries as keys
from app.server.access import tokens
from app.server.access.rates import TOKEN_READ
from app.server.kit.http.bodies import runtime_of
from app.server.matches import queries as matches
from app.server.packs import queries as contents
from app.server.runtime import Runtime
from app.server.sessions.queries import sessions as stored
from app.server.sessions.state import SessionState
from app.server.sessions.storage.cache import no_such_session
from app.server.sessions.writing.jobs import dead_token


class _Bearer(HTTPBearer):
    async def __call__(self, request: Request) -> str | None:  # type: ignore[override]
        return bearer_token(request)


def bearer_token(request: Request) -> str | None:
    if (header := request.headers.get("authorization")) is None:
        return None
    scheme, _, token = header.partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("Send the token as `Authorization: Bearer TOKEN`.")
    request.scope[TOKEN_READ] = token = token.strip()
    return token


def required(token: str | None) -> str:
    if token is None:
        raise Unauthenticated("This needs a token. Send `Authorization: Bearer TOKEN`.")
    return token


async def _runtime(request: Request) -> Runtime:
    return runtime_of(request)


Service = Annotated[Runtime, Depends(_runtime)]
_TOKENS = "An API key, or the token of a host, player, spectator, pack, match or match's agent."
Token = Annotated[str | None, Depends(_Bearer(scheme_name="token", description=_TOKENS))]


class Caller(NamedTuple):
    """Someone in a session. A key that owns it is its host, and has no `token_hash` there."""

    session: SessionState
    viewer: PlayerId
    token_hash: str | None
    key: str | None = None

    @property
    def is_host(self) -> bool:
        return self.viewer == HOST


def dead_key() -> Unauthenticated:
    return Unauthenticated("This API key is not valid, or has been revoked.")


async def key_id(runtime: Runtime, token: str) -> str | None:
    """The key that a token is, if it is meant as one. It is looked up each time, so revoking takes no time."""
    if not token.startswith(tokens.KEY_PREFIX):
        return None
    if found := await runtime.database.read(lambda c: keys.live_key_id(c, tokens.hash_token(token))):
        return found
    raise dead_key()


def _is_alive(connection: Connection, token_hash: str) -> bool:
    return (
        stored.newest_seat(connection, token_hash) is not None
        or contents.is_pack_token(connection, token_hash)
        or matches.is_running_token(connection, token_hash)
    )


async def require_alive(runtime: Runtime, token_hash: str) -> None:
    """For a token that is no good here: one that is no good anywhere is unauthenticated."""
    if not await runtime.database.read(lambda connection: _is_alive(connection, token_hash)):
        raise dead_token()


async def prove(scope: Scope, token: bytes, session_id: str) -> bytes | None:
    """A request's token or stream ticket, if it is valid: in the session, where its path names one."""
    request = Request(scope)
    if ticket := request.query_params.get("ticket"):
        token, token_hash = ticket.encode(), tokens.hash_ticket(ticket)
    elif token:
        token_hash = tokens.hash_token(token.decode("latin-1"))
    else:
        return None

    def is_valid(connection: Connection) -> bool:
        key = keys.live_key_id(connection, token_hash) if token.startswith(tokens.KEY_PREFIX.encode()) else None
        if not session_id:
            return key is not None or _is_alive(connection, token_hash)
        if key is None:
            return stored.newest_seat(connection, token_hash, session_id) is not None
        return (row := stored.read(connection, session_id)) is not None and row.owner == key

    return token if "\0" not in session_id and await runtime_of(request).database.read(is_valid) else None


async def seated(runtime: Runtime, session_id: str, token_hash: str, *, fresh: bool = True) -> Caller:
    """Without `fresh` a cached session will do, for a write: the writer checks the version and the token."""
    session = None if fresh else runtime.sessions.cached(session_id)
    if session is None or token_hash not in session.people.by_token:
        session = await runtime.sessions.current(session_id)
    if (viewer := session.people.by_token.get(token_hash)) is None:
        await require_alive(runtime, token_hash)
        raise no_such_session()
    return Caller(session, viewer, token_hash)


async def identify(runtime: Runtime, session_id: str, token: str | None, *, fresh: bool = True) -> Caller:
    token = required(token)
    if (key := await key_id(runtime, token)) is None:
        return await seated(runtime, session_id, tokens.hash_token(token), fresh=fresh)
    session = await runtime.sessions.current(session_id)
    if session.owner != key:
        raise no_such_session()
    return Caller(session, HOST, None, key)


async def holder(runtime: Runtime, token: str | None) -> Caller:
    """Whose token this is, in the newest session that it is good for."""
    token = required(token)
    token_hash = tokens.hash_token(token)
    seat = await runtime.database.read(lambda connection: stored.newest_seat(connection, token_hash))
    if seat is None:
        if await key_id(runtime, token) is None:
            await require_alive(runtime, token_hash)
        raise Forbidden("This needs a session's token, and that is another kind of token.")
    return await seated(runtime, seat.session_id, token_hash)


async def _member(session_id: str, runtime: Service, token: Token) -> Caller:
    caller = await identify(runtime, session_id, token)
    return caller._replace(session=await runtime.up_to_date(caller.session))


Member = Annotated[Caller, Depends(_member)]


def only_the_host() -> Forbidden:
    return Forbidden("Only the host may do this. Send the host's token.")


async def _host(caller: Member) -> Caller:
    if not caller.is_host:
        raise only_the_host()
    return caller


Host = Annotated[Caller, Depends(_host)]


async def require_host_of_row(runtime: Runtime, session_id: str, token: str | None) -> None:
    """As `Host`, but from the rows alone, so that it works for a session whose state cannot be read."""
    token = required(token)
    key, token_hash = await key_id(runtime, token), tokens.hash_token(token)

    def viewer_of(connection: Connection) -> PlayerId | None:
        if (row := stored.read(connection, session_id)) is None or (key is not None and row.owner != key):
            raise no_such_session()
        if key is not None:
            return HOST
        seat = stored.newest_seat(connection, token_hash, session_id)
        return seat.id if seat else None

    if (viewer := await runtime.database.read(viewer_of)) is None:
        await require_alive(runtime, token_hash)
        raise no_such_session()
    if viewer != HOST:
        raise only_the_host()


async def _key(runtime: Service, token: Token) -> str:
    if token is None:
        raise Unauthenticated("This needs an API key. Make one with `parlour keys create NAME`.")
    if (key := await key_id(runtime, token)) is None:
        await require_alive(runtime, tokens.hash_token(token))
        raise Forbidden("This needs an API key, and that is another kind of token.")
    return key


Key = Annotated[str, Depends(_key)]


async def creator(runtime: Service, token: Token) -> str | None:
    """The key that will own what is made. In open access there may be none."""
    if runtime.settings.needs_key:
        return await _key(runtime, token)
    if token is None:
        return None
    if (key := await key_id(runtime, token)) is None:
        await require_alive(runtime, tokens.hash_token(token))  # a mistyped key must not make things nobody owns
    return key


Creator = Annotated[str | None, Depends(creator)]
