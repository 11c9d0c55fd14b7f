"""The state of the memory game: each player's bowl, notes and guesses, and one type for each phase."""

from app.engine import Entry, PhaseRecord, PlayerId, Record, Thing


class Item(Record, frozen=True):
    id: str
    thing: Thing
    image: str | None = None


class Draft(Record, frozen=True):
    text: str
    revision: int


class Note(Record, frozen=True):
    owner: PlayerId
    entries: tuple[Entry, ...]
    order: tuple[int, ...] = ()  # set by a split: a new entry is stored last, so that no other's id changes

    @property
    def reading_order(self) -> tuple[int, ...]:
        return (*self.order, *range(len(self.order), len(self.entries)))


class Guess(Record, frozen=True):
    owner: PlayerId
    text: str
    right: bool


class Place(Record, frozen=True):
    """One player's own part. Entries and `hidden` are indexes into a bowl, whose order never changes."""

    brought: int = 0
    bowl: tuple[Item, ...] = ()
    hidden: int | None = None
    draft: Draft | None = None
    notes: tuple[Note, ...] = ()
    guesses: tuple[Guess, ...] = ()
    brought_ids: tuple[str, ...] = ()  # those that may be taken back
    taken_back: int = 0


class Gathering(PhaseRecord, frozen=True, tag="gather"):
    table: tuple[Item, ...] = ()


class Picking(PhaseRecord, frozen=True, tag="pick"):
    table: tuple[Item, ...]


class Showing(PhaseRecord, frozen=True, tag="show"):
    owner: PlayerId
    order: tuple[int, ...]


class Recalling(PhaseRecord, frozen=True, tag="recall"):
    owner: PlayerId


class Reviewing(PhaseRecord, frozen=True, tag="review"):
    pass


class Hiding(PhaseRecord, frozen=True, tag="hide"):
    owner: PlayerId


class ShowingRest(PhaseRecord, frozen=True, tag="show_rest"):
    owner: PlayerId
    order: tuple[int, ...]


class Guessing(PhaseRecord, frozen=True, tag="guess"):
    owner: PlayerId


class FinalReviewing(PhaseRecord, frozen=True, tag="final_review"):
    pass


class Ended(PhaseRecord, frozen=True, tag="over"):
    pass


Phase = Gathering | Picking | Showing | Recalling | Reviewing | Hiding | ShowingRest | Guessing | FinalReviewing | Ended


class State(Record, frozen=True):
    phase: Phase
    parts: dict[PlayerId, Place] = {}
    done: tuple[PlayerId, ...] = ()  # who has moved in this step
    rounds_marked: int = 0  # the rounds whose marks may be shown
    steps: int = 0
    since: int = 0
