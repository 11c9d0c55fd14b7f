"""The host's controls."""

from fastapi import Request, Response

from app.contract.sessions import Session
from app.contract.turns import SkipRequest, Turn
from app.engine import commands as c
from app.engine.errors import Forbidden
from app.engine.seats import HOST
from app.server.access import revocations
from app.server.access.retries import write
from app.server.access.routes import Caller, Host, Service
from app.server.access.usage import Usage
from app.server.kit.database.transactions import DELETED
from app.server.kit.http.bodies import json_router, reply, runtime_of, turn_after_change
from app.server.kit.http.links import base_url
from app.server.kit.http.no_body import NO_BODY
from app.server.sessions import hosting
from app.server.sessions.describing import describe_session

router = json_router("Host", "/v1/sessions/{session_id}")


async def _command(request: Request, host: Caller, command: c.Command) -> Response:
    done = await write(request, host, lambda edit: edit.apply(command))
    return await turn_after_change(runtime_of(request), done.session, host.viewer)


@router.post("/start", response_model=Turn, dependencies=NO_BODY)
async def start_session(request: Request, host: Host, runtime: Service) -> Response:
    """Deal, and open the first phase."""
    return await turn_after_change(runtime, (await write(request, host, hosting.start)).session, host.viewer)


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
async def create_rematch(request: Request, host: Host, runtime: Service) -> Response:
    """Once over: a new lobby with the same table, options and tokens, and a new seed."""
    if host.session.match_id:
        raise Forbidden("A game of a match has no rematch. Create another match.")
    earlier = host.session.config.rematch
    deleted = (
        earlier if earlier and (await runtime.fast_store.versions([earlier])).get(earlier, DELETED) == DELETED else None
    )
    owner = host.session.owner if earlier == deleted else None  # asking again makes nothing
    if owner and not await runtime.database.read(lambda connection: revocations.is_active(connection, owner)):
        raise Forbidden("The key that made this session has been revoked, so it can have no rematch.")
    async with runtime.quotas.room_for(owner, Usage(open_sessions=1)):
        done = await write(request, host, lambda edit: hosting.rematch(runtime, edit, deleted))
    rematch = await runtime.sessions.current(str(done.session.config.rematch))
    return reply(describe_session(rematch, HOST, base_url(request)), 201)


@router.post("/code", response_model=Session, dependencies=NO_BODY)
async def replace_code(request: Request, host: Host, runtime: Service) -> Response:
    """Replace the join code, as when strangers have it. The old code and its QR code die, and all keep their seats."""
    if host.session.match_id:
        raise Forbidden("A game of a match has no join code.")
    code = await runtime.database.read(hosting.free_code)
    done = await write(request, host, lambda edit: hosting.replace_code(edit, code))
    return reply(describe_session(done.session, HOST, base_url(request)))
