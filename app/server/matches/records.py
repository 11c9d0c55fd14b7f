"""A match as it is stored: its terms, its progress and each game's outcome.

An entrant is a place in the line-up, counted from 0. Games are numbered from 1.
"""

import hashlib
from typing import Any, NamedTuple

import msgspec

from app.contract import matches as contract
from app.contract.times import optional_timestamp, timestamp
from app.engine.errors import NotFound
from app.engine.measures import Count
from app.engine.model import Record
from app.server.kit.database import Connection
from app.server.matches import queries
from app.server.matches.tables import MatchRow

# Enough games of house bots to share each commit.
_HOUSE_WINDOW = 8


class Entrant(Record, frozen=True):
    name: str
    bot: str | None = None
    token_hash: str | None = None


class Terms(Record, frozen=True):
    """What is fixed at creation."""

    game: str
    games: int
    language: str
    options: dict[str, Any]
    content: dict[str, str]
    entrants: tuple[Entrant, ...]
    token_hash: str
    seed: str
    repeat_deals: bool
    move_limit: float
    parallel: int
    starts_by: int
    wait_ms: int | None = None  # in place of the move limit, where it waits for its agents

    @property
    def waits_for_agents(self) -> bool:
        return self.wait_ms is not None

    @property
    def agents(self) -> list[int]:
        return [index for index, entrant in enumerate(self.entrants) if entrant.bot is None]

    @property
    def window(self) -> int:
        """How many games may be open. Game `n + window` opens when game `n` has been tallied."""
        return self.parallel if self.agents else _HOUSE_WINDOW

    @property
    def move_limit_ms(self) -> int | None:
        """The time for a move, long enough for an agent that takes its open turns one by one, oldest first."""
        return (self.wait_ms or round(self.move_limit * 1000) * self.parallel) if self.agents else None

    def deal(self, number: int) -> int:
        return (number - 1) // len(self.entrants) + 1 if self.repeat_deals else number

    def seed_of(self, number: int) -> str:
        """Derive a game's seed by a hash, so that one game's seed tells nothing of another's."""
        return hashlib.sha256(f"{self.deal(number)} {self.seed}".encode()).hexdigest()[:32]

    def seating(self, number: int) -> list[int]:
        """The entrant in each seat."""
        size = len(self.entrants)
        return [(seat + number - 1) % size for seat in range(size)]


class Progress(Record, frozen=True):
    opened: int = 0
    tallied: int = 0
    arrived: tuple[int, ...] = ()
    streaks: dict[int, int] = {}  # each agent's timeouts in a row, at the end of the last game tallied
    forfeits: dict[int, int] = {}  # the game in which each forfeited


class SeatOutcome(Record, frozen=True):
    """How one entrant did in one game. `score` is None where the game does not count for this entrant."""

    score: float | None = None
    rank: int = 0
    figures: dict[str, float] = {}
    invalid_moves: int = 0
    skipped_moves: int = 0
    timeouts: int = 0
    roles: dict[str, Count] = {}  # version 1.0 stored none


class Outcome(Record, frozen=True):
    finished: bool
    entrants: tuple[SeatOutcome, ...]


class Match(NamedTuple):
    id: str
    owner: str | None
    created_at: int
    ended_at: int | None
    terms: Terms
    progress: Progress

    @classmethod
    def of(cls, row: MatchRow) -> "Match":
        terms, progress = msgspec.json.decode(row.terms, type=Terms), msgspec.json.decode(row.progress, type=Progress)
        return cls(row.id, row.owner, row.created_at, row.ended_at, terms, progress)

    @property
    def tenant(self) -> str:
        """Whose share of the server's time it uses."""
        return self.owner or self.id

    @property
    def status(self) -> contract.MatchStatus:
        if self.ended_at is not None:
            return "finished"
        return "playing" if self.progress.opened or self.all_arrived else "waiting"

    @property
    def all_arrived(self) -> bool:
        return len(self.progress.arrived) == len(self.terms.agents)

    def describe(self) -> contract.Match:
        terms = self.terms
        return contract.Match(
            id=self.id,
            game=terms.game,
            language=terms.language,
            status=self.status,
            games=terms.games,
            games_done=self.progress.tallied,
            players=[contract.MatchPlayer(name=each.name, bot=each.bot) for each in terms.entrants],
            options=terms.options,
            seed=terms.seed,
            repeat_deals=terms.repeat_deals,
            move_limit=terms.move_limit,
            parallel=terms.parallel,
            waits_for_agents=terms.waits_for_agents,
            created_at=timestamp(self.created_at),
            ended_at=optional_timestamp(self.ended_at),
        )


def no_such_match() -> NotFound:
    return NotFound("There is no such match.", reason="no_such_match")


def load(connection: Connection, match_id: str, *, lock: bool = False) -> Match:
    if (row := queries.read(connection, match_id, lock=lock)) is None:
        raise no_such_match()
    return Match.of(row)


def load_with_open_games(connection: Connection, match_id: str) -> tuple[Match, dict[int, str]]:
    """Read a match, with the sessions of the games that are not yet tallied, by number."""
    match = load(connection, match_id)
    rows = queries.games(connection, match_id, match.progress.tallied + 1, match.progress.opened)
    return match, {row.number: row.session_id for row in rows}
