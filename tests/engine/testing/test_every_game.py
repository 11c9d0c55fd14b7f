"""The built-in games pass the conformance suite. CONFORMANCE_GAMES sets how many random games each one plays."""

import pytest

from app.engine.testing import CHECKS, Play
from app.engine.testing.random_play import RandomPlay
from app.games.registry import BUILT_IN

every_game = pytest.mark.parametrize("game", BUILT_IN, ids=lambda game: game.id)


@every_game
@pytest.mark.parametrize("check", CHECKS)
def test_conformance(game, check):
    check(game)


@every_game
def test_its_declared_secrets_come_up_in_play(game):
    plays = (RandomPlay(game, game.options_type(), game.min_players, seed).play() for seed in range(3))
    assert any(play.secrets_checked for play in plays)


@every_game
def test_another_seed_gives_each_bot_another_game(game):
    def log(bot, seed):
        return Play(game, game.min_players, seed=seed, **game.match_options).play_out(*[bot] * game.min_players).log

    for bot in game.bots:
        assert log(bot, "one") != log(bot, "another")
