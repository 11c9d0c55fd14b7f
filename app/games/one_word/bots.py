"""The house bots of the word game. Neither overrules the judge, or votes to accept a guess."""

from app.engine import Action, Bot, BotTurn, Ready, fold
from app.games.one_word.actions import AskAnother, Choose, Clues, GuessWord, Pass
from app.games.one_word.associations import LISTED_BACKWARDS, associations
from app.games.one_word.views import ChooseView, GuessView, WriterCluesView

CHANCE_OF_A_PASS = 0.5
TOO_CLOSE_TO_CALL = 12  # in points of evidence: about the spread of one word's list


def play_at_random(turn: BotTurn) -> Action:
    match view := turn.view:
        case ChooseView():
            return Choose(number=turn.random.choice(view.numbers))
        case WriterCluesView():
            words = associations(turn.vocabulary).words
            return Clues(words=[turn.random.choice(words) for _ in range(view.clues_needed)])
        case GuessView() if turn.random.chance(CHANCE_OF_A_PASS):
            return Pass()
        case GuessView():
            return GuessWord(word=turn.random.choice(associations(turn.vocabulary).words))
    return Ready()


def _write(turn: BotTurn, view: WriterCluesView) -> Action:
    """Choose clues, shying from the most obvious, which somebody else will write."""
    known = associations(turn.vocabulary).clues_for(view.word)
    if not known and "ask_another" in turn.actions:
        return AskAnother()
    clues = turn.random.sample(known[1:] if len(known) > view.clues_needed else known, view.clues_needed)
    if len(clues) < view.clues_needed:  # of a word that it does not know, it can only tell the shape
        shape = [str(len(view.word)), f"{view.word[0]}…", f"…{view.word[-1]}"]
        clues += turn.random.sample(shape, view.clues_needed - len(clues))
    return Clues(words=clues)


def _guess(turn: BotTurn, view: GuessView) -> Action:
    """Guess, or pass on weak evidence or where three words fit as well, since a wrong guess costs a second card."""
    clues = [clue.word for clue in view.clues]
    ruled_out = {past.word for past in view.history}.union(map(fold, clues))
    evidence = associations(turn.vocabulary).candidates(clues)
    best = [(word, weight) for word, weight in evidence.most_common() if word not in ruled_out][:3]
    if not best or best[0][1] <= LISTED_BACKWARDS:
        return Pass()
    if len(best) == 3 and best[0][1] - best[2][1] < TOO_CLOSE_TO_CALL:
        return Pass()
    return GuessWord(word=best[0][0])


def play_with_skill(turn: BotTurn) -> Action:
    match view := turn.view:
        case WriterCluesView():
            return _write(turn, view)
        case GuessView():
            return _guess(turn, view)
    return play_at_random(turn)


BOTS = {
    "random": Bot("Writes and guesses words of the built-in deck by lot, and passes half the time.", play_at_random),
    "skilled": Bot(
        "Gives clues from a table of associations, avoiding the most obvious, and guesses from the same table.",
        play_with_skill,
    ),
}
