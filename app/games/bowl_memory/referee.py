"""The referee's amendments to marks. The log says that one was made, and by how many points."""

from collections.abc import Iterator
from typing import TypeVar

from msgspec.structs import replace

from app.engine import ERASED, Entry, Event, InvalidMove, PlayerId, fold
from app.games.bowl_memory import marks
from app.games.bowl_memory.actions import AddEntry, Amend, AmendGuess, SplitEntry
from app.games.bowl_memory.rules import Ctx, index_in_bowl, with_place
from app.games.bowl_memory.state import Note, State

T = TypeVar("T")


def _with(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])


def extend(state: State, ctx: Ctx) -> State:
    """Add the review's timer to the time that is left. The step stays the same, so no open amendment is lost."""
    return replace(state, since=state.since + round(1000 * getattr(ctx.options.timers, state.phase.name)))


def amend_entry(state: State, action: Amend, ctx: Ctx) -> State:
    writer, note, index = _find_entry(state, action.entry_id)
    entry = _marked(state, note.owner, note.entries[index].text, action)
    return _with_note(state, writer, replace(note, entries=_with(note.entries, index, entry)), ctx)


def split_entry(state: State, action: SplitEntry, ctx: Ctx) -> State:
    """Make two entries of one. The marks never hang on the text, which an erasure replaces."""
    writer, note, index = _find_entry(state, action.entry_id)
    text = note.entries[index].text
    first, rest = (text, text) if text == ERASED else (text[: action.at].strip(), text[action.at :].strip())
    entries = _with(note.entries, index, replace(note.entries[index], text=first))
    order = list(note.reading_order)
    order.insert(order.index(index) + 1, len(entries))
    note = Note(note.owner, (*entries, _marked(state, note.owner, rest, action)), tuple(order))
    return _with_note(state, writer, note, ctx)


def add_entry(state: State, action: AddEntry, ctx: Ctx) -> State:
    for writer, note in _notes(state):
        if marks.note_id(writer, note.owner) == action.note_id:
            entries = (*note.entries, _marked(state, note.owner, "", action))
            return _with_note(state, writer, replace(note, entries=entries), ctx)
    raise InvalidMove(
        "There is no note {note_id!r}.", field="action.note_id", reason="no_such_note", note_id=action.note_id
    )


def _notes(state: State) -> Iterator[tuple[PlayerId, Note]]:
    return ((writer, note) for writer, place in state.parts.items() for note in place.notes)


def _find_entry(state: State, entry_id: str) -> tuple[PlayerId, Note, int]:
    for writer, note in _notes(state):
        for index in range(len(note.entries)):
            if marks.entry_id(writer, note.owner, index) == entry_id:
                return writer, note, index
    raise InvalidMove(
        "There is no entry {entry_id!r}.", field="action.entry_id", reason="no_such_entry", entry_id=entry_id
    )


def _with_note(state: State, writer: PlayerId, note: Note, ctx: Ctx) -> State:
    notes = tuple([note if each.owner == note.owner else each for each in state.parts[writer].notes])
    return _logged(state, with_place(state, writer, notes=notes), writer, ctx)


def _marked(state: State, owner: PlayerId, text: str, action: Amend | SplitEntry | AddEntry) -> Entry:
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
    return Entry(text, index, tuple(trait for trait in traits if fold(trait) in wanted))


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
