"""The routes of the host's controls."""

from fastapi import Request, Response

from app.contract.sessions import Session
from app.contract.turns import SkipRequest, Turn
from app.engine import commands as c
from app.engine.seats import HOST
from app.server.kit.http.addresses import base_url
from app.server.kit.http.languages import reply_translator
from app.server.kit.http.routing import NO_BODY, json_router, reply
from app.server.kit.http.services import get_service
from app.server.sessions.callers import Caller
from app.server.sessions.describing import describe_session
from app.server.sessions.routes.dependencies import Host, Sessions, claim_of, turn_after_change
from app.server.sessions.service import SessionService

router = json_router("Host", "/v1/sessions/{session_id}")


async def _command(request: Request, host: Caller, command: c.Command) -> Response:
    session = await get_service(request, SessionService).command(host, command, claim_of(request, host))
    return await turn_after_change(request, session, HOST)


@router.post("/start", response_model=Turn, dependencies=NO_BODY)
async def start_session(request: Request, sessions: Sessions, host: Host) -> Response:
    """Deal, and open the first phase."""
    return await turn_after_change(request, await sessions.start(host, claim_of(request, host)), HOST)


@router.post("/pause", response_model=Turn, dependencies=NO_BODY)
async def pause_session(request: Request, host: Host) -> Response:
    """Stop the clocks, and hide whatever is shown against one."""
    return await _command(request, host, c.Pause())


@router.post("/resume", response_model=Turn, dependencies=NO_BODY)
async def resume_session(request: Request, host: Host) -> Response:
    """Start the clocks again, with the time that was left."""
    return await _command(request, host, c.Resume())


@router.post("/finish", response_model=Turn, dependencies=NO_BODY)
async def finish_session(request: Request, host: Host) -> Response:
    """End now, with the scores so far as final."""
    return await _command(request, host, c.Finish("host"))


@router.post("/abort", response_model=Turn, dependencies=NO_BODY)
async def abort_session(request: Request, host: Host) -> Response:
    """End now, as a game that was not played out. Its scores are kept."""
    return await _command(request, host, c.Abort("host"))


@router.post("/skip", response_model=Turn)
async def skip_step(request: Request, host: Host, body: SkipRequest) -> Response:
    """Do now what the timer would do: make the default move of one player, or of all whose moves are open."""
    return await _command(request, host, c.Skip(body.step, body.player_id))


@router.post("/rematch", response_model=Session, status_code=201, dependencies=NO_BODY)
async def create_rematch(request: Request, sessions: Sessions, host: Host) -> Response:
    """Once over: a new lobby with the same table, options and tokens, and a new seed."""
    rematch = await sessions.rematch(host, claim_of(request, host))
    return reply(describe_session(rematch, HOST, base_url(request), reply_translator(request)), 201)


@router.post("/code", response_model=Session, dependencies=NO_BODY)
async def replace_code(request: Request, sessions: Sessions, host: Host) -> Response:
    """Replace the join code, as when strangers have it. The old code and its QR code die, and all keep their seats."""
    session = await sessions.replace_code(host, claim_of(request, host))
    return reply(describe_session(session, HOST, base_url(request), reply_translator(request)))
