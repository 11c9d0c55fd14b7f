"""The routes of the session itself: creating, listing, reading, changing and deleting it."""

from functools import partial

from fastapi import Request, Response

from app.contract.sessions import Session, SessionCheck, SessionCreate, SessionCreated, SessionPage, SessionUpdate
from app.engine.seats import HOST
from app.server.access.routes import Creator, Key, Token, idempotency_claim
from app.server.kit.http import paging
from app.server.kit.http.addresses import base_url
from app.server.kit.http.languages import reply_translator
from app.server.kit.http.routing import json_router, reply
from app.server.kit.http.services import get_service
from app.server.sessions.callers import Callers
from app.server.sessions.creating import SessionFactory
from app.server.sessions.describing import describe_session
from app.server.sessions.presence import Presence
from app.server.sessions.routes.dependencies import Host, Listing, Member, Records, Sessions
from app.server.sessions.storage.deleting import SessionDeleter

router = json_router("Sessions")


@router.post("/sessions", response_model=SessionCreated, status_code=201)
async def create_session(request: Request, owner: Creator, body: SessionCreate) -> Response:
    """Open a lobby, and seat any players that you name. Others join by its code."""
    claim = idempotency_claim(request, owner, holds_tokens=True)
    factory = get_service(request, SessionFactory)
    return reply(await factory.create(body, owner, claim, base_url(request), reply_translator(request)), 201)


@router.post("/session-checks")
async def check_session(request: Request, owner: Creator, body: SessionCreate) -> SessionCheck:
    """Say how many players a session could start with, and what it would warn of. Nothing is stored.

    It is refused as its creation would be, and also where its packs are too small for it to start.
    """
    return await get_service(request, SessionFactory).check(body, owner, reply_translator(request))


@router.get("/sessions", response_model=SessionPage)
async def list_sessions(
    request: Request, records: Records, key: Key, wanted: Listing, limit: paging.Limit = paging.DEFAULT_LIMIT
) -> Response:
    """The key's own sessions. A page of large sessions is cut short, so follow `next`."""
    describe = partial(describe_session, viewer=HOST, base_url=base_url(request), translator=reply_translator(request))
    return reply(await records.page_of_sessions(key, wanted, limit, describe))


@router.get("/sessions/{session_id}")
async def get_session(request: Request, caller: Member) -> Session:
    """The session, with what its reader may know of it."""
    seen = await get_service(request, Presence).last_seen(caller.session) if caller.is_host else None
    return describe_session(caller.session, caller.viewer, base_url(request), reply_translator(request), seen)


@router.patch("/sessions/{session_id}")
async def update_session(request: Request, sessions: Sessions, host: Host, body: SessionUpdate) -> Session:
    """Open or close joining and watching, say who names people, delegate the referee, or set the closing time.

    In the lobby it also changes the options and packs. Everyone keeps their seat.
    """
    return describe_session(await sessions.update(host, body), HOST, base_url(request), reply_translator(request))


@router.delete("/sessions/{session_id}", status_code=204)
async def delete_session(request: Request, session_id: str, token: Token) -> None:
    """Delete the session, with every name, note and result in it."""
    await get_service(request, Callers).require_may_delete(session_id, token)
    await get_service(request, SessionDeleter).delete(session_id)
