"""The moves of the word game."""

from typing import Literal

from pydantic import Field

from app.engine import Action, Id, Ready, Word, example


class Choose(Action):
    """The guesser picks a word from the card, without seeing it."""

    type: Literal["choose"] = "choose"
    number: int = Field(ge=1, le=5)


class Clues(Action):
    """A writer's clues, each a single word: as many as the view's `clues_needed`."""

    model_config = example(words=["beacon"])

    type: Literal["clues"] = "clues"
    words: list[Word] = Field(min_length=1, max_length=2)


class AskAnother(Action):
    """A writer does not know the word, and sends the guesser back for another number."""

    type: Literal["ask_another"] = "ask_another"


class Rule(Action):
    """A writer overrules the judge on one clue."""

    model_config = example(clue_id="c1")

    type: Literal["rule"] = "rule"
    clue_id: Id
    cancelled: bool


class GuessWord(Action):
    """The guesser's one guess."""

    model_config = example(word="lighthouse")

    type: Literal["guess"] = "guess"
    word: Word


class Pass(Action):
    """The guesser gives up this card alone."""

    type: Literal["pass"] = "pass"


class Accept(Action):
    """A writer votes to accept a guess that was judged wrong. With `accept_own_guess`, a lone guesser may."""

    type: Literal["accept"] = "accept"


OneWordAction = Choose | Clues | AskAnother | Rule | GuessWord | Pass | Accept | Ready
