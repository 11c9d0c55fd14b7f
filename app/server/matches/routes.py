"""Scripted matches."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from sqlalchemy import Connection

from app.contract import matches as contract
from app.contract.turns import Turn
from app.engine.errors import Forbidden, InvalidRequest, Refusal
from app.server.access import routes as auth
from app.server.access import tokens
from app.server.access.creation import create_within_quota
from app.server.access.idempotency import CreatedReply, earlier_reply
from app.server.access.retries import retry_of, write
from app.server.access.routes import Creator, Key, Service, Token
from app.server.access.usage import Usage
from app.server.kit.http import paging
from app.server.kit.http.bodies import json_router, reply, to_json, turn_after_change, validated
from app.server.matches import agents, records
from app.server.matches import queries as stored
from app.server.matches import service as creating
from app.server.matches.export import export
from app.server.matches.records import Match
from app.server.matches.signals import signals_of
from app.server.matches.standings import read_standings
from app.server.runtime import Runtime
from app.server.sessions import hosting

router = json_router("Matches")


class _JsonLines(JSONResponse):
    """For the OpenAPI document, which then gives the shape of a line."""

    media_type = "application/jsonl"


async def _identify(runtime: Runtime, match_id: str, token: str | None) -> tuple[Match, int | None]:
    """The match, and the caller's place in its line-up, or None for its owner."""
    token = auth.required(token)
    key, token_hash = await auth.key_id(runtime, token), tokens.hash_token(token)
    match = await runtime.database.read(lambda connection: records.load(connection, match_id))
    if match.owner == key if key else match.terms.token_hash == token_hash:
        return match, None
    for index, entrant in enumerate(match.terms.entrants):
        if entrant.token_hash == token_hash:
            return match, index
    if key is None:
        await auth.require_alive(runtime, token_hash)
    raise records.no_such_match()


async def _own_match(match_id: str, runtime: Service, token: Token) -> Match:
    match, entrant = await _identify(runtime, match_id, token)
    if entrant is not None:
        raise Forbidden("An agent may not do this. Send the match's token, or the key that created it.")
    return match


async def _agent(match_id: str, runtime: Service, token: Token) -> tuple[Match, int]:
    match, entrant = await _identify(runtime, match_id, token)
    if entrant is None:
        raise Forbidden("Only an agent has turns. Send an agent's token.")
    return match, entrant


OwnMatch = Annotated[Match, Depends(_own_match)]
Agent = Annotated[tuple[Match, int], Depends(_agent)]


@router.get("/matches/{match_id}/turns", response_model=contract.MatchTurns)
async def get_match_turns(
    runtime: Service,
    agent: Agent,
    wait: Annotated[float, Query(ge=0, le=contract.MAX_WAIT_SECONDS, description="Seconds to wait for a turn.")] = 0,
    lane: Annotated[
        int | None,
        Query(ge=1, le=contract.MAX_PARALLEL, description="Only this game and every `parallel`-th after it."),
    ] = None,
) -> Response:
    """An agent's open turns in any of its games. With `wait`, the reply comes as soon as there is one.

    Ask until `status` is `finished` or `forfeited` is true. With several workers, give each its own `lane`.
    """
    match, entrant = agent
    if lane is not None and lane > match.terms.parallel:
        raise InvalidRequest(f"must be {match.terms.parallel} or less, the match's `parallel`", field="lane")
    await agents.arrive(runtime, match, entrant)
    match, offers, forfeited = await agents.next_turns(runtime, match, entrant, lane, wait)
    items: list[dict[str, Any]] = []
    for number, session, player in offers:
        turn = (await runtime.sessions.turn(session, player)).json(session.version, runtime.clock.now())
        items.append({"game_number": number, "turn": msgspec.Raw(turn)})
    return reply(msgspec.json.encode({"status": match.status, "forfeited": forfeited, "items": items}))


@router.post("/matches/{match_id}/skips", response_model=Turn)
async def skip_match_turn(request: Request, runtime: Service, agent: Agent, body: contract.MatchSkip) -> Response:
    """An agent that has no move for a turn takes the default move now, without waiting for the move limit."""
    match, entrant = agent
    caller = await auth.seated(runtime, body.session_id, str(match.terms.entrants[entrant].token_hash))
    done = await write(request, caller, lambda edit: agents.skip(edit, caller.viewer, body.step))
    return await turn_after_change(runtime, done.session, caller.viewer)


@router.post("/matches", response_model=contract.MatchCreated, status_code=201)
async def create_match(request: Request, runtime: Service, owner: Creator, body: contract.MatchCreate) -> Response:
    """Play many seeded, untimed games with one line-up of house bots and outside agents, rotating the seats."""
    game, claim = hosting.game_named(runtime, body.game), retry_of(request, owner, holds_tokens=True)
    options = validated(game.options_type, creating.match_options(game, body.options), "options")
    try:
        content = await creating.prepare(runtime, body, hosting.Plan(game, body.language, options, owner))
    except Refusal:
        if earlier := await earlier_reply(runtime.database, claim):  # its pack has been deleted since
            return reply(earlier, 201)
        raise
    now = runtime.clock.now()

    def create(connection: Connection) -> CreatedReply:
        return CreatedReply(to_json(creating.create(connection, body, options, content, owner, now)))

    answer = await create_within_quota(runtime, owner, Usage(running_matches=1), claim, create)
    signals_of(runtime).wake_director(msgspec.json.decode(answer)["match"]["id"])
    return reply(answer, 201)


@router.get("/matches")
async def list_matches(
    runtime: Service, key: Key, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> contract.MatchPage:
    """The key's own matches."""
    found = await runtime.database.read(lambda connection: stored.of_owner(connection, key, after, limit + 1))
    rows, following = paging.cut(found, limit, lambda row: row.id)
    return contract.MatchPage(items=[Match.of(row).describe() for row in rows], next=following)


@router.get("/matches/{match_id}")
async def get_match(match: OwnMatch) -> contract.Match:
    """The match, and how many of its games are done."""
    return match.describe()


@router.get("/matches/{match_id}/standings")
async def get_match_standings(runtime: Service, match: OwnMatch) -> contract.MatchStandings:
    """Means, ratings and faults, over the games that are done."""
    return await read_standings(runtime, match)


@router.get(
    "/matches/{match_id}/moves",
    response_class=_JsonLines,
    response_model=contract.MatchMove,
    response_description="JSON Lines: one `MatchMove` a line.",
)
async def export_match_moves(
    runtime: Service,
    match: OwnMatch,
    after: Annotated[int, Query(ge=0, le=2**31, description="The last game that you have.")] = 0,
    limit: Annotated[int | None, Query(ge=1, le=2**31, description="The most games to give.")] = None,
    views: Annotated[bool, Query(description="Add what the player saw before each move.")] = False,
) -> Response:
    """Every move of the games that are done, secrets too, streamed in the order of the games."""
    numbers = range(after + 1, match.progress.tallied + 1)[:limit]
    runtime.loader.game(match.terms.game, match.terms.language)  # a refusal must come before the stream begins
    return StreamingResponse(export(runtime, match, numbers, views), media_type=_JsonLines.media_type)


@router.delete("/matches/{match_id}", status_code=204)
async def delete_match(runtime: Service, match: OwnMatch) -> None:
    """Stop the match if it is running, and delete it with all its games."""
    await creating.delete(runtime, match.id)
