"""Cross-play: a match for each pair of entrants, on the same deals, and what they come to for each entrant.

Outside self-play no table seats an entrant twice, so a code that its copies share earns it, and its partner, nothing.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import Literal, NamedTuple

from app.cli.errors import CommandError
from app.cli.match_agents import Player
from app.cli.match_run import MatchRunner, Played, what_a_player_is
from app.cli.match_table import FAULT_HEADINGS
from app.contract.games import GameInfo
from app.contract.matches import MatchEstimate, MatchGamePlayer, MatchRoleScore, MatchStandings
from app.engine.bot import default_bot
from app.engine.model import Model
from app.engine.text import fold_name
from app.server.matches.estimates import Sample, estimate, estimate_ratio

Kind = Literal["pair", "with_bots", "self_play", "bots_alone"]


class Summary(Model):
    """One entrant's results over some matches. Games of one deal count as one for the intervals."""

    played: int
    score: MatchEstimate | None
    roles: list[MatchRoleScore]


class Entrant(Model):
    name: str
    partners: dict[str, Summary]
    with_bots: Summary
    cross_play: Summary
    """Over its partners and the house bots."""
    self_play: Summary
    self_play_gap: MatchEstimate | None
    """Self-play less cross-play, deal by deal."""
    faults: dict[str, int]


class CrossMatch(Model):
    number: int
    kind: Kind
    standings: MatchStandings


class CrossPlay(Model):
    game: str
    language: str
    seed: str
    measure: str
    games: int
    seats: int
    bot: str | None
    final: bool
    entrants: list[Entrant]
    """Best in cross-play first."""
    bots_alone: Summary
    matches: list[CrossMatch]


class _LineUp(NamedTuple):
    kind: Kind
    players: list[Player]
    """The entrants, and then the house bots."""

    def seats_of(self, player: Player) -> list[int]:
        return [seat for seat, each in enumerate(self.players) if each is player]


def _line_ups(entrants: Sequence[Player], seats: int, bot: Player | None, self_play: bool) -> Iterator[_LineUp]:
    """List the matches, so that one cut short has played what says most."""
    bots = [bot] * seats if bot else []
    if bot:
        yield _LineUp("bots_alone", bots)
        yield from (_LineUp("with_bots", [each, *bots[1:]]) for each in entrants)
    yield from (_LineUp("pair", [*pair, *bots[2:]]) for pair in combinations(entrants, 2))
    if self_play:
        yield from (_LineUp("self_play", [each] * seats) for each in entrants)


def _title(line_up: _LineUp) -> str:
    first, second = (each.name for each in line_up.players[:2])
    return {
        "pair": f"{first} with {second}",
        "with_bots": f"{first} with house bots",
        "self_play": f"{first} with itself",
        "bots_alone": "House bots alone",
    }[line_up.kind]


def _house_bot(game: GameInfo, wanted: str | None, seats: int) -> Player | None:
    bots = [bot.id for bot in game.bots]
    if wanted is not None and wanted not in bots:
        raise CommandError(f"{wanted!r} is not a house bot of {game.id}, which has: {', '.join(bots) or 'none'}.")
    if not bots and seats > 2:
        raise CommandError(f"{game.id} has no house bot to take the seats beside a pair.")
    chosen = wanted or (default_bot(bots) if bots else None)
    return Player(f"house {chosen}", chosen) if chosen else None


def _check(game: GameInfo, entrants: Sequence[Player], seats: int, bot: Player | None) -> None:
    if len(entrants) < (1 if bot else 2):
        raise CommandError(f"Give --player once for each entrant. {what_a_player_is(game)}")
    if not game.min_players <= seats <= game.max_players:
        raise CommandError(f"{game.id} needs {game.min_players} to {game.max_players} players, and --seats is {seats}.")
    for first, second in combinations(entrants, 2):
        if fold_name(first.name) == fold_name(second.name):
            raise CommandError(f"Two entrants are called {first.name}. Name each, as in --player NAME={second.spec}.")


class _Results:
    """The matches that have been played, read from one player's side."""

    def __init__(self, matches: Sequence[tuple[_LineUp, Played]]) -> None:
        self._matches = matches
        roles = (role for _, played in matches for player in played.standings.players for role in player.roles)
        self._measures = {f"{role.role}.{role.measure}": role for role in roles}

    def _games(
        self, player: Player, kinds: Sequence[Kind], partner: Player | None = None
    ) -> Iterator[tuple[int, list[MatchGamePlayer]]]:
        """Give the deal of each game that counts for this player, with its results in each of its seats."""
        for line_up, played in self._matches:
            if line_up.kind in kinds and (partner is None or line_up.seats_of(partner)):
                for game in played.games:
                    own = [game.players[seat] for seat in line_up.seats_of(player)]
                    if counted := [each for each in own if each.score is not None]:
                        yield game.deal, counted

    def summary(self, player: Player, *kinds: Kind, partner: Player | None = None) -> Summary:
        games = list(self._games(player, kinds, partner))
        seats, roles = [(deal, each) for deal, own in games for each in own], []
        for key, role in self._measures.items():
            counts = [(deal, each.roles[key]) for deal, each in seats if key in each.roles]
            samples = [Sample(deal, count.amount, count.out_of) for deal, count in counts]
            if score := estimate_ratio(samples, is_share=role.is_share):
                roles.append(role.model_copy(update={"score": score, "out_of": sum(each.out_of for each in samples)}))
        return Summary(
            played=len(games), score=estimate([(deal, each.score or 0) for deal, each in seats]), roles=roles
        )

    def _by_deal(self, player: Player, *kinds: Kind) -> dict[int, float]:
        scores: dict[int, list[float]] = defaultdict(list)
        for deal, own in self._games(player, kinds):
            scores[deal] += [each.score or 0 for each in own]
        return {deal: fmean(each) for deal, each in scores.items()}

    def _faults(self, player: Player) -> dict[str, int]:
        faults = dict.fromkeys(FAULT_HEADINGS, 0)
        for line_up, played in self._matches:
            names = {game.players[seat].name for game in played.games[:1] for seat in line_up.seats_of(player)}
            for standing in (each for each in played.standings.players if each.name in names):
                faults = {name: count + getattr(standing, name) for name, count in faults.items()}
        return faults

    def entrant(self, player: Player, entrants: Sequence[Player]) -> Entrant:
        alone, crossed = self._by_deal(player, "self_play"), self._by_deal(player, "pair", "with_bots")
        return Entrant(
            name=player.name,
            partners={each.name: self.summary(player, "pair", partner=each) for each in entrants if each is not player},
            with_bots=self.summary(player, "with_bots"),
            cross_play=self.summary(player, "pair", "with_bots"),
            self_play=self.summary(player, "self_play"),
            self_play_gap=estimate([(deal, score - crossed[deal]) for deal, score in alone.items() if deal in crossed]),
            faults=self._faults(player),
        )


def play_all(
    runner: MatchRunner, entrants: Sequence[Player], seats: int | None, bot_id: str | None, self_play: bool
) -> CrossPlay:
    """Play every line-up, or as many as come before an interrupt."""
    game = runner.game()
    seats = seats or max(2, game.min_players)
    bot = _house_bot(game, bot_id, seats)
    _check(game, entrants, seats, bot)
    runner.check_agents_load(entrants)
    line_ups, matches = list(_line_ups(entrants, seats, bot, self_play)), []
    for number, line_up in enumerate(line_ups, start=1):
        matches.append((line_up, runner.play(line_up.players, title=f"{number}/{len(line_ups)} {_title(line_up)}")))
        if runner.interrupts:
            break
    results, last = _Results(matches), matches[-1][1].standings
    rows = [results.entrant(each, entrants) for each in entrants]
    return CrossPlay(
        **last.model_dump(include={"game", "language", "seed", "measure", "games"}),
        seats=seats,
        bot=bot.spec if bot else None,
        final=last.final and len(matches) == len(line_ups),
        entrants=sorted(rows, key=lambda row: (not (score := row.cross_play.score), -score.mean if score else 0)),
        bots_alone=results.summary(bot, "bots_alone") if bot else Summary(played=0, score=None, roles=[]),
        matches=[
            CrossMatch(number=number, kind=line_up.kind, standings=played.standings)
            for number, (line_up, played) in enumerate(matches, start=1)
        ],
    )
