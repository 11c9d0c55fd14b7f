"""A fourth game as one was written for 1.0: a single module, with that release's imports and no files of its own.

Keep it so, since such games must go on working. Today's way to write it is in examples/lowest-number.
"""

from typing import Literal

from msgspec.structs import replace
from pydantic import Field

from app.engine.bot import Bot
from app.engine.game import Game, Step
from app.engine.model import Input, Model, Record
from app.engine.seats import PlayerId
from app.engine.shapes import Action, Options, Results, ScoreRow, Scores, SeatResult, Seconds, ranked


class LowestNumberTimers(Input):
    """Seconds for each phase, or null for no limit."""

    bid: Seconds = 20


class LowestNumberOptions(Options):
    """The options of the number game."""

    rounds: int = Field(default=3, ge=1, le=9)
    timers: LowestNumberTimers = LowestNumberTimers()


class Bid(Action):
    """Write a number in secret."""

    type: Literal["bid"] = "bid"
    number: int = Field(ge=1, le=9)


class State(Record, frozen=True):
    bids: dict[PlayerId, int] = {}  # secret until all are in
    past: tuple[dict[PlayerId, int], ...] = ()
    since: int = 0


class BiddingView(Model):
    """The finished rounds, and the caller's own bid in this one."""

    kind: Literal["bidding"] = "bidding"
    past: tuple[dict[PlayerId, int], ...]
    own_bid: int | None


class LowestNumberRow(ScoreRow):
    """One player's rounds won."""

    points: int


class LowestNumberScores(Scores):
    """The scoreboard of the number game, best first."""

    game: Literal["lowest-number"] = "lowest-number"
    rows: list[LowestNumberRow] = Field(default_factory=list)


def winner(bids):
    numbers = list(bids.values())
    alone = [player for player, number in bids.items() if numbers.count(number) == 1]
    return min(alone, key=bids.get, default=None)


def points(state, player):
    return sum(winner(bids) == player for bids in state.past)


def play_at_random(turn):
    return Bid(number=1 + turn.random.below(9))


class LowestNumber(Game[State, LowestNumberOptions, Bid]):
    id = "lowest-number"
    title = "Lowest Number"
    rules = "All write a number from 1 to 9 in secret. The lowest that nobody else wrote wins the round."
    min_players, max_players = 2, 8
    state_type = State
    options_type = LowestNumberOptions
    action_types = (Bid,)
    view_types = (BiddingView,)
    scores_type = LowestNumberScores
    measure = "points"
    bots = {"random": Bot("Bids by lot.", play_at_random)}

    def setup(self, ctx):
        return State(since=ctx.now)

    def step(self, state, viewer, scene):
        waiting = tuple(player for player in scene.roster.players if player not in state.bids)
        return Step("bid", key=f"round{len(state.past)}", since=state.since, waiting=waiting, timer="bid")

    def actions(self, state, actor, scene):
        return ("bid",)

    def apply(self, state, actor, action, ctx):
        bids = {**state.bids, actor: action.number}
        if len(bids) < len(ctx.roster.players):
            return replace(state, bids=bids)
        return State(past=(*state.past, bids), since=ctx.now)

    def expire(self, state, actor, ctx):
        number = 1 + ctx.random("default bid", actor, len(state.past)).below(9)
        return self.apply(state, actor, Bid(number=number), ctx)

    def is_over(self, state, scene):
        return len(state.past) == scene.options.rounds

    def view(self, state, viewer, scene):
        return BiddingView(past=state.past, own_bid=state.bids.get(viewer))

    def scores(self, state, viewer, scene, names):
        rows = [
            LowestNumberRow(**scene.seat_of(player, names), rank=rank, points=points(state, player))
            for rank, player in ranked(scene.roster.players, key=lambda player: points(state, player))
        ]
        return LowestNumberScores(final=scene.over, rows=rows)

    def results(self, state, scene, names):
        status = "completed" if scene.over else "playing"
        seats = {
            player: SeatResult(status=status, grade=points(state, player), out_of=scene.options.rounds)
            for player in scene.roster.players
        }
        return Results(columns=[], seats=seats)
