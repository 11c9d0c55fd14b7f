"""The routes of scripted matches."""

from typing import Annotated

from fastapi import Depends, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from app.contract import matches as contract
from app.contract.turns import Turn
from app.engine.errors import Forbidden
from app.server.access.routes import Creator, Key, Token, idempotency_claim
from app.server.kit.http import paging
from app.server.kit.http.routing import json_router, reply
from app.server.kit.http.services import get_service, provided
from app.server.matches.agents import AgentService
from app.server.matches.records import Match
from app.server.matches.reports import MatchReports
from app.server.matches.service import MatchService
from app.server.sessions.routes.dependencies import claim_of, turn_after_change
from app.server.sessions.service import Callers

router = json_router("Matches")
Matches = Annotated[MatchService, provided(MatchService)]
Agents = Annotated[AgentService, provided(AgentService)]
Reports = Annotated[MatchReports, provided(MatchReports)]


class _JsonLines(JSONResponse):
    """A response class that makes the OpenAPI document give the shape of a line."""

    media_type = "application/jsonl"


async def _own_match(match_id: str, matches: Matches, token: Token) -> Match:
    match, entrant = await matches.identify(match_id, token)
    if entrant is not None:
        raise Forbidden(
            "An agent may not do this. Send the match's token, or the key that created it.", reason="not_for_agents"
        )
    return match


async def _agent(match_id: str, matches: Matches, token: Token) -> tuple[Match, int]:
    match, entrant = await matches.identify(match_id, token)
    if entrant is None:
        raise Forbidden("Only an agent has turns. Send an agent's token.", reason="agents_only")
    return match, entrant


OwnMatch = Annotated[Match, Depends(_own_match)]
Agent = Annotated[tuple[Match, int], Depends(_agent)]


@router.get("/matches/{match_id}/turns", response_model=contract.MatchTurns)
async def get_match_turns(
    agents: Agents,
    agent: Agent,
    wait: Annotated[float, Query(ge=0, le=contract.MAX_WAIT_SECONDS, description="Seconds to wait for a turn.")] = 0,
    lane: Annotated[
        int | None,
        Query(ge=1, le=contract.MAX_PARALLEL, description="Only this game and every `parallel`-th after it."),
    ] = None,
    text: Annotated[bool, Query(description="Add each turn as plain text.")] = False,
) -> Response:
    """An agent's open turns in any of its games. With `wait`, the reply comes as soon as there is one.

    Ask until `status` is `finished` or `forfeited` is true. With several workers, give each its own `lane`.
    """
    return reply(await agents.next_turns(*agent, lane, wait, text))


@router.post("/matches/{match_id}/skips", response_model=Turn)
async def skip_match_turn(request: Request, agents: Agents, agent: Agent, body: contract.MatchSkip) -> Response:
    """An agent that has no move for a turn takes the default move now, without waiting for the move limit."""
    match, entrant = agent
    caller = await get_service(request, Callers).seated(body.session_id, str(match.terms.entrants[entrant].token_hash))
    session = await agents.skip(caller, body.step, body.timed_out, claim_of(request, caller))
    return await turn_after_change(request, session, caller.viewer)


@router.post("/matches", response_model=contract.MatchCreated, status_code=201)
async def create_match(request: Request, matches: Matches, owner: Creator, body: contract.MatchCreate) -> Response:
    """Play many seeded, untimed games with one line-up of house bots and outside agents, rotating the seats."""
    return reply(await matches.create(body, owner, idempotency_claim(request, owner, holds_tokens=True)), 201)


@router.get("/matches")
async def list_matches(
    matches: Matches, key: Key, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> contract.MatchPage:
    """The key's own matches."""
    return await matches.page(key, after, limit)


@router.get("/matches/{match_id}")
async def get_match(match: OwnMatch) -> contract.Match:
    """The match, and how many of its games are done."""
    return match.describe()


@router.get("/matches/{match_id}/standings")
async def get_match_standings(reports: Reports, match: OwnMatch) -> contract.MatchStandings:
    """Means, ratings and faults, over the games that are done."""
    return await reports.standings(match)


@router.get("/matches/{match_id}/games")
async def list_match_games(
    reports: Reports,
    match: OwnMatch,
    after: Annotated[str, Query(pattern="^[0-9]{0,9}$", description="The last game that you have, or a `next`.")] = "",
    limit: paging.Limit = paging.DEFAULT_LIMIT,
) -> contract.MatchGamePage:
    """How each player did in each game that is done, for statistics of your own."""
    return await reports.games(match, int(after or 0), limit)


@router.get(
    "/matches/{match_id}/moves",
    response_class=_JsonLines,
    response_model=contract.MatchMove,
    response_description="JSON Lines: one `MatchMove` a line.",
)
async def export_match_moves(
    reports: Reports,
    match: OwnMatch,
    after: Annotated[int, Query(ge=0, le=2**31, description="The last game that you have.")] = 0,
    limit: Annotated[int | None, Query(ge=1, le=2**31, description="The most games to give.")] = None,
    views: Annotated[bool, Query(description="Add what the player saw before each move.")] = False,
) -> Response:
    """Every move of the games that are done, secrets too, streamed in the order of the games."""
    numbers = range(after + 1, match.progress.tallied + 1)[:limit]
    return StreamingResponse(reports.export(match, numbers, views), media_type=_JsonLines.media_type)


@router.delete("/matches/{match_id}", status_code=204)
async def delete_match(matches: Matches, match: OwnMatch) -> None:
    """Stop the match if it is running, and delete it with all its games."""
    await matches.delete(match.id)
