"""What a match measures of a player who looks at the others' bowls, and of one who hides an object."""

from app.engine import Count, PlayerId, RoleMeasure
from app.games.bowl_memory import marks
from app.games.bowl_memory.rules import Look
from app.games.bowl_memory.state import Place, State


def _others(state: State, player: PlayerId) -> list[Place]:
    return [place for owner, place in state.parts.items() if owner != player]


def _recalled(state: State, player: PlayerId, scene: Look) -> Count:
    on_offer = sum(marks.best_note(place) for place in _others(state, player))
    return Count(marks.round1(state.parts[player]), on_offer)


def _spotted(state: State, player: PlayerId, scene: Look) -> Count:
    return Count(sum(guess.right for guess in state.parts[player].guesses), len(_others(state, player)))


def _unnoticed(state: State, player: PlayerId, scene: Look) -> Count:
    others = _others(state, player)
    named = sum(guess.right for place in others for guess in place.guesses if guess.owner == player)
    return Count(len(others) - named, len(others))


MEASURES = (
    RoleMeasure("observer", "recalled", _recalled),
    RoleMeasure("observer", "spotted", _spotted),
    RoleMeasure("owner", "unnoticed", _unnoticed),
)
