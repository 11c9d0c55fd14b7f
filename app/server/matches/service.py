"""Making a match, and deleting one. Whatever could stop a later game is refused here."""

import secrets
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection

from app.contract.matches import MatchAgentToken, MatchCreate, MatchCreated, MatchPlayerCreate
from app.engine import codec, machine
from app.engine import commands as c
from app.engine.errors import InvalidRequest
from app.engine.game import AnyGame
from app.engine.shapes import Options
from app.engine.table import Rules, Table
from app.engine.text import fold_name
from app.server.access import tokens
from app.server.matches import queries as stored
from app.server.matches.records import Entrant, Match, Progress, Terms
from app.server.matches.signals import signals_of
from app.server.packs.content_cache import Snapshot
from app.server.runtime import Runtime
from app.server.sessions import hosting, seating

_OWNER_PREFIX = "match_"
_AGENT_PREFIX = "agent_"
_SESSIONS_PER_DELETION = 50


def match_options(game: AnyGame, given: Mapping[str, Any]) -> dict[str, Any]:
    """The caller's options, with no timers and nothing that hangs on who is quicker."""
    untimed = dict.fromkeys(type(game.options_type().timers).model_fields)
    fixed = {**game.match_options, "timers": untimed}
    for name, value in fixed.items():
        if given.get(name, value) != value:
            instead = "Use move_limit." if name == "timers" else f"It is always {codec.to_text(value)}."
            raise InvalidRequest(
                f"cannot be set in a match, where no result may hang on who is quicker. {instead}",
                field=f"options.{name}",
            )
    return {**given, **fixed}


def _check(runtime: Runtime, game: AnyGame, request: MatchCreate) -> None:
    size, most = len(request.players), runtime.settings.max_match_games
    if not game.min_players <= size <= game.max_players:
        needed = f"{game.id} needs {game.min_players} to {game.max_players} players"
        raise InvalidRequest(f"{needed}, and the line-up has {size}.", field="players")
    for index, player in enumerate(request.players):
        if player.bot is not None and player.bot not in game.bots:
            bots = ", ".join(game.bots) or "none"
            raise InvalidRequest(f"{game.id} has these bots: {bots}.", field=f"players.{index}.bot")
    if request.games > most:
        raise InvalidRequest(f"must be {most} or fewer on this server", field="games")
    if request.repeat_deals and request.games % size:
        raise InvalidRequest(f"must be a multiple of {size}, so that each deal is played in every seat", field="games")


async def prepare(runtime: Runtime, request: MatchCreate, plan: hosting.Plan) -> dict[str, Snapshot]:
    """Check the request, load its content, and try a deal."""
    _check(runtime, plan.game, request)
    content = await hosting.gather_content(runtime, plan)
    judge = runtime.content_cache.languages[plan.language].judge
    table = Table(Rules(plan.game, plan.options, "", {key: each.content for key, each in content.items()}))

    def deal(table: Table) -> None:
        for _ in request.players:
            table = machine.apply(table, c.Join(table.roster.next_id("player"), "player"), 0, judge).table
        machine.apply(table, c.Start(), 0, judge)

    await runtime.budget.run(plan.owner, partial(deal, table))
    return content


def _names(players: Sequence[MatchPlayerCreate]) -> list[str]:
    names: dict[str, str] = {}
    for player in players:
        name = seating.numbered(player.name or player.bot or "agent", names)
        names[fold_name(name)] = name
    return list(names.values())


def create(
    connection: Connection,
    request: MatchCreate,
    options: Options,
    content: Mapping[str, Snapshot],
    owner: str | None,
    now: int,
) -> MatchCreated:
    """Store a match. Its games are opened by the director."""
    match_token, entrants, agents = tokens.new_token(_OWNER_PREFIX), [], []
    for name, player in zip(_names(request.players), request.players, strict=True):
        token = None if player.bot else tokens.new_token(_AGENT_PREFIX)
        entrants.append(Entrant(name, player.bot, token and tokens.hash_token(token)))
        if token:
            agents.append(MatchAgentToken(name=name, token=token))
    terms = Terms(
        game=request.game,
        games=request.games,
        language=request.language,
        options=options.model_dump(mode="json"),
        content={key: snapshot.hash for key, snapshot in content.items()},
        entrants=tuple(entrants),
        token_hash=tokens.hash_token(match_token),
        seed=request.seed or secrets.token_hex(16),
        repeat_deals=request.repeat_deals,
        move_limit=request.move_limit,
        parallel=request.parallel,
        starts_by=now + round(request.start_within * 1000),
    )
    match = Match(tokens.new_id("mat", now), owner, now, None, terms, Progress())
    row = {**match._asdict(), "terms": codec.to_text(terms), "progress": codec.to_text(match.progress)}
    stored.insert_match(connection, row, {snapshot.hash: snapshot.body for snapshot in content.values()})
    return MatchCreated(match=match.describe(), match_token=match_token, agents=agents)


async def delete(runtime: Runtime, match_id: str) -> None:
    """The match is gone for everyone at the first commit. Its sessions follow, a few at a time."""
    database = runtime.database
    await database.write(lambda connection: stored.end(connection, match_id, stored.DELETED))
    signals_of(runtime).wake_agents(match_id)
    while some := await database.read(partial(stored.sessions_of, match_id=match_id, limit=_SESSIONS_PER_DELETION)):
        await hosting.delete_all(runtime, some, match_id)
    await runtime.write_paced(match_id, partial(stored.delete_match, match_id=match_id))
