"""The referee's amendments to marks. The log says that one was made, and by how many points."""

from typing import TypeVar

from msgspec.structs import replace

from app.engine import Entry, Event, InvalidMove, PlayerId, fold
from app.games.bowl_memory import marks
from app.games.bowl_memory.actions import Amend, AmendGuess
from app.games.bowl_memory.rules import Ctx, index_in_bowl, with_place
from app.games.bowl_memory.state import State

T = TypeVar("T")


def _with(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])


def amend_entry(state: State, action: Amend, ctx: Ctx) -> State:
    for writer, place in state.parts.items():
        for number, note in enumerate(place.notes):
            for index, entry in enumerate(note.entries):
                if marks.entry_id(writer, note.owner, index) == action.entry_id:
                    entries = _with(note.entries, index, _amended(state, note.owner, entry, action))
                    notes = _with(place.notes, number, replace(note, entries=entries))
                    return _logged(state, with_place(state, writer, notes=notes), writer, ctx)
    raise InvalidMove(
        "There is no entry {entry_id!r}.", field="action.entry_id", reason="no_such_entry", entry_id=action.entry_id
    )


def _amended(state: State, owner: PlayerId, entry: Entry, action: Amend) -> Entry:
    index = None if action.object_id is None else index_in_bowl(state, owner, action.object_id)
    traits = () if index is None else state.parts[owner].bowl[index].thing.traits
    wanted = set(map(fold, action.traits))
    if not wanted <= set(map(fold, traits)):
        raise InvalidMove(
            "The traits that it can earn are: {traits}.",
            field="action.traits",
            reason="trait_not_earnable",
            traits=list(traits),
        )
    return Entry(entry.text, index, tuple(trait for trait in traits if fold(trait) in wanted))


def amend_guess(state: State, action: AmendGuess, ctx: Ctx) -> State:
    for writer, place in state.parts.items():
        for index, guess in enumerate(place.guesses):
            if marks.guess_id(writer, guess.owner) == action.guess_id:
                guesses = _with(place.guesses, index, replace(guess, right=action.right))
                return _logged(state, with_place(state, writer, guesses=guesses), writer, ctx)
    raise InvalidMove(
        "There is no guess {guess_id!r}.", field="action.guess_id", reason="no_such_guess", guess_id=action.guess_id
    )


def _logged(before: State, after: State, writer: PlayerId, ctx: Ctx) -> State:
    old, new = before.parts[writer], after.parts[writer]
    if old == new:
        return before
    points = marks.round1(new) + marks.round2(new) - marks.round1(old) - marks.round2(old)
    ctx.events.append(Event("mark_amended", writer, points=points))
    return after
