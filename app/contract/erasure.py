"""Erasing a person."""

from typing import Self

from pydantic import ConfigDict, model_validator

from app.contract import samples
from app.contract.sessions import ExternalId
from app.engine.examples import example
from app.engine.messages import Message
from app.engine.model import Input, Model
from app.engine.text import Id


class ErasureRequest(Input):
    """Whom to erase from all of a key's sessions."""

    model_config = example(external_id="pupil-1042")

    external_id: ExternalId


class SessionErasureRequest(Input):
    """Whom to erase from one session. Give one of the two: whoever joined by the code has no `external_id`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"external_id": "pupil-1042"}]})

    external_id: ExternalId | None = None
    player_id: Id | None = None

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        if (self.external_id is None) == (self.player_id is None):
            raise ValueError(Message("must have either external_id or player_id", reason="erasure_needs_one_id"))
        return self


class ErasedSeat(Model):
    """A seat that keeps its score, and no longer says whose it was."""

    model_config = example(session_id=samples.SESSION_ID, player_id="p2")

    session_id: str
    player_id: str


class Erasure(Model):
    """What was erased. It is empty where nobody was found, as after an earlier erasure by `external_id`."""

    seats: list[ErasedSeat]
