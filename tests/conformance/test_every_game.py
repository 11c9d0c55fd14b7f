"""The suite that every game passes. CONFORMANCE_GAMES sets how many random games each one plays."""

import os

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from app.games.registry import GAMES
from tests.conformance import inputs
from tests.conformance.chaos import Chaos
from tests.conformance.secrets import declared_for
from tests.fourth_game import LowestNumber
from tests.games.table import Play

every_game = pytest.mark.parametrize("game", [*GAMES, LowestNumber()], ids=lambda game: game.id)


@every_game
@settings(
    max_examples=int(os.environ.get("CONFORMANCE_GAMES", "12")),
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.differing_executors],
)
@given(random=st.randoms(use_true_random=True), extra_players=st.integers(0, 2))
def test_random_play_keeps_every_promise(game, random, extra_players):
    options = inputs.draw(game.options_type, random, inputs.PACK_IDS)
    players = min(game.min_players + extra_players, game.max_players)
    Chaos(game, options, players, seed=random.getrandbits(32)).play()


@every_game
def test_its_secrets_are_declared(game):
    if declared_for(game) is None:
        pytest.skip(f"{game.id} has no module in tests/conformance/secrets, so only its events and scores are checked")
    assert any(Chaos(game, game.options_type(), game.min_players, seed).play().secrets_checked for seed in range(3))


@every_game
def test_the_timers_alone_end_a_full_table(game):
    play = Play(game, min(game.max_players, 12))
    play.wait(24 * 3600)
    assert play.status == "finished"
    assert {seat.status for seat in play.results().seats.values()} == {"absent"}


@every_game
def test_each_bot_plays_a_match_game_to_the_end_and_one_seed_gives_one_game(game):
    def log(bot, seed):
        players = game.min_players + 1
        play = Play(game, players, seed=seed, **game.match_options).play_out(*[bot] * players)
        assert play.status == "finished"
        team, _, figure = game.measure.rpartition(".")
        assert getattr(getattr(play.scores(), team) if team else play.scores().rows[0], figure) >= 0
        return play.log

    for bot in game.bots:
        assert log(bot, "one") == log(bot, "one") != log(bot, "another")


@every_game
def test_a_match_game_does_not_hang_on_who_was_quicker(game):
    def scores(place):
        play = Play(game, game.min_players + 1, **game.match_options)
        while not play.table.over:
            play.bot_move(play.table.awaited()[place], list(game.bots)[-1])
        return play.scores()

    assert scores(0) == scores(-1)


@every_game
def test_anyone_may_leave_at_any_point(game):
    """Each of those whom a step waits for, and each of the others, at the first opening of each phase."""
    play, tried = Play(game, game.min_players + 1), set()
    while not play.table.over:
        actor, table = play.table.awaited()[0], play.table
        if (phase := play.turn(actor).phase) not in tried:
            tried.add(phase)
            for leaver in table.roster.players:
                fork = Play(game, 0, start=False)
                fork.table = table
                fork.leave(leaver)
                fork.wait(24 * 3600)
                assert fork.status == "finished"
                assert fork.results().seats[leaver].status == "left"
        play.bot_move(actor, next(iter(game.bots)))
