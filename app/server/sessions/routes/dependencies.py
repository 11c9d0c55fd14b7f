"""What routes about a session share, in any feature. Who may call one is its parameter's type: `Member` or `Host`."""

import logging
from typing import Annotated, Literal

from fastapi import Depends, Query, Request, Response
from starlette.types import Scope

from app.contract.sessions import ExternalId
from app.contract.times import GivenTime, milliseconds
from app.engine.errors import ReplyFailed, Unavailable
from app.engine.seats import PlayerId
from app.engine.shapes import Status
from app.engine.text import Id
from app.server.access.routes import Token, idempotency_claim
from app.server.access.service import IdempotencyClaim
from app.server.kit.http import paging
from app.server.kit.http.routing import reply
from app.server.kit.http.services import get_service, provided
from app.server.sessions.callers import Caller, Callers, only_the_host
from app.server.sessions.listening.waiting import ListeningService
from app.server.sessions.service import ListFilter, SessionService
from app.server.sessions.state import SessionState
from app.server.sessions.storage.records import SessionRecords
from app.server.sessions.writing.writer import Writer

log = logging.getLogger("parlour.api")
Sessions = Annotated[SessionService, provided(SessionService)]
Records = Annotated[SessionRecords, provided(SessionRecords)]


async def _member(request: Request, session_id: str, token: Token) -> Caller:
    caller = await get_service(request, Callers).identify(session_id, token)
    return caller._replace(session=await get_service(request, Writer).up_to_date(caller.session))


Member = Annotated[Caller, Depends(_member)]


async def _host(caller: Member) -> Caller:
    if not caller.is_host:
        raise only_the_host()
    return caller


Host = Annotated[Caller, Depends(_host)]


def claim_of(request: Request, caller: Caller, *, holds_tokens: bool = False) -> IdempotencyClaim | None:
    """Give the claim of someone in a session to the request's `Idempotency-Key`."""
    scope = "" if caller.key else caller.session.id
    return idempotency_claim(request, caller.key or caller.token_hash, scope=scope, holds_tokens=holds_tokens)


async def turn_after_change(request: Request, session: SessionState, viewer: PlayerId) -> Response:
    """Reply to a change that is stored. If the game cannot draw the turn, the caller must still hear that."""
    try:
        return reply(await get_service(request, ListeningService).turn(session, viewer))
    except Unavailable:
        raise
    except Exception as error:
        log.exception("a view failed in session %s", session.id)
        raise ReplyFailed(
            "Your change was stored, but the server failed to draw your turn. Read it again.", reason="reply_failed"
        ) from error


async def prove(scope: Scope, token: bytes, session_id: str) -> bytes | None:
    """Give a request's token or stream ticket if it is valid, so that the rate limiter can let it past a flood."""
    request = Request(scope)
    ticket = request.query_params.get("ticket")
    if not (ticket or token) or "\0" in session_id:
        return None
    if await get_service(request, Callers).is_valid(
        session_id, ticket or token.decode("latin-1"), is_ticket=bool(ticket)
    ):
        return ticket.encode() if ticket else token
    return None


async def _list_filter(
    after: paging.After = "",
    order: Annotated[
        Literal["oldest", "newest"], Query(description="Which come first, by the time of creation.")
    ] = "oldest",
    external_id: Annotated[
        ExternalId | None, Query(description="Only those that seat a player with this `external_id`.")
    ] = None,
    game: Annotated[Id | None, Query(description="Only those of this game.")] = None,
    status: Annotated[Status | None, Query(description="Only those that have this status now.")] = None,
    changed_since: Annotated[GivenTime | None, Query(description="Only those that changed then or later.")] = None,
) -> ListFilter:
    since = None if changed_since is None else milliseconds(changed_since)
    return ListFilter(after, order == "newest", external_id, game, status, since)


Listing = Annotated[ListFilter, Depends(_list_filter)]
