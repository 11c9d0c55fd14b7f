"""Moving a match on: tally the games that are over, in order, and open as many as its window has room for.

A step is prepared in the time budget, with no lock held, and is stored only if the match has not moved meanwhile.
So each game is tallied and opened once, even while the match's lease changes hands.
"""

from collections.abc import Mapping
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from app.contract.matches import TIMEOUTS_TO_FORFEIT
from app.engine import codec
from app.engine import commands as c
from app.engine.errors import Damaged, NotFound
from app.server.access.service import Quotas
from app.server.kit.budget import TimeBudget
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.matches import outcomes, queries, records
from app.server.matches.outcomes import Report
from app.server.matches.records import Match, Progress
from app.server.matches.signals import MatchSignals
from app.server.packs.service import ContentCache, LanguageCache, Snapshot
from app.server.sessions.service import (
    Person,
    SessionCache,
    SessionEdit,
    SessionFactory,
    SessionLoader,
    SessionPlan,
    SessionState,
    Writer,
    insert_new_session,
    seat_person,
    start_game,
)

Games = Mapping[int, SessionState | None]
_AT_REST_AFTER_MS = 60_000


class _Step(NamedTuple):
    progress: Progress
    reports: dict[int, Report]
    opened: dict[int, SessionEdit]


async def current_games(cache: SessionCache, session_ids: Mapping[int, str]) -> dict[int, SessionState | None]:
    """Load games by number. None stands for a session that its host has deleted, or that is damaged."""
    games: dict[int, SessionState | None] = {}
    for number, session_id in session_ids.items():
        try:
            games[number] = await cache.current(session_id)
        except (NotFound, Damaged):
            games[number] = None
    return games


def _to_open(match: Match) -> range:
    terms, progress = match.terms, match.progress
    return range(progress.opened + 1, min(terms.games, progress.tallied + terms.window) + 1)


def _end(edit: SessionEdit, command: c.Abort | c.Finish) -> None:
    if not edit.session.table.over:
        edit.apply(command)


def _store(connection: Connection, seen: Match, step: _Step, content: Mapping[str, Snapshot], now: int) -> bool:
    """Store a step. Gives False where another process has moved the match since it was `seen`."""
    if records.load(connection, seen.id, lock=True).progress != seen.progress:
        return False
    queries.tally(connection, seen.id, {number: codec.to_text(each.outcome) for number, each in step.reports.items()})
    for edit in step.opened.values():
        insert_new_session(connection, edit, content)
    queries.add_games(connection, seen.id, {number: edit.session.id for number, edit in step.opened.items()})
    queries.set_progress(connection, seen.id, codec.to_text(step.progress))
    if step.progress.tallied == seen.terms.games:
        queries.end(connection, seen.id, now)
    return True


def _tallied(progress: Progress, agents: list[int], number: int, report: Report) -> Progress:
    """Count a game in. A run of timeouts goes on from game to game, since a short one has only one or two."""
    deeds = report.conduct.deeds
    streaks = {agent: outcomes.timeouts_in_a_row(progress.streaks.get(agent, 0), deeds[agent]) for agent in agents}
    silent = {agent: number for agent, streak in streaks.items() if streak >= TIMEOUTS_TO_FORFEIT}
    return replace(progress, tallied=number, streaks=streaks, forfeits={**silent, **progress.forfeits})


def _seat_and_start(edit: SessionEdit, match: Match, number: int) -> None:
    """Seat the line-up and start. Whoever has forfeited is dealt in and leaves, so the others' deal is the same."""
    terms, leavers = match.terms, []
    for index in terms.seating(number):
        entrant, forfeit = terms.entrants[index], match.progress.forfeits.get(index)
        # Earlier games may have been open by then. They are all treated so, however many were tallied at once.
        gone = forfeit is not None and number >= forfeit + terms.window
        player = seat_person(edit, Person(entrant.name, token_hash=entrant.token_hash), bot=entrant.bot)
        if gone:
            leavers.append(player)
    start_game(edit)
    for player in leavers:
        edit.apply(c.Leave(player))


class Director:
    """Takes one step of one match. `MatchScheduler` says when."""

    def __init__(
        self,
        clock: Clock,
        database: Database,
        budget: TimeBudget,
        quotas: Quotas,
        languages: LanguageCache,
        content_cache: ContentCache,
        loader: SessionLoader,
        cache: SessionCache,
        writer: Writer,
        factory: SessionFactory,
        signals: MatchSignals,
    ) -> None:
        self._clock = clock
        self._database = database
        self._budget = budget
        self._quotas = quotas
        self._languages = languages
        self._content_cache = content_cache
        self._loader = loader
        self._cache = cache
        self._writer = writer
        self._factory = factory
        self._signals = signals

    async def advance(self, match_id: str) -> bool:
        """Take a step if one is due. Gives whether the match is at rest: it waits for agents that have gone away."""
        match, session_ids = await self._database.read(partial(records.load_with_open_games, match_id=match_id))
        terms = match.terms
        if match.status == "finished" or (match.status == "waiting" and self._clock.now() < terms.starts_by):
            return False
        games = await current_games(self._cache, session_ids)
        over = dict(takewhile(lambda game: game[1] is None or game[1].table.over, games.items()))
        may_open = await self._quotas.has_storage_left(match.owner)
        if over or (may_open and _to_open(match)):
            await self._take_step(match, over, may_open)
        else:
            await self._end_stalled(
                match, {n: session for n, session in games.items() if session and not session.table.over}
            )
        self._signals.wake_agents(match_id)  # even if it was another process that opened the next games
        last_move = max((session.table.head.at for session in games.values() if session), default=self._clock.now())
        return terms.waits_for_agents and not over and self._clock.now() - last_move > _AT_REST_AFTER_MS

    async def _end_stalled(self, match: Match, games: Mapping[int, SessionState]) -> None:
        """Abort the games in which an agent has fallen silent, and finish those that wait for nobody."""

        def endings(connection: Connection) -> dict[int, c.Abort | c.Finish]:
            found: dict[int, c.Abort | c.Finish] = {}
            for number, session in games.items():
                if match.terms.agents and outcomes.is_given_up(connection, match.terms, number, session):
                    found[number] = c.Abort("idle")
                elif (
                    session.table.head.status == "playing" and not session.awaited_bot() and not session.table.awaited()
                ):
                    found[number] = c.Finish("played")
            return found

        found = await self._database.read_paced(match.tenant, endings)
        for number, command in found.items():
            await self._writer.submit(games[number], partial(_end, command=command))

    async def _take_step(self, match: Match, over: Games, may_open: bool) -> None:
        terms = match.terms
        game = self._loader.game(terms.game, terms.language)
        options = self._loader.options(game, terms.options)
        await self._languages.load(terms.language)
        content = {key: await self._load_content(match, each) for key, each in terms.content.items()}

        def open_game(match: Match, number: int) -> SessionEdit:
            plan = SessionPlan(
                game=game,
                language=terms.language,
                options=options,
                owner=match.owner,
                seed=terms.seed_of(number),
                joining="closed",
                move_limit_ms=terms.move_limit_ms,
                match_id=match.id,
            )
            edit = self._factory.new_session(plan, content, terms.token_hash)
            _seat_and_start(edit, match, number)
            return edit

        def prepare(connection: Connection) -> _Step:
            progress, reports = match.progress, {}
            for number, session in self._budget.timed(over.items()):
                reports[number] = outcomes.report(connection, terms, number, session)
                progress = _tallied(progress, terms.agents, number, reports[number])
            tallied = match._replace(progress=progress)
            opened = {n: open_game(tallied, n) for n in self._budget.timed(_to_open(tallied) if may_open else ())}
            return _Step(replace(progress, opened=progress.opened + len(opened)), reports, opened)

        step = await self._database.read_paced(match.tenant, prepare)
        store = partial(_store, seen=match, step=step, content=content, now=self._clock.now())
        if await self._database.write_paced(match.tenant, store):
            for edit in step.opened.values():
                self._writer.adopt(edit.session)
        if len(step.reports) < len(over) or (may_open and _to_open(match._replace(progress=step.progress))):
            self._signals.wake_director(match.id)

    async def _load_content(self, match: Match, content_hash: str) -> Snapshot:
        """Load content from the match's own copy, since no pack or session may hold it at present."""
        if self._content_cache.holds([content_hash]):
            return self._content_cache.snapshot(content_hash)
        body = await self._database.read(partial(queries.content_body, match_id=match.id, content_hash=content_hash))
        if body is None:  # it has just ended, or been deleted
            raise records.no_such_match()
        return await self._content_cache.parse(content_hash, body, match.tenant)
