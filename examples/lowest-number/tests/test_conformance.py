import pytest
from lowest_number import GAME

from app.engine.testing import CHECKS, Play


@pytest.mark.parametrize("check", CHECKS)
def test_conformance(check):
    check(GAME)


def test_the_lowest_number_that_nobody_else_wrote_wins():
    play = Play(GAME, 3, rounds=1)
    for player, number in {"p1": 1, "p2": 1, "p3": 9}.items():
        play.move(player, "bid", number=number)
    assert play.rows("rounds_won") == [("p3", 1), ("p1", 0), ("p2", 0)]
