"""The state of the quiz: the line, and each player's own turn, with one type for each of its phases."""

from app.engine import PhaseRecord, PlayerId, Record
from app.games.suit_quiz.deck import suit


class Dealt(Record, frozen=True):
    """A question of the seat's pack (None for a blind pick), the options shown, and the right one's place."""

    index: int | None
    options: tuple[int, ...]
    answer: int


class Sheet(Record, frozen=True):
    questions: tuple[Dealt, ...] = ()
    chosen: tuple[int | None, ...] = ()
    milliseconds_left: int = 0
    unreached: int = 0  # the questions that were still to answer when the game was ended

    @property
    def correct(self) -> int:
        return sum(dealt.answer == chosen for dealt, chosen in zip(self.questions, self.chosen, strict=False))


class Hand(Record, frozen=True):
    sample: int
    cards: tuple[int, ...]
    swaps_left: int
    swapped: int = 0

    @property
    def matches(self) -> int:
        return sum(suit(card) == suit(self.sample) for card in self.cards)


class InLine(PhaseRecord, frozen=True, tag="waiting"):
    pass


class Called(PhaseRecord, frozen=True, tag="briefing"):
    pass


class Answering(PhaseRecord, frozen=True, tag="question"):
    sheet: Sheet


class Swapping(PhaseRecord, frozen=True, tag="cards"):
    sheet: Sheet
    hand: Hand


class AtResult(PhaseRecord, frozen=True, tag="result"):
    sheet: Sheet
    hand: Hand


class Done(PhaseRecord, frozen=True, tag="done"):
    sheet: Sheet
    hand: Hand


class Absent(PhaseRecord, frozen=True, tag="absent"):
    pass


Stage = InLine | Called | Answering | Swapping | AtResult | Done | Absent


class Turn(Record, frozen=True):
    stage: Stage
    missed_call: bool = False
    steps: int = 0
    since: int = 0


class State(Record, frozen=True):
    parts: dict[PlayerId, Turn] = {}
    line: tuple[PlayerId, ...] = ()  # taking turns: the player who is on, then those who wait
    asked: dict[str, int] = {}  # taking turns: how many questions each pack has given
    repeats: bool = False  # some questions must be asked twice, so watchers see none
