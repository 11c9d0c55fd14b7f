"""Moving a match on: tally the games that are over, in order, and open as many as its window has room for.

Any process may do so. Both happen in one transaction that holds the match's row, so each happens once.
"""

from collections.abc import Mapping
from itertools import takewhile

from msgspec.structs import replace
from sqlalchemy import Connection

from app.contract.matches import TIMEOUTS_TO_FORFEIT
from app.engine import codec
from app.engine import commands as c
from app.engine.errors import Damaged, NotFound
from app.runtime import hosting, seating
from app.runtime.draft import Draft
from app.runtime.library import Snapshot
from app.runtime.live import Live, Person
from app.runtime.matches import outcomes, records
from app.runtime.matches.outcomes import Report
from app.runtime.matches.records import Match, Progress
from app.runtime.matches.signals import signals_of
from app.runtime.service import Runtime
from app.store import contents
from app.store import matches as stored


async def current_games(runtime: Runtime, session_ids: Mapping[int, str]) -> dict[int, Live | None]:
    """None for a session that its host has deleted, or that cannot be read."""
    games: dict[int, Live | None] = {}
    for number, session_id in session_ids.items():
        try:
            games[number] = await runtime.sessions.current(session_id)
        except (NotFound, Damaged):
            games[number] = None
    return games


async def advance(runtime: Runtime, match_id: str) -> None:
    database = runtime.database
    match, session_ids = await database.read(lambda connection: records.load_with_open_games(connection, match_id))
    terms = match.terms
    if match.status == "finished" or (match.status == "waiting" and runtime.clock.now() < terms.starts_by):
        return
    games = await current_games(runtime, session_ids)
    if over := list(takewhile(lambda game: game[1] is None or game[1].table.over, games.items())):
        reports = await database.read(lambda connection: {n: outcomes.report(connection, terms, n, g) for n, g in over})
    else:
        reports = {}
    if reports or not games:
        await runtime.library.language(terms.language)
        for draft in await database.write(lambda connection: _tally_and_open(runtime, connection, match, reports)):
            hosting.open_session(runtime, draft)
    else:
        await _end_stalled(runtime, match, {n: live for n, live in games.items() if live and not live.table.over})
    signals_of(runtime).wake_agents(match_id)  # even if it was another process that opened the next games


async def _end_stalled(runtime: Runtime, match: Match, games: Mapping[int, Live]) -> None:
    """Abort the games in which an agent has fallen silent, and finish those that wait for nobody."""

    def given_up(connection: Connection) -> set[int]:
        return {n for n, live in games.items() if outcomes.read_conduct(connection, match.terms, n, live).given_up_at}

    silent = await runtime.database.read(given_up) if match.terms.agents else set()
    for number, live in games.items():
        if number in silent:
            await _end(runtime, live, c.Abort("idle"))
        elif live.table.head.status == "playing" and not live.table.awaited():
            await _end(runtime, live, c.Finish("played"))


async def _end(runtime: Runtime, live: Live, command: c.Abort | c.Finish) -> None:
    await runtime.writer.submit(live, lambda draft: None if draft.live.table.over else draft.apply(command))


def _tally_and_open(runtime: Runtime, connection: Connection, seen: Match, reports: dict[int, Report]) -> list[Draft]:
    match = records.load(connection, seen.id, lock=True)
    terms, progress = match.terms, match.progress
    reports = {number: report for number, report in reports.items() if number > progress.tallied}
    for number, report in reports.items():
        progress = _tallied(progress, terms.agents, number, report)
    stored.tally(connection, match.id, {number: codec.to_text(report.outcome) for number, report in reports.items()})

    last = min(terms.games, progress.tallied + terms.window)
    drafts = _open(runtime, connection, match._replace(progress=progress), range(progress.opened + 1, last + 1))
    if reports or drafts:
        stored.add_games(connection, match.id, {number: draft.live.id for number, draft in drafts.items()})
        stored.set_progress(connection, match.id, codec.to_text(replace(progress, opened=last)))
        if progress.tallied == terms.games:
            stored.end(connection, match.id, runtime.clock.now())
    return list(drafts.values())


def _tallied(progress: Progress, agents: list[int], number: int, report: Report) -> Progress:
    """A run of timeouts goes on from game to game, since in a short game a dead agent has only one or two."""
    deeds = report.conduct.deeds
    streaks = {agent: outcomes.timeouts_in_a_row(progress.streaks.get(agent, 0), deeds[agent]) for agent in agents}
    silent = {agent: number for agent, streak in streaks.items() if streak >= TIMEOUTS_TO_FORFEIT}
    return replace(progress, tallied=number, streaks=streaks, forfeits={**silent, **progress.forfeits})


def _snapshot(runtime: Runtime, connection: Connection, match_id: str, content_hash: str) -> Snapshot:
    try:
        return runtime.library.snapshot(connection, content_hash)
    except codec.Unreadable:  # no pack or session holds it at present
        contents.keep(connection, content_hash, stored.content_body(connection, match_id, content_hash))
        return runtime.library.snapshot(connection, content_hash)


def _open(runtime: Runtime, connection: Connection, match: Match, numbers: range) -> dict[int, Draft]:
    if not numbers:
        return {}
    terms, game = match.terms, runtime.games[match.terms.game]
    options = game.options_type.model_validate(terms.options)
    content = {key: _snapshot(runtime, connection, match.id, each) for key, each in terms.content.items()}
    drafts = {}
    for number in numbers:
        plan = hosting.Plan(
            game=game,
            language=terms.language,
            options=options,
            owner=match.owner,
            seed=terms.seed_of(number),
            joining="closed",
            patience=terms.patience,
            match_id=match.id,
        )
        drafts[number] = draft = hosting.new_session(runtime, connection, plan, content, terms.token_hash)
        _seat_and_start(draft, match, number)
        draft.insert(connection)
    return drafts


def _seat_and_start(draft: Draft, match: Match, number: int) -> None:
    """Whoever has forfeited is dealt in and then leaves, so that the others get the deal that they would have."""
    terms, leavers = match.terms, []
    for index in terms.seating(number):
        entrant, forfeit = terms.entrants[index], match.progress.forfeits.get(index)
        # Earlier games may have been open by then. They are all treated so, however many were tallied at once.
        gone = forfeit is not None and number >= forfeit + terms.window
        player = seating.seat(draft, Person(entrant.name, token_hash=entrant.token_hash), bot=entrant.bot)
        if gone:
            leavers.append(player)
    hosting.start(draft)
    for player in leavers:
        draft.apply(c.Leave(player))
