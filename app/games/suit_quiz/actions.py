"""The moves of the quiz."""

from typing import Literal

from pydantic import Field

from app.engine import Action, Ready, example


class AnswerQuestion(Action):
    """Choose an option of the question in view."""

    model_config = example(option=2)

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
