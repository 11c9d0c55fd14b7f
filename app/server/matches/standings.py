"""A match's standings: a function of its stored outcomes, taken in the order of the games."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import msgspec
from openskill.models import PlackettLuce, PlackettLuceRating

from app.contract import matches as contract
from app.contract.matches import MatchRating, MatchStanding, MatchStandings
from app.engine.game import AnyGame
from app.engine.measures import RoleMeasure
from app.server.matches.estimates import Sample, estimate, estimate_ratio, rounded
from app.server.matches.queries import MatchGame
from app.server.matches.records import Entrant, Match, Outcome, SeatOutcome, Terms

_OUTCOME = msgspec.json.Decoder(Outcome)
_RATINGS = PlackettLuce(tau=0)  # no drift: a program is as good in its last game as in its first


@dataclass
class _Tally:
    entrant: Entrant
    rating: PlackettLuceRating = field(default_factory=_RATINGS.rating)
    scores: list[tuple[int, float]] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)
    roles: dict[str, list[Sample]] = field(default_factory=lambda: defaultdict(list))
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, deal: int, seat: SeatOutcome) -> None:
        self.counts.update(invalid=seat.invalid_moves, skipped=seat.skipped_moves, timeouts=seat.timeouts)
        if seat.score is None:
            self.counts["aborted"] += 1
            return
        self.scores.append((deal, seat.score))
        for name, value in seat.figures.items():
            self.figures[name] = self.figures.get(name, 0) + value
        for key, count in seat.roles.items():
            self.roles[key].append(Sample(deal, *count))

    def _role_scores(self, measures: Sequence[RoleMeasure]) -> list[contract.MatchRoleScore]:
        return [
            contract.MatchRoleScore(
                role=each.role,
                measure=each.name,
                is_share=each.is_share,
                out_of=sum(sample.out_of for sample in self.roles[each.key]),
                score=score,
            )
            for each in measures
            if (score := estimate_ratio(self.roles[each.key], is_share=each.is_share))
        ]

    def standing(
        self, measures: Sequence[RoleMeasure], competitive: bool, forfeited_in_game: int | None
    ) -> MatchStanding:
        counts, mu, sigma = self.counts, self.rating.mu, self.rating.sigma
        rating = MatchRating(mu=rounded(mu), sigma=rounded(sigma), ordinal=rounded(self.rating.ordinal()))
        return MatchStanding(
            name=self.entrant.name,
            bot=self.entrant.bot,
            played=len(self.scores),
            score=estimate(self.scores),
            figures={name: rounded(total / len(self.scores)) for name, total in self.figures.items()},
            roles=self._role_scores(measures),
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
    """Update the ratings, wins and losses of those for whom a game counts, each given with its rank."""
    ranks = [rank for _, rank in rivals]
    first = min(ranks)
    rated = _RATINGS.rate([[tally.rating] for tally, _ in rivals], ranks=[float(rank) for rank in ranks])
    for (tally, rank), (rating,) in zip(rivals, rated, strict=True):
        tally.rating = rating
        tally.counts["losses" if rank > first else "wins" if ranks.count(first) == 1 else "draws"] += 1


def describe_game(terms: Terms, row: MatchGame) -> contract.MatchGame:
    outcome = _OUTCOME.decode(str(row.outcome))
    players = [
        contract.MatchGamePlayer(
            name=entrant.name,
            score=seat.score,
            rank=None if seat.score is None else seat.rank,
            roles={key: contract.MatchCount(**count._asdict()) for key, count in seat.roles.items()},
        )
        for entrant, seat in zip(terms.entrants, outcome.entrants, strict=True)
    ]
    return contract.MatchGame(
        game_number=row.number, deal=terms.deal(row.number), finished=outcome.finished, players=players
    )


class Standings:
    def __init__(self, game: AnyGame, match: Match) -> None:
        self._game = game
        self._match = match
        self._tallies = [_Tally(entrant) for entrant in match.terms.entrants]
        self._competitive = not game.cooperative and len(self._tallies) > 1
        self._team: list[tuple[int, float]] = []
        self._finished = 0

    def add(self, rows: Iterable[MatchGame]) -> None:
        """Count the next games."""
        for row in rows:
            self._add(row.number, _OUTCOME.decode(str(row.outcome)))

    def _add(self, number: int, outcome: Outcome) -> None:
        self._finished += outcome.finished
        seats = list(zip(self._tallies, outcome.entrants, strict=True))
        for tally, seat in seats:
            tally.add(self._match.terms.deal(number), seat)
        counted = [(tally, seat.rank) for tally, seat in seats if seat.score is not None]
        if self._competitive and len(counted) > 1:
            _compete(counted)
        elif self._game.cooperative and len(counted) == len(self._tallies):
            self._team.append(self._tallies[0].scores[-1])

    def describe(self) -> MatchStandings:
        match, terms, forfeits = self._match, self._match.terms, self._match.progress.forfeits
        players = [
            tally.standing(self._game.role_measures, self._competitive, forfeits.get(index))
            for index, tally in enumerate(self._tallies)
        ]
        return MatchStandings(
            game=terms.game,
            language=terms.language,
            seed=terms.seed,
            measure=self._game.measure,
            final=match.ended_at is not None,
            games=terms.games,
            finished=self._finished,
            aborted=match.progress.tallied - self._finished,
            team=estimate(self._team),
            players=sorted(players, key=lambda each: (each.score is None, -each.score.mean if each.score else 0)),
        )
