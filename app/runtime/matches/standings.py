"""A match's standings: a function of its stored outcomes, taken in the order of the games."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec
from openskill.models import PlackettLuce, PlackettLuceRating
from sqlalchemy import Connection

from app.contract.matches import MatchRating, MatchStanding, MatchStandings
from app.engine.game import AnyGame
from app.runtime.matches import records
from app.runtime.matches.estimates import estimate, rounded
from app.runtime.matches.records import Entrant, Match, Outcome, SeatOutcome
from app.store import matches as stored

_OUTCOME = msgspec.json.Decoder(Outcome)
_GAMES_A_READ = 200
_RATINGS = PlackettLuce(tau=0)  # no drift: a program is as good in its last game as in its first


@dataclass
class _Tally:
    entrant: Entrant
    rating: PlackettLuceRating = field(default_factory=_RATINGS.rating)
    scores: list[tuple[int, float]] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, deal: int, seat: SeatOutcome) -> None:
        self.counts.update(invalid=seat.invalid_moves, skipped=seat.skipped_moves, timeouts=seat.timeouts)
        if seat.score is None:
            self.counts["aborted"] += 1
            return
        self.scores.append((deal, seat.score))
        for name, value in seat.figures.items():
            self.figures[name] = self.figures.get(name, 0) + value

    def standing(self, competitive: bool, forfeited_in_game: int | None) -> MatchStanding:
        counts, mu, sigma = self.counts, self.rating.mu, self.rating.sigma
        rating = MatchRating(mu=rounded(mu), sigma=rounded(sigma), ordinal=rounded(self.rating.ordinal()))
        return MatchStanding(
            name=self.entrant.name,
            bot=self.entrant.bot,
            played=len(self.scores),
            score=estimate(self.scores),
            figures={name: rounded(total / len(self.scores)) for name, total in self.figures.items()},
            rating=rating if counts["wins"] + counts["draws"] + counts["losses"] else None,
            wins=counts["wins"] if competitive else None,
            draws=counts["draws"] if competitive else None,
            losses=counts["losses"] if competitive else None,
            invalid_moves=counts["invalid"],
            skipped_moves=counts["skipped"],
            timeouts=counts["timeouts"],
            aborted=counts["aborted"],
            forfeited_in_game=forfeited_in_game,
        )


def _compete(rivals: list[tuple[_Tally, int]]) -> None:
    """Among those for whom the game counts, each with its rank."""
    ranks = [rank for _, rank in rivals]
    first = min(ranks)
    rated = _RATINGS.rate([[tally.rating] for tally, _ in rivals], ranks=[float(rank) for rank in ranks])
    for (tally, rank), (rating,) in zip(rivals, rated, strict=True):
        tally.rating = rating
        tally.counts["losses" if rank > first else "wins" if ranks.count(first) == 1 else "draws"] += 1


def _outcomes(connection: Connection, match: Match) -> Iterator[tuple[int, Outcome]]:
    last = match.progress.tallied
    for first in range(1, last + 1, _GAMES_A_READ):
        for row in stored.games(connection, match.id, first, min(last, first + _GAMES_A_READ - 1)):
            yield row.number, _OUTCOME.decode(row.outcome)


def read_standings(connection: Connection, game: AnyGame, match_id: str) -> MatchStandings:
    match = records.load(connection, match_id)
    terms, finished, team = match.terms, 0, []
    tallies = [_Tally(entrant) for entrant in terms.entrants]
    competitive = not game.cooperative and len(tallies) > 1
    for number, outcome in _outcomes(connection, match):
        finished += outcome.finished
        seats = list(zip(tallies, outcome.entrants, strict=True))
        for tally, seat in seats:
            tally.add(terms.deal(number), seat)
        counted = [(tally, seat.rank) for tally, seat in seats if seat.score is not None]
        if competitive and len(counted) > 1:
            _compete(counted)
        elif game.cooperative and len(counted) == len(tallies):
            team.append(tallies[0].scores[-1])
    players = [tally.standing(competitive, match.progress.forfeits.get(index)) for index, tally in enumerate(tallies)]
    return MatchStandings(
        game=terms.game,
        language=terms.language,
        seed=terms.seed,
        measure=game.measure,
        final=match.ended_at is not None,
        games=terms.games,
        finished=finished,
        aborted=match.progress.tallied - finished,
        team=estimate(team),
        players=sorted(players, key=lambda each: (each.score is None, -each.score.mean if each.score else 0)),
    )
