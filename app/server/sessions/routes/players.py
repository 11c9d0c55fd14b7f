"""The routes of joining, and of the seats of a session."""

from typing import Annotated

from fastapi import Query, Request, Response

from app.contract.common import Problem
from app.contract.sessions import (
    Invite,
    JoinCode,
    JoinOutcome,
    JoinPreview,
    JoinRequest,
    Me,
    Player,
    PlayerCreate,
    PlayerUpdate,
    Seat,
)
from app.engine.errors import Refusal
from app.plugins.translations import Translator
from app.server.access.routes import Token, idempotency_claim
from app.server.access.service import OVER_LIMIT
from app.server.kit.http.addresses import base_url
from app.server.kit.http.languages import reply_translator
from app.server.kit.http.problems import refusal_body
from app.server.kit.http.routing import NO_BODY, json_router, reply
from app.server.kit.http.services import get_service, provided
from app.server.sessions.callers import Callers
from app.server.sessions.players import PlayerService
from app.server.sessions.routes.dependencies import Host, Member, claim_of

router = json_router("Players")
Players = Annotated[PlayerService, provided(PlayerService)]


@router.post("/join", response_model=Seat, status_code=201)
async def join_session(request: Request, players: Players, body: JoinRequest) -> Response:
    """Take a seat by the session's code. Closing joining keeps out players, and closing spectating the rest."""
    claim = idempotency_claim(request, None, holds_tokens=True)
    return reply(await players.join(body, claim, base_url(request), request.scope.get(OVER_LIMIT)), 201)


def _outcome(refusal: Refusal | None, translator: Translator) -> JoinOutcome:
    if refusal is None:
        return JoinOutcome(admitted=True, refusal=None)
    return JoinOutcome(admitted=False, refusal=Problem(**refusal_body(refusal, translator)))


@router.get("/join-codes/{code}")
async def look_up_code(
    request: Request,
    players: Players,
    code: JoinCode,
    invite: Annotated[Invite, Query(description="From the session's `join_url`, as for a join.")] = "",
) -> JoinPreview:
    """Say which game a join code leads to, and whether a join would be admitted now. It takes no seat.

    It needs no token. A wrong code counts towards the same rate limit as in a join.
    """
    found = await players.look_up(code, invite, request.scope.get(OVER_LIMIT))
    config = found.session.config
    return JoinPreview(
        game=config.game,
        language=config.language,
        naming=config.naming,
        as_player=_outcome(found.player_refusal, reply_translator(request)),
        as_spectator=_outcome(found.spectator_refusal, reply_translator(request)),
    )


@router.get("/me")
async def get_me(request: Request, players: Players, token: Token) -> Me:
    """Whose token this is, so that the token alone restores play on any device."""
    return await players.describe_caller(await get_service(request, Callers).holder(token))


@router.post("/sessions/{session_id}/players", response_model=Seat, status_code=201)
async def add_player(request: Request, players: Players, host: Host, body: PlayerCreate) -> Response:
    """Seat a player or a house bot. A namesake with an `external_id` of their own is told apart by a number."""
    return reply(await players.add(host, body, claim_of(request, host, holds_tokens=True), base_url(request)), 201)


@router.post(
    "/sessions/{session_id}/players/{player_id}/admission", response_model=Player, status_code=201, dependencies=NO_BODY
)
async def admit_player(request: Request, players: Players, host: Host, player_id: str) -> Response:
    """Make a spectator a player, or call again a player whom the game has marked absent. They keep their token.

    A spectator gets a new `player_id`, and is refused where any latecomer would be.
    """
    return reply(await players.admit(host, player_id, claim_of(request, host)), 201)


@router.patch("/sessions/{session_id}/players/{player_id}")
async def update_player(players: Players, caller: Member, player_id: str, body: PlayerUpdate) -> Player:
    """Rename yourself, unless the host has. The host may rename anyone, give more time, and set a seat's settings."""
    return await players.update(caller, player_id, body)


@router.delete("/sessions/{session_id}/players/{player_id}", status_code=204)
async def remove_player(players: Players, caller: Member, player_id: str) -> None:
    """Leave, or as the host kick someone. Their token dies, their default moves are made, and their row stays.

    At a lesson's table it spends the attempt, and the token lives on in the waiting room.
    """
    await players.remove(caller, player_id)


@router.post(
    "/sessions/{session_id}/players/{player_id}/token", response_model=Seat, status_code=201, dependencies=NO_BODY
)
async def replace_token(request: Request, players: Players, host: Host, player_id: str) -> Response:
    """Replace a lost token. The old one dies. With `host` as the player's id, the owning key replaces the host's."""
    claim = claim_of(request, host, holds_tokens=True)
    return reply(await players.replace_token(host, player_id, claim, base_url(request)), 201)
