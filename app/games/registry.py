"""The one list of games."""

from app.engine import AnyGame
from app.games.bowl_memory.game import BowlMemory
from app.games.one_word.game import OneWord
from app.games.suit_quiz.game import SuitQuiz

GAMES: tuple[AnyGame, ...] = (BowlMemory(), OneWord(), SuitQuiz())
