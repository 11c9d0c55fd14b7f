"""Joining, and the seats of a session."""

from fastapi import Request, Response

from app.api import auth
from app.api.auth import Caller, Host, Member, Service, Token
from app.api.bodies import json_router, reply, to_json, validated
from app.api.links import base_url, seat_with_token
from app.api.no_body import NO_BODY
from app.api.retries import retry_of, write
from app.contract.sessions import JoinRequest, Me, Player, PlayerCreate, PlayerUpdate, Seat
from app.engine import commands as c
from app.engine.errors import Conflict, Forbidden, InvalidRequest, NotFound
from app.engine.machine import present_seat, require_not_over
from app.engine.seats import HOST, PlayerId
from app.runtime import seating, tokens
from app.runtime.describing import describe_player
from app.runtime.draft import Draft
from app.runtime.live import Person
from app.runtime.receipts import earlier_reply
from app.store import sessions as stored

router = json_router("Players")


def _require_self_or_host(caller: Caller, player_id: PlayerId) -> None:
    if not caller.is_host and caller.viewer != player_id:
        raise Forbidden("Only the host may do this to another's seat.")


@router.post("/join", response_model=Seat, status_code=201)
async def join_session(request: Request, runtime: Service, body: JoinRequest) -> Response:
    """Take a seat by the session's code. Spectators are admitted even when joining is closed."""
    retry, code = retry_of(request, None, holds_tokens=True), tokens.read_code(body.code)
    session_id = await runtime.database.read(lambda connection: stored.id_by_code(connection, code))
    if session_id is None:
        if earlier := await earlier_reply(runtime.database, retry):  # the game has ended since
            return reply(earlier, 201)
        raise NotFound("No open session has this code. Check it with the host.", field="code")
    base, token = base_url(request), tokens.new_token()

    def join(draft: Draft) -> bytes:
        require_not_over(draft.live.table)
        if body.role == "player" and draft.live.config.joining == "closed":
            raise Conflict("joining_closed", "This session admits no more players. Ask the host to seat you.")
        player = seating.seat(draft, Person(body.name, token_hash=tokens.hash_token(token)), role=body.role)
        return to_json(seat_with_token(base, draft.live, player, token))

    live = await runtime.sessions.current(session_id)
    return reply((await runtime.writer.submit(live, join, retry=retry)).reply, 201)


@router.get("/me")
async def get_me(runtime: Service, token: Token) -> Me:
    """Whose token this is, so that the token alone restores play on any device."""
    caller = await auth.holder(runtime, token)
    role = caller.live.table.roster.seats[caller.viewer].role
    return Me(session_id=caller.live.id, player_id=None if caller.is_host else caller.viewer, role=role)


@router.post("/sessions/{session_id}/players", response_model=Seat, status_code=201)
async def add_player(request: Request, host: Host, body: PlayerCreate) -> Response:
    """Seat a player or a house bot. A namesake with an `external_id` of their own is told apart by a number."""
    base = base_url(request)

    def add(draft: Draft) -> bytes:
        player, token = seating.seat_player(draft, body, tell_apart=body.external_id is not None)
        return to_json(seat_with_token(base, draft.live, player, token))

    return reply((await write(request, host, add, holds_tokens=True)).reply, 201)


@router.patch("/sessions/{session_id}/players/{player_id}")
async def update_player(
    request: Request, runtime: Service, caller: Member, player_id: str, body: PlayerUpdate
) -> Player:
    """Rename yourself. The host may rename anyone, give more time, and set the game's settings for a seat."""
    _require_self_or_host(caller, player_id)
    if not caller.is_host and (body.time_factor is not None or body.settings is not None):
        raise auth.only_the_host()
    live, settings, content = caller.live, None, {}
    if body.settings is not None:
        game, options = live.table.rules.game, live.table.rules.options
        if game.settings_type is None:
            raise InvalidRequest(f"{game.id} has no settings for a seat.", field="settings")
        settings = validated(game.settings_type, body.settings, "settings").model_dump(mode="json", exclude_unset=True)
        new = [ref for ref in game.packs(options, settings) if ref.key not in live.config.content]
        content = await runtime.library.gather(new, live.config.language, live.owner, "settings")

    def update(draft: Draft) -> None:
        seat = present_seat(draft.live.table, player_id)
        if body.name is not None:
            seating.rename(draft, player_id, body.name)
        if body.time_factor is not None:
            draft.apply(c.SetTimeFactor(player_id, body.time_factor))
        if settings is not None:
            draft.add_content(content)
            merged = {**(seat.settings or {}), **settings}
            draft.apply(c.SetSettings(player_id, {name: value for name, value in merged.items() if value is not None}))

    return describe_player((await write(request, caller, update)).live, player_id, caller.viewer)


@router.delete("/sessions/{session_id}/players/{player_id}", status_code=204)
async def remove_player(request: Request, caller: Member, player_id: str) -> None:
    """Leave, or as the host kick someone. Their token dies, their default moves are made, and their row stays."""
    _require_self_or_host(caller, player_id)
    await write(request, caller, lambda draft: seating.remove(draft, player_id))


@router.post(
    "/sessions/{session_id}/players/{player_id}/token", response_model=Seat, status_code=201, dependencies=NO_BODY
)
async def replace_token(request: Request, host: Host, player_id: str) -> Response:
    """Replace a lost token. The old one dies. With `host` as the player's id, it is the host's own."""
    base, token = base_url(request), tokens.new_token()
    if player_id == HOST and not host.key:
        raise Forbidden("Only the key that owns a session may replace its host's token.")

    def replace(draft: Draft) -> bytes:
        if player_id != HOST and present_seat(draft.live.table, player_id).bot:
            raise InvalidRequest("A house bot has no token.", field="player_id")
        seating.replace_token(draft, player_id, tokens.hash_token(token))
        return to_json(seat_with_token(base, draft.live, player_id, token))

    return reply((await write(request, host, replace, holds_tokens=True)).reply, 201)
