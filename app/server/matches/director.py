"""Moving a match on: tally the games that are over, in order, and open as many as its window has room for.

Any process may do so. A step is prepared in the time budget, with no lock held, and is stored only if the match has
not moved meanwhile, so each game is tallied and opened once.
"""

from collections.abc import Mapping
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from app.contract.matches import TIMEOUTS_TO_FORFEIT
from app.engine import codec
from app.engine import commands as c
from app.engine.errors import Damaged, NotFound
from app.server.matches import outcomes, records
from app.server.matches import queries as stored
from app.server.matches.outcomes import Report
from app.server.matches.records import Match, Progress
from app.server.matches.signals import signals_of
from app.server.packs.content_cache import Snapshot
from app.server.runtime import Runtime
from app.server.sessions import hosting, seating
from app.server.sessions.edit import SessionEdit
from app.server.sessions.state import Person, SessionState

Games = Mapping[int, SessionState | None]


class _Step(NamedTuple):
    progress: Progress
    reports: dict[int, Report]
    opened: dict[int, SessionEdit]


async def current_games(runtime: Runtime, session_ids: Mapping[int, str]) -> dict[int, SessionState | None]:
    """None for a session that its host has deleted, or that is damaged."""
    games: dict[int, SessionState | None] = {}
    for number, session_id in session_ids.items():
        try:
            games[number] = await runtime.sessions.current(session_id)
        except (NotFound, Damaged):
            games[number] = None
    return games


async def advance(runtime: Runtime, match_id: str) -> None:
    match, session_ids = await runtime.database.read(partial(records.load_with_open_games, match_id=match_id))
    terms = match.terms
    if match.status == "finished" or (match.status == "waiting" and runtime.clock.now() < terms.starts_by):
        return
    games = await current_games(runtime, session_ids)
    over = dict(takewhile(lambda game: game[1] is None or game[1].table.over, games.items()))
    may_open = await runtime.quotas.has_storage_left(match.owner)
    if over or (may_open and _to_open(match)):
        await _take_step(runtime, match, over, may_open)
    else:
        await _end_stalled(
            runtime, match, {n: session for n, session in games.items() if session and not session.table.over}
        )
    signals_of(runtime).wake_agents(match_id)  # even if it was another process that opened the next games


def _to_open(match: Match) -> range:
    terms, progress = match.terms, match.progress
    return range(progress.opened + 1, min(terms.games, progress.tallied + terms.window) + 1)


async def _end_stalled(runtime: Runtime, match: Match, games: Mapping[int, SessionState]) -> None:
    """Abort the games in which an agent has fallen silent, and finish those that wait for nobody."""

    def endings(connection: Connection) -> dict[int, c.Abort | c.Finish]:
        found: dict[int, c.Abort | c.Finish] = {}
        for number, session in games.items():
            if match.terms.agents and outcomes.is_given_up(connection, match.terms, number, session):
                found[number] = c.Abort("idle")
            elif session.table.head.status == "playing" and not session.awaited_bot() and not session.table.awaited():
                found[number] = c.Finish("played")
        return found

    async with runtime.budget.slice(match.tenant):
        found = await runtime.database.read(endings)
    for number, command in found.items():
        await runtime.writer.submit(games[number], partial(_end, command=command))


def _end(edit: SessionEdit, command: c.Abort | c.Finish) -> None:
    if not edit.session.table.over:
        edit.apply(command)


async def _take_step(runtime: Runtime, match: Match, over: Games, may_open: bool) -> None:
    terms = match.terms
    game = runtime.loader.game(terms.game, terms.language)
    options = runtime.loader.options(game, terms.options)
    await runtime.content_cache.language(terms.language)
    content = {key: await _load_content(runtime, match, each) for key, each in terms.content.items()}

    def open_game(match: Match, number: int) -> SessionEdit:
        plan = hosting.Plan(
            game=game,
            language=terms.language,
            options=options,
            owner=match.owner,
            seed=terms.seed_of(number),
            joining="closed",
            move_limit_ms=terms.move_limit_ms,
            match_id=match.id,
        )
        edit = hosting.new_session(runtime, plan, content, terms.token_hash)
        _seat_and_start(edit, match, number)
        return edit

    def prepare(connection: Connection) -> _Step:
        progress, reports = match.progress, {}
        for number, session in runtime.budget.timed(over.items()):
            reports[number] = outcomes.report(connection, terms, number, session)
            progress = _tallied(progress, terms.agents, number, reports[number])
        tallied = match._replace(progress=progress)
        opened = {n: open_game(tallied, n) for n in runtime.budget.timed(_to_open(tallied) if may_open else ())}
        return _Step(replace(progress, opened=progress.opened + len(opened)), reports, opened)

    async with runtime.budget.slice(match.tenant):
        step = await runtime.database.read(prepare)
    store = partial(_store, seen=match, step=step, content=content, now=runtime.clock.now())
    if await runtime.write_paced(match.tenant, store):
        for edit in step.opened.values():
            hosting.open_session(runtime, edit)
    if len(step.reports) < len(over) or (may_open and _to_open(match._replace(progress=step.progress))):
        signals_of(runtime).wake_director(match.id)


def _store(connection: Connection, seen: Match, step: _Step, content: Mapping[str, Snapshot], now: int) -> bool:
    """Gives False where another process has moved the match since it was `seen`."""
    if records.load(connection, seen.id, lock=True).progress != seen.progress:
        return False
    stored.tally(connection, seen.id, {number: codec.to_text(each.outcome) for number, each in step.reports.items()})
    for edit in step.opened.values():
        hosting.insert(connection, edit, content)
    stored.add_games(connection, seen.id, {number: edit.session.id for number, edit in step.opened.items()})
    stored.set_progress(connection, seen.id, codec.to_text(step.progress))
    if step.progress.tallied == seen.terms.games:
        stored.end(connection, seen.id, now)
    return True


def _tallied(progress: Progress, agents: list[int], number: int, report: Report) -> Progress:
    """A run of timeouts goes on from game to game, since in a short game a dead agent has only one or two."""
    deeds = report.conduct.deeds
    streaks = {agent: outcomes.timeouts_in_a_row(progress.streaks.get(agent, 0), deeds[agent]) for agent in agents}
    silent = {agent: number for agent, streak in streaks.items() if streak >= TIMEOUTS_TO_FORFEIT}
    return replace(progress, tallied=number, streaks=streaks, forfeits={**silent, **progress.forfeits})


async def _load_content(runtime: Runtime, match: Match, content_hash: str) -> Snapshot:
    """From the match's own copy, since it may be that no pack or session holds it at present."""
    if runtime.content_cache.holds([content_hash]):
        return runtime.content_cache.snapshot(content_hash)
    body = await runtime.database.read(partial(stored.content_body, match_id=match.id, content_hash=content_hash))
    if body is None:  # it has just ended, or been deleted
        raise records.no_such_match()
    return await runtime.content_cache.parse(content_hash, body, match.tenant)


def _seat_and_start(edit: SessionEdit, match: Match, number: int) -> None:
    """Whoever has forfeited is dealt in and then leaves, so that the others get the deal that they would have."""
    terms, leavers = match.terms, []
    for index in terms.seating(number):
        entrant, forfeit = terms.entrants[index], match.progress.forfeits.get(index)
        # Earlier games may have been open by then. They are all treated so, however many were tallied at once.
        gone = forfeit is not None and number >= forfeit + terms.window
        player = seating.seat(edit, Person(entrant.name, token_hash=entrant.token_hash), bot=entrant.bot)
        if gone:
            leavers.append(player)
    hosting.start(edit)
    for player in leavers:
        edit.apply(c.Leave(player))
