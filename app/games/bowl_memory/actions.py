"""The moves of the memory game."""

from typing import Literal

from pydantic import Field

from app.content.packs import PackObject
from app.engine import MAX_PROSE, Action, DraftProse, Id, Line, Ready, Word, example


class Bring(Action):
    """Put objects of your own on the table: all of your number at once, or some at a time."""

    type: Literal["bring"] = "bring"
    objects: list[PackObject] = Field(min_length=1, max_length=24)


class TakeBack(Action):
    """Take back an object that you brought. It needs the option `take_back`."""

    model_config = example(object_id="9c41e07b52aa")

    type: Literal["take_back"] = "take_back"
    object_id: Id


class Take(Action):
    """Grab objects from the table into your bowl. If one is gone, none is taken."""

    model_config = example(object_ids=["9c41e07b52aa"])

    type: Literal["take"] = "take"
    object_ids: list[Id] = Field(min_length=1, max_length=24)


class WriteNote(Action):
    """What you remember of the bowl, as free text."""

    model_config = example(text="green button")

    type: Literal["note"] = "note"
    text: DraftProse
    final: bool = True
    """False saves a draft, which is sealed if the time runs out."""
    revision: int = Field(default=0, ge=0, le=2**53 - 1)
    """A draft replaces one with a lower revision, so drafts may arrive out of order."""


class Amend(Action):
    """The referee says what an entry of a note names."""

    model_config = example(entry_id="p2.p1.1", object_id="9c41e07b52aa", traits=["green"])

    type: Literal["amend"] = "amend"
    entry_id: Id
    object_id: Id | None
    """Null where it names nothing in the bowl."""
    traits: list[Word] = Field(default_factory=list, max_length=6)
    """Those of that object's traits that the entry earns."""


class SplitEntry(Action):
    """The referee makes two entries of one, and marks the second. It needs the option `referee_tools`."""

    model_config = example(entry_id="p2.p1.1", at=12, object_id="9c41e07b52aa", traits=["green"])

    type: Literal["split_entry"] = "split_entry"
    entry_id: Id
    at: int = Field(ge=1, le=MAX_PROSE)
    """How many code points of the text stay in the first entry, which keeps its id and its mark."""
    object_id: Id | None
    """What the rest names, or null for nothing in the bowl."""
    traits: list[Word] = Field(default_factory=list, max_length=6)


class AddEntry(Action):
    """The referee credits a note with an object that the judge did not see. It needs the option `referee_tools`."""

    model_config = example(note_id="p2.p1", object_id="9c41e07b52aa", traits=["green"])

    type: Literal["add_entry"] = "add_entry"
    note_id: Id
    object_id: Id | None
    """As in `amend`, with which the new entry can be changed."""
    traits: list[Word] = Field(default_factory=list, max_length=6)


class Extend(Action):
    """The referee adds the review's timer to the time that is left. It needs the option `referee_tools`."""

    type: Literal["extend"] = "extend"


class Hide(Action):
    """The owner takes one object out of their bowl."""

    model_config = example(object_id="9c41e07b52aa")

    type: Literal["hide"] = "hide"
    object_id: Id


class GuessObject(Action):
    """Name the missing object."""

    model_config = example(text="green button")

    type: Literal["guess"] = "guess"
    text: Line


class AmendGuess(Action):
    """The referee says whether a guess is right."""

    model_config = example(guess_id="p2.p1", right=True)

    type: Literal["amend_guess"] = "amend_guess"
    guess_id: Id
    right: bool


BowlMemoryAction = (
    Bring
    | Take
    | WriteNote
    | Amend
    | Hide
    | GuessObject
    | AmendGuess
    | Ready
    | TakeBack
    | SplitEntry
    | AddEntry
    | Extend
)
