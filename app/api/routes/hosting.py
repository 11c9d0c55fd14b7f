"""The host's controls."""

from fastapi import Request, Response

from app.api.auth import Caller, Host, Service
from app.api.bodies import json_router, reply, runtime_of, turn_reply
from app.api.no_body import NO_BODY
from app.api.retries import write
from app.contract.sessions import Session
from app.contract.turns import SkipRequest, Turn
from app.engine import commands as c
from app.engine.errors import Forbidden
from app.engine.seats import HOST
from app.runtime import hosting
from app.runtime.describing import describe_session

router = json_router("Host", "/v1/sessions/{session_id}")


async def _command(request: Request, host: Caller, command: c.Command) -> Response:
    done = await write(request, host, lambda draft: draft.apply(command))
    return turn_reply(runtime_of(request), done.live, host.viewer)


@router.post("/start", response_model=Turn, dependencies=NO_BODY)
async def start_session(request: Request, host: Host, runtime: Service) -> Response:
    """Deal, and open the first phase."""
    return turn_reply(runtime, (await write(request, host, hosting.start)).live, host.viewer)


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
    if host.live.match_id:
        raise Forbidden("A game of a match has no rematch. Create another match.")
    earlier = host.live.config.rematch
    deleted = earlier if earlier and earlier not in await runtime.lane.versions([earlier]) else None
    done = await write(request, host, lambda draft: hosting.rematch(runtime, draft, deleted))
    return reply(describe_session(await runtime.sessions.current(str(done.live.config.rematch)), HOST), 201)
