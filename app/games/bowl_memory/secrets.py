"""What the game keeps secret, and from whom. The conformance suite checks that none of it leaks."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from app.engine import PhaseRecord, PlayerId, Scene, Thing
from app.engine.testing import Secret, markers_in
from app.games.bowl_memory import state as s
from app.games.bowl_memory.options import BowlMemoryOptions
from app.games.bowl_memory.rules import with_place


def secrets(state: s.State, scene: Scene[BowlMemoryOptions]) -> Iterator[Secret]:
    if not scene.over:
        # A pause covers whatever the phase shows.
        phase = None if scene.status == "paused" else state.phase
        for player, place in state.parts.items():
            yield from _bowl(state, phase, player, place)
            yield from _writing(state, phase, player, place)


def _bowl(state: s.State, phase: PhaseRecord | None, owner: PlayerId, place: s.Place) -> Iterator[Secret]:
    covered = set(range(len(place.bowl)))
    knowers: Collection[PlayerId] = ()
    match phase:
        case s.Reviewing():
            return
        case s.Showing() if phase.owner == owner:
            return
        case s.ShowingRest() if phase.owner == owner:
            covered &= {place.hidden}
        case s.FinalReviewing():
            covered -= {place.hidden}
        case s.Picking():
            knowers = {owner}
        case s.Hiding() if phase.owner == owner:
            knowers = {owner}
    other = tuple(s.Item(f"x{i}", Thing("other")) if i in covered else item for i, item in enumerate(place.bowl))
    value = markers_in([place.bowl[index] for index in covered])
    if isinstance(phase, s.FinalReviewing):  # a wrong guess may name an object that is still in the bowl
        value -= markers_in([each.guesses for each in state.parts.values()])
    yield Secret(f"bowl of {owner}", value, knowers, with_place(state, owner, bowl=other))
    if place.hidden is not None and len(covered) == len(place.bowl):
        twin = with_place(state, owner, hidden=(place.hidden + 1) % len(place.bowl))
        yield Secret(f"what {owner} hid", place.hidden, (), twin)


def _own_words(written: object, state: s.State) -> list[str]:
    """Return the markers that only the writer knows. A note may name objects that the table is shown again."""
    return sorted(markers_in(written) - markers_in([place.bowl for place in state.parts.values()]))


def _writing(state: s.State, phase: PhaseRecord | None, writer: PlayerId, place: s.Place) -> Iterator[Secret]:
    if place.draft:
        yield Secret(
            f"draft of {writer}", place.draft, {writer} if phase else (), with_place(state, writer, draft=None)
        )
    if place.notes and not isinstance(phase, s.Reviewing):
        # Once round 1 is marked, its points are public.
        notes = tuple(
            replace(note, entries=tuple(replace(each, text="other") for each in note.entries if state.rounds_marked))
            for note in place.notes
        )
        yield Secret(f"notes of {writer}", _own_words(place.notes, state), (), with_place(state, writer, notes=notes))
    if place.guesses and not isinstance(phase, s.FinalReviewing):
        flip = state.rounds_marked < 2
        guesses = tuple(replace(guess, text="other", right=guess.right != flip) for guess in place.guesses)
        yield Secret(
            f"guesses of {writer}", _own_words(place.guesses, state), (), with_place(state, writer, guesses=guesses)
        )
