"""The routes of turns and moves. Those that run for every move do without FastAPI's dependencies, for speed."""

from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field

from app.contract.turns import StreamTicket, Submission, Turn
from app.engine.errors import Conflict, InvalidRequest, NotFound, Refusal, Unauthenticated
from app.server.access.routes import Token, bearer_token
from app.server.access.service import hash_ticket
from app.server.kit.clock import Clock
from app.server.kit.http.bodies import json_read, read_json
from app.server.kit.http.routing import NO_BODY, json_router, reply
from app.server.kit.http.services import get_service
from app.server.kit.serving.connections import ON_HANG_UP
from app.server.kit.validation import validated
from app.server.sessions.callers import Caller, Callers
from app.server.sessions.listening.waiting import ListeningService
from app.server.sessions.routes.dependencies import Member, claim_of, turn_after_change
from app.server.sessions.routes.streams import EventStream, stream_ticket
from app.server.sessions.service import SessionService
from app.server.sessions.writing.writer import Writer

MAX_WAIT_SECONDS = 30
_NEEDS_TOKEN: dict[str, Any] = {"security": [{"token": []}]}
_SUBMISSION = {
    "required": True,
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Submission"}}},
}
_TICKET = {"name": "ticket", "in": "query", "description": "In place of a token.", "schema": {"type": "string"}}
_EVENTS = {"text/event-stream": {"schema": {"type": "string"}}}

router = json_router("Play")


def _caller(request: Request, *, fresh: bool = True) -> Awaitable[Caller]:
    return get_service(request, Callers).identify(request.path_params["session_id"], bearer_token(request), fresh=fresh)


@router.post(
    "/sessions/{session_id}/submissions",
    response_model=Turn,
    openapi_extra={**_NEEDS_TOKEN, "requestBody": _SUBMISSION},
)
async def submit(request: Request) -> Response:
    """Make a move, and get the turn that follows. The reply comes only once the move is safely stored."""
    try:
        return await _submit(request)
    except (InvalidRequest, Conflict) as refusal:
        await _report_refusal(request, refusal)
        raise


async def _submit(request: Request) -> Response:
    body = await read_json(request)
    arrival = get_service(request, Clock).now()
    caller = await _caller(request, fresh=False)
    submission = validated(Submission, body)
    committed = await get_service(request, SessionService).move(caller, submission, arrival, claim_of(request, caller))
    return await turn_after_change(request, committed.session, caller.viewer)


async def _report_refusal(request: Request, refusal: Refusal) -> None:
    """Report a refused move, even one whose body could not be read: a match counts its agents'."""
    with suppress(Unauthenticated, NotFound, InvalidRequest):
        caller, body = await _caller(request, fresh=False), json_read(request)
        step = body.get("step") if isinstance(body, dict) else None
        await get_service(request, SessionService).report_refusal(caller, step, refusal, claim_of(request, caller))


class _Waiting(BaseModel):
    text: bool = Field(False, description="Add the turn as plain text.")
    after: str | None = Field(None, max_length=200, description="The cursor of the turn that you have.")
    wait: float = Field(0, ge=0, le=MAX_WAIT_SECONDS, description="With `after`: seconds to wait.")


_WAITING = [
    {"name": name, "in": "query", "required": False, "schema": schema, "description": schema["description"]}
    for name, schema in _Waiting.model_json_schema()["properties"].items()
]


@router.get("/sessions/{session_id}/turn", response_model=Turn, openapi_extra={**_NEEDS_TOKEN, "parameters": _WAITING})
async def get_turn(request: Request) -> Response:
    """The caller's turn. With `after` and `wait`, it comes as soon as its cursor differs, or when the time is up."""
    query, listening = validated(_Waiting, dict(request.query_params)), get_service(request, ListeningService)
    caller = await _caller(request)
    session = await get_service(request, Writer).up_to_date(caller.session)
    if query.after is not None and query.wait:
        with listening.listen(caller) as listener:
            request.scope[ON_HANG_UP] = listener.hang_up  # or an abandoned poll would count against its token
            session = await listening.long_poll(caller, listener, query.after, query.wait)
    return reply(await listening.turn(session, caller.viewer, text=query.text))


@router.get(
    "/sessions/{session_id}/turn/stream",
    response_class=Response,
    responses={200: {"description": "Events whose `data` is a `Turn`.", "content": _EVENTS}},
    openapi_extra={"security": [{"token": []}, {}], "parameters": [_TICKET]},
)
async def stream_turns(request: Request) -> Response:
    """The caller's turn as server-sent events: at once, and then whenever its cursor changes.

    A comment is sent as a heartbeat every ten seconds. The stream ends when the token dies or the server stops.
    """
    if (ticket := request.query_params.get("ticket")) is None:
        caller = await _caller(request)
    else:
        caller = await get_service(request, Callers).seated(request.path_params["session_id"], hash_ticket(ticket))
    session = await get_service(request, Writer).up_to_date(caller.session)
    listening = get_service(request, ListeningService)
    return EventStream(listening, caller._replace(session=session), listening.stream)


@router.post("/sessions/{session_id}/stream-tickets", status_code=201, dependencies=NO_BODY)
async def create_stream_ticket(caller: Member, token: Token) -> StreamTicket:
    """A ticket for `EventSource`. It only reads the stream, survives reconnects and dies with its token."""
    return stream_ticket(caller, token, f"/v1/sessions/{caller.session.id}/turn/stream")


FAST_ROUTES = [
    route
    for route in router.routes
    if isinstance(route, APIRoute) and route.endpoint in (submit, get_turn, stream_turns)
]
