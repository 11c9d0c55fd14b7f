"""What the game keeps secret, and from whom. The conformance suite checks that none of it leaks."""

from collections.abc import Iterator

from msgspec.structs import replace

from app.engine import Scene
from app.engine.testing import Secret
from app.games.one_word import state as s
from app.games.one_word.options import OneWordOptions

OTHER_CARD = ("one", "two", "three", "four", "five")


def secrets(state: s.State, scene: Scene[OneWordOptions]) -> Iterator[Secret]:
    phase = state.phase
    other_card = OTHER_CARD[: len(state.card)]
    paused = scene.status == "paused"
    yield Secret("pile", state.pile, (), replace(state, pile=(other_card,) * len(state.pile)))
    if isinstance(phase, s.Revealing | s.Ended):
        played = {each.word for each in state.history} | (
            {phase.played.word} if isinstance(phase, s.Revealing) else set()
        )
        yield Secret("rest of the card", set(state.card) - played, (), replace(state, card=other_card))
        return
    writers = () if paused else set(scene.roster.active) - {state.guesser}
    yield Secret("card", state.card, writers, replace(state, card=other_card))
    if isinstance(phase, s.Writing):
        for writer, words in phase.written.items():
            twin = replace(state, phase=replace(phase, written={**phase.written, writer: ("other",)}))
            yield Secret(f"clues of {writer}", words, () if paused else {writer}, twin)
    elif isinstance(phase, s.Reviewing):
        yield Secret("clues under review", phase.clues, writers, replace(state, phase=replace(phase, clues=())))
    elif isinstance(phase, s.Guessing):
        left = tuple(clue for clue in phase.clues if not clue.cancelled)
        cancelled = [clue for clue in phase.clues if clue.cancelled]
        yield Secret("cancelled clues", cancelled, writers, replace(state, phase=replace(phase, clues=left)))
