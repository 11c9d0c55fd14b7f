"""Reading a turn, and making a move. These run for every move, so they do without FastAPI's dependencies."""

from contextlib import suppress
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, ValidationError

from app.contract.turns import StreamTicket, Submission, Turn
from app.engine.commands import Submit
from app.engine.errors import Conflict, Forbidden, InvalidRequest, NotFound, Refusal, Unauthenticated
from app.engine.text import NEW
from app.server.access import routes as auth
from app.server.access import tokens
from app.server.access.retries import retry_of
from app.server.access.routes import Member, Token, bearer_token
from app.server.kit.http.bodies import (
    json_read,
    json_router,
    read_json,
    runtime_of,
    turn_after_change,
    turn_reply,
    validated,
)
from app.server.kit.http.no_body import NO_BODY
from app.server.kit.http.problems import InvalidFields
from app.server.matches.agents import count_if_invalid
from app.server.sessions.listening.waiting import TurnStream, long_poll

MAX_WAIT_SECONDS = 30
_NEEDS_TOKEN: dict[str, Any] = {"security": [{"token": []}]}
_SUBMISSION = {
    "required": True,
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Submission"}}},
}
_TICKET = {"name": "ticket", "in": "query", "description": "In place of a token.", "schema": {"type": "string"}}
_EVENTS = {"text/event-stream": {"schema": {"type": "string"}}}

router = json_router("Play")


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
        await _count_in_match(request, refusal)
        raise


async def _submit(request: Request) -> Response:
    runtime = runtime_of(request)
    body = await read_json(request)
    arrival = runtime.clock.now()
    caller = await auth.identify(runtime, request.path_params["session_id"], bearer_token(request), fresh=False)
    submission = validated(Submission, body)
    try:
        action = caller.session.table.rules.game.action_adapter.validate_python(submission.action, context=NEW)
    except ValidationError as error:
        tags = [str(submission.action.get("type"))] if isinstance(submission.action, dict) else []
        raise InvalidFields.of(error, "action", tags) from None
    command = Submit(caller.viewer, submission.step, action)
    done = await runtime.writer.submit(
        caller.session,
        lambda edit: edit.apply(command),
        at=arrival,
        token_hash=caller.token_hash,
        claim=retry_of(request, caller),
    )
    return await turn_after_change(runtime, done.session, caller.viewer)


async def _count_in_match(request: Request, refusal: Refusal) -> None:
    """A match counts its agents' invalid moves, even those whose bodies could not be read."""
    runtime, session_id = runtime_of(request), request.path_params["session_id"]
    with suppress(Unauthenticated, NotFound, InvalidRequest):
        caller = await auth.identify(runtime, session_id, bearer_token(request), fresh=False)
        if caller.session.match_id is not None:
            body = json_read(request)
            step = body.get("step") if isinstance(body, dict) else None
            await count_if_invalid(runtime, session_id, caller.viewer, step, refusal, retry_of(request, caller))


class _Waiting(BaseModel):
    after: str | None = Field(None, max_length=200, description="The cursor of the turn that you have.")
    wait: float = Field(0, ge=0, le=MAX_WAIT_SECONDS, description="With `after`: seconds to wait.")


_WAITING = [
    {"name": name, "in": "query", "required": False, "schema": schema, "description": schema["description"]}
    for name, schema in _Waiting.model_json_schema()["properties"].items()
]


@router.get("/sessions/{session_id}/turn", response_model=Turn, openapi_extra={**_NEEDS_TOKEN, "parameters": _WAITING})
async def get_turn(request: Request) -> Response:
    """The caller's turn. With `after` and `wait`, it comes as soon as its cursor differs, or when the time is up."""
    runtime, query = runtime_of(request), validated(_Waiting, dict(request.query_params))
    caller = await auth.identify(runtime, request.path_params["session_id"], bearer_token(request))
    session = await runtime.up_to_date(caller.session)
    if query.after is not None and query.wait:
        session = await long_poll(runtime, caller, query.after, query.wait)
    return await turn_reply(runtime, session, caller.viewer)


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
    runtime, session_id = runtime_of(request), request.path_params["session_id"]
    if (ticket := request.query_params.get("ticket")) is None:
        caller = await auth.identify(runtime, session_id, bearer_token(request))
    else:
        caller = await auth.seated(runtime, session_id, tokens.hash_ticket(ticket))
    return TurnStream(runtime, caller._replace(session=await runtime.up_to_date(caller.session)))


@router.post("/sessions/{session_id}/stream-tickets", status_code=201, dependencies=NO_BODY)
async def create_stream_ticket(caller: Member, token: Token) -> StreamTicket:
    """A ticket for `EventSource`. It only reads the stream, survives reconnects and dies with its token."""
    if caller.key:
        raise Forbidden("A ticket stands for a seat's token. Send the host's token, or stream with the key itself.")
    ticket = tokens.ticket_for(auth.required(token))
    return StreamTicket(ticket=ticket, url=f"/v1/sessions/{caller.session.id}/turn/stream?ticket={ticket}")


DIRECT = [
    route
    for route in router.routes
    if isinstance(route, APIRoute) and route.endpoint in (submit, get_turn, stream_turns)
]
