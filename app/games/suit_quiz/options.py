"""What the host may choose, for the session and for one seat."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from app.content.packs import Tags
from app.engine import Id, Input, Options, PackRef, Seconds, example
from app.games.suit_quiz.deck import MAX_SWAPS

PHRASES = PackRef("phrases")


class SuitQuizTimers(Input):
    """Seconds for each phase, or null for no limit."""

    briefing: Seconds = 60
    question: Seconds = 30
    cards: Seconds = 90
    result: Seconds = 20


class SuitQuizSettings(Input):
    """One seat's own pack and rate. The host may set them until that player's turn begins."""

    model_config = example(swaps_per_correct=2)

    questions: Id | None = None
    swaps_per_correct: int | None = Field(default=None, ge=1, le=6)


class SuitQuizOptions(Options):
    """The options of the quiz. The defaults are its table rules."""

    variant: Literal["questions", "random", "cards"] = "questions"
    """`random` makes the picks blind, and `cards` goes straight to the cards."""
    pace: Literal["turns", "together"] = "turns"
    """One player after another, or all at once, each on their own clock."""
    questions: Id | None = None
    """The id of a pack of questions, or null for the built-in bank."""
    questions_per_turn: int = Field(default=5, ge=1, le=30)
    """How many questions each player is asked."""
    tags: Tags | None = None
    """Ask only those of `questions` that have one of these tags. A seat's own pack is used whole."""
    shuffle_options: bool = True
    swaps_per_correct: int = Field(default=1, ge=1, le=6)
    """The swaps that each right answer earns, up to the 34 cards that are left in the deck."""
    swaps: int = Field(default=5, ge=0, le=MAX_SWAPS)
    """For the variant `cards`."""
    keep_open: bool = False
    """End only at `finish` or `closes_at`, and not when everyone seated has played."""
    scoreboard: Literal["public", "private"] = "public"
    """`private` shows a player their own row alone."""
    timers: SuitQuizTimers = SuitQuizTimers()

    def bank(self, settings: Mapping[str, Any] | None) -> PackRef:
        """Return the pack of questions for a seat with these settings."""
        pack = (settings or {}).get("questions") or self.questions
        tags = tuple(self.tags) if self.tags and pack == self.questions else ()
        return PackRef("questions", pack, "questions", self.questions_per_turn, tags)

    def rate(self, settings: Mapping[str, Any] | None) -> int:
        return (settings or {}).get("swaps_per_correct") or self.swaps_per_correct
