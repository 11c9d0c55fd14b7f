"""The interface of a judge, and its verdicts. One judge speaks one language."""

from collections.abc import Sequence
from typing import Literal, Protocol

from app.engine.model import Record

Likeness = Literal["identical", "inflection", "family", "misspelling", "different"]
ClueFault = Literal["the_word", "respelling", "word_family", "translation", "homophone", "invented"]


class Verdict(Record, frozen=True):
    """Whether two words count as the same, and why."""

    same: bool
    sure: bool
    reason: Likeness


class ClueVerdict(Record, frozen=True):
    """Whether a clue is invalid, and why. One that seems `invented` is flagged, and stays valid."""

    invalid: bool
    sure: bool
    reason: ClueFault | None = None


class Thing(Record, frozen=True):
    """An object, as the judge needs to know it."""

    name: str
    traits: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


class Entry(Record, frozen=True):
    """One entry of a note, as written, with the index of the thing it names and that thing's credited traits."""

    text: str
    thing: int | None = None
    traits: tuple[str, ...] = ()


class Judge(Protocol):
    """Decides what words mean, in the session's language. Its answers are logged, so that a replay gives the same."""

    def compare(self, a: str, b: str) -> Verdict:
        """Tell whether two clues are the same: identical, inflected, of one family or misspelt."""

    def check_clue(self, clue: str, word: str) -> ClueVerdict:
        """Tell whether the clue is the word, a respelling, of its family, its translation or its homophone."""

    def check_guess(self, guess: str, word: str) -> Verdict:
        """Tell whether the guess is the word, an inflection, a misspelling or a homophone. Its family is not enough."""

    def mark_note(self, text: str, bowl: Sequence[Thing]) -> tuple[Entry, ...]:
        """Split a note into entries. Only the first `len(bowl)` can name a thing, and each thing once."""

    def identify(self, text: str, bowl: Sequence[Thing]) -> int | None:
        """Return the index of the one thing that the text names; None for none, several, or either of two."""
