"""What each caller sees. The guesser, the host and spectators see no card, word or cancelled clue."""

from functools import lru_cache
from typing import Any, Literal

from msgspec.structs import asdict

from app.engine import Model, PlayerId, Record, Scene, example
from app.games.one_word import state as s
from app.games.one_word.cancelling import BEYOND_APPEAL, clue_id
from app.games.one_word.options import OneWordOptions
from app.games.one_word.rules import open_numbers, votes_needed, writers


class Clue(Model):
    """A clue, and who gave it."""

    model_config = example(player_id="p2", word="beacon")

    player_id: PlayerId
    word: str


class PastClue(Clue):
    """A clue of a finished turn."""

    model_config = example(word="stripes")

    cancelled: bool


class JudgedClue(PastClue):
    """A clue with the judge's verdict."""

    model_config = example(word="beacon", id="c1", reason=None, sure=True)

    id: str
    reason: s.Reason | Literal["writers"] | None
    """Why it was cancelled. `invented` cancels only with `strict_clues`. `writers`: the judge saw no fault."""
    sure: bool
    overruled: bool
    locked: bool
    """True where it cannot be overruled."""


class PastTurn(Model):
    """A finished turn."""

    model_config = example(guesser="p4", word="tiger", guess="tiger")

    guesser: PlayerId
    word: str
    clues: list[PastClue]
    guess: str | None
    outcome: s.Outcome


class _TableView(Model):
    model_config = example(guesser="p1", cards_left=11)

    guesser: PlayerId
    cards_left: int
    """The cards in the pile, not counting the one in play."""
    score: int
    clues_needed: int
    history: tuple[PastTurn, ...]


class ChooseView(_TableView):
    """The guesser says a number. This is what they, the host and spectators see."""

    model_config = example(numbers=[1, 2, 3, 4, 5])

    kind: Literal["choose"] = "choose"
    numbers: list[int]


class WriterChooseView(_TableView):
    """The writers see the card while the guesser says a number."""

    model_config = example(numbers=[1, 2, 3, 4, 5], card=["lighthouse", "pencil", "otter", "violin", "bread"])

    kind: Literal["writer_choose"] = "writer_choose"
    numbers: list[int]
    card: tuple[str, ...]


class EaselsHiddenView(_TableView):
    """The writers are writing or comparing their clues, which this caller may not see."""

    model_config = example(writers=["p2", "p3", "p4"])

    kind: Literal["easels_hidden"] = "easels_hidden"
    number: int
    writers: tuple[PlayerId, ...] = ()
    """The writers who have not left the game."""


class _WriterView(_TableView):
    model_config = example(card=["lighthouse", "pencil", "otter", "violin", "bread"], word="lighthouse")

    card: tuple[str, ...]
    number: int
    word: str


class WriterCluesView(_WriterView):
    """A writer sees the word, and their own clues once they are in."""

    model_config = example(own_clues=[])

    kind: Literal["writer_clues"] = "writer_clues"
    own_clues: tuple[str, ...]


class WriterReviewView(_WriterView):
    """The writers compare their clues, and may overrule the judge."""

    kind: Literal["writer_review"] = "writer_review"
    clues: list[JudgedClue]


class GuessView(_TableView):
    """The clues that are left, as the guesser, the host and spectators see them."""

    kind: Literal["guess"] = "guess"
    clues: list[Clue]


class WriterGuessView(_WriterView):
    """The writers watch the guesser think about the clues that are left."""

    kind: Literal["writer_guess"] = "writer_guess"
    clues: list[Clue]


class RevealView(_TableView):
    """All see the word, every clue and the outcome, which counts when this phase ends."""

    model_config = example(word="lighthouse", guess="lighthouse", accepted_by=[], votes_needed=2)

    kind: Literal["reveal"] = "reveal"
    word: str
    clues: list[JudgedClue]
    guess: str | None
    outcome: s.Outcome
    accepted_by: tuple[PlayerId, ...]
    votes_needed: int | None = None
    """How many people must `accept` a wrong guess. Null where none may, since all the writers are house bots."""


class OneWordPausedView(_TableView):
    """The clocks are stopped, and the card and the easels are covered."""

    kind: Literal["paused"] = "paused"


class OneWordOverView(_TableView):
    """The game has ended."""

    kind: Literal["over"] = "over"


VIEWS = (
    ChooseView,
    WriterChooseView,
    EaselsHiddenView,
    WriterCluesView,
    WriterReviewView,
    GuessView,
    WriterGuessView,
    RevealView,
    OneWordPausedView,
    OneWordOverView,
)


@lru_cache(maxsize=1024)  # every view of every move repeats the history, which changes once a turn
def _history(history: tuple[s.Played, ...]) -> tuple[PastTurn, ...]:
    if not history:
        return ()
    last = history[-1]
    clues = [PastClue(player_id=c.player_id, word=c.word, cancelled=c.cancelled) for c in last.clues]
    turn = PastTurn(guesser=last.guesser, word=last.word, clues=clues, guess=last.guess, outcome=last.outcome)
    return (*_history(history[:-1]), turn)


class _Table(Record, frozen=True):
    """What every view shows of the table."""

    guesser: PlayerId
    cards_left: int
    score: int
    clues_needed: int
    history: tuple[s.Played, ...]

    def fields(self) -> dict[str, Any]:
        return {**asdict(self), "history": _history(self.history)}


def _table(state: s.State) -> _Table:
    return _Table(state.guesser, len(state.pile), state.score, state.clues_needed, state.history)


def table_fields(state: s.State) -> dict[str, Any]:
    return _table(state).fields()


def _judged(clues: tuple[s.Clue, ...]) -> list[JudgedClue]:
    return [
        JudgedClue(
            id=clue_id(index),
            player_id=clue.player_id,
            word=clue.word,
            cancelled=clue.cancelled,
            reason="writers" if clue.cancelled and clue.overruled else clue.reason,
            sure=clue.sure,
            overruled=clue.overruled,
            locked=clue.reason in BEYOND_APPEAL,
        )
        for index, clue in enumerate(clues)
    ]


@lru_cache(maxsize=1024)
def _shared(
    kind: type[_TableView],
    table: _Table,
    judged: tuple[s.Clue, ...] | None = None,
    left: tuple[s.Clue, ...] | None = None,
    **fields: Any,
) -> Model:
    """Make a view once for all who see the same, for as long as it stays the same. The server then encodes it once."""
    if judged is not None:
        fields["clues"] = _judged(judged)
    elif left is not None:
        fields["clues"] = [Clue(player_id=clue.player_id, word=clue.word) for clue in left if not clue.cancelled]
    return kind(**table.fields(), **fields)


def view(state: s.State, viewer: PlayerId, scene: Scene[OneWordOptions]) -> Model:
    table, phase = _table(state), state.phase
    if isinstance(phase, s.Ended):
        return _shared(OneWordOverView, table)
    if isinstance(phase, s.Revealing):
        played = phase.played
        return _shared(
            RevealView,
            table,
            word=played.word,
            judged=played.clues,
            guess=played.guess,
            outcome=played.outcome,
            accepted_by=phase.accepted_by,
            votes_needed=votes_needed(state, scene),
        )
    if viewer != state.guesser and viewer in scene.roster.active:
        return _writer_view(state, phase, viewer, table)
    if isinstance(phase, s.Choosing):
        return _shared(ChooseView, table, numbers=tuple(open_numbers(state)))
    if isinstance(phase, s.Guessing):
        return _shared(GuessView, table, left=phase.clues)
    return _shared(EaselsHiddenView, table, number=phase.number, writers=writers(state, scene))


def _writer_view(
    state: s.State, phase: s.Choosing | s.Writing | s.Reviewing | s.Guessing, writer: PlayerId, table: _Table
) -> Model:
    if isinstance(phase, s.Choosing):
        return _shared(WriterChooseView, table, numbers=tuple(open_numbers(state)), card=state.card)
    card, number, word = state.card, phase.number, state.card[phase.number - 1]
    if isinstance(phase, s.Writing):
        own_clues = phase.written.get(writer, ())
        return _shared(WriterCluesView, table, card=card, number=number, word=word, own_clues=own_clues)
    if isinstance(phase, s.Reviewing):
        return _shared(WriterReviewView, table, card=card, number=number, word=word, judged=phase.clues)
    return _shared(WriterGuessView, table, card=card, number=number, word=word, left=phase.clues)
