"""What a match measures of a player's answers. The cards, which decide the game, are largely luck."""

from app.engine import Count, PlayerId, RoleMeasure
from app.games.suit_quiz.dealing import Look
from app.games.suit_quiz.state import Done, State


def _accuracy(state: State, player: PlayerId, scene: Look) -> Count:
    stage = state.parts[player].stage
    if scene.options.variant != "questions" or not isinstance(stage, Done):
        return Count(0, 0)
    return Count(stage.sheet.correct, len(stage.sheet.questions))


def _correct(state: State, player: PlayerId, scene: Look) -> Count:
    correct, asked = _accuracy(state, player, scene)
    return Count(correct, 1 if asked else 0)


MEASURES = (
    RoleMeasure("answerer", "correct", _correct, is_share=False),
    RoleMeasure("answerer", "accuracy", _accuracy),
)
