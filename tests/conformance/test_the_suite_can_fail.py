"""Each variant of the fourth game has one fault, and the suite must name it."""

import itertools

import pytest
from msgspec.structs import replace

from app.engine.context import Event
from app.engine.errors import InvalidMove
from tests.conformance.chaos import Chaos
from tests.fourth_game import Bid, BiddingView, LowestNumber, LowestNumberOptions


class ShowsTheOpenBids(LowestNumber):
    def view(self, state, viewer, scene):
        return BiddingView(past=(*state.past, state.bids), own_bid=None)


class ScoresTheOpenRound(LowestNumber):
    def scores(self, state, viewer, scene, names):
        return super().scores(replace(state, past=(*state.past, state.bids)), viewer, scene, names)


class LogsTheLowestBid(LowestNumber):
    def apply(self, state, actor, action, ctx):
        ctx.events.append(Event("to_beat", points=min(state.bids.values(), default=None)))
        return super().apply(state, actor, action, ctx)


class RefusesATakenNumber(LowestNumber):
    bots = {}

    def apply(self, state, actor, action, ctx):
        if action.number in state.bids.values():
            raise InvalidMove("That number is taken.")
        return super().apply(state, actor, action, ctx)

    def expire(self, state, actor, ctx):
        return LowestNumber().expire(state, actor, ctx)


class ChangesItsStateInPlace(LowestNumber):
    def apply(self, state, actor, action, ctx):
        state.bids[actor] = action.number
        return super().apply(state, actor, action, ctx)


class DrawsOutsideItsStreams(LowestNumber):
    draws = itertools.count()

    def setup(self, ctx):
        return replace(super().setup(ctx), past=({"p1": next(self.draws)},))


class NeverEnds(LowestNumber):
    def is_over(self, state, scene):
        return False

    def scores(self, state, viewer, scene, names):
        """Of the first rounds alone, or scoring an endless game would take most of the test's time."""
        return super().scores(replace(state, past=state.past[:5]), viewer, scene, names)


class ListsAMoveThatItRefuses(LowestNumber):
    bots = {}

    def apply(self, state, actor, action, ctx):
        raise InvalidMove("No.")

    def expire(self, state, actor, ctx):
        return LowestNumber().expire(state, actor, ctx)


class ErasesWhatScores(LowestNumber):
    def redact(self, action):
        return Bid(number=1)


@pytest.mark.parametrize(
    ("faulty", "complaint"),
    [
        (ShowsTheOpenBids, "can see the secret"),
        (ScoresTheOpenRound, "can see the secret"),
        (LogsTheLowestBid, "an event tells"),
        (RefusesATakenNumber, "an error tells"),
        (ChangesItsStateInPlace, "changed the state before it"),
        (DrawsOutsideItsStreams, "replays to another state"),
        (NeverEnds, "do not end the game"),
        (ListsAMoveThatItRefuses, "no such move is accepted"),
        (ErasesWhatScores, "erasure changes the scores"),
    ],
)
def test_a_fault_is_caught(faulty, complaint):
    with pytest.raises(AssertionError, match=complaint):
        for seed in range(10):
            Chaos(faulty(), LowestNumberOptions(rounds=5), players=4, seed=seed).play()
