"""What the host may choose."""

from pydantic import Field

from app.engine import Id, Input, Options, PackRef, Seconds
from app.games.one_word.state import CARDS

PHRASES = PackRef("phrases")


class OneWordTimers(Input):
    """Seconds for each phase, or null for no limit."""

    choose: Seconds = 30
    clues: Seconds = 90
    review: Seconds = 45
    guess: Seconds = 90
    reveal: Seconds = 15


class OneWordOptions(Options):
    """The options of the word game. The defaults are its table rules."""

    words: Id | None = None
    """The id of a pack of words, or null for the built-in deck. A short list puts fewer words on each card."""
    cards: int = Field(default=CARDS, ge=1, le=CARDS)
    """How many cards are played, and so what the team scores out of."""
    ask_another: bool = False
    """Once a turn, a writer who does not know the word may ask for another."""
    last_card_penalty: bool = False
    """With an empty pile, a wrong guess costs a card that was won."""
    review: bool = True
    """False skips the phases `review` and `reveal`."""
    strict_clues: bool = False
    """Cancel invented clues, and sentences joined by hyphens, which are otherwise only flagged."""
    partial_clues: bool = False
    """Where two clues are asked for, a writer may send one, as when their time is about to end."""
    accept_own_guess: bool = False
    """Where every writer is a house bot, the guesser may accept their own near guess."""
    timers: OneWordTimers = OneWordTimers()

    @property
    def deck(self) -> PackRef:
        return PackRef("words", self.words, "words")
