"""Making, finding and deleting matches. Whatever could stop a later game is refused at creation."""

import secrets
from collections.abc import Mapping, Sequence
from functools import partial

import msgspec

from app.contract.matches import MatchAgentToken, MatchCreate, MatchCreated, MatchPage, MatchPlayerCreate
from app.engine import codec, machine
from app.engine import commands as c
from app.engine.errors import InvalidRequest, Refusal
from app.engine.game import AnyGame
from app.engine.match_rules import match_options
from app.engine.messages import Message
from app.engine.shapes import Options
from app.engine.table import Rules, Table
from app.engine.text import fold_name
from app.server.access.service import (
    AccessService,
    CreatedReply,
    Idempotency,
    IdempotencyClaim,
    Usage,
    hash_token,
    new_token,
)
from app.server.kit.budget import TimeBudget
from app.server.kit.clock import DAY_MS, Clock
from app.server.kit.database import Connection, Database
from app.server.kit.ids import new_id
from app.server.kit.replies import cut_page, to_json
from app.server.kit.validation import validated
from app.server.matches import queries, records
from app.server.matches.records import Entrant, Match, Progress, Terms
from app.server.matches.signals import MatchSignals
from app.server.packs.service import LanguageCache, Snapshot
from app.server.sessions.service import SessionDeleter, SessionFactory, SessionPlan, SessionPolicy, numbered_name
from app.settings import Settings

_OWNER_PREFIX = "match_"
_AGENT_PREFIX = "agent_"
_SESSIONS_PER_DELETION = 50
_MATCHES_PER_PURGE = 100
_DAYS_FOR_EVER = 36_500

MATCH_POLICY = SessionPolicy(
    # The line-up is fixed at creation, so nobody joins later.
    why_no_code=Message("A game of a match has no join code.", reason="match_has_no_code"),
    why_no_rematch=Message("A game of a match has no rematch. Create another match.", reason="match_has_no_rematch"),
    why_no_replay_for_players=Message(
        "Other games of this match have the same deal, so only its host may read the replay.",
        reason="replay_holds_deal",
    ),
    sends_notices=False,
    is_played_by_people=False,
    revokes_tokens_elsewhere=False,
    reports_refused_moves=True,
)


def _names(players: Sequence[MatchPlayerCreate]) -> list[str]:
    names: dict[str, str] = {}
    for player in players:
        name = numbered_name(player.name or player.bot or "agent", names)
        names[fold_name(name)] = name
    return list(names.values())


def _insert(
    connection: Connection,
    request: MatchCreate,
    options: Options,
    content: Mapping[str, Snapshot],
    owner: str | None,
    now: int,
    wait_ms: int | None,
) -> MatchCreated:
    """Store a match. Its games are opened by the director."""
    match_token, entrants, agents = new_token(_OWNER_PREFIX), [], []
    for name, player in zip(_names(request.players), request.players, strict=True):
        token = None if player.bot else new_token(_AGENT_PREFIX)
        entrants.append(Entrant(name, player.bot, token and hash_token(token)))
        if token:
            agents.append(MatchAgentToken(name=name, token=token))
    terms = Terms(
        game=request.game,
        games=request.games,
        language=request.language,
        options=options.model_dump(mode="json"),
        content={key: snapshot.hash for key, snapshot in content.items()},
        entrants=tuple(entrants),
        token_hash=hash_token(match_token),
        seed=request.seed or secrets.token_hex(16),
        repeat_deals=request.repeat_deals,
        move_limit=request.move_limit,
        parallel=request.parallel,
        starts_by=now + round(request.start_within * 1000),
        wait_ms=wait_ms,
    )
    match = Match(new_id("mat", now), owner, now, None, terms, Progress())
    row = {**match._asdict(), "terms": codec.to_text(terms), "progress": codec.to_text(match.progress)}
    token_hashes = [terms.token_hash, *(each.token_hash for each in entrants if each.token_hash)]
    queries.insert_match(connection, row, token_hashes, {snapshot.hash: snapshot.body for snapshot in content.values()})
    return MatchCreated(match=match.describe(), match_token=match_token, agents=agents)


class MatchService:
    """Serves the routes that take a match's token, or its key."""

    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        database: Database,
        budget: TimeBudget,
        access: AccessService,
        idempotency: Idempotency,
        languages: LanguageCache,
        factory: SessionFactory,
        deleter: SessionDeleter,
        signals: MatchSignals,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._database = database
        self._budget = budget
        self._access = access
        self._idempotency = idempotency
        self._languages = languages
        self._factory = factory
        self._deleter = deleter
        self._signals = signals

    def _check(self, game: AnyGame, request: MatchCreate) -> None:
        size, most = len(request.players), self._settings.max_match_games
        if not game.min_players <= size <= game.max_players:
            raise InvalidRequest(
                "{game} needs {min} to {max} players, and the line-up has {count}.",
                field="players",
                reason="line_up_size",
                game=game.id,
                min=game.min_players,
                max=game.max_players,
                count=size,
            )
        for index, player in enumerate(request.players):
            if player.bot is not None and player.bot not in game.bots:
                raise InvalidRequest(
                    "{game} has these bots: {bots}.",
                    field=f"players.{index}.bot",
                    reason="unknown_bot",
                    game=game.id,
                    bots=list(game.bots),
                )
        if request.games > most:
            raise InvalidRequest(
                "must be {limit} or fewer on this server", field="games", reason="too_many_games", limit=most
            )
        if request.repeat_deals and request.games % size:
            raise InvalidRequest(
                "must be a multiple of {players}, so that each deal is played in every seat",
                field="games",
                reason="games_not_a_multiple",
                players=size,
            )

    def _longest_wait_ms(self) -> int:
        """A match waits for as long as its finished games are kept, so that one which is abandoned does end."""
        days = self._settings.retention_days
        return round((_DAYS_FOR_EVER if days == "forever" else days) * DAY_MS)

    async def _prepare(self, request: MatchCreate, plan: SessionPlan) -> dict[str, Snapshot]:
        """Check the request, load its content, and try a deal."""
        self._check(plan.game, request)
        content = await self._factory.gather_content(plan)
        judge = self._languages.loaded[plan.language].judge
        table = Table(Rules(plan.game, plan.options, "", {key: each.content for key, each in content.items()}))

        def deal(table: Table) -> None:
            for _ in request.players:
                table = machine.apply(table, c.Join(table.roster.next_id("player"), "player"), 0, judge).table
            machine.apply(table, c.Start(), 0, judge)

        await self._budget.run(plan.owner, partial(deal, table))
        return content

    async def delete(self, match_id: str) -> None:
        """Delete a match. It is gone for everyone at the first commit, and its sessions follow a few at a time."""
        await self._database.write(lambda connection: queries.end(connection, match_id, queries.DELETED))
        self._signals.wake_agents(match_id)
        while some := await self._database.read(
            partial(queries.sessions_of, match_id=match_id, limit=_SESSIONS_PER_DELETION)
        ):
            await self._deleter.delete_all(some, match_id)
        await self._database.write_paced(match_id, partial(queries.delete_match, match_id=match_id))

    async def purge(self, ended_by: int) -> None:
        """Delete the matches that had ended by a time."""
        while ended := await self._database.read(partial(queries.ended_by, time=ended_by, limit=_MATCHES_PER_PURGE)):
            for match_id in ended:
                await self.delete(match_id)

    async def create(self, body: MatchCreate, owner: str | None, claim: IdempotencyClaim | None) -> bytes:
        """Store a match, and give the JSON of `MatchCreated`."""
        game = self._factory.game_named(body.game)
        options = validated(game.options_type, match_options(game, body.options), "options", game.package)
        try:
            content = await self._prepare(body, SessionPlan(game, body.language, options, owner))
        except Refusal as refusal:  # its pack may have been deleted since
            return await self._idempotency.earlier_reply_or_raise(claim, refusal)

        def create(connection: Connection) -> CreatedReply:
            wait_ms = self._longest_wait_ms() if body.waits_for_agents else None
            return CreatedReply(to_json(_insert(connection, body, options, content, owner, self._clock.now(), wait_ms)))

        reply = await self._idempotency.create_within_quota(owner, Usage(running_matches=1), claim, create)
        self._signals.wake_director(msgspec.json.decode(reply)["match"]["id"])
        return reply

    async def identify(self, match_id: str, token: str | None) -> tuple[Match, int | None]:
        """Give the match, and the caller's place in its line-up, or None for its owner."""
        bearer = await self._access.bearer(token)
        match = await self._database.read(lambda connection: records.load(connection, match_id))
        if bearer.owns(match.owner, match.terms.token_hash):
            return match, None
        for index, entrant in enumerate(match.terms.entrants):
            if entrant.token_hash == bearer.token_hash:
                return match, index
        if bearer.key is None:
            await self._access.require_alive(bearer.token_hash)
        raise records.no_such_match()

    async def page(self, key: str, after: str, limit: int) -> MatchPage:
        found = await self._database.read(lambda connection: queries.of_owner(connection, key, after, limit + 1))
        rows, following = cut_page(found, limit, lambda row: row.id)
        return MatchPage(items=[Match.of(row).describe() for row in rows], next=following)
