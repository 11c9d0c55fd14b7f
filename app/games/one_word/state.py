"""The state of the word game: the pile, the finished turns, and one type for each phase."""

from typing import Literal

from app.engine import ClueFault, PhaseRecord, PlayerId, Record

CARDS = 13
WORDS_A_CARD = 5

Card = tuple[str, ...]
Outcome = Literal["right", "wrong", "pass"]
Reason = ClueFault | Literal["identical", "inflection", "family", "misspelling"]


class Clue(Record, frozen=True, cache_hash=True):
    player_id: PlayerId
    word: str
    cancelled: bool = False
    reason: Reason | None = None
    sure: bool = True
    overruled: bool = False


class Played(Record, frozen=True, cache_hash=True):
    guesser: PlayerId
    word: str
    clues: tuple[Clue, ...]
    guess: str | None
    outcome: Outcome


class Choosing(PhaseRecord, frozen=True, tag="choose"):
    pass


class Writing(PhaseRecord, frozen=True, tag="clues"):
    number: int
    written: dict[PlayerId, tuple[str, ...]] = {}


class Reviewing(PhaseRecord, frozen=True, tag="review"):
    number: int
    clues: tuple[Clue, ...]
    ready: tuple[PlayerId, ...] = ()


class Guessing(PhaseRecord, frozen=True, tag="guess"):
    number: int
    clues: tuple[Clue, ...]


class Revealing(PhaseRecord, frozen=True, tag="reveal"):
    played: Played
    accepted_by: tuple[PlayerId, ...] = ()
    ready: tuple[PlayerId, ...] = ()


class Ended(PhaseRecord, frozen=True, tag="over"):
    pass


Phase = Choosing | Writing | Reviewing | Guessing | Revealing | Ended


class State(Record, frozen=True):
    phase: Phase
    pile: tuple[Card, ...]
    guesser: PlayerId
    card: Card = ()
    clues_needed: int = 1
    refused_number: int | None = None
    spare_cards: int = 0
    score: int = 0
    history: tuple[Played, ...] = ()
    steps: int = 0
    since: int = 0
