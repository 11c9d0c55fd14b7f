"""What the host may choose."""

from pydantic import Field

from app.engine import Id, Input, Options, PackRef, Seconds


class BowlMemoryTimers(Input):
    """Seconds for each phase, or null for no limit."""

    gather: Seconds = 300
    pick: Seconds = 30
    show: Seconds = 60
    recall: Seconds = 60
    review: Seconds = 120
    hide: Seconds = 30
    show_rest: Seconds = 60
    guess: Seconds = 60
    final_review: Seconds = 120


class BowlMemoryOptions(Options):
    """The options of the memory game. The defaults are its table rules."""

    objects: Id = "catalogue"
    """`catalogue` for the built-in objects, `own` for those that players bring, or the id of a pack."""
    objects_per_player: int = Field(default=12, ge=4, le=24)
    pick: bool = True
    """False deals the bowls at once."""
    review: bool = True
    """False skips both reviews."""
    captions: bool = True
    """False asks front ends to show an object that has a picture without its name and traits, until the review."""
    take_back: bool = False
    """Those who bring objects may `take_back` their own, and say `ready` once they have brought all."""
    referee_tools: bool = False
    """The referee may also `extend` a review, `split_entry` and `add_entry`."""
    timers: BowlMemoryTimers = BowlMemoryTimers()

    @property
    def source(self) -> PackRef:
        if self.objects in ("catalogue", "own"):
            return PackRef("catalogue")
        return PackRef("objects", self.objects, "objects")
