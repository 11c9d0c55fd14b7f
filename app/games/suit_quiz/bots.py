"""The house bots of the quiz. Neither has an answer key, so both answer by lot."""

from app.engine import Action, Bot, BotTurn, Ready
from app.games.suit_quiz.actions import AnswerQuestion, Stand, Swap
from app.games.suit_quiz.deck import HAND
from app.games.suit_quiz.views import CardsView, QuestionView


def play_at_random(turn: BotTurn) -> Action:
    match turn.view:
        case QuestionView(question=question):
            return AnswerQuestion(option=turn.random.below(len(question.options)))
        case CardsView():
            position = turn.random.below(HAND + 1)
            return Swap(position=position) if position < HAND else Stand()
    return Ready()


def play_with_skill(turn: BotTurn) -> Action:
    """Swap each card of another suit while swaps last, since a swap that is kept is worth nothing."""
    if isinstance(turn.view, CardsView):
        return Swap(position=[card.matches for card in turn.view.hand].index(False))
    return play_at_random(turn)


BOTS = {
    "random": Bot("Answers by lot, and swaps any card or stands.", play_at_random),
    "skilled": Bot("Answers by lot, and spends every swap on a card of the wrong suit.", play_with_skill),
}
