"""The house bots of the word game. Neither overrules the judge, or votes to accept a guess."""

from collections.abc import Iterable

from app.engine import Action, Bot, BotTurn, Ready, fold
from app.games.one_word.actions import AskAnother, Choose, Clues, GuessWord, Pass
from app.games.one_word.associations import associations
from app.games.one_word.views import ChooseView, GuessView, WriterCluesView

CHANCE_OF_A_PASS = 0.5
# These were fitted to the `tune` rows of bench/clues.
MIDDLING = 45  # points a clue
MISREADINGS = 10
# The odds of a word against the best one, by the points that it is behind.
_ODDS: list[int] = [10**9 * 94**behind // 100**behind for behind in range(300)]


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
    """Draw clues by lot from the word's own, so that two bots seldom give the same."""
    known = associations(turn.vocabulary).clues_for(view.word)
    if not known and "ask_another" in turn.actions:
        return AskAnother()
    clues = turn.random.sample(known, view.clues_needed)
    if len(clues) < view.clues_needed:  # of a word that it does not know, it can only tell the shape
        shape = [str(len(view.word)), f"{view.word[0]}…", f"…{view.word[-1]}"]
        clues += turn.random.sample(shape, view.clues_needed - len(clues))
    return Clues(words=clues)


def _is_likely(best: int, points: Iterable[int], unknown_words: int, clues: int) -> bool:
    """Tell whether the word with the `best` of the points is likelier than all the others together (a softmax).

    An unknown word may be the answer too, and the clues may be misread, so those are rivals with middling points.
    """
    known = sum([_ODDS[best - each] for each in points if best - each < len(_ODDS)]) - _ODDS[0]
    lead = best - MIDDLING * clues
    others = (unknown_words + MISREADINGS) * _ODDS[min(max(0, lead), len(_ODDS) - 1)]
    return known + others < _ODDS[0]


def _guess(turn: BotTurn, view: GuessView) -> Action:
    """Name the likeliest word of the pack, or pass if it is more likely wrong, which would cost a second card."""
    known, clues = associations(turn.vocabulary), [clue.word for clue in view.clues]
    words = tuple(turn.packs[0].words) if turn.packs else known.deck
    pack = known.pack(words)
    points = known.evidence(clues, pack)
    # A word is not played twice, and a clue that was the word would have been cancelled.
    for ruled_out in (*(past.word for past in view.history), *(pack.by_folded.get(fold(clue), "") for clue in clues)):
        points.pop(ruled_out, None)
    if not points:
        return Pass()
    best = max(points, key=points.__getitem__)
    if not _is_likely(points[best], points.values(), len(words) - len(pack.words), len(clues)):
        return Pass()
    return GuessWord(word=best)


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
        "Gives a word's associations as clues, and guesses a word of the pack when that is likely to be right.",
        play_with_skill,
    ),
}
