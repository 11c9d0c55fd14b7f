"""Sessions."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial

from fastapi import Request, Response
from sqlalchemy import Connection

from app.contract.sessions import PlayerCreate, Session, SessionCreate, SessionCreated, SessionPage, SessionUpdate
from app.contract.times import milliseconds
from app.engine.commands import Delegate
from app.engine.errors import InvalidRequest, Refusal
from app.engine.machine import require_not_over
from app.engine.seats import HOST, PlayerId
from app.server.access import routes as auth
from app.server.access import tokens
from app.server.access.creation import create_within_quota
from app.server.access.idempotency import CreatedReply, earlier_reply
from app.server.access.retries import retry_of, write
from app.server.access.routes import Creator, Host, Key, Member, Service, Token
from app.server.access.usage import Usage
from app.server.kit.http import paging
from app.server.kit.http.bodies import json_router, reply, to_json, validated
from app.server.kit.http.links import base_url, play_url, seat_with_token
from app.server.runtime import Runtime
from app.server.sessions import hosting, seating
from app.server.sessions.describing import describe_session
from app.server.sessions.edit import SessionEdit
from app.server.sessions.routes import listing

router = json_router("Sessions")


def _closing_time(closes_at: datetime | None, now: int) -> int | None:
    if closes_at is not None and milliseconds(closes_at) <= now:
        raise InvalidRequest("must be in the future; to end a session now, finish it", field="closes_at")
    return None if closes_at is None else milliseconds(closes_at)


async def _seat_roster(
    runtime: Runtime, edit: SessionEdit, players: list[PlayerCreate]
) -> list[tuple[PlayerId, str | None]]:
    seated: list[tuple[PlayerId, str | None]] = []

    def seat(some: Iterable[PlayerCreate]) -> None:
        for player in some:
            try:
                seated.append(seating.seat_player(edit, player, tell_apart=True))
            except InvalidRequest as refusal:
                raise InvalidRequest(refusal.detail, field=f"players.{len(seated)}.{refusal.field}") from None

    seat(runtime.budget.timed(players))
    while len(seated) < len(players):
        async with runtime.budget.slice(edit.session.tenant):
            seat(runtime.budget.timed(players[len(seated) :]))
    return seated


@router.post("/sessions", response_model=SessionCreated, status_code=201)
async def create_session(request: Request, runtime: Service, owner: Creator, body: SessionCreate) -> Response:
    """Open a lobby, and seat any players that you name. Others join by its code."""
    game, claim = hosting.game_named(runtime, body.game), retry_of(request, owner, holds_tokens=True)
    try:
        plan = hosting.Plan(
            game=game,
            language=body.language,
            options=validated(game.options_type, body.options, "options"),
            owner=owner,
            seed=body.seed,
            joining=body.joining or ("open" if body.players is None else "closed"),
            spectating=body.spectating,
            naming=body.naming,
            closes_at=_closing_time(body.closes_at, runtime.clock.now()),
            metadata=body.metadata,
        )
        content = await hosting.gather_content(runtime, plan)
    except Refusal:
        # A retry succeeds although its pack has been deleted since, or its closing time has passed.
        if earlier := await earlier_reply(runtime.database, claim):
            return reply(earlier, 201)
        raise
    base, host_token, made = base_url(request), tokens.new_token(), []
    edit = hosting.new_session(runtime, plan, content, tokens.hash_token(host_token))
    seated = await _seat_roster(runtime, edit, body.players or [])

    def create(connection: Connection) -> CreatedReply:
        hosting.insert(connection, edit, content)
        created = SessionCreated(
            session=describe_session(edit.session, HOST, base),
            host_token=host_token,
            host_url=play_url(base, host_token),
            seats=[seat_with_token(base, edit.session, player, token) for player, token in seated],
        )
        made.append(to_json(created))
        return CreatedReply(made[-1], edit.session.id)

    answer = await create_within_quota(runtime, owner, Usage(open_sessions=1), claim, create)
    if made and made[-1] is answer:  # and not a racing retry's
        hosting.open_session(runtime, edit)
    return reply(answer, 201)


@router.get("/sessions", response_model=SessionPage)
async def list_sessions(
    request: Request, runtime: Service, key: Key, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> Response:
    """The key's own sessions. A page of large sessions is cut short, so follow `next`."""
    describe = partial(describe_session, viewer=HOST, base_url=base_url(request))
    return await listing.page_of_sessions(runtime, key, after, limit, describe)


@router.get("/sessions/{session_id}")
async def get_session(request: Request, caller: Member) -> Session:
    """The session, with what its reader may know of it."""
    return describe_session(caller.session, caller.viewer, base_url(request))


@router.patch("/sessions/{session_id}")
async def update_session(request: Request, host: Host, body: SessionUpdate) -> Session:
    """Open or close joining and watching, say who names people, delegate the referee, or set the closing time."""

    def update(edit: SessionEdit) -> None:
        require_not_over(edit.session.table)
        edit.configure(**body.model_dump(include={"joining", "spectating", "naming"}, exclude_none=True))
        if "closes_at" in body.model_fields_set:
            edit.configure(closes_at=_closing_time(body.closes_at, edit.at), reopened_at=edit.at)
            edit.configure(lost_closing_time=False)
        if "referee" in body.model_fields_set:
            edit.apply(Delegate(body.referee or HOST))

    return describe_session((await write(request, host, update)).session, HOST, base_url(request))


@router.delete("/sessions/{session_id}", status_code=204)
async def delete_session(session_id: str, runtime: Service, token: Token) -> None:
    """Delete the session, with every name, note and result in it."""
    await auth.require_host_of_row(runtime, session_id, token)
    await hosting.delete(runtime, session_id)
