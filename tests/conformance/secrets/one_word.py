from msgspec.structs import replace

from app.games.one_word import state as s
from tests.conformance.secrets import Secret

OTHER_CARD = ("one", "two", "three", "four", "five")


def secrets(table):
    state, phase = table.state, table.state.phase
    paused = table.head.status == "paused"
    yield Secret("pile", state.pile, (), replace(state, pile=(OTHER_CARD,) * len(state.pile)))
    if isinstance(phase, s.Revealing | s.Ended):
        played = {each.word for each in state.history} | ({phase.played.word} if phase.name == "reveal" else set())
        yield Secret("rest of the card", set(state.card) - played, (), replace(state, card=OTHER_CARD))
        return
    writers = () if paused else set(table.roster.active) - {state.guesser}
    yield Secret("card", state.card, writers, replace(state, card=OTHER_CARD))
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
