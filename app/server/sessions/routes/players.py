"""Joining, and the seats of a session."""

from hmac import compare_digest

import msgspec
from fastapi import Request, Response

from app.content.wording import wording
from app.contract.sessions import JoinRequest, Me, Player, PlayerCreate, PlayerUpdate, Seat
from app.engine import commands as c
from app.engine.errors import Forbidden, InvalidRequest, NotFound, RateLimited
from app.engine.machine import present_seat
from app.engine.seats import HOST, PlayerId
from app.server.access import routes as auth
from app.server.access import tokens
from app.server.access.idempotency import earlier_reply
from app.server.access.rates import OVER_LIMIT
from app.server.access.retries import retry_of, write
from app.server.access.routes import Caller, Host, Member, Service, Token
from app.server.kit.http.bodies import json_router, reply, to_json, validated
from app.server.kit.http.links import base_url, seat_with_token
from app.server.kit.http.no_body import NO_BODY
from app.server.runtime import Runtime
from app.server.sessions import seating
from app.server.sessions.describing import describe_player
from app.server.sessions.edit import SessionEdit
from app.server.sessions.queries import sessions as stored
from app.server.sessions.state import Person

router = json_router("Players")


def _require_self_or_host(caller: Caller, player_id: PlayerId) -> None:
    if not caller.is_host and caller.viewer != player_id:
        raise Forbidden("Only the host may do this to another's seat.")


@router.post("/join", response_model=Seat, status_code=201)
async def join_session(request: Request, runtime: Service, body: JoinRequest) -> Response:
    """Take a seat by the session's code. Closing joining keeps out players, and closing spectating the rest."""
    claim, code = retry_of(request, None, holds_tokens=True), tokens.read_code(body.code)
    over_limit: RateLimited | None = request.scope.get(OVER_LIMIT)
    if over_limit and not await _is_invite(runtime, code, body.invite):
        if earlier := await earlier_reply(runtime.database, claim):
            return reply(earlier, 201)
        raise over_limit  # for a right code too, or the refusals would tell which codes are wrong
    session_id = await runtime.database.read(lambda connection: stored.id_by_code(connection, code))
    if session_id is None:
        if earlier := await earlier_reply(runtime.database, claim):  # the game has ended since, or has a new code
            return reply(earlier, 201)
        raise _no_such_code()
    base, token, session = base_url(request), tokens.new_token(), await runtime.sessions.current(session_id)
    person, stand_in = (
        Person(body.name, token_hash=tokens.hash_token(token)),
        wording(session.config.language)["unnamed"],
    )

    def join(edit: SessionEdit) -> bytes:
        if edit.session.code not in (code, None):
            raise _no_such_code()
        player = seating.seat_by_code(edit, person, body.role, stand_in[body.role])
        return to_json(seat_with_token(base, edit.session, player, token))

    return reply((await runtime.writer.submit(session, join, claim=claim)).reply, 201)


def _no_such_code() -> NotFound:
    return NotFound("No open session has this code. Check it with the host.", field="code")


async def _is_invite(runtime: Runtime, code: str, invite: str | None) -> bool:
    """It reads the session's row alone, so that the time taken says little about whether the code exists."""
    if not invite or not (config := await runtime.database.read(lambda c: stored.config_by_code(c, code))):
        return False
    return compare_digest(tokens.invite_for(code, msgspec.json.decode(config)["salt"]).encode(), invite.encode())


@router.get("/me")
async def get_me(runtime: Service, token: Token) -> Me:
    """Whose token this is, so that the token alone restores play on any device."""
    caller = await auth.holder(runtime, token)
    role = caller.session.table.roster.seats[caller.viewer].role
    return Me(session_id=caller.session.id, player_id=None if caller.is_host else caller.viewer, role=role)


@router.post("/sessions/{session_id}/players", response_model=Seat, status_code=201)
async def add_player(request: Request, host: Host, body: PlayerCreate) -> Response:
    """Seat a player or a house bot. A namesake with an `external_id` of their own is told apart by a number."""
    base = base_url(request)

    def add(edit: SessionEdit) -> bytes:
        player, token = seating.seat_player(edit, body, tell_apart=body.external_id is not None)
        return to_json(seat_with_token(base, edit.session, player, token))

    return reply((await write(request, host, add, holds_tokens=True)).reply, 201)


@router.patch("/sessions/{session_id}/players/{player_id}")
async def update_player(
    request: Request, runtime: Service, caller: Member, player_id: str, body: PlayerUpdate
) -> Player:
    """Rename yourself, unless the host has. The host may rename anyone, give more time, and set a seat's settings."""
    _require_self_or_host(caller, player_id)
    if not caller.is_host and any(each is not None for each in (body.time_factor, body.settings, body.name_locked)):
        raise auth.only_the_host()
    session, settings, content = caller.session, None, {}
    if body.settings is not None:
        game, options = session.table.rules.game, session.table.rules.options
        if game.settings_type is None:
            raise InvalidRequest(f"{game.id} has no settings for a seat.", field="settings")
        settings = validated(game.settings_type, body.settings, "settings").model_dump(mode="json", exclude_unset=True)
        new = [ref for ref in game.packs(options, settings) if ref.key not in session.config.content]
        content = await runtime.content_cache.gather(new, session.config.language, session.owner, "settings")

    def update(edit: SessionEdit) -> None:
        seat = present_seat(edit.session.table, player_id)
        if body.name is not None:
            seating.rename(edit, player_id, body.name, by_host=caller.is_host)
        if body.name_locked is not None:
            seating.lock_name(edit, player_id, body.name_locked)
        if body.time_factor is not None:
            edit.apply(c.SetTimeFactor(player_id, body.time_factor))
        if settings is not None:
            edit.add_content(content)
            merged = {**(seat.settings or {}), **settings}
            edit.apply(c.SetSettings(player_id, {name: value for name, value in merged.items() if value is not None}))

    return describe_player((await write(request, caller, update)).session, player_id, caller.viewer)


@router.delete("/sessions/{session_id}/players/{player_id}", status_code=204)
async def remove_player(request: Request, caller: Member, player_id: str) -> None:
    """Leave, or as the host kick someone. Their token dies, their default moves are made, and their row stays."""
    _require_self_or_host(caller, player_id)
    await write(request, caller, lambda edit: seating.remove(edit, player_id))


@router.post(
    "/sessions/{session_id}/players/{player_id}/token", response_model=Seat, status_code=201, dependencies=NO_BODY
)
async def replace_token(request: Request, host: Host, player_id: str) -> Response:
    """Replace a lost token. The old one dies. With `host` as the player's id, it is the host's own."""
    base, token = base_url(request), tokens.new_token()
    if player_id == HOST and not host.key:
        raise Forbidden("Only the key that owns a session may replace its host's token.")

    def replace(edit: SessionEdit) -> bytes:
        if player_id != HOST and present_seat(edit.session.table, player_id).bot:
            raise InvalidRequest("A house bot has no token.", field="player_id")
        seating.replace_token(edit, player_id, tokens.hash_token(token))
        return to_json(seat_with_token(base, edit.session, player_id, token))

    return reply((await write(request, host, replace, holds_tokens=True)).reply, 201)
