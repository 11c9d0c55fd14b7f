"""What a match measures of a guesser and of a writer. The team's score alone hides who earned it."""

from functools import partial

from app.engine import Count, PlayerId, RoleMeasure
from app.games.one_word.rules import Look
from app.games.one_word.state import Outcome, State


def _guesses(outcome: Outcome, state: State, player: PlayerId, scene: Look) -> Count:
    outcomes = [played.outcome for played in state.history if played.guesser == player]
    return Count(outcomes.count(outcome), len(outcomes))


def _cards_won(state: State, player: PlayerId, scene: Look) -> Count:
    outcomes = [played.outcome for played in state.history if played.guesser != player]
    return Count(outcomes.count("right"), len(outcomes))


def _clues_surviving(state: State, player: PlayerId, scene: Look) -> Count:
    """Count the clues that reached the guesser. A card with none from this writer counts as lost clues."""
    cards = [played for played in state.history if played.guesser != player]
    written = [[clue for clue in played.clues if clue.player_id == player] for played in cards]
    surviving = sum(not clue.cancelled for clues in written for clue in clues)
    return Count(surviving, sum(len(clues) or state.clues_needed for clues in written))


MEASURES = (
    RoleMeasure("guesser", "right", partial(_guesses, "right")),
    RoleMeasure("guesser", "wrong", partial(_guesses, "wrong")),
    RoleMeasure("guesser", "passed", partial(_guesses, "pass")),
    RoleMeasure("writer", "card_won", _cards_won),
    RoleMeasure("writer", "clue_survived", _clues_surviving),
)
