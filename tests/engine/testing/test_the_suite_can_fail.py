"""Each variant of the example game has one fault, and the suite must name it."""

import itertools

import pytest
from lowest_number.game import LowestNumber
from lowest_number.models import Bid, BiddingView
from msgspec.structs import replace

from app.engine import Bot, Event, InvalidMove
from app.engine.testing import check_game, check_random_play, suite


class ShowsTheOpenBids(LowestNumber):
    def view(self, state, viewer, scene):
        return BiddingView(past=state.past, own_bid=min(state.bids.values(), default=None))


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
        return replace(super().setup(ctx), past=(dict.fromkeys(ctx.roster.players, 10 + next(self.draws)),))

    def is_over(self, state, scene):
        return len(state.past) > 1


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
    def is_over(self, state, scene):
        return len(state.past) == 1

    def redact(self, action):
        return Bid(number=1)


class KeepsAnErrorCodeQuiet(LowestNumber):
    error_codes = ()


class HasNoMeasure(LowestNumber):
    measure = "goals"


class MeasuresByName(LowestNumber):
    measure = "name"


class DeclaresNoSecrets(LowestNumber):
    package = None


class NeverTimesOut(LowestNumber):
    def step(self, state, viewer, scene):
        return replace(super().step(state, viewer, scene), since=10**12)


class HasAFickleBot(LowestNumber):
    draws = itertools.count()
    bots = {"fickle": Bot("Counts.", lambda turn: Bid(number=1 + next(HasAFickleBot.draws) % 7))}


class RewardsTheQuickest(LowestNumber):
    def scores(self, state, viewer, scene, names):
        past = tuple({next(iter(bids)): 1} for bids in state.past)
        return super().scores(replace(state, past=past), viewer, scene, names)


class StallsOnceAnyoneLeaves(LowestNumber):
    def step(self, state, viewer, scene):
        step = super().step(state, viewer, scene)
        return replace(step, waiting=()) if scene.roster.leavers else step


class ForTwoWithNoBot(LowestNumber):
    max_players = 2
    bots = {}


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
        (KeepsAnErrorCodeQuiet, "number_repeated is not among the game's error_codes"),
    ],
)
def test_a_fault_is_caught_in_random_play(faulty, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_random_play(faulty(), games=12)


@pytest.mark.parametrize(
    ("check", "faulty", "complaint"),
    [
        (check_game, HasNoMeasure, "would not load: its measure 'goals'"),
        (check_game, DeclaresNoSecrets, "no function secrets"),
        (suite.check_timers_end_the_game, NeverTimesOut, "timers do not end the game"),
        (suite.check_bots_play_a_match_game, MeasuresByName, "is not a number"),
        (suite.check_bots_play_a_match_game, HasAFickleBot, "two different games"),
        (suite.check_speed_decides_no_match, RewardsTheQuickest, "who was quicker"),
        (suite.check_anyone_may_leave, StallsOnceAnyoneLeaves, "is playing after p1 left"),
    ],
)
def test_each_other_check_can_fail(check, faulty, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check(faulty())


@pytest.mark.parametrize("sound", [LowestNumber, ForTwoWithNoBot])
def test_a_game_without_a_fault_passes(sound):
    check_game(sound())
