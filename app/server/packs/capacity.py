"""For how many players a pack is enough, by the table rules of the built-in game that is dealt from it."""

from app.content.packs import Content, Objects, Questions
from app.games.bowl_memory.game import BowlMemory
from app.games.bowl_memory.options import BowlMemoryOptions
from app.games.one_word.game import OneWord
from app.games.suit_quiz.game import SuitQuiz
from app.games.suit_quiz.options import SuitQuizOptions


def enough_for_players(content: Content) -> int:
    match content:
        case Questions(questions=questions):
            return min(len(questions) // SuitQuizOptions().questions_per_turn, SuitQuiz.max_players)
        case Objects(objects=objects):
            bowls = len(objects) // BowlMemoryOptions().objects_per_player
            return min(bowls, BowlMemory.max_players) if bowls >= BowlMemory.min_players else 0
    return OneWord.max_players  # the whole table shares its cards
