"""List the games: the built-in ones, and then the installed plug-ins."""

from app.engine import AnyGame
from app.games.bowl_memory.game import BowlMemory
from app.games.one_word.game import OneWord
from app.games.suit_quiz.game import SuitQuiz
from app.plugins.loading import PluginLoader

BUILT_IN: tuple[AnyGame, ...] = (BowlMemory(), OneWord(), SuitQuiz())
GAMES: tuple[AnyGame, ...]
"""`installed().games`. Plug-ins are loaded when it is first read, so that they can import this module."""

installed = PluginLoader(BUILT_IN).load


def __getattr__(name: str) -> tuple[AnyGame, ...]:
    if name == "GAMES":
        return installed().games
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
