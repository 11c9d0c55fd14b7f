"""The conformance suite, which a game's author runs on their own game. It needs no test framework.

Each of `CHECKS` takes a game, and raises `AssertionError` to say what is wrong with it. `Play` is a table for the
author's own tests. The rules never import this package: a game's `secrets.py` and its tests do.
"""

from app.engine.testing.inputs import markers_in
from app.engine.testing.play import Play
from app.engine.testing.secrets import Secret
from app.engine.testing.suite import CHECKS, Check, check_game, check_random_play

__all__ = ["CHECKS", "Check", "Play", "Secret", "check_game", "check_random_play", "markers_in"]
