"""What a match's owner reads of it: the standings, and every move. Both are worked out in the time budget."""

from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

import msgspec

from app.contract.matches import MatchGamePage, MatchStandings
from app.engine.errors import Damaged
from app.server.kit.budget import TimeBudget
from app.server.kit.database import Connection, Database
from app.server.matches import queries, records
from app.server.matches.export import export_lines
from app.server.matches.records import Match
from app.server.matches.standings import Standings, describe_game
from app.server.sessions.service import SessionLoader

_SEATS_PER_PAGE = 300
_SEATS_PER_REPLY = 1000
_GAMES_PER_READ = 100
_encode_lines = msgspec.json.Encoder().encode_lines


class MatchReports:
    """Reads the games that have been tallied."""

    def __init__(self, database: Database, budget: TimeBudget, loader: SessionLoader) -> None:
        self._database = database
        self._budget = budget
        self._loader = loader

    async def standings(self, match: Match) -> MatchStandings:
        """Work the standings out in the time budget, a page of games at a time."""
        standings = Standings(self._loader.game(match.terms.game, match.terms.language), match)
        page, tallied = max(1, _SEATS_PER_PAGE // len(match.terms.entrants)), match.progress.tallied
        for first in range(1, tallied + 1, page):
            last = min(tallied, first + page - 1)
            if not (
                rows := await self._database.read(partial(queries.games, match_id=match.id, first=first, last=last))
            ):
                raise records.no_such_match()  # it has just been deleted
            await self._budget.run(match.tenant, partial(standings.add, rows))
        return await self._budget.run(match.tenant, standings.describe)

    async def games(self, match: Match, after: int, limit: int) -> MatchGamePage:
        """Give a page of outcomes. A large line-up gets fewer games than it asks for."""
        tallied = match.progress.tallied
        last = min(tallied, after + min(limit, _SEATS_PER_REPLY // len(match.terms.entrants)))
        rows = await self._database.read(partial(queries.games, match_id=match.id, first=after + 1, last=last))
        items = await self._budget.run(match.tenant, lambda: [describe_game(match.terms, row) for row in rows])
        return MatchGamePage(items=items, next=str(last) if last < tallied else None)

    async def _export(self, match: Match, numbers: range, views: bool) -> AsyncIterator[bytes]:
        def read(connection: Connection, numbers: range) -> tuple[int, bytes]:
            """Read the games that fit in a slice of time, and the number of the last."""
            last, lines = numbers[-1], []
            for game in self._budget.timed(queries.games(connection, match.id, numbers[0], last)):
                last = game.number
                with suppress(Damaged):
                    if session := self._loader.load(connection, game.session_id):
                        about = {"game_number": game.number, "session_id": session.id}
                        lines += [
                            about | line
                            for line in sorted(export_lines(connection, session, views), key=lambda x: x["seq"])
                        ]
            return last, _encode_lines(lines)

        while numbers:
            last, text = await self._database.read_paced(match.tenant, partial(read, numbers=numbers[:_GAMES_PER_READ]))
            numbers = range(last + 1, numbers.stop)
            yield text

    def export(self, match: Match, numbers: range, views: bool) -> AsyncIterator[bytes]:
        """Refuse, or give these games as JSON Lines, a few at a time."""
        self._loader.game(match.terms.game, match.terms.language)  # a refusal must come before the stream begins
        return self._export(match, numbers, views)
