"""The moves of the quiz."""

from typing import Literal

from pydantic import Field

from app.engine import Action, Ready


class AnswerQuestion(Action):
    """Choose an option of the question in view."""

    type: Literal["answer"] = "answer"
    option: int = Field(ge=0, le=3)
    """An index from 0."""


class Swap(Action):
    """Discard one card for the top of the deck."""

    type: Literal["swap"] = "swap"
    position: int = Field(ge=0, le=4)


class Stand(Action):
    """Keep this hand."""

    type: Literal["stand"] = "stand"


SuitQuizAction = AnswerQuestion | Swap | Stand | Ready
